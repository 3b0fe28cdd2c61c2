/* Scripts rely on these keys: add freely, but never rename or remove one. */
#include "present/caveats.h"
#include "present/summary/binned.h"
#include "present/summary/gpus.h"
#include "present/summary/summary.h"

void flp_verdict_write_json(struct flp_json *json, const struct flp_verdict *verdict,
                            const struct flp_view *view)
{
    static const char *const kinds[] = {
        [FLP_VERDICT_NO_WORK] = "no_work",   [FLP_VERDICT_LIMITED] = "limited",
        [FLP_VERDICT_STALLED] = "stalled",   [FLP_VERDICT_PROFILE] = "unjudged",
        [FLP_VERDICT_KEEPS_UP] = "keeps_up", [FLP_VERDICT_ELSEWHERE] = "limited_elsewhere",
    };
    const char *stage = isnan(verdict->stage_busy) ? NULL : flp_view_label(view, verdict->stage);
    flp_json_text(json, "verdict", kinds[verdict->kind]);
    flp_json_text(json, "bottleneck", flp_verdict_has_bottleneck(verdict) ? stage : NULL);
    flp_json_real(json, "dissent_share", verdict->dissent);
    flp_json_text(json, "busiest_stage", stage);
    flp_json_real(json, "headroom_factor",
                  verdict->kind == FLP_VERDICT_KEEPS_UP ? 1 / verdict->thread_busy : (double)NAN);
}

static void write_time(struct flp_json *json, const char *key, uint64_t ns, bool is_known)
{
    if (is_known)
        flp_json_count(json, key, ns);
    else
        flp_json_figure(json, key, FLP_UNKNOWN);
}

static void write_stage(struct flp_json *json, const struct flp_stage_row *row,
                        const struct flp_view *view)
{
    const struct flp_name *name = &view->catalog->names.at[row->stage];
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", flp_view_label(view, row->stage));
    flp_json_count(json, "calls", row->calls);
    flp_json_count(json, "timed_calls", row->timed_calls);
    write_time(json, "total_ns", row->total_ns, flp_stage_time_is_known(row));
    write_time(json, "self_ns", row->self_ns, flp_stage_time_is_known(row));
    flp_json_figure(json, "p50_ns", row->self.p50);
    flp_json_figure(json, "p99_ns", row->self.p99);
    flp_json_figure(json, "max_ns", row->self.max);
    write_time(json, "open_ns", row->open_ns, !row->open_is_unknown);
    write_time(json, "close_ns", row->close_ns, !row->close_is_unknown);
    flp_json_bool(json, "asynchronous", row->async_most_open > 0);
    flp_json_text(json, "type", *name->type ? name->type : NULL);
    flp_json_text(json, "scope", *name->scope ? name->scope : NULL);
    flp_json_close(json, '}');
}

static void write_source(struct flp_json *json, const struct flp_source_row *row,
                         const struct flp_view *view)
{
    const bool is_paced = flp_source_is_paced(row);
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", flp_view_label(view, row->source));
    flp_json_count(json, "items", row->items);
    flp_json_real(json, "fps", row->fps);
    flp_json_figure(json, "lag_p50_ns", row->lag.p50);
    flp_json_figure(json, "lag_max_ns", row->lag.max);
    flp_json_answer(json, "falls_behind", is_paced, row->falls_behind);
    flp_json_figure(json, "silent_ns", is_paced ? row->silent_ns : FLP_UNKNOWN);
    flp_json_figure(json, "outage_ns", is_paced ? row->outage_ns : FLP_UNKNOWN);
    flp_json_count(json, "arrived", row->fates.count[FLP_FATE_ARRIVED]);
    flp_json_count(json, "dropped", row->fates.count[FLP_FATE_DROPPED]);
    flp_json_count(json, "flushed", row->fates.count[FLP_FATE_FLUSHED]);
    flp_json_count(json, "absorbed", row->fates.count[FLP_FATE_ABSORBED]);
    flp_json_count(json, "in_flight", row->fates.count[FLP_FATE_IN_FLIGHT]);
    flp_json_close(json, '}');
}

static void write_path(struct flp_json *json, const struct flp_path_row *row,
                       const struct flp_view *view)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "source", flp_view_label(view, row->source));
    flp_json_text(json, "sink", flp_view_label(view, row->sink));
    flp_json_count(json, "items", row->items);
    flp_json_real(json, "fps", row->fps);
    flp_json_figure(json, "latency_p50_ns", row->latency.p50);
    flp_json_figure(json, "latency_p99_ns", row->latency.p99);
    flp_json_figure(json, "latency_max_ns", row->latency.max);
    flp_json_figure(json, "latency_mean_ns", row->latency.mean);
    flp_json_close(json, '}');
}

