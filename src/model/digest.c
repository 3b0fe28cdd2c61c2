#include "model/digest_schema.h"

#include <stdlib.h>
#include <string.h>

#define FIELD(type, member)                                                                        \
    {                                                                                              \
        offsetof(ROW, member), FLP_DIGEST_##type                                                   \
    }
#define SUM(member) FIELD(SUM, member)
#define MOST(member) FIELD(MAX, member)
#define NAME(member) FIELD(NAME, member)
#define NUMBER(member) FIELD(NUMBER, member)

/* clang-format off */
#define ROW struct flp_whole_sums
static const struct flp_digest_field whole[] = {
    SUM(runs), SUM(events), SUM(spans), SUM(duration_ns), SUM(lost_events), SUM(gaps),
    MOST(gap_open), SUM(untraced_items), SUM(orphans), SUM(forgotten_items),
    SUM(births_not_inherited), SUM(unfinished_spans), SUM(stray_ends), SUM(spans_too_deep),
    SUM(laps), SUM(lap_ns),
};
#undef ROW
#define ROW struct flp_verdict_sums
static const struct flp_digest_field verdicts[] = {
    NUMBER(kind), NAME(stage), NUMBER(basis), SUM(runs), SUM(falling_behind), SUM(thread_busy),
    SUM(stage_busy), SUM(stage_ns), MOST(stuck_ns),
};
#undef ROW
#define ROW struct flp_stage_sums
static const struct flp_digest_field stages[] = {
    NAME(stage), SUM(calls), SUM(total_ns), SUM(self_ns), SUM(open_ns), SUM(close_ns),
    SUM(async_ns), MOST(async_most_open), MOST(from_histogram), MOST(open_is_unknown),
    MOST(close_is_unknown), FIELD(HISTOGRAM, self),
};
#undef ROW
#define ROW struct flp_latency_sums
static const struct flp_digest_field latencies[] = {
    NAME(stage), NAME(stream), NUMBER(measure), SUM(samples), SUM(total_ns),
};
#undef ROW
#define ROW struct flp_source_sums
static const struct flp_digest_field sources[] = {
    NAME(source), SUM(items), SUM(intervals), SUM(interval_ns), MOST(lag_gained_ns),
    MOST(falls_behind), MOST(silent_ns), SUM(absorbed), SUM(flushed), SUM(dropped), SUM(in_flight),
    SUM(arrived), FIELD(HISTOGRAM, lag), MOST(outage_ns),
};
#undef ROW
#define ROW struct flp_path_sums
static const struct flp_digest_field paths[] = {
    NAME(source), NAME(sink), SUM(items), SUM(intervals), SUM(interval_ns), MOST(latency_grows),
    SUM(explained), SUM(left_out), SUM(explained_ns), FIELD(HISTOGRAM, latency),
};
#undef ROW
#define ROW struct flp_drop_sums
static const struct flp_digest_field drops[] = { NAME(where), NUMBER(reason), SUM(items) };
#undef ROW
#define ROW struct flp_thread_sums
static const struct flp_digest_field threads[] = {
    FIELD(TRACK, track), NAME(top_stage), SUM(busy_ns), SUM(blocked_ns), SUM(paced_ns),
    SUM(idle_ns), SUM(paused_ns), SUM(top_stage_ns),
};
#undef ROW
#define ROW struct flp_counter_sums
static const struct flp_digest_field counters[] = {
    NAME(key), SUM(samples), FIELD(REAL_MIN, min), FIELD(REAL_MAX, max), FIELD(REAL_SAME, last),
    FIELD(REAL_SUM, sum),
};
#undef ROW
#define ROW struct flp_band_sums
static const struct flp_digest_field bands[] = { NAME(source), NAME(sink), NUMBER(band), SUM(items) };
#undef ROW
#define ROW struct flp_cause_sums
static const struct flp_digest_field causes[] = {
    NAME(source), NAME(sink), NAME(stage), NUMBER(kind), NUMBER(band), SUM(ns),
};
#undef ROW
#define ROW struct flp_split_sums
static const struct flp_digest_field splits[] = {
    NAME(source), NAME(sink), NAME(stage), NUMBER(kind), NUMBER(is_awaited), NAME(place), SUM(ns),
};
#undef ROW
#define ROW struct flp_throttle_sums
static const struct flp_digest_field throttles[] = {
    NAME(source), NAME(sink), NAME(stream), NAME(stage), SUM(runs), SUM(blocked),
};
#undef ROW
#define ROW struct flp_repeat_sums
static const struct flp_digest_field repeats[] = {
    NAME(source), NAME(stage), SUM(uses), SUM(repeats), MOST(starved),
};
#undef ROW
#define ROW struct flp_cpu_sums
static const struct flp_digest_field cpu[] = {
    NAME(stage), SUM(measured_ns), SUM(running_ns), SUM(ready_ns), MOST(ready_is_unknown),
};
#undef ROW
#define ROW struct flp_block_sums
static const struct flp_digest_field blocks[] = {
    NUMBER(facet.kind), NAME(facet.name), NAME(facet.other), NUMBER(facet.reason),
    NUMBER(block), SUM(items), SUM(sum), SUM(intervals), SUM(interval_ns), MOST(p50_ns),
    MOST(p99_ns), SUM(over_p50), SUM(over_p99),
};
#undef ROW

