/* A Jetson's GPU, of which NVML says little or nothing. */
#include "base/util.h"
#include "collect/gpu_drivers.h"
#include "collect/system_files.h"

#include <stdio.h>
#include <stdlib.h>

#define ENV_ROOT "FLOWPROF_SYSROOT" /* where a container has the host's /sys and /proc */

static const char *const load_files[] = {
    "/sys/devices/platform/gpu.0/load",
    "/sys/devices/gpu.0/load",
    "/sys/devices/platform/bus@0/17000000.gpu/load",
    "/sys/devices/platform/17000000.gpu/load",
    "/sys/devices/platform/17000000.ga10b/load",
    "/sys/devices/platform/17000000.gv11b/load",
};

static void read_shared_memory(const char *root, struct flp_gpu *gpu)
{
    const struct flp_system_memory memory = flp_system_memory(root);
    gpu->memory_used_bytes = memory.used_bytes;
    gpu->memory_total_bytes = memory.total_bytes;
}

bool flp_jetson_read(struct flp_gpu *gpu)
{
    const char *setting = secure_getenv(ENV_ROOT), *root = setting ? setting : "";
    char load[32];
    size_t i = 0;
    while (i < FLP_COUNT(load_files) && !flp_system_text(root, load_files[i], load, sizeof load))
        i++;
    if (i == FLP_COUNT(load_files))
        return false;
    const int64_t per_mille = flp_system_number(load, 1000);
    if (per_mille != FLP_UNKNOWN)
        gpu->utilization_pct = (double)per_mille / 10;
    if (gpu->memory_total_bytes == FLP_UNKNOWN)
        read_shared_memory(root, gpu);
    if (!gpu->name[0])
        snprintf(gpu->name, sizeof gpu->name, "Jetson");
    return true;
}
