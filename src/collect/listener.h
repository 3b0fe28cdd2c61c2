/* The socket on which the processes under `flowprof record` hand over their shared memory. */
#ifndef FLP_COLLECT_LISTENER_H
#define FLP_COLLECT_LISTENER_H

#include "collect/collector.h"

struct flp_listener {
    int fd;
    char name[64];          /* the value for FLP_ENV_COLLECTOR */
    FLP_ARRAY(int) callers; /* connected, but yet to say hello */
    uint64_t refused;       /* processes that could not be recorded */
    struct flp_error first_refusal;
};

/* Close it even after a failure. */
enum flp_status flp_listener_open(struct flp_listener *listener, enum flp_switch_state source,
                                  struct flp_error *err);

/* Adds to the collector every process that has said hello. Never blocks. */
void flp_listener_admit(struct flp_listener *listener, struct flp_collector *collector);

/* Admits the last callers, who have switched recording on and need the collector to switch it off.
 */
void flp_listener_close(struct flp_listener *listener, struct flp_collector *collector);

#endif
