#include "analysis/job/ranks.h"

#include "analysis/job/breakdown.h"

#include <math.h>
#include <stdlib.h>

/* A straggler causes twice its even share of the waiting, within these bounds... */
#define MIN_STRAGGLER_SHARE 0.1
#define MAX_STRAGGLER_SHARE 0.75
/* ...and costs each other rank this much of its own span. */
#define MIN_STRAGGLER_COST 0.02

static bool is_work(const struct flp_job *job, uint32_t node)
{
    const uint32_t role = job->nodes.at[node].role;
    return flp_node_is_timed(job, node) && !flp_node_role_is_range(role) && role != FLP_NODE_NOTE;
}

bool flp_ranks_break_down(struct flp_ranks *out, struct flp_stretch stretch)
{
    const struct flp_world *world = out->world;
    const struct flp_job *job = world->job;
    struct flp_breakdown_sums *of_ranks =
        calloc(out->ranks.count + out->laps.count + 1, sizeof *of_ranks);
    if (!of_ranks)
        return false;
    struct flp_breakdown_sums *of_laps = of_ranks + out->ranks.count;
    for (uint32_t i = 0; i < job->nodes.count; i++)
        if (is_work(job, i) && flp_job_is_on_device(job, i))
            out->ranks.at[flp_world_rank(world, i)].on_device = true;
    for (uint32_t i = 0; i < job->nodes.count; i++) {
        const uint32_t rank = flp_world_rank(world, i);
        if (!is_work(job, i) || !flp_world_has_within(world, stretch, i))
            continue;
        if (flp_job_is_on_device(job, i) != out->ranks.at[rank].on_device) {
            out->host_exchanges += job->nodes.at[i].role == FLP_NODE_EXCHANGE;
            continue;
        }
        flp_breakdown_add(&of_ranks[rank], job, i);
        const uint32_t lap = flp_steps_lap_of(&world->steps, job, i, rank);
        if (lap != FLP_NO_NODE)
            flp_breakdown_add(&of_laps[lap], job, i);
    }
    for (size_t i = 0; i < out->ranks.count; i++) {
        out->ranks.at[i].rank = job->ranks.at[i];
        out->ranks.at[i].figures = flp_breakdown_of(&of_ranks[i], out->ranks.at[i].on_device);
    }
    for (size_t i = 0; i < out->laps.count; i++)
        out->laps.at[i] =
            flp_breakdown_of(&of_laps[i], out->ranks.at[world->steps.laps.at[i].rank].on_device);
    free(of_ranks);
    return true;
}

static void charge(struct flp_breakdown *figures, const struct flp_meeting_row *row, int64_t length,
                   int64_t wait, bool is_last)
{
    const bool is_message = flp_operation_is_message(row->exchange->operation);
    flp_add_known(&figures->transfer_ns, length - wait);
    flp_add_known(&figures->wait_ns, wait);
    flp_add_known(is_message ? &figures->message_wait_caused_ns : &figures->wait_caused_ns,
                  is_last ? row->wait_ns : 0);
    figures->came_last += is_last && !is_message && row->wait_ns > 0;
}

static void charge_members(struct flp_ranks *out, const struct flp_meeting_row *row)
{
    const struct flp_world *world = out->world;
    for (uint32_t i = 0; i < row->meeting->count; i++) {
        const uint32_t node =
            flp_meeting_member(&world->meetings, world->job, row->meeting, i)->node;
        const uint32_t rank = flp_world_rank(world, node);
        const uint32_t lap = flp_steps_lap_of(&world->steps, world->job, node, rank);
        const int64_t length = flp_node_length(world->job, node),
                      wait = flp_world_wait(world, node);
        const bool is_last = flp_world_last_to_come(world, node) == node;
        charge(&out->ranks.at[rank].figures, row, length, wait, is_last);
        if (lap != FLP_NO_NODE)
            charge(&out->laps.at[lap], row, length, wait, is_last);
    }
    flp_add_known(&out->wait_ns, row->wait_ns);
}

