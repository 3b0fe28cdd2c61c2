/* Reads a process's meters straight from their counters, so a program that never ticks, or hangs,
 * is still read rightly. The table may hold anything, so every value is read once and checked. */
#ifndef FLP_COLLECT_METERS_H
#define FLP_COLLECT_METERS_H

#include "base/error.h"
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

/* Embed it as the first member. */
struct flp_meter_sink {
    enum flp_status (*take)(struct flp_meter_sink *self, const struct flp_meter_news *news,
                            struct flp_error *err);
};

struct flp_control;
struct flp_meter_reader;

/* Tells `sink` of every meter and every known source, also those that gained nothing. `*reader`
 * starts as NULL. `since` is when the meters were last read, or 0 if never. */
enum flp_status flp_meters_read(struct flp_meter_reader **reader, struct flp_control *control,
                                pid_t pid, int64_t since, int64_t now, struct flp_meter_sink *sink,
                                struct flp_error *err);

void flp_meter_reader_free(struct flp_meter_reader *reader);

#endif
