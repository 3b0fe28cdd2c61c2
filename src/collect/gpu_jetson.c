/* A Jetson's GPU, of which NVML says little or nothing. */
#include "base/util.h"
#include "collect/gpu_drivers.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENV_ROOT "FLOWPROF_SYSROOT" /* where a container has the host's /sys and /proc */

static const char *const load_files[] = {
    "/sys/devices/platform/gpu.0/load",
    "/sys/devices/gpu.0/load",
    "/sys/devices/platform/bus@0/17000000.gpu/load",
    "/sys/devices/platform/17000000.gpu/load",
    "/sys/devices/platform/17000000.ga10b/load",
    "/sys/devices/platform/17000000.gv11b/load",
};

/* The start of a file. False if there is none; the text is empty if it cannot be read. */
static bool read_start(const char *name, char *text, size_t size)
{
    const char *root = secure_getenv(ENV_ROOT);
    char path[PATH_MAX];
    const bool fits = snprintf(path, sizeof path, "%s%s", root ? root : "", name) < PATH_MAX;
    const int fd = fits ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    const ssize_t length = fd >= 0 ? read(fd, text, size - 1) : 0;
    text[FLP_MAX(length, 0)] = '\0';
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

/* FLP_UNKNOWN unless the text begins with a number from 0 to `limit`. */
static int64_t number_at(const char *text, int64_t limit)
{
    char *end;
    const int64_t number = strtoll(text, &end, 10);
    return end > text && number >= 0 && number <= limit ? number : FLP_UNKNOWN;
}

static int64_t bytes_after(const char *meminfo, const char *label)
{
    const char *found = strstr(meminfo, label);
    const int64_t kib = found ? number_at(found + strlen(label), INT64_MAX / 1024) : FLP_UNKNOWN;
    return kib == FLP_UNKNOWN ? FLP_UNKNOWN : kib * 1024;
}

static void read_shared_memory(struct flp_gpu *gpu)
{
    char meminfo[512];
    (void)read_start("/proc/meminfo", meminfo, sizeof meminfo);
    const int64_t total = bytes_after(meminfo, "MemTotal:");
    const int64_t available = bytes_after(meminfo, "MemAvailable:");
    gpu->memory_total_bytes = total;
    if (available != FLP_UNKNOWN && available <= total)
        gpu->memory_used_bytes = total - available;
}

bool flp_jetson_read(struct flp_gpu *gpu)
{
    char load[32];
    size_t i = 0;
    while (i < FLP_COUNT(load_files) && !read_start(load_files[i], load, sizeof load))
        i++;
    if (i == FLP_COUNT(load_files))
        return false;
    const int64_t per_mille = number_at(load, 1000);
    if (per_mille != FLP_UNKNOWN)
        gpu->utilization_pct = (double)per_mille / 10;
    if (gpu->memory_total_bytes == FLP_UNKNOWN)
        read_shared_memory(gpu);
    if (!gpu->name[0])
        snprintf(gpu->name, sizeof gpu->name, "Jetson");
    return true;
}
