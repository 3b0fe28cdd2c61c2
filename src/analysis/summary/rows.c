#include "analysis/summary/rows.h"

#include "analysis/summary/binned_rows.h"
#include "analysis/summary/verdict.h"

static int by_self_time(const void *left, const void *right)
{
    const struct flp_stage_row *a = left, *b = right;
    return a->self_ns != b->self_ns ? FLP_COMPARE(b->self_ns, a->self_ns)
                                    : FLP_COMPARE(a->stage, b->stage);
}

static int threads_first(const void *left, const void *right)
{
    const struct flp_stage_row *a = left, *b = right;
    const int order = FLP_COMPARE(a->async_most_open > 0, b->async_most_open > 0);
    return order ? order : by_self_time(a, b);
}

void flp_rows_put_threads_first(struct flp_summary *summary)
{
    flp_array_sort(&summary->stages, threads_first);
}

static bool add_stages(struct flp_summary *summary, const struct flp_usage *usage,
                       const struct flp_catalog *catalog)
{
    for (uint32_t id = 0; id < usage->stages.count; id++) {
        const struct flp_stage_usage *stage = &usage->stages.at[id];
        const uint64_t calls = stage->self.count + stage->untimed[FLP_SPAN_PROCESS];
        if (!calls && !stage->open_ns && !stage->close_ns)
            continue;
        struct flp_stage_row *row = flp_array_push(&summary->stages);
        if (!row)
            return false;
        *row = (struct flp_stage_row){
            .stage = id,
            .calls = calls,
            .timed_calls = stage->self.count,
            .total_ns = stage->total_ns,
            .self_ns = stage->self.sum,
            .open_ns = stage->open_ns,
            .close_ns = stage->close_ns,
            .open_is_unknown = stage->untimed[FLP_SPAN_OPEN] > 0,
            .close_is_unknown = stage->untimed[FLP_SPAN_CLOSE] > 0,
            .async_ns = stage->async.ns,
            .async_most_open = stage->async.most_open,
            .self = flp_spread_of(&stage->self),
        };
    }
    return !catalog->histograms.count || flp_rows_of_histograms(summary, catalog);
}

/* Threads that recorded no time at all come last. */
static int by_busy_time(const void *left, const void *right)
{
    const struct flp_thread_row *a = left, *b = right;
    if (a->ns[FLP_USE_BUSY] != b->ns[FLP_USE_BUSY])
        return FLP_COMPARE(b->ns[FLP_USE_BUSY], a->ns[FLP_USE_BUSY]);
    if (a->active_ns != b->active_ns)
        return FLP_COMPARE(b->active_ns, a->active_ns);
    return a->top_stage != b->top_stage ? FLP_COMPARE(a->top_stage, b->top_stage)
                                        : FLP_COMPARE(a->track, b->track);
}

static int by_top_stage_and_life(const void *left, const void *right)
{
    const struct flp_thread_row *a = left, *b = right;
    return a->top_stage != b->top_stage ? FLP_COMPARE(a->top_stage, b->top_stage)
                                        : FLP_COMPARE(flp_thread_life(a), flp_thread_life(b));
}

static void sum_kin(struct flp_summary *summary)
{
    enum { ALIKE_WITHIN = 4 };
    flp_array_sort(&summary->threads, by_top_stage_and_life);
    struct flp_thread_row *rows = summary->threads.at;
    uint64_t ns = 0;
    for (size_t i = 0, end = 0; i < summary->threads.count; i++) {
        if (i > 0 && rows[i].top_stage != rows[i - 1].top_stage)
            ns = 0;
        for (; end < summary->threads.count && rows[end].top_stage == rows[i].top_stage &&
               flp_thread_life(&rows[end]) / ALIKE_WITHIN <= flp_thread_life(&rows[i]);
             end++)
            ns = flp_add_saturating(ns, flp_thread_life(&rows[end]));
        rows[i].kin_ns = ns;
    }
}

