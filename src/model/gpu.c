#include "model/gpu.h"

#include "model/features.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "gpu"

struct flp_gpu_key flp_gpu_counter(uint32_t index, enum flp_gpu_figure figure)
{
    static const char *const names[FLP_GPU_FIGURES] = {
        "utilization_pct", "decoder_pct", "encoder_pct", "memory_used_bytes", "memory_total_bytes",
    };
    struct flp_gpu_key key;
    snprintf(key.text, sizeof key.text, PREFIX "%" PRIu32 ".%s", index, names[figure]);
    return key;
}

struct flp_gpu_key flp_gpu_name_key(uint32_t index)
{
    struct flp_gpu_key key;
    snprintf(key.text, sizeof key.text, FLP_FEATURE_GPU "%" PRIu32, index);
    return key;
}

bool flp_gpu_counter_parse(const char *name, uint32_t *index, enum flp_gpu_figure *figure)
{
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
        return false;
    *index = (uint32_t)strtoul(name + strlen(PREFIX), NULL, 10);
    for (*figure = 0; *index < FLP_MAX_GPUS && *figure < FLP_GPU_FIGURES; ++*figure)
        if (strcmp(name, flp_gpu_counter(*index, *figure).text) == 0)
            return true;
    return false;
}

static double real_of(int64_t bytes)
{
    return bytes == FLP_UNKNOWN ? (double)NAN : (double)bytes;
}

double flp_gpu_figure(const struct flp_gpu *gpu, enum flp_gpu_figure figure)
{
    const double figures[FLP_GPU_FIGURES] = {
        gpu->utilization_pct,
        gpu->decoder_pct,
        gpu->encoder_pct,
        real_of(gpu->memory_used_bytes),
        real_of(gpu->memory_total_bytes),
    };
    return figures[figure];
}
