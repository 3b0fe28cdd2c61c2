/* Scripts rely on these keys: add freely, but never rename or remove one. */
#include "present/job/ranks.h"

static void write_breakdown(struct flp_json *json, const struct flp_breakdown *figures)
{
    flp_json_figure(json, "span_ns", figures->span_ns);
    flp_json_figure(json, "busy_ns", figures->busy_ns);
    flp_json_figure(json, "compute_ns", figures->compute_ns);
    flp_json_figure(json, "comm_ns", figures->comm_ns);
    flp_json_figure(json, "memory_ns", figures->memory_ns);
    flp_json_figure(json, "overlap_ns", figures->overlap_ns);
    flp_json_figure(json, "exposed_comm_ns", figures->exposed_comm_ns);
    flp_json_figure(json, "idle_ns", figures->idle_ns);
    flp_json_figure(json, "idle_host_ns", figures->idle_host_ns);
    flp_json_figure(json, "idle_launch_ns", figures->idle_launch_ns);
    flp_json_figure(json, "idle_unknown_ns", figures->idle_unknown_ns);
    flp_json_figure(json, "transfer_ns", figures->transfer_ns);
    flp_json_figure(json, "wait_ns", figures->wait_ns);
    flp_json_figure(json, "wait_caused_ns", figures->wait_caused_ns);
    flp_json_figure(json, "message_wait_caused_ns", figures->message_wait_caused_ns);
    flp_json_figure(json, "times_last",
                    figures->wait_caused_ns == FLP_UNKNOWN ? FLP_UNKNOWN
                                                           : (int64_t)figures->came_last);
}

static const char *step_name(const struct flp_world *world, uint32_t lap,
                             const struct flp_view *view)
{
    const struct flp_steps *steps = &world->steps;
    return lap == FLP_NO_NODE ? NULL
                              : flp_view_label(view, steps->stages.at[steps->laps.at[lap].step]);
}

static void write_laps(struct flp_json *json, const struct flp_ranks *ranks, uint32_t rank,
                       const struct flp_view *view)
{
    const struct flp_world *world = ranks->world;
    flp_json_open(json, "steps", '[');
    for (uint32_t i = world->steps.first_lap[rank]; i < world->steps.first_lap[rank + 1]; i++) {
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "step", step_name(world, i, view));
        flp_json_figure(json, "step_ns", flp_lap_length(world->job, &world->steps.laps.at[i]));
        write_breakdown(json, &ranks->laps.at[i]);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

static void write_rank(struct flp_json *json, const struct flp_ranks *ranks, uint32_t index,
                       const struct flp_view *view)
{
    const struct flp_rank_row *row = &ranks->ranks.at[index];
    const struct flp_rank_clock *clock = &ranks->world->clocks[index];
    flp_json_open(json, NULL, '{');
    flp_json_count(json, "rank", row->rank);
    flp_json_text(json, "measured_on", row->on_device ? "device" : "host");
    write_breakdown(json, &row->figures);
    const bool is_aligned = clock->reference == 0 && ranks->world->job->times == FLP_TIMES_RECORDED;
    flp_json_figure(json, "clock_ahead_ns", is_aligned ? clock->ahead_ns : FLP_UNKNOWN);
    flp_json_figure(json, "clock_spread_ns", clock->spread_ns);
    write_laps(json, ranks, index, view);
    flp_json_close(json, '}');
}

static void write_exchange(struct flp_json *json, const struct flp_meeting_row *row,
                           uint64_t compared, const struct flp_view *view)
{
    flp_json_text(json, "operation", flp_meeting_name(row));
    flp_json_text(json, "group", flp_group_name(view, row->exchange));
    flp_json_count(json, "ranks", row->meeting->expected);
    flp_json_figure(json, "bytes", row->bytes);
    flp_json_figure(json, "duration_ns", row->length_ns);
    flp_json_figure(json, "transfer_ns", row->transfer_ns);
    flp_json_figure(json, "wait_ns", row->wait_ns);
    flp_json_real(json, "bytes_per_s", flp_bandwidth(row, compared));
    flp_json_real(json, "bus_bytes_per_s", flp_bus_bandwidth(row, compared));
}

static void write_ends(struct flp_json *json, const struct flp_job *job,
                       const struct flp_exchange *exchange)
{
    const bool sends = exchange->operation == FLP_SEND;
    const int64_t own = flp_job_rank_of(job, exchange->node);
    flp_json_figure(json, "from_rank", sends ? own : exchange->peer);
    flp_json_figure(json, "to_rank", sends ? exchange->peer : own);
    flp_json_figure(json, "tag", exchange->tag);
}

static void write_meetings(struct flp_json *json, const struct flp_ranks *ranks, bool messages,
                           const struct flp_view *view)
{
    flp_json_open(json, messages ? "messages" : "collectives", '[');
    for (size_t i = 0; i < ranks->meetings.count; i++) {
        const struct flp_meeting_row *row = &ranks->meetings.at[i];
        if (flp_operation_is_message(row->exchange->operation) != messages)
            continue;
        flp_json_open(json, NULL, '{');
        write_exchange(json, row, 1, view);
        flp_json_count(json, "number", row->meeting->ordinal);
        flp_json_text(json, "step", step_name(ranks->world, row->lap, view));
        flp_json_count(json, "ranks_seen", row->meeting->count);
        flp_json_figure(json, "last_rank", row->last_rank);
        if (messages)
            write_ends(json, ranks->world->job, row->exchange);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

static void write_traffic(struct flp_json *json, const struct flp_ranks *ranks,
                          const struct flp_view *view)
{
    flp_json_open(json, "traffic", '[');
    for (size_t i = 0; i < ranks->traffic.count; i++) {
        flp_json_open(json, NULL, '{');
        flp_json_count(json, "count", ranks->traffic.at[i].count);
        write_exchange(json, &ranks->traffic.at[i].like, ranks->traffic.at[i].compared, view);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

void flp_ranks_write_json(FILE *out, const struct flp_ranks *ranks, const struct flp_view *view)
{
    struct flp_json json = { .out = out };
    flp_open_result(&json, view);
    flp_json_open(&json, "ranks", '[');
    for (uint32_t i = 0; i < ranks->ranks.count; i++)
        write_rank(&json, ranks, i, view);
    flp_json_close(&json, ']');
    flp_json_open(&json, "stragglers", '[');
    for (size_t i = 0; i < ranks->stragglers.count; i++)
        flp_json_count(&json, NULL, ranks->ranks.at[ranks->stragglers.at[i]].rank);
    flp_json_close(&json, ']');
    flp_json_figure(&json, "wait_ns", ranks->wait_ns);
    write_traffic(&json, ranks, view);
    write_meetings(&json, ranks, false, view);
    write_meetings(&json, ranks, true, view);
    flp_world_write_json(&json, ranks->world);
    flp_json_open(&json, "caveats", '[');
    struct flp_caveats caveats = { .json = &json };
    flp_caveats_of_input(&caveats, view);
    flp_caveats_of_world(&caveats, ranks->world);
    flp_caveats_of_ranks(&caveats, ranks);
    flp_json_close(&json, ']');
    flp_json_close(&json, '}');
}
