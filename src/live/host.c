#include "live/host.h"

#include "analysis/figures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Leaves the text empty if the file cannot be read. */
static void read_start(const char *path, char *text, size_t size)
{
    FILE *file = fopen(path, "re");
    text[file ? fread(text, 1, size - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

static void read_cpu(struct flp_host *host)
{
    enum { IDLE = 3, IOWAIT = 4, FIELDS = 8 }; /* those that follow repeat time */
    char text[256];
    read_start("/proc/stat", text, sizeof text);
    uint64_t busy = 0, all = 0;
    char *next = text + strcspn(text, " ");
    for (int field = 0; field < FIELDS; field++) {
        const uint64_t ticks = strtoull(next, &next, 10);
        all += ticks;
        busy += field == IDLE || field == IOWAIT ? 0 : ticks;
    }
    const bool has_interval = host->all_ticks && all > host->all_ticks && busy >= host->busy_ticks;
    host->cpu_pct =
        100 * flp_ratio(busy - host->busy_ticks, has_interval ? all - host->all_ticks : 0);
    host->busy_ticks = busy;
    host->all_ticks = all;
}

static double bytes_after(const char *text, const char *key)
{
    const char *line = strstr(text, key);
    return line ? 1024 * (double)strtoull(line + strlen(key), NULL, 10) : (double)NAN;
}

void flp_host_read(struct flp_host *host)
{
    char text[256];
    read_start("/proc/meminfo", text, sizeof text);
    host->memory_used_bytes = bytes_after(text, "MemTotal:") - bytes_after(text, "MemAvailable:");
    read_cpu(host);
}
