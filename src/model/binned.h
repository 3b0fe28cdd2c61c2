/* A histogram that came with an input, in that input's own buckets. It covers the whole run, and
 * may count calls of which the events say little or nothing. */
#ifndef FLP_MODEL_BINNED_H
#define FLP_MODEL_BINNED_H

#include "base/array.h"

/* The native format stores these numbers. Consumers skip measures that they do not know. */
enum flp_measure {
    FLP_MEASURE_PROCESS = 0,        /* a stage's calls */
    FLP_MEASURE_OPEN = 1,           /* its setting up; a later histogram replaces an earlier one */
    FLP_MEASURE_CLOSE = 2,          /* the same for its draining */
    FLP_MEASURE_INPUT_LATENCY = 3,  /* from the earliest birth behind a call to its start */
    FLP_MEASURE_OUTPUT_LATENCY = 4, /* the same to its end */
    FLP_MEASURE_STREAM_LATENCY = 5, /* from an item's entering `stream` to the start of the call */
    FLP_MEASURES
};

/* Several with the same stage, measure and stream add up. */
struct flp_binned {
    uint32_t stage, stream;
    uint32_t measure; /* enum flp_measure */
    uint64_t sum_ns;
    uint64_t bucket_ns;          /* bucket i starts at i times this, and the last has no end */
    FLP_ARRAY(uint64_t) buckets; /* how many values fell into each */
    uint64_t revision;
};

static inline uint64_t flp_binned_count(const struct flp_binned *histogram)
{
    uint64_t count = 0;
    for (size_t i = 0; i < histogram->buckets.count; i++)
        count = flp_add_saturating(count, histogram->buckets.at[i]);
    return count;
}

#endif
