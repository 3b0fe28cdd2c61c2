/* What became of the items: births by source, arrivals by path, and drops. The other half of a
 * summary. */
#ifndef FLP_ANALYSIS_SUMMARY_FLOW_H
#define FLP_ANALYSIS_SUMMARY_FLOW_H

#include "analysis/figures.h"
#include "analysis/summary/blocks.h"
#include "analysis/summary/lineage.h"
#include "base/keyed.h"
#include "model/activity.h"
#include "model/catalog.h"

struct flp_source_flow {
    uint32_t source;
    struct flp_rate births;
    struct flp_histogram lag; /* a birth ahead of its due time has none */
    uint64_t last_lag;
    struct flp_trend lag_trend;
    int64_t last_due, longest_lull_ns; /* the latter between two due times */
};

struct flp_path_flow {
    uint32_t source, sink;
    struct flp_rate arrivals;
    struct flp_histogram latency;
    struct flp_trend latency_trend; /* over the time of arrival */
};

struct flp_drop_flow {
    uint32_t where, reason;
    uint64_t items;
};

/* Hears of each birth's first arrival at each sink. Fails only for want of memory. */
struct flp_arrival_listener {
    bool (*arrived)(struct flp_arrival_listener *self, const struct flp_strand *strand,
                    uint32_t sink, int64_t time);
};

/* Empty when all but the catalog is zero. */
struct flp_flow {
    const struct flp_catalog *catalog;
    struct flp_arrival_listener *listener; /* may be NULL */
    struct flp_blocks *blocks;             /* the same */
    struct flp_lineage lineage;
    FLP_KEYED(struct flp_source_flow) sources; /* every stage that an item was born at */
    FLP_KEYED(struct flp_path_flow) paths;
    FLP_KEYED(struct flp_drop_flow) drops;
    uint64_t orphans; /* arrivals whose birth is not in the trace */
    uint64_t era;     /* counts gaps and breaks */
};

/* Takes any event, with the state of its track. Fails only for want of memory. */
bool flp_flow_take(struct flp_flow *flow, const struct flp_event *event,
                   const struct flp_activity *track);

/* In a stretch of a trace, the drop of an item that was born before it does not count, since drops
 * are held against births. Ask before the flow takes the event. */
bool flp_flow_counts_drop(const struct flp_flow *flow, const struct flp_event *drop);

/* Starts the sources, paths and drops afresh. The items in flight stay. */
void flp_flow_forget_counts(struct flp_flow *flow);

void flp_flow_free(struct flp_flow *flow);

#endif
