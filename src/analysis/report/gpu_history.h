/* Each GPU figure over time, in a fixed number of bins that widen as a run goes on. */
#ifndef FLP_ANALYSIS_REPORT_GPU_HISTORY_H
#define FLP_ANALYSIS_REPORT_GPU_HISTORY_H

#include "base/keyed.h"
#include "model/catalog.h"
#include "model/event.h"
#include "model/gpu.h"

#define FLP_GPU_BINS 256

/* The rest means nothing if it has no samples. */
struct flp_gpu_bin {
    uint64_t samples;
    int64_t first, last; /* their times, since the start of the trace */
    double sum, least, most;
};

/* A counter that is not a GPU's has no bins. */
struct flp_gpu_history {
    bool is_of_gpu;
    uint32_t gpu;
    enum flp_gpu_figure figure;
    int64_t start, bin_ns;
    FLP_ARRAY(struct flp_gpu_bin) bins;
};

/* A zeroed one is empty. */
struct flp_gpu_histories {
    FLP_KEYED(struct flp_gpu_history) of_counters;
    int64_t end; /* of the last sample */
};

/* Takes the counters among the events. Fails only for want of memory. */
bool flp_gpu_histories_add(struct flp_gpu_histories *histories, const struct flp_catalog *catalog,
                           const struct flp_event *events, size_t count, int64_t trace_start);

/* NULL if that figure has no samples. */
const struct flp_gpu_history *flp_gpu_history_of(const struct flp_gpu_histories *histories,
                                                 uint32_t gpu, enum flp_gpu_figure figure);

void flp_gpu_histories_free(struct flp_gpu_histories *histories);

#endif