/* False if a member lies outside the stretch. */
static bool describe(struct flp_meeting_row *row, const struct flp_world *world,
                     const struct flp_meeting *meeting, struct flp_stretch stretch)
{
    const struct flp_job *job = world->job;
    const struct flp_exchange *first = flp_meeting_member(&world->meetings, job, meeting, 0);
    const uint32_t last = flp_world_last_to_come(world, first->node);
    *row = (struct flp_meeting_row){
        .meeting = meeting,
        .exchange = first,
        .bytes = FLP_UNKNOWN,
        .transfer_ns = last == FLP_NO_NODE ? FLP_UNKNOWN : flp_node_length(job, last),
        .wait_ns = FLP_UNKNOWN,
        .last_rank = last == FLP_NO_NODE ? FLP_UNKNOWN : (int64_t)flp_job_rank_of(job, last),
        .lap =
            flp_steps_lap_of(&world->steps, job, first->node, flp_world_rank(world, first->node)),
    };
    bool is_timed = true;
    for (uint32_t i = 0; i < meeting->count; i++) {
        const struct flp_exchange *member = flp_meeting_member(&world->meetings, job, meeting, i);
        const int64_t length = flp_node_length(job, member->node);
        const int64_t wait = flp_world_wait(world, member->node);
        if (!flp_world_has_within(world, stretch, member->node))
            return false;
        is_timed &= flp_node_is_timed(job, member->node);
        if (member->operation == first->operation || !(meeting->faults & FLP_MEETING_OPERATIONS))
            row->bytes = FLP_MAX(row->bytes, member->bytes);
        flp_add_known(&row->length_ns, length);
        flp_add_known(&row->wait_ns, wait);
        if (wait > 0) /* a send can hand over its data long before the receiver has it all */
            row->transfer_ns = FLP_MAX(row->transfer_ns, length - wait);
    }
    row->length_ns = is_timed && (row->length_ns || job->times == FLP_TIMES_RECORDED)
                         ? row->length_ns / FLP_MAX(meeting->count, 1)
                         : FLP_UNKNOWN;
    return true;
}

static int by_first_node(const void *left, const void *right)
{
    const struct flp_meeting_row *a = left, *b = right;
    return FLP_COMPARE(a->exchange->node, b->exchange->node);
}

static bool list_meetings(struct flp_ranks *out, struct flp_stretch stretch)
{
    const struct flp_meetings *meetings = &out->world->meetings;
    if (!flp_array_reserve(&out->meetings, meetings->list.count))
        return false;
    for (size_t i = 0; i < meetings->list.count; i++) {
        struct flp_meeting_row *row = &out->meetings.at[out->meetings.count];
        if (!describe(row, out->world, &meetings->list.at[i], stretch))
            continue;
        out->meetings.count++;
        if (row->wait_ns != FLP_UNKNOWN)
            charge_members(out, row);
    }
    flp_array_sort(&out->meetings, by_first_node);
    return true;
}

static uint64_t kind_of_traffic(const struct flp_meeting_row *row)
{
    const uint64_t fields[] = { row->exchange->operation, row->exchange->group,
                                row->meeting->expected, (uint64_t)row->bytes };
    uint64_t key = 0;
    for (size_t i = 0; i < FLP_COUNT(fields); i++)
        key = ((key ^ key >> 29) + fields[i]) * FLP_MAP_SPREAD;
    return key ? key : 1;
}

static int by_time(const void *left, const void *right)
{
    const struct flp_traffic_row *a = left, *b = right;
    return a->like.length_ns != b->like.length_ns
               ? FLP_COMPARE(b->like.length_ns, a->like.length_ns)
               : by_first_node(&a->like, &b->like);
}

static bool add_traffic(struct flp_ranks *out, struct flp_map *kinds,
                        const struct flp_meeting_row *row)
{
    struct flp_map_entry *kind = flp_map_insert(kinds, kind_of_traffic(row));
    if (!kind || !flp_array_reserve(&out->traffic, out->traffic.count + 1))
        return false;
    if (kind->index == 0) {
        out->traffic.at[out->traffic.count++].like = *row;
        kind->index = out->traffic.count;
    } else {
        struct flp_meeting_row *sums = &out->traffic.at[kind->index - 1].like;
        flp_add_known(&sums->length_ns, row->length_ns);
        flp_add_known(&sums->transfer_ns, row->transfer_ns);
        flp_add_known(&sums->wait_ns, row->wait_ns);
    }
    out->traffic.at[kind->index - 1].count++;
    out->traffic.at[kind->index - 1].compared += row->transfer_ns != FLP_UNKNOWN;
    return true;
}

