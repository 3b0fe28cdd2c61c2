#include "analysis/digest/restore.h"

#include "analysis/summary/rows.h"
#include "analysis/summary/verdict.h"

static double rate_of(uint64_t intervals, uint64_t ns)
{
    return flp_rate_per_second(&(struct flp_rate){ .intervals = intervals, .ns = ns });
}

static struct flp_stage_row stage_row(const struct flp_stage_sums *sums)
{
    struct flp_stage_row row = {
        .stage = sums->stage,
        .calls = sums->calls,
        .total_ns = sums->total_ns,
        .self_ns = sums->self_ns,
        .open_ns = sums->open_ns,
        .close_ns = sums->close_ns,
        .async_ns = sums->async_ns,
        .async_most_open = sums->async_most_open,
        .timed_calls = sums->self.count,
        .self = flp_spread_of(&sums->self),
        .from_histogram = sums->from_histogram,
        .open_is_unknown = sums->open_is_unknown,
        .close_is_unknown = sums->close_is_unknown,
    };
    if (row.from_histogram)
        row.self.mean = flp_mean(row.total_ns, row.calls);
    return row;
}

static struct flp_source_row source_row(const struct flp_source_sums *sums)
{
    return (struct flp_source_row){
        .source = sums->source,
        .items = sums->items,
        .fps = rate_of(sums->intervals, sums->interval_ns),
        .lag = flp_spread_of(&sums->lag),
        .lag_gained_ns = sums->lag.count ? flp_figure(sums->lag_gained_ns) : FLP_UNKNOWN,
        .falls_behind = sums->falls_behind,
        .silent_ns = flp_figure(sums->silent_ns),
        .outage_ns = flp_figure(sums->outage_ns),
        .fates.count = { [FLP_FATE_ABSORBED] = sums->absorbed,
                         [FLP_FATE_FLUSHED] = sums->flushed,
                         [FLP_FATE_DROPPED] = sums->dropped,
                         [FLP_FATE_IN_FLIGHT] = sums->in_flight,
                         [FLP_FATE_ARRIVED] = sums->arrived },
    };
}

static struct flp_path_row path_row(const struct flp_path_sums *sums)
{
    return (struct flp_path_row){
        .source = sums->source,
        .sink = sums->sink,
        .items = sums->items,
        .fps = rate_of(sums->intervals, sums->interval_ns),
        .latency = flp_spread_of(&sums->latency),
        .latency_grows = sums->latency_grows,
    };
}

static struct flp_drop_row drop_row(const struct flp_drop_sums *sums)
{
    return (struct flp_drop_row){ sums->where, flp_drop_reason_known(sums->reason), sums->items };
}

static struct flp_thread_row thread_row(const struct flp_thread_sums *sums)
{
    struct flp_thread_row row = {
        .track = sums->track,
        .ns = { [FLP_USE_BUSY] = sums->busy_ns,
                [FLP_USE_BLOCKED] = sums->blocked_ns,
                [FLP_USE_PACED] = sums->paced_ns,
                [FLP_USE_IDLE] = sums->idle_ns,
                [FLP_USE_PAUSED] = sums->paused_ns },
        .top_stage = sums->top_stage,
        .top_stage_ns = sums->top_stage_ns,
    };
    row.active_ns = flp_active_ns(row.ns);
    return row;
}

static struct flp_counter_row counter_row(const struct flp_counter_sums *sums)
{
    return (struct flp_counter_row){ sums->key, sums->samples, sums->min,
                                     sums->max, sums->last,    sums->sum };
}

static bool restore_rows(struct flp_summary *out, const struct flp_digest *digest)
{
    if (!flp_array_reserve(&out->stages, digest->stages.count) ||
        !flp_array_reserve(&out->latencies, digest->latencies.count) ||
        !flp_array_reserve(&out->sources, digest->sources.count) ||
        !flp_array_reserve(&out->paths, digest->paths.count) ||
        !flp_array_reserve(&out->drops, digest->drops.count) ||
        !flp_array_reserve(&out->threads, digest->threads.count) ||
        !flp_array_reserve(&out->counters, digest->counters.count))
        return false;
    for (size_t i = 0; i < digest->stages.count; i++)
        out->stages.at[out->stages.count++] = stage_row(&digest->stages.at[i]);
    for (size_t i = 0; i < digest->sources.count; i++)
        out->sources.at[out->sources.count++] = source_row(&digest->sources.at[i]);
    for (size_t i = 0; i < digest->paths.count; i++)
        out->paths.at[out->paths.count++] = path_row(&digest->paths.at[i]);
    for (size_t i = 0; i < digest->drops.count; i++)
        out->drops.at[out->drops.count++] = drop_row(&digest->drops.at[i]);
    for (size_t i = 0; i < digest->threads.count; i++)
        out->threads.at[out->threads.count++] = thread_row(&digest->threads.at[i]);
    for (size_t i = 0; i < digest->counters.count; i++)
        out->counters.at[out->counters.count++] = counter_row(&digest->counters.at[i]);
    for (size_t i = 0; i < digest->latencies.count; i++) {
        const struct flp_latency_sums *sums = &digest->latencies.at[i];
        if (sums->measure < FLP_MEASURES && sums->samples)
            out->latencies.at[out->latencies.count++] =
                (struct flp_latency_row){ sums->stage, sums->stream, sums->measure, sums->samples,
                                          sums->total_ns };
    }
    return true;
}

