#include "live/host.h"

#include "analysis/live/reading.h"
#include "collect/system_files.h"

#include <stdlib.h>
#include <string.h>

static void read_cpu(struct flp_host *host)
{
    enum { IDLE = 3, IOWAIT = 4, FIELDS = 8 }; /* those that follow repeat time */
    char text[256];
    (void)flp_system_text("", "/proc/stat", text, sizeof text);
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

void flp_host_read(struct flp_host *host)
{
    host->memory_used_bytes = flp_in_units(flp_system_memory("").used_bytes, 1);
    read_cpu(host);
}
