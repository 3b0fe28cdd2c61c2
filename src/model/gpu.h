/* How a trace holds its GPUs: a counter "gpu<index>.<figure>" for each figure, and the device's
 * name as metadata. */
#ifndef FLP_MODEL_GPU_H
#define FLP_MODEL_GPU_H

#include <flowprof/gpu.h>

enum flp_gpu_figure {
    FLP_GPU_UTILIZATION,
    FLP_GPU_DECODER,
    FLP_GPU_ENCODER,
    FLP_GPU_MEMORY_USED,
    FLP_GPU_MEMORY_TOTAL,
    FLP_GPU_FIGURES
};

struct flp_gpu_key {
    char text[48];
};

struct flp_gpu_key flp_gpu_counter(uint32_t index, enum flp_gpu_figure figure);
struct flp_gpu_key flp_gpu_name_key(uint32_t index);

/* False if `name` is not what flp_gpu_counter() gives for an index below FLP_MAX_GPUS. */
bool flp_gpu_counter_parse(const char *name, uint32_t *index, enum flp_gpu_figure *figure);

/* NAN if the device does not give it. */
double flp_gpu_figure(const struct flp_gpu *gpu, enum flp_gpu_figure figure);

#endif
