/* <flowprof/gpu.h>: NVML's figures, or a Jetson's files where NVML gives no utilisation. */
#include "base/util.h"
#include "collect/gpu_drivers.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static struct flp_gpu unknown_gpu(uint32_t index)
{
    return (struct flp_gpu){ .index = index,
                             .utilization_pct = (double)NAN,
                             .decoder_pct = (double)NAN,
                             .encoder_pct = (double)NAN,
                             .memory_used_bytes = FLP_UNKNOWN,
                             .memory_total_bytes = FLP_UNKNOWN };
}

/* `size` is that of the caller's release of the struct. */
static void store(const struct flp_gpu *gpu, void *gpus, size_t size)
{
    char *place = (char *)gpus + gpu->index * size;
    memset(place, 0, size);
    memcpy(place, gpu, FLP_MIN(size, sizeof *gpu));
}

size_t flp_collect_gpus(struct flp_gpu *gpus, size_t capacity, size_t size)
{
    const int saved_errno = errno;
    uint32_t count = flp_nvml_count();
    for (uint32_t i = 0; i < count && i < capacity; i++) {
        struct flp_gpu gpu = unknown_gpu(i);
        flp_nvml_read(&gpu);
        if (count == 1 && isnan(gpu.utilization_pct))
            (void)flp_jetson_read(&gpu);
        store(&gpu, gpus, size);
    }
    struct flp_gpu only = unknown_gpu(0);
    if (count == 0 && flp_jetson_read(&only)) {
        count = 1;
        if (capacity)
            store(&only, gpus, size);
    }
    errno = saved_errno;
    return count;
}
