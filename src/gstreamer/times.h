/* The tracer's times are signed nanoseconds. */
#ifndef FLP_GSTREAMER_TIMES_H
#define FLP_GSTREAMER_TIMES_H

#include <stdint.h>
#include <time.h>

#define NO_TIME INT64_MIN

/* Larger values, about 36 years, count as unknown, so that sums of a few cannot overflow. */
#define TIME_LIMIT (INT64_C(1) << 60)

#define MICROSECONDS(count) (INT64_C(1000) * (count))
#define MILLISECONDS(count) (INT64_C(1000000) * (count))

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec now = { 0 };
    clock_gettime(clock, &now);
    return now.tv_sec * MILLISECONDS(1000) + now.tv_nsec;
}

#endif
