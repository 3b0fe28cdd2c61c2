/* The rows of a timeline: one for each track, and beside it as many as its asynchronous spans need
 * in order not to overlap. */
#ifndef FLP_FORMATS_TIMELINE_LANES_H
#define FLP_FORMATS_TIMELINE_LANES_H

#include "model/catalog.h"

struct flp_timeline_lane {
    uint32_t track;
    uint32_t ordinal; /* 0 for the track's own; asynchronous ones count from 1 */
    /* Viewers need small, positive, distinct ids: the track's where those will do, and otherwise
     * invented ones. Both are 0 until the lane is identified. */
    uint32_t pid, tid;
    bool leads_process; /* the first to be identified in it */
    uint32_t next_free;
    uint64_t revision; /* the catalog's, when it was identified */
};

struct flp_track_lanes {
    uint32_t own, first_free, async_count;
};

/* Zero all but the catalog. Lanes are numbered from 1. */
struct flp_lanes {
    const struct flp_catalog *catalog;
    FLP_ARRAY(struct flp_timeline_lane) all;
    FLP_ARRAY(struct flp_track_lanes) tracks;
    struct flp_map processes, threads;
    uint32_t invented;
};

/* These two give 0 for want of memory. */
uint32_t flp_lanes_own(struct flp_lanes *lanes, uint32_t track);
uint32_t flp_lanes_borrow(struct flp_lanes *lanes, uint32_t track);
void flp_lanes_give_back(struct flp_lanes *lanes, uint32_t lane);

/* Fails only for want of memory. */
bool flp_lanes_identify(struct flp_lanes *lanes, struct flp_timeline_lane *lane);

void flp_lanes_free(struct flp_lanes *lanes);

#endif