static bool sum_traffic(struct flp_ranks *out)
{
    struct flp_map kinds = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < out->meetings.count; i++)
        ok = add_traffic(out, &kinds, &out->meetings.at[i]);
    flp_map_free(&kinds);
    flp_array_sort(&out->traffic, by_time);
    return ok;
}

int64_t flp_wait_caused(const struct flp_breakdown *figures)
{
    int64_t sum = 0;
    flp_add_known(&sum, figures->wait_caused_ns);
    flp_add_known(&sum, figures->message_wait_caused_ns);
    return sum;
}

/* Of those not yet named. */
static struct flp_rank_row *worst_rank(const struct flp_ranks *ranks)
{
    struct flp_rank_row *worst = NULL;
    for (size_t i = 0; i < ranks->ranks.count; i++) {
        struct flp_rank_row *row = &ranks->ranks.at[i];
        if (!row->is_straggler &&
            (!worst || flp_wait_caused(&row->figures) > flp_wait_caused(&worst->figures)))
            worst = row;
    }
    return worst;
}

static bool name_stragglers(struct flp_ranks *out)
{
    const double count = (double)out->ranks.count;
    const double share = fmax(MIN_STRAGGLER_SHARE, fmin(2 / count, MAX_STRAGGLER_SHARE));
    for (struct flp_rank_row *row; out->wait_ns > 0 && (row = worst_rank(out));) {
        const double caused = (double)flp_wait_caused(&row->figures);
        if (caused < share * (double)out->wait_ns ||
            caused < MIN_STRAGGLER_COST * (count - 1) * (double)row->figures.span_ns)
            break;
        uint32_t *index = flp_array_push(&out->stragglers);
        if (!index)
            return false;
        *index = (uint32_t)(row - out->ranks.at);
        row->is_straggler = true;
    }
    return true;
}

bool flp_ranks_begin(struct flp_ranks *out, const struct flp_world *world)
{
    *out = (struct flp_ranks){ .world = world,
                               .nodes = world->job->nodes.count,
                               .wait_ns = FLP_UNKNOWN };
    if (!flp_array_reserve(&out->ranks, world->job->ranks.count) ||
        !flp_array_reserve(&out->laps, world->steps.laps.count))
        return false;
    out->ranks.count = world->job->ranks.count;
    out->laps.count = world->steps.laps.count;
    return true;
}

bool flp_ranks_compare(struct flp_ranks *out, struct flp_stretch stretch)
{
    return list_meetings(out, stretch) && sum_traffic(out) && name_stragglers(out);
}

enum flp_status flp_ranks_analyze(struct flp_ranks *out, const struct flp_world *world,
                                  struct flp_stretch stretch, struct flp_error *err)
{
    const bool ok = flp_ranks_begin(out, world) && flp_ranks_break_down(out, stretch) &&
                    flp_ranks_compare(out, stretch);
    return ok ? FLP_OK : flp_fail_memory(err);
}

void flp_ranks_free(struct flp_ranks *ranks)
{
    free(ranks->ranks.at);
    free(ranks->laps.at);
    free(ranks->meetings.at);
    free(ranks->traffic.at);
    free(ranks->stragglers.at);
}

double flp_bandwidth(const struct flp_meeting_row *row, uint64_t count)
{
    if (row->bytes == FLP_UNKNOWN || row->transfer_ns <= 0)
        return NAN;
    return (double)row->bytes * (double)count * (double)FLP_SECOND / (double)row->transfer_ns;
}

double flp_bus_bandwidth(const struct flp_meeting_row *row, uint64_t count)
{
    const double ranks = row->meeting->expected, bandwidth = flp_bandwidth(row, count);
    switch (row->exchange->operation) {
    case FLP_ALL_REDUCE:
        return bandwidth * 2 * (ranks - 1) / ranks;
    case FLP_ALL_GATHER:
    case FLP_GATHER:
        return bandwidth * (ranks - 1);
    case FLP_SCATTER:
    case FLP_ALL_TO_ALL:
    case FLP_REDUCE_SCATTER:
    case FLP_REDUCE_SCATTER_BLOCK:
        return bandwidth * (ranks - 1) / ranks;
    case FLP_BARRIER:
    case FLP_UNKNOWN_OPERATION:
        return NAN;
    default:
        return bandwidth;
    }
}
