/* The load of the whole machine, which DeepStream's clients expect beside the streams. */
#ifndef FLP_LIVE_HOST_H
#define FLP_LIVE_HOST_H

#include <stdint.h>

/* A zeroed one has not been read. Figures that cannot be had are NAN. */
struct flp_host {
    double cpu_pct; /* of all cores, between the last two readings */
    double memory_used_bytes;
    uint64_t busy_ticks, all_ticks;
};

void flp_host_read(struct flp_host *host);

#endif
