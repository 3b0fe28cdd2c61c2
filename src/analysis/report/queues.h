/* How many items each stream held on average: the time that they spent in it, over the run's. */
#ifndef FLP_ANALYSIS_REPORT_QUEUES_H
#define FLP_ANALYSIS_REPORT_QUEUES_H

#include "base/array.h"
#include "base/map.h"
#include "model/event.h"

struct flp_queue_use {
    double item_ns;
    int64_t newest_taken; /* when that item was sent */
    bool has_outflow, has_receipts;
};

/* A zeroed one is empty. */
struct flp_queues {
    FLP_ARRAY(struct flp_queue_use) of_streams;
    struct flp_map stays; /* by item */
    int64_t now;
    bool lost_count; /* to a gap, or to items beyond number */
};

/* Fails only for want of memory. */
bool flp_queues_take(struct flp_queues *queues, const struct flp_event *event);

/* Counts the items that are still waiting. Call it after the last event. */
void flp_queues_close(struct flp_queues *queues);

/* NAN if events were lost, or no item was seen to leave the stream. */
double flp_queues_mean_depth(const struct flp_queues *queues, uint32_t stream, int64_t duration_ns);

void flp_queues_free(struct flp_queues *queues);

#endif
