#include "base/histogram.h"

#include <stdlib.h>
#include <string.h>

#define BUCKETS_PER_OCTAVE (1U << FLP_HISTOGRAM_PRECISION_BITS)

bool flp_histogram_widen(struct flp_histogram *histogram, uint32_t bucket)
{
    uint32_t first = bucket - bucket % BUCKETS_PER_OCTAVE;
    uint32_t end = first + BUCKETS_PER_OCTAVE;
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

static uint64_t bucket_middle(uint32_t bucket)
{
    if (bucket < 2 * BUCKETS_PER_OCTAVE)
        return bucket;
    const uint32_t shift = bucket / BUCKETS_PER_OCTAVE - 1;
    const uint64_t low = (uint64_t)(bucket - shift * BUCKETS_PER_OCTAVE) << shift;
    return low + (UINT64_C(1) << (shift - 1));
}

uint64_t flp_histogram_percentile(const struct flp_histogram *histogram, unsigned percent)
{
    const uint64_t count = histogram->count;
    const uint64_t rank = count / 100 * percent + (count % 100 * percent + 99) / 100;
    if (rank >= count)
        return histogram->max;
    if (rank <= 1)
        return histogram->min;
    uint32_t i = 0;
    for (uint64_t seen = histogram->buckets[0]; seen < rank; seen += histogram->buckets[i])
        i++;
    const uint64_t middle = bucket_middle(histogram->first_bucket + i);
    return FLP_MIN(FLP_MAX(middle, histogram->min), histogram->max);
}

void flp_histogram_free(struct flp_histogram *histogram)
{
    free(histogram->buckets);
    *histogram = (struct flp_histogram){ 0 };
}
