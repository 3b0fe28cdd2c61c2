/* What joins the stages of a pipeline, with the traffic on each link. A stream with one way in and
 * one way out is part of a link; any other is a place like a stage. */
#ifndef FLP_ANALYSIS_REPORT_WIRING_H
#define FLP_ANALYSIS_REPORT_WIRING_H

#include "analysis/report/queues.h"
#include "analysis/summary/summary.h"
#include "model/graph.h"

struct flp_wire {
    uint32_t from, to;
    enum flp_edge_kind kind;
    uint64_t count;    /* of the items or calls that reached `to` */
    double per_second; /* of those items, or NAN */
    uint32_t stream;   /* the fullest on the way, or 0 */
    double depth;      /* that one's mean, or NAN */
    uint64_t drops;    /* in all its streams */
    bool leads_back;
};

struct flp_wired_place {
    uint64_t drops;
    double depth;  /* a stream's mean, or NAN */
    uint32_t wire; /* counted from 1: the one whose fullest stream this is, or 0 */
    bool is_shown;
};

/* A zeroed one is empty. */
struct flp_wiring {
    FLP_ARRAY(struct flp_wired_place) places; /* by name */
    FLP_ARRAY(struct flp_wire) wires;         /* by `from` */
    size_t left_out;  /* stages that handle no items, and are short or alone */
    bool is_pipeline; /* otherwise every wire is one of calls */
    bool is_partial;  /* the graph grew too large to follow to the end */
};

/* It points into itself, so it must stay where it is. */
struct flp_wirer {
    struct flp_graph_listener listener;
    struct flp_graph graph;
    struct flp_queues queues;
    FLP_ARRAY(struct flp_rate) rates; /* by the graph's edge */
    uint64_t era;
    bool is_full;
};

void flp_wirer_init(struct flp_wirer *wirer, const struct flp_catalog *catalog);

/* These two fail only for want of memory. */
bool flp_wirer_take(struct flp_wirer *wirer, const struct flp_event *events, size_t count);
bool flp_wirer_finish(struct flp_wirer *wirer, const struct flp_summary *summary,
                      struct flp_wiring *wiring);

void flp_wirer_free(struct flp_wirer *wirer);
void flp_wiring_free(struct flp_wiring *wiring);

#endif
