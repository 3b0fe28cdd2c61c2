#include "analysis/summary/binned_rows.h"

struct merger {
    struct flp_summary *summary;
    struct flp_map row_of_stage;
    FLP_KEYED(struct flp_latency_row) latencies;
};

/* Where histograms state such times, one that is not stated was not seen. */
static bool adopt_row(struct merger *merger, size_t index)
{
    struct flp_stage_row *row = &merger->summary->stages.at[index];
    row->open_is_unknown |= row->open_ns == 0;
    row->close_is_unknown |= row->close_ns == 0;
    struct flp_map_entry *entry =
        flp_map_insert(&merger->row_of_stage, flp_map_pair(0, row->stage));
    if (entry)
        entry->index = index;
    return entry != NULL;
}

static struct flp_stage_row *stage_row(struct merger *merger, uint32_t stage)
{
    static const struct flp_histogram no_calls;
    struct flp_summary *summary = merger->summary;
    const struct flp_map_entry *entry = flp_map_find(&merger->row_of_stage, flp_map_pair(0, stage));
    if (entry)
        return &summary->stages.at[entry->index];
    struct flp_stage_row *row = flp_array_push(&summary->stages);
    if (!row)
        return NULL;
    *row = (struct flp_stage_row){ .stage = stage, .self = flp_spread_of(&no_calls) };
    return adopt_row(merger, summary->stages.count - 1) ? row : NULL;
}

static void take_calls(struct flp_stage_row *row, uint64_t calls, uint64_t ns)
{
    if (!row->from_histogram)
        row->calls = row->total_ns = 0;
    row->from_histogram = true;
    row->calls = flp_add_saturating(row->calls, calls);
    row->self_ns = row->total_ns = flp_add_saturating(row->total_ns, ns);
    row->self.mean = flp_mean(row->total_ns, row->calls);
}

static bool take_latency(struct merger *merger, const struct flp_binned *histogram, uint64_t count)
{
    const uint64_t key =
        flp_map_pair(histogram->stage, histogram->stream << 8 | histogram->measure);
    struct flp_latency_row *row = flp_keyed_get(&merger->latencies, key);
    if (row)
        *row = (struct flp_latency_row){ histogram->stage, histogram->stream, histogram->measure,
                                         flp_add_saturating(row->samples, count),
                                         flp_add_saturating(row->total_ns, histogram->sum_ns) };
    return row != NULL;
}

/* An empty one may be from a profiler that was switched off, so the events know better. */
static bool take_histogram(struct merger *merger, const struct flp_binned *histogram)
{
    const uint64_t count = flp_binned_count(histogram);
    if (histogram->measure >= FLP_MEASURES || count == 0)
        return true;
    struct flp_stage_row *row = stage_row(merger, histogram->stage);
    if (!row)
        return false;
    if (histogram->measure == FLP_MEASURE_PROCESS)
        take_calls(row, count, histogram->sum_ns);
    else if (histogram->measure == FLP_MEASURE_OPEN)
        row->open_ns = histogram->sum_ns;
    else if (histogram->measure == FLP_MEASURE_CLOSE)
        row->close_ns = histogram->sum_ns;
    else
        return take_latency(merger, histogram, count);
    row->open_is_unknown &= histogram->measure != FLP_MEASURE_OPEN;
    row->close_is_unknown &= histogram->measure != FLP_MEASURE_CLOSE;
    return true;
}

bool flp_rows_of_histograms(struct flp_summary *summary, const struct flp_catalog *catalog)
{
    struct merger merger = { .summary = summary };
    bool ok = true;
    for (size_t i = 0; ok && i < summary->stages.count; i++)
        ok = adopt_row(&merger, i);
    for (size_t i = 0; ok && i < catalog->histograms.count; i++)
        ok = take_histogram(&merger, &catalog->histograms.at[i]);
    summary->latencies.at = merger.latencies.at;
    summary->latencies.count = summary->latencies.capacity = merger.latencies.count;
    flp_map_free(&merger.latencies.index);
    flp_map_free(&merger.row_of_stage);
    return ok;
}
