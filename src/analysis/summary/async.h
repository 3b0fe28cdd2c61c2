/* The asynchronous spans that are open, and how they occupy their stages. */
#ifndef FLP_ANALYSIS_SUMMARY_ASYNC_H
#define FLP_ANALYSIS_SUMMARY_ASYNC_H

#include "base/map.h"
#include "model/activity.h"

struct flp_async_span {
    int64_t start;
    uint32_t stage, track; /* the track that began it */
};

struct flp_occupancy {
    uint64_t open, most_open;
    uint64_t ns; /* for how long any was open */
    int64_t since;
};

/* `open` maps ids to spans. False if the span has no id, a taken one, or no room. */
bool flp_async_can_begin(const struct flp_map *open, const struct flp_event *begin);

/* Fails only for want of memory. */
bool flp_async_open(struct flp_map *open, const struct flp_event *begin,
                    struct flp_occupancy *stage);

/* False if no such span is open. */
bool flp_async_close(struct flp_map *open, const struct flp_event *end,
                     struct flp_async_span *span);

/* Counts the time until now, for a stage that has a span open. */
void flp_occupancy_settle(struct flp_occupancy *stage, int64_t time);

void flp_occupancy_leave(struct flp_occupancy *stage, int64_t time);

#endif
