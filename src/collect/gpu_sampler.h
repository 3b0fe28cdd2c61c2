/* Samples the GPUs once a second and passes the figures on as counters. The driver's calls are slow
 * and can hang, so they run on a thread of their own, for which a round never waits. */
#ifndef FLP_COLLECT_GPU_SAMPLER_H
#define FLP_COLLECT_GPU_SAMPLER_H

#include "model/catalog.h"
#include "model/consumer.h"

#include <flowprof/gpu.h>

struct flp_gpu_sample {
    int64_t time;
    size_t count; /* 0 without a GPU, before the first sample, and while the driver hangs */
    struct flp_gpu gpus[FLP_MAX_GPUS];
};

/* A zeroed one is ready; its thread starts in the first round. */
struct flp_gpu_sampler {
    struct flp_gpu_sample latest; /* changes only inside flp_gpu_sampler_round() */
    struct flp_gpu_worker *worker;
    bool started;
};

/* If there is a new sample, gives it to `out` as events at `now`. */
enum flp_status flp_gpu_sampler_round(struct flp_gpu_sampler *sampler, int64_t now,
                                      struct flp_catalog *catalog, struct flp_consumer *out,
                                      struct flp_error *err);

void flp_gpu_sampler_free(struct flp_gpu_sampler *sampler);

#endif