static bool add_threads(struct flp_summary *summary, const struct flp_usage *usage)
{
    for (uint32_t id = 0; id < usage->tracks.count; id++) {
        const struct flp_track_usage *track = &usage->tracks.at[id];
        struct flp_thread_row *row = flp_array_push(&summary->threads);
        if (!row)
            return false;
        *row = (struct flp_thread_row){ .track = id,
                                        .handles_items = track->handles_items,
                                        .gives_birth = track->gives_birth };
        memcpy(row->ns, track->ns, sizeof row->ns);
        row->active_ns = flp_active_ns(row->ns);
    }
    for (size_t i = 0; summary->threads.count && i < usage->shares.count; i++) {
        const struct flp_share *share = &usage->shares.at[i];
        struct flp_thread_row *row = &summary->threads.at[share->track];
        if (share->busy_ns > row->top_stage_ns) {
            row->top_stage = share->place;
            row->top_stage_ns = share->busy_ns;
        }
        if (share->blocked_ns > row->top_stream_ns) {
            row->top_stream = share->place;
            row->top_stream_ns = share->blocked_ns;
        }
    }
    sum_kin(summary);
    flp_array_sort(&summary->threads, by_busy_time);
    while (summary->threads.count && !summary->threads.at[summary->threads.count - 1].active_ns)
        summary->threads.count--;
    return true;
}

bool flp_rows_of_usage(struct flp_summary *summary, const struct flp_usage *usage,
                       const struct flp_catalog *catalog)
{
    return add_stages(summary, usage, catalog) && add_threads(summary, usage);
}

bool flp_counts_as_source(const struct flp_catalog *catalog, uint32_t id)
{
    return flp_catalog_is_source(catalog, id) ||
           (id && catalog->names.at[id].kind == FLP_NAME_UNKNOWN);
}

/* The paths are in order of their sources. */
static int64_t longest_latency(const struct flp_summary *summary, uint32_t source)
{
    const struct flp_path_row *paths = summary->paths.at;
    size_t first = 0;
    for (size_t end = summary->paths.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (paths[middle].source < source)
            first = middle + 1;
        else
            end = middle;
    }
    int64_t ns = 0;
    for (size_t i = first; i < summary->paths.count && paths[i].source == source; i++)
        ns = FLP_MAX(ns, paths[i].latency.max);
    return ns;
}

static struct flp_source_row source_row(const struct flp_summary *summary, uint32_t id,
                                        const struct flp_source_flow *source,
                                        const struct flp_lineage *lineage)
{
    const bool is_paced = source->lag.count > 0;
    struct flp_source_row row = {
        .source = id,
        .items = source->births.ticks,
        .fps = flp_rate_per_second(&source->births),
        .lag = flp_spread_of(&source->lag),
        .lag_gained_ns = is_paced ? flp_figure(source->last_lag - source->lag.min) : FLP_UNKNOWN,
    };
    row.falls_behind = is_paced && flp_falls_behind(&source->lag_trend, &source->births,
                                                    (uint64_t)row.lag_gained_ns);
    if (flp_is_outage(source->longest_lull_ns, &source->births))
        row.outage_ns = source->longest_lull_ns;
    /* While its last items are still on their way, a source has merely finished. */
    const int64_t quiet = summary->end - source->births.last;
    if (is_paced &&
        flp_is_silence(quiet - longest_latency(summary, id), &source->births, summary->duration_ns))
        row.silent_ns = quiet;
    if (id < lineage->fates.count)
        row.fates = lineage->fates.at[id];
    return row;
}

/* A source that gave nothing has a row too: its silence may be the news. */
static bool add_sources(struct flp_summary *summary, const struct flp_flow *flow,
                        const struct flp_catalog *catalog)
{
    static const struct flp_source_flow silent;
    for (uint32_t id = 0; id < catalog->names.count; id++) {
        const struct flp_map_entry *entry = flp_map_find(&flow->sources.index, flp_map_pair(0, id));
        const struct flp_source_flow *source = entry ? &flow->sources.at[entry->index] : &silent;
        if (!flp_counts_as_source(catalog, id)) {
            summary->health.untraced_items += source->births.ticks;
        } else if (entry || flp_catalog_is_source(catalog, id)) {
            struct flp_source_row *row = flp_array_push(&summary->sources);
            if (!row)
                return false;
            *row = source_row(summary, id, source, &flow->lineage);
        }
    }
    return true;
}

