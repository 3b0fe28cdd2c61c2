/* Small helpers that every layer uses. */
#ifndef FLP_BASE_UTIL_H
#define FLP_BASE_UTIL_H

#include <flowprof/common.h>

#include <stdint.h>
#include <time.h>

/* The struct that has `*pointer` as that member. */
#define FLP_CONTAINER(pointer, type, member)                                                       \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define FLP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FLP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FLP_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, as qsort wants it. */
#define FLP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define FLP_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define FLP_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define FLP_ALWAYS_INLINE inline __attribute__((always_inline))
#define FLP_COLD __attribute__((cold, noinline))
#define FLP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

#define FLP_US INT64_C(1000)
#define FLP_MS INT64_C(1000000)
#define FLP_SECOND INT64_C(1000000000)

static inline int64_t flp_clock_ns(clockid_t clock)
{
    struct timespec now = { 0 };
    clock_gettime(clock, &now);
    return now.tv_sec * FLP_SECOND + now.tv_nsec;
}

/* For sums of figures from a file, which can be anything. */
static inline uint64_t flp_add_saturating(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t flp_multiply_saturating(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

#endif
