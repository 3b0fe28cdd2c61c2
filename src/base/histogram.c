#include "base/histogram.h"

#include <stdlib.h>
#include <string.h>

bool flp_histogram_widen(struct flp_histogram *histogram, uint32_t bucket)
{
    uint32_t first = bucket - bucket % FLP_HISTOGRAM_OCTAVE;
    uint32_t end = first + FLP_HISTOGRAM_OCTAVE;
    if (histogram->buckets) {
        first = FLP_MIN(first, histogram->first_bucket);
        end = FLP_MAX(end, histogram->first_bucket + histogram->bucket_count);
    }
    uint64_t *buckets = calloc(end - first, sizeof *buckets);
    if (!buckets)
        return false;
    if (histogram->buckets)
        memcpy(buckets + (histogram->first_bucket - first), histogram->buckets,
               histogram->bucket_count * sizeof *buckets);
    else
        histogram->min = UINT64_MAX;
    free(histogram->buckets);
    histogram->buckets = buckets;
    histogram->first_bucket = first;
    histogram->bucket_count = end - first;
    return true;
}

uint64_t flp_histogram_count_within(const struct flp_histogram *histogram, uint64_t bound)
{
    if (histogram->count == 0 || bound >= histogram->max)
        return histogram->count;
    if (bound < histogram->min)
        return 0;
    const uint32_t edge = flp_histogram_bucket(bound);
    const uint32_t end = edge + (flp_histogram_middle(edge) <= bound);
    uint64_t count = 0;
    for (uint32_t bucket = histogram->first_bucket; bucket < end; bucket++)
        count += histogram->buckets[bucket - histogram->first_bucket];
    return count;
}

static bool make_room_for(struct flp_histogram *into, const struct flp_histogram *from)
{
    const uint32_t ends[] = { flp_histogram_bucket(from->min), flp_histogram_bucket(from->max) };
    for (size_t i = 0; from->count && i < FLP_COUNT(ends); i++)
        if (ends[i] - into->first_bucket >= into->bucket_count &&
            !flp_histogram_widen(into, ends[i]))
            return false;
    return true;
}

bool flp_histogram_merge(struct flp_histogram *into, const struct flp_histogram *from)
{
    if (!make_room_for(into, from))
        return false;
    flp_histogram_merge_within(into, from);
    return true;
}

static void add_weighted(uint64_t *sum, uint64_t more, uint64_t weight)
{
    *sum = flp_add_saturating(*sum, flp_multiply_saturating(more, weight));
}

bool flp_histogram_merge_weighted(struct flp_histogram *into, const struct flp_histogram *from,
                                  uint64_t weight)
{
    if (from->count == 0 || !make_room_for(into, from))
        return from->count == 0;
    const uint32_t last = flp_histogram_bucket(from->max);
    for (uint32_t bucket = flp_histogram_bucket(from->min); bucket <= last; bucket++)
        add_weighted(&into->buckets[bucket - into->first_bucket],
                     from->buckets[bucket - from->first_bucket], weight);
    into->min = FLP_MIN(into->min, from->min);
    into->max = FLP_MAX(into->max, from->max);
    add_weighted(&into->count, from->count, weight);
    add_weighted(&into->sum, from->sum, weight);
    return true;
}

void flp_histogram_free(struct flp_histogram *histogram)
{
    free(histogram->buckets);
    *histogram = (struct flp_histogram){ 0 };
}
