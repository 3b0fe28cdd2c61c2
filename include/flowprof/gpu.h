/* How busy and how full this machine's GPUs are. Link with libflowprof-trace.
 * With FLOWPROF_DISABLE there are none, and the library is not needed. */
#ifndef FLOWPROF_GPU_H
#define FLOWPROF_GPU_H

#include <flowprof/flowprof.h>

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FLP_MAX_GPUS 64

/* Figures are for the whole device, whoever uses it. Each may be missing by itself: a percentage
 * is then NAN, a size FLP_UNKNOWN and a text empty. The struct only grows. */
struct flp_gpu {
    uint32_t index; /* as nvidia-smi counts; CUDA may count otherwise, so match by `uuid` */
    char name[96], uuid[96];
    double utilization_pct; /* the share of the last moments in which any kernel ran */
    double decoder_pct, encoder_pct;
    int64_t memory_used_bytes, memory_total_bytes; /* on Jetson, the memory shared with the CPU */
};

/* Stores the figures of the first `capacity` GPUs, and returns how many GPUs there are: 0 without
 * a GPU or its driver. `gpus` is the caller's, and may be NULL if `capacity` is 0.
 * Threads: any, concurrently. errno is preserved.
 * Cost:    up to 40 ms a GPU, and the first call loads the driver's library, which can take
 *          seconds. Keep it off the threads that carry frames. */
static inline size_t flp_gpu_read(struct flp_gpu *gpus, size_t capacity);

/* ---- The bodies, as in <flowprof/inline.h> ---- */

FLP_API size_t flp_trace_gpu_read(struct flp_gpu *gpus, size_t capacity, size_t size);

static inline struct flp_gpu flp_gpu_unknown(void)
{
    const double nan_pct = FLP_CAST(double, NAN);
    const struct flp_gpu none = { 0, "", "", nan_pct, nan_pct, nan_pct, FLP_UNKNOWN, FLP_UNKNOWN };
    return none;
}

static inline size_t flp_gpu_read(struct flp_gpu *gpus, size_t capacity)
{
    for (size_t i = 0; i < capacity; i++)
        gpus[i] = flp_gpu_unknown();
    return FLP_COMPILED_IN ? flp_trace_gpu_read(gpus, capacity, sizeof *gpus) : 0;
}

#ifdef __cplusplus
}
#endif

#endif
