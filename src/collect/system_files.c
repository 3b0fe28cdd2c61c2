#include "collect/system_files.h"

#include "base/util.h"

#include <flowprof/common.h>

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool flp_system_text(const char *root, const char *path, char *text, size_t size)
{
    char whole[PATH_MAX];
    const bool fits = snprintf(whole, sizeof whole, "%s%s", root, path) < PATH_MAX;
    const int fd = fits ? open(whole, O_RDONLY | O_CLOEXEC) : -1;
    const ssize_t length = fd >= 0 ? read(fd, text, size - 1) : 0;
    text[FLP_MAX(length, 0)] = '\0';
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

int64_t flp_system_number(const char *text, int64_t limit)
{
    char *end;
    const int64_t number = strtoll(text, &end, 10);
    return end > text && number >= 0 && number <= limit ? number : FLP_UNKNOWN;
}

static int64_t bytes_after(const char *meminfo, const char *label)
{
    const char *found = strstr(meminfo, label);
    const int64_t kib =
        found ? flp_system_number(found + strlen(label), INT64_MAX / 1024) : FLP_UNKNOWN;
    return kib == FLP_UNKNOWN ? FLP_UNKNOWN : kib * 1024;
}

struct flp_system_memory flp_system_memory(const char *root)
{
    char meminfo[512];
    (void)flp_system_text(root, "/proc/meminfo", meminfo, sizeof meminfo);
    const int64_t total = bytes_after(meminfo, "MemTotal:");
    const int64_t available = bytes_after(meminfo, "MemAvailable:");
    const bool is_sound = available != FLP_UNKNOWN && available <= total;
    return (struct flp_system_memory){ is_sound ? total - available : FLP_UNKNOWN, total };
}