/* The commonest kind and, within it, the commonest stage. NULL if there is none that we know. */
static const struct flp_verdict_sums *commonest_verdict(const struct flp_digest *digest,
                                                        uint64_t runs[FLP_VERDICT_KINDS])
{
    const struct flp_verdict_sums *rows = digest->verdicts.at, *best = NULL;
    for (size_t i = 0; i < digest->verdicts.count; i++)
        if (rows[i].kind < FLP_VERDICT_KINDS)
            runs[rows[i].kind] = flp_add_saturating(runs[rows[i].kind], rows[i].runs);
    for (size_t i = 0; i < digest->verdicts.count; i++)
        if (rows[i].kind < FLP_VERDICT_KINDS && rows[i].runs &&
            (!best || runs[rows[i].kind] > runs[best->kind] ||
             (rows[i].kind == best->kind && rows[i].runs > best->runs)))
            best = &rows[i];
    return best;
}

static uint32_t busiest_track_of(const struct flp_summary *summary, uint32_t stage)
{
    for (size_t i = 0; i < summary->threads.count; i++)
        if (summary->threads.at[i].top_stage == stage)
            return summary->threads.at[i].track;
    return 0;
}

/* Runs are judged one by one: their threads and their clocks have nothing to do with each other. */
static void restore_verdict(struct flp_summary *out, const struct flp_digest *digest,
                            const struct flp_catalog *catalog)
{
    uint64_t runs[FLP_VERDICT_KINDS] = { 0 };
    const struct flp_verdict_sums *sums = commonest_verdict(digest, runs);
    if (!sums || sums->kind == FLP_VERDICT_PROFILE || flp_catalog_is_profile(catalog)) {
        flp_rows_put_threads_first(out);
        out->verdict = flp_verdict_of_profile(out);
        return;
    }
    const bool is_weighed = sums->basis != FLP_BASIS_NONE;
    out->verdict = (struct flp_verdict){
        .kind = sums->kind,
        .stage = sums->stage,
        .track = sums->basis == FLP_BASIS_THREAD ? busiest_track_of(out, sums->stage) : 0,
        .thread_busy = flp_mean_share(sums->thread_busy, is_weighed ? sums->runs : 0),
        .stage_busy = flp_mean_share(sums->stage_busy, is_weighed ? sums->runs : 0),
        .stage_ns = sums->stage_ns,
        .falling_behind = sums->falling_behind > sums->runs / 2,
    };
    const uint64_t agreeing =
        flp_verdict_has_bottleneck(&out->verdict) ? sums->runs : runs[sums->kind];
    out->verdict.dissent = out->weight > agreeing ? 1 - flp_ratio(agreeing, out->weight) : 0;
    out->health.spans.stuck_stage = sums->stage;
    out->health.spans.stuck_ns = flp_figure(sums->stuck_ns);
}

enum flp_status flp_summary_of_digest(struct flp_summary *out, const struct flp_digest *digest,
                                      const struct flp_catalog *catalog, struct flp_error *err)
{
    static const struct flp_whole_sums nothing;
    const struct flp_whole_sums *whole = digest->whole.count ? digest->whole.at : &nothing;
    *out = (struct flp_summary){
        .weight = whole->runs,
        .events = whole->events,
        .spans = whole->spans,
        .duration_ns = flp_figure(whole->duration_ns),
        .health = { .lost_events = whole->lost_events,
                    .gaps = whole->gaps,
                    .gap_open = whole->gap_open,
                    .untraced_items = whole->untraced_items,
                    .orphans = whole->orphans,
                    .forgotten_items = whole->forgotten_items,
                    .births_not_inherited = whole->births_not_inherited,
                    .spans = { .unfinished = whole->unfinished_spans,
                               .stray_ends = whole->stray_ends,
                               .too_deep = whole->spans_too_deep } },
    };
    if (!restore_rows(out, digest))
        return flp_fail_memory(err);
    flp_rows_order(out, catalog);
    restore_verdict(out, digest, catalog);
    return FLP_OK;
}
