/* The part of histogram.h that never allocates, which libflowprof uses too. */
#include "base/histogram.h"

#include <string.h>

uint64_t flp_histogram_middle(uint32_t bucket)
{
    if (bucket < 2 * FLP_HISTOGRAM_OCTAVE)
        return bucket;
    const uint32_t shift = bucket / FLP_HISTOGRAM_OCTAVE - 1;
    const uint64_t low = (uint64_t)(bucket - shift * FLP_HISTOGRAM_OCTAVE) << shift;
    return low + (UINT64_C(1) << (shift - 1));
}

uint64_t flp_histogram_at_rank(const struct flp_histogram *histogram, uint64_t rank)
{
    if (rank >= histogram->count)
        return histogram->max;
    if (rank <= 1)
        return histogram->min;
    uint32_t i = 0;
    for (uint64_t seen = histogram->buckets[0]; seen < rank; seen += histogram->buckets[i])
        i++;
    const uint64_t middle = flp_histogram_middle(histogram->first_bucket + i);
    return FLP_MIN(FLP_MAX(middle, histogram->min), histogram->max);
}

uint64_t flp_histogram_percentile(const struct flp_histogram *histogram, unsigned percent)
{
    const uint64_t count = histogram->count;
    return flp_histogram_at_rank(histogram,
                                 count / 100 * percent + (count % 100 * percent + 99) / 100);
}

void flp_histogram_merge_within(struct flp_histogram *into, const struct flp_histogram *from)
{
    if (from->count == 0)
        return;
    const uint32_t last = flp_histogram_bucket(from->max);
    for (uint32_t bucket = flp_histogram_bucket(from->min); bucket <= last; bucket++)
        into->buckets[bucket - into->first_bucket] += from->buckets[bucket - from->first_bucket];
    into->min = into->count ? FLP_MIN(into->min, from->min) : from->min;
    into->max = FLP_MAX(into->max, from->max);
    into->count += from->count;
    into->sum = flp_add_saturating(into->sum, from->sum);
}

void flp_histogram_empty(struct flp_histogram *histogram)
{
    if (histogram->buckets)
        memset(histogram->buckets, 0, histogram->bucket_count * sizeof *histogram->buckets);
    histogram->count = histogram->sum = histogram->max = 0;
    histogram->min = UINT64_MAX;
}
