#include "analysis/summary/blocks.h"

#include "model/event.h"

#include <string.h>

#define FIRST_LENGTH_BITS 2

struct block {
    struct flp_histogram times;
    uint64_t drops, intervals, interval_ns;
};

struct flp_block_series {
    struct flp_facet facet;
    uint64_t items;
    unsigned doublings;
    struct flp_rate arrivals; /* as of the last item */
    struct block blocks[FLP_SERIES_BLOCKS];
};

static bool is_of_drops(const struct flp_block_series *series)
{
    return series->facet.kind != FLP_FACET_PATH && series->facet.kind != FLP_FACET_STAGE;
}

static unsigned length_bits(const struct flp_block_series *series)
{
    return FIRST_LENGTH_BITS + series->doublings;
}

static bool join_pairs(struct flp_block_series *series)
{
    for (size_t i = 0; i < FLP_SERIES_BLOCKS; i += 2) {
        struct block *first = &series->blocks[i], *second = first + 1;
        if (!flp_histogram_merge(&first->times, &second->times))
            return false;
        const struct block joined = { first->times, first->drops + second->drops,
                                      first->intervals + second->intervals,
                                      first->interval_ns + second->interval_ns };
        flp_histogram_free(&second->times);
        memset(first, 0, 2 * sizeof *first);
        series->blocks[i / 2] = joined;
    }
    series->doublings++;
    return true;
}

/* Lengthens the series to `items`, and gives the block of the last; NULL for want of memory. */
static struct block *reach(struct flp_block_series *series, uint64_t items)
{
    const uint64_t last = items ? items - 1 : 0;
    series->items = items;
    while (last >> length_bits(series) >= FLP_SERIES_BLOCKS)
        if (!join_pairs(series))
            return NULL;
    return &series->blocks[last >> length_bits(series)];
}

static struct flp_block_series *series_of(struct flp_blocks *blocks, struct flp_facet facet)
{
    struct flp_block_series *series = flp_keyed_get(&blocks->series, flp_facet_key(facet));
    if (series)
        series->facet = facet;
    return series;
}

bool flp_blocks_call(struct flp_blocks *blocks, uint32_t stage, uint64_t self_ns)
{
    struct flp_block_series *series =
        series_of(blocks, (struct flp_facet){ FLP_FACET_STAGE, .name = stage });
    struct block *block = series ? reach(series, series->items + 1) : NULL;
    return block && flp_histogram_add(&block->times, self_ns);
}

bool flp_blocks_arrival(struct flp_blocks *blocks, uint32_t source, uint32_t sink, uint64_t latency,
                        const struct flp_rate *arrivals)
{
    struct flp_block_series *series =
        series_of(blocks, (struct flp_facet){ FLP_FACET_PATH, .name = source, .other = sink });
    struct block *block = series ? reach(series, series->items + 1) : NULL;
    if (!block)
        return false;
    block->intervals += arrivals->intervals - series->arrivals.intervals;
    block->interval_ns += arrivals->ns - series->arrivals.ns;
    series->arrivals = *arrivals;
    return flp_histogram_add(&block->times, latency);
}

static bool count_drop(struct flp_blocks *blocks, struct flp_facet facet)
{
    struct flp_block_series *series = series_of(blocks, facet);
    struct block *block = series ? reach(series, blocks->births) : NULL;
    if (block)
        block->drops++;
    return block != NULL;
}

bool flp_blocks_drop(struct flp_blocks *blocks, uint32_t where, uint32_t reason)
{
    const struct flp_facet place = { FLP_FACET_PLACE, .name = where, .reason = reason };
    return count_drop(blocks, place) &&
           (flp_drop_is_by_design(reason) ||
            count_drop(blocks, (struct flp_facet){ .kind = FLP_FACET_RUN }));
}

bool flp_blocks_loss(struct flp_blocks *blocks, uint32_t source)
{
    return count_drop(blocks, (struct flp_facet){ FLP_FACET_SOURCE, .name = source });
}

static void describe_times(struct flp_block_sums *row, const struct flp_histogram *times,
                           struct flp_spread whole)
{
    row->sum = times->sum;
    row->p50_ns = flp_histogram_percentile(times, 50);
    row->p99_ns = flp_histogram_percentile(times, 99);
    row->over_p50 = times->count - flp_histogram_count_within(times, (uint64_t)whole.p50);
    row->over_p99 = times->count - flp_histogram_count_within(times, (uint64_t)whole.p99);
}

static bool spread_of(const struct flp_block_series *series, struct flp_spread *out)
{
    struct flp_histogram whole = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < FLP_SERIES_BLOCKS; i++)
        ok = flp_histogram_merge(&whole, &series->blocks[i].times);
    *out = flp_spread_of(&whole);
    flp_histogram_free(&whole);
    return ok;
}

static bool store_series(const struct flp_block_series *series, struct flp_digest *out)
{
    struct flp_spread whole;
    if (!spread_of(series, &whole) ||
        !flp_array_reserve(&out->blocks, out->blocks.count + FLP_SERIES_BLOCKS))
        return false;
    const uint64_t length = UINT64_C(1) << length_bits(series);
    for (uint32_t i = 0; i * length < series->items; i++) {
        const struct block *block = &series->blocks[i];
        struct flp_block_sums *row = &out->blocks.at[out->blocks.count++];
        *row = (struct flp_block_sums){ .facet = series->facet,
                                        .block = i,
                                        .items = FLP_MIN(length, series->items - i * length),
                                        .sum = block->drops,
                                        .intervals = block->intervals,
                                        .interval_ns =
                                            (uint64_t)FLP_MAX((int64_t)block->interval_ns, 0) };
        if (block->times.count)
            describe_times(row, &block->times, whole);
    }
    return true;
}

bool flp_blocks_store(struct flp_blocks *blocks, struct flp_digest *out)
{
    for (size_t i = 0; i < blocks->series.count; i++) {
        struct flp_block_series *series = &blocks->series.at[i];
        if ((is_of_drops(series) && !reach(series, blocks->births)) || !store_series(series, out))
            return false;
    }
    return true;
}

void flp_blocks_free(struct flp_blocks *blocks)
{
    for (size_t i = 0; i < blocks->series.count; i++)
        for (size_t block = 0; block < FLP_SERIES_BLOCKS; block++)
            flp_histogram_free(&blocks->series.at[i].blocks[block].times);
    flp_keyed_free(&blocks->series);
}
