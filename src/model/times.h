/* Arithmetic on times and lengths in nanoseconds. Those from a file can be anything. */
#ifndef FLP_MODEL_TIMES_H
#define FLP_MODEL_TIMES_H

#include "base/util.h"

#include <flowprof/common.h>

/* Times lie in [0, FLP_TIME_LIMIT), so that differences and their sums cannot overflow. */
#define FLP_TIME_LIMIT (INT64_C(1) << 62)

/* The sum of two that are at least 0. It stops at the last time that there is. */
static inline int64_t flp_later(int64_t time, int64_t ns)
{
    return ns > FLP_TIME_LIMIT - 1 - time ? FLP_TIME_LIMIT - 1 : time + ns;
}

/* The same, but unknown if either is. */
static inline int64_t flp_time_sum(int64_t a, int64_t b)
{
    return a == FLP_UNKNOWN || b == FLP_UNKNOWN ? FLP_UNKNOWN : flp_later(a, b);
}

/* Adds to a sum that is unknown until it has a known term. */
static inline void flp_add_known(int64_t *sum, int64_t ns)
{
    if (ns != FLP_UNKNOWN)
        *sum = flp_later(FLP_MAX(*sum, 0), ns);
}

/* Rounds a length that was scaled, and keeps it in range. */
static inline int64_t flp_length_of(double ns)
{
    const int64_t longest = FLP_TIME_LIMIT / 2;
    return ns < (double)longest ? (int64_t)(ns + 0.5) : longest;
}

/* For sorting times or lengths. */
static inline int flp_compare_ns(const void *left, const void *right)
{
    return FLP_COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

#endif
