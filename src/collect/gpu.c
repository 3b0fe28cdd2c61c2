/* <flowprof/gpu.h>: NVML's figures, or a Jetson's files where NVML gives no utilisation. */
#include "base/util.h"
#include "collect/gpu_drivers.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* `size` is that of the caller's release of the struct. */
static void store(const struct flp_gpu *gpu, void *gpus, size_t size)
{
    memcpy((char *)gpus + gpu->index * size, gpu, FLP_MIN(size, sizeof *gpu));
}

size_t flp_trace_gpu_read(struct flp_gpu *gpus, size_t capacity, size_t size)
{
    const int saved_errno = errno;
    uint32_t count = flp_nvml_count();
    for (uint32_t i = 0; i < count && i < capacity; i++) {
        struct flp_gpu gpu = flp_gpu_unknown();
        gpu.index = i;
        flp_nvml_read(&gpu);
        if (count == 1 && isnan(gpu.utilization_pct))
            (void)flp_jetson_read(&gpu);
        store(&gpu, gpus, size);
    }
    struct flp_gpu only = flp_gpu_unknown();
    if (count == 0 && flp_jetson_read(&only)) {
        count = 1;
        if (capacity)
            store(&only, gpus, size);
    }
    errno = saved_errno;
    return count;
}
