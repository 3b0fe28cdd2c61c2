/* What the collector learns from a program's meters, which make no events. */
#ifndef FLP_MODEL_METERS_H
#define FLP_MODEL_METERS_H

#include "base/traffic.h"

#include <sys/types.h>

/* What one counter has gained since it was last read. Valid while it is being delivered. */
struct flp_meter_news {
    pid_t pid;
    const char *model; /* users' text */
    uint64_t version;
    int64_t window_ns; /* the program's own choice */
    /* Below FLP_METER_SOURCES, or FLP_ALL_SOURCES for the overflow, which comes first and for every
     * meter. A model's traffic is the sum of all its news. */
    uint32_t source;
    /* `total` equals `frames`; `first` and `last` lie between the two readings. */
    struct flp_traffic gained;
    bool is_history; /* the frames may be older than the watch: good for totals, not for a window */
    bool is_cleared; /* after those frames the program forgot the source; said once */
};

#endif
