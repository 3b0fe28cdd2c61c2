/* A log-linear histogram: quantiles within 1%, with the exact count, sum, minimum and maximum.
 * A zeroed one is empty, and it holds only the range of buckets in use. */
#ifndef FLP_BASE_HISTOGRAM_H
#define FLP_BASE_HISTOGRAM_H

#include "base/util.h"

#include <stdbool.h>

/* 64 buckets per power of two put a bucket's middle within 1/128 of all its values. */
#define FLP_HISTOGRAM_PRECISION_BITS 6
#define FLP_HISTOGRAM_OCTAVE (1U << FLP_HISTOGRAM_PRECISION_BITS)
#define FLP_HISTOGRAM_BUCKETS ((65U - FLP_HISTOGRAM_PRECISION_BITS) << FLP_HISTOGRAM_PRECISION_BITS)

struct flp_histogram {
    uint64_t count, sum, min, max;
    uint64_t *buckets;
    uint32_t first_bucket, bucket_count;
};

static inline uint32_t flp_histogram_bucket(uint64_t value)
{
    const uint32_t top_bit =
        63 - (uint32_t)__builtin_clzll(value | 1U << FLP_HISTOGRAM_PRECISION_BITS);
    const uint32_t shift = top_bit - FLP_HISTOGRAM_PRECISION_BITS;
    return (shift << FLP_HISTOGRAM_PRECISION_BITS) + (uint32_t)(value >> shift);
}

/* The same for a positive value, and quicker where few are small: a double's exponent and leading
 * bits are the bucket. From 2^53 up, rounding may give the next one. */
static inline uint64_t flp_histogram_bucket_quickly(int64_t value)
{
    enum { BITS = FLP_HISTOGRAM_PRECISION_BITS, MANTISSA_BITS = 52, EXPONENT_BIAS = 1023 };
    if (FLP_UNLIKELY(value < 1 << BITS))
        return (uint64_t)value;
    const union {
        double real;
        uint64_t bits;
    } number = { (double)value };
    return (number.bits >> (MANTISSA_BITS - BITS)) - ((EXPONENT_BIAS + BITS - 1) << BITS);
}

uint64_t flp_histogram_middle(uint32_t bucket);

bool flp_histogram_widen(struct flp_histogram *histogram, uint32_t bucket);

/* Fails only for want of memory. */
static inline bool flp_histogram_add(struct flp_histogram *histogram, uint64_t value)
{
    const uint32_t bucket = flp_histogram_bucket(value);
    if (FLP_UNLIKELY(bucket - histogram->first_bucket >= histogram->bucket_count) &&
        !flp_histogram_widen(histogram, bucket))
        return false;
    histogram->buckets[bucket - histogram->first_bucket]++;
    histogram->count++;
    histogram->sum = flp_add_saturating(histogram->sum, value);
    histogram->min = FLP_MIN(histogram->min, value);
    histogram->max = FLP_MAX(histogram->max, value);
    return true;
}

/* The value that comes at this place, from 1, when all are sorted. Needs a count. */
uint64_t flp_histogram_at_rank(const struct flp_histogram *histogram, uint64_t rank);

/* The smallest value that at least `percent` of the values do not exceed. Needs a count. */
uint64_t flp_histogram_percentile(const struct flp_histogram *histogram, unsigned percent);

/* How many values do not exceed `bound`. Those within 1% of it may count on either side. */
uint64_t flp_histogram_count_within(const struct flp_histogram *histogram, uint64_t bound);

/* Fails only for want of memory. */
bool flp_histogram_merge(struct flp_histogram *into, const struct flp_histogram *from);

/* The same as doing so `weight` times. Counts saturate, and then give no percentile. */
bool flp_histogram_merge_weighted(struct flp_histogram *into, const struct flp_histogram *from,
                                  uint64_t weight);

/* A plain merge where `into` already has the buckets that it takes. */
void flp_histogram_merge_within(struct flp_histogram *into, const struct flp_histogram *from);

/* Forgets the values, and keeps the memory. */
void flp_histogram_empty(struct flp_histogram *histogram);

/* The caller takes it over, and an empty one is left. */
static inline struct flp_histogram flp_histogram_take(struct flp_histogram *histogram)
{
    const struct flp_histogram taken = *histogram;
    *histogram = (struct flp_histogram){ 0 };
    return taken;
}

void flp_histogram_free(struct flp_histogram *histogram);

#endif
