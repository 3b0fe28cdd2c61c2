/* The stages of the model workload: eight, of 10 to 80 microseconds, that never take quite the
 * same time. Neighbours pair short with long, so that any even split gives balanced threads. */
#ifndef FLP_BENCH_JITTER_H
#define FLP_BENCH_JITTER_H

#include "base/util.h"

#include <math.h>
#include <stdlib.h>

enum { BENCH_STAGES = 8 };

static const struct bench_stage {
    const char *name;
    int64_t median_ns;
} bench_stages[BENCH_STAGES] = {
    { "capture", 10 * FLP_US }, { "decode", 80 * FLP_US }, { "scale", 20 * FLP_US },
    { "detect", 70 * FLP_US },  { "track", 30 * FLP_US },  { "classify", 60 * FLP_US },
    { "overlay", 40 * FLP_US }, { "encode", 50 * FLP_US },
};

struct bench_random {
    unsigned short state[3];
};

/* Log-normal with a sigma of 0.1, and three times as long once in a hundred. */
static inline int64_t bench_jitter(struct bench_random *random, int64_t median_ns)
{
    const double radius = sqrt(-2 * log(1 - erand48(random->state)));
    const double normal = radius * cos(2 * M_PI * erand48(random->state));
    const double spike = erand48(random->state) < 0.01 ? 3 : 1;
    return (int64_t)((double)median_ns * exp(0.1 * normal) * spike);
}

#endif