static int by_source_and_sink(const void *left, const void *right)
{
    const struct flp_path_row *a = left, *b = right;
    return a->source != b->source ? FLP_COMPARE(a->source, b->source)
                                  : FLP_COMPARE(a->sink, b->sink);
}

static bool add_paths(struct flp_summary *summary, const struct flp_flow *flow,
                      const struct flp_catalog *catalog)
{
    for (size_t i = 0; i < flow->paths.count; i++) {
        const struct flp_path_flow *path = &flow->paths.at[i];
        if (!flp_counts_as_source(catalog, path->source))
            continue;
        if (!flp_array_add(&summary->paths,
                           (struct flp_path_row){
                               path->source, path->sink, path->arrivals.ticks,
                               flp_rate_per_second(&path->arrivals), flp_spread_of(&path->latency),
                               flp_drifts(&path->latency_trend, &path->arrivals) }))
            return false;
    }
    flp_array_sort(&summary->paths, by_source_and_sink);
    return true;
}

static int by_items_dropped(const void *left, const void *right)
{
    const struct flp_drop_row *a = left, *b = right;
    if (a->items != b->items)
        return FLP_COMPARE(b->items, a->items);
    return a->where != b->where ? FLP_COMPARE(a->where, b->where)
                                : FLP_COMPARE(a->reason, b->reason);
}

static bool add_drops(struct flp_summary *summary, const struct flp_flow *flow)
{
    for (size_t i = 0; i < flow->drops.count; i++) {
        const struct flp_drop_flow *drop = &flow->drops.at[i];
        if (!flp_array_add(&summary->drops,
                           (struct flp_drop_row){ drop->where, drop->reason, drop->items }))
            return false;
    }
    return true;
}

bool flp_rows_of_flow(struct flp_summary *summary, const struct flp_flow *flow,
                      const struct flp_catalog *catalog)
{
    return add_paths(summary, flow, catalog) && add_sources(summary, flow, catalog) &&
           add_drops(summary, flow);
}

static int by_stage(const void *left, const void *right)
{
    const struct flp_latency_row *a = left, *b = right;
    if (a->stage != b->stage)
        return FLP_COMPARE(a->stage, b->stage);
    return a->measure != b->measure ? FLP_COMPARE(a->measure, b->measure)
                                    : FLP_COMPARE(a->stream, b->stream);
}

/* Threads declare their names in any order, so ids would differ from run to run. */
static int compare_names(const struct flp_catalog *catalog, uint32_t left, uint32_t right)
{
    const struct flp_name *a = &catalog->names.at[left], *b = &catalog->names.at[right];
    const int by_name = strverscmp(a->name, b->name);
    const int order = by_name ? by_name : strverscmp(a->scope, b->scope);
    return order ? order : FLP_COMPARE(left, right);
}

static int sources_by_name(const void *left, const void *right, void *catalog)
{
    const struct flp_source_row *a = left, *b = right;
    return compare_names(catalog, a->source, b->source);
}

static int paths_by_name(const void *left, const void *right, void *catalog)
{
    const struct flp_path_row *a = left, *b = right;
    return a->source != b->source ? compare_names(catalog, a->source, b->source)
                                  : compare_names(catalog, a->sink, b->sink);
}

void flp_rows_order(struct flp_summary *summary, const struct flp_catalog *catalog)
{
    for (size_t i = 0; i < summary->stages.count; i++) {
        struct flp_stage_row *row = &summary->stages.at[i];
        row->is_pooled = catalog->names.at[row->stage].traits.flags & FLP_NAME_POOLED;
    }
    flp_array_sort(&summary->stages, by_self_time);
    flp_array_sort(&summary->latencies, by_stage);
    if (summary->sources.count)
        qsort_r(summary->sources.at, summary->sources.count, sizeof *summary->sources.at,
                sources_by_name, (void *)catalog);
    if (summary->paths.count)
        qsort_r(summary->paths.at, summary->paths.count, sizeof *summary->paths.at, paths_by_name,
                (void *)catalog);
    flp_array_sort(&summary->drops, by_items_dropped);
    flp_array_sort(&summary->threads, by_busy_time);
}