#define TABLE(member) \
    .offset = offsetof(struct flp_digest, member), \
    .row_size = sizeof *((struct flp_digest *)NULL)->member.at, \
    .fields = (member), .field_count = FLP_COUNT(member)

static const struct flp_digest_table tables[] = {
    { TABLE(whole) }, { TABLE(verdicts) }, { TABLE(stages) }, { TABLE(latencies) },
    { TABLE(sources) }, { TABLE(paths) }, { TABLE(drops) }, { TABLE(threads) },
    { TABLE(counters) }, { TABLE(bands) }, { TABLE(causes) }, { TABLE(splits) },
    { TABLE(throttles) }, { TABLE(repeats) }, { TABLE(cpu) },
    { TABLE(blocks), .is_of_one_run = true },
};
/* clang-format on */

const struct flp_digest_table *flp_digest_table_at(size_t index)
{
    return index < FLP_COUNT(tables) ? &tables[index] : NULL;
}

struct flp_digest_rows flp_digest_rows(const struct flp_digest *digest,
                                       const struct flp_digest_table *table)
{
    struct flp_digest_rows rows;
    memcpy(&rows, (const char *)digest + table->offset, sizeof rows);
    return rows;
}

void *flp_digest_push(struct flp_digest *digest, const struct flp_digest_table *table)
{
    struct flp_digest_rows rows = flp_digest_rows(digest, table);
    if (rows.count == rows.capacity &&
        !flp_array_grow(&rows.at, &rows.capacity, rows.count + 1, table->row_size))
        return NULL;
    char *row = rows.at + rows.count++ * table->row_size;
    memcpy((char *)digest + table->offset, &rows, sizeof rows);
    return row;
}

static uint64_t largest_in(const struct flp_digest_field *field, const void *row)
{
    const struct flp_histogram *histogram = flp_digest_field_in(field, row);
    if (field->type == FLP_DIGEST_HISTOGRAM)
        return FLP_MAX(histogram->count, histogram->sum);
    return field->type == FLP_DIGEST_SUM ? *(const uint64_t *)flp_digest_field_in(field, row) : 0;
}

uint64_t flp_digest_largest_sum(const struct flp_digest *digest)
{
    uint64_t largest = 0;
    for (const struct flp_digest_table *table = tables; table < tables + FLP_COUNT(tables);
         table++) {
        const struct flp_digest_rows rows = flp_digest_rows(digest, table);
        for (size_t f = 0; f < table->field_count; f++)
            for (size_t i = 0; !flp_digest_field_is_key(&table->fields[f]) && i < rows.count; i++) {
                const uint64_t sum = largest_in(&table->fields[f], rows.at + i * table->row_size);
                largest = FLP_MAX(largest, sum);
            }
    }
    return largest;
}

void flp_digest_free(struct flp_digest *digest)
{
    for (const struct flp_digest_table *table = tables; table < tables + FLP_COUNT(tables);
         table++) {
        const struct flp_digest_rows rows = flp_digest_rows(digest, table);
        for (size_t f = 0; f < table->field_count; f++)
            for (size_t i = 0; table->fields[f].type == FLP_DIGEST_HISTOGRAM && i < rows.count; i++)
                flp_histogram_free(
                    flp_digest_field_in(&table->fields[f], rows.at + i * table->row_size));
        free(rows.at);
    }
    *digest = (struct flp_digest){ 0 };
}
