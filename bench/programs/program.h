/* What the benchmark's programs share. Each prints its results as lines of "name integer". */
#ifndef FLP_BENCH_PROGRAM_H
#define FLP_BENCH_PROGRAM_H

#include "base/util.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Argument `index` as a positive number; ends the program if it is anything else. */
static inline int64_t bench_count(int argc, char **argv, int index)
{
    char *end = NULL;
    const int64_t count = index < argc ? strtoll(argv[index], &end, 10) : 0;
    if (count <= 0 || *end) {
        fprintf(stderr, "%s: argument %d must be a positive number\n", argv[0], index);
        exit(2);
    }
    return count;
}

static inline void bench_report(const char *name, int64_t value)
{
    printf("%s %" PRId64 "\n", name, value);
}

/* The one loop that times every recorder. It is inlined so that `span` is too. */
static FLP_ALWAYS_INLINE void bench_time_spans(int64_t count, void (*span)(void))
{
    const int64_t start = flp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int64_t i = 0; i < count; i++)
        span();
    bench_report("thread_ns", flp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start);
}

#endif