void flp_drops_write_json(struct flp_json *json, const struct flp_drop_row *drops, size_t count,
                          const struct flp_view *view)
{
    flp_json_open(json, "drops", '[');
    for (size_t i = 0; i < count; i++) {
        const struct flp_drop_row *row = &drops[i];
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "where", flp_view_label(view, row->where));
        flp_json_text(json, "reason", flp_drop_reason_name(row->reason));
        flp_json_count(json, "items", row->items);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

static void write_thread(struct flp_json *json, const struct flp_thread_row *row,
                         const struct flp_view *view)
{
    static const char *const keys[FLP_USES] = { "busy_ns", "blocked_ns", "paced_ns", "idle_ns",
                                                "paused_ns" };
    const struct flp_track *track = &view->catalog->tracks.at[row->track];
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", *track->name ? track->name : NULL);
    flp_json_text(json, "process", *track->process ? track->process : NULL);
    flp_json_figure(json, "pid", track->pid ? flp_figure(track->pid) : FLP_UNKNOWN);
    flp_json_figure(json, "tid", track->tid ? flp_figure(track->tid) : FLP_UNKNOWN);
    for (int use = 0; use < FLP_USES; use++)
        write_time(json, keys[use], row->ns[use], flp_view_knows_use(view, row, use));
    flp_json_text(json, "top_stage",
                  row->top_stage_ns ? flp_view_label(view, row->top_stage) : NULL);
    flp_json_close(json, '}');
}

static void write_counter(struct flp_json *json, const struct flp_counter_row *row,
                          const struct flp_view *view)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", flp_view_label(view, row->key));
    flp_json_count(json, "samples", row->samples);
    flp_json_real(json, "min", row->min);
    flp_json_real(json, "max", row->max);
    flp_json_real(json, "last", row->last);
    flp_json_close(json, '}');
}

void flp_health_write_json(struct flp_json *json, const struct flp_health *health)
{
    flp_json_open(json, "health", '{');
    flp_json_count(json, "gaps", health->gaps);
    flp_json_bool(json, "ends_in_gap", health->gap_open);
    flp_json_count(json, "unfinished_spans", health->spans.unfinished);
    flp_json_count(json, "stray_ends", health->spans.stray_ends);
    flp_json_count(json, "spans_too_deep", health->spans.too_deep);
    flp_json_count(json, "untraced_items", health->untraced_items);
    flp_json_count(json, "orphaned_items", health->orphans);
    flp_json_count(json, "forgotten_items", health->forgotten_items + health->births_not_inherited);
    flp_json_close(json, '}');
}

static void write_tables(struct flp_json *json, const struct flp_summary *summary,
                         const struct flp_view *view)
{
    flp_json_open(json, "stages", '[');
    for (size_t i = 0; i < summary->stages.count; i++)
        if (flp_view_shows_stage(view, summary->stages.at[i].stage))
            write_stage(json, &summary->stages.at[i], view);
    flp_json_close(json, ']');
    flp_json_open(json, "sources", '[');
    for (size_t i = 0; i < summary->sources.count; i++)
        if (flp_view_shows_source(view, summary->sources.at[i].source))
            write_source(json, &summary->sources.at[i], view);
    flp_json_close(json, ']');
    flp_json_open(json, "paths", '[');
    for (size_t i = 0; i < summary->paths.count; i++)
        if (flp_view_shows_source(view, summary->paths.at[i].source))
            write_path(json, &summary->paths.at[i], view);
    flp_json_close(json, ']');
    flp_drops_write_json(json, summary->drops.at, summary->drops.count, view);
    flp_json_open(json, "threads", '[');
    for (size_t i = 0; i < summary->threads.count; i++)
        write_thread(json, &summary->threads.at[i], view);
    flp_json_close(json, ']');
    flp_json_open(json, "counters", '[');
    for (size_t i = 0; i < summary->counters.count; i++)
        write_counter(json, &summary->counters.at[i], view);
    flp_json_close(json, ']');
}

void flp_summary_write_json(FILE *out, const struct flp_summary *summary,
                            const struct flp_view *view)
{
    struct flp_json json = { .out = out };
    flp_open_result(&json, view);
    flp_json_text(&json, "format", view->catalog->format);
    flp_json_count(&json, "runs", FLP_MAX(view->runs, 1));
    flp_json_count(&json, "weight", FLP_MAX(summary->weight, 1));
    flp_json_count(&json, "spans", summary->spans);
    flp_json_count(&json, "events", summary->events);
    flp_json_figure(&json, "lost_events", flp_view_lost_events(view, summary->health.lost_events));
    flp_json_figure(&json, "duration_ns", flp_summary_duration(summary));
    flp_verdict_write_json(&json, &summary->verdict, view);
    write_tables(&json, summary, view);
    flp_latencies_write_json(&json, summary, view);
    flp_gpus_write_json(&json, summary, view);
    flp_health_write_json(&json, &summary->health);
    flp_close_result(&json, view);
}
