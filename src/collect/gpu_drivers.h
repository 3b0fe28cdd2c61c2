/* Where the GPUs' figures come from. Each driver fills in what it knows, and leaves the rest. */
#ifndef FLP_COLLECT_GPU_DRIVERS_H
#define FLP_COLLECT_GPU_DRIVERS_H

#include <flowprof/gpu.h>

/* NVIDIA's library. The first call loads it, for good. */
uint32_t flp_nvml_count(void);
void flp_nvml_read(struct flp_gpu *gpu);

/* The files of a Jetson, which has one GPU. False if this is no Jetson. */
bool flp_jetson_read(struct flp_gpu *gpu);

#endif
