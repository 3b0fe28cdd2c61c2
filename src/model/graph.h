/* The graph of a trace: its stages and streams, and what passed between them. */
#ifndef FLP_MODEL_GRAPH_H
#define FLP_MODEL_GRAPH_H

#include "model/call_tree.h"
#include "model/catalog.h"
#include "model/hops.h"

struct flp_graph_node {
    uint64_t calls, untimed_calls, self_ns;
    uint64_t inclusive_ns; /* the most that one of its stacks took, with what it called */
    uint64_t born, sent, arrived, drops[FLP_DROP_ERROR + 1];
    bool has_way_in, has_way_out; /* for items */
    bool has_sure_way_in, has_sure_way_out;
    bool has_declared_way_out; /* which says more than a call from the stage that pulls */
    bool shown;
};

enum flp_edge_kind {
    FLP_EDGE_ITEMS,
    FLP_EDGE_DECLARED, /* by a stream, with no item seen on it */
    FLP_EDGE_CALLS,    /* to a stage that no item reached */
};

struct flp_graph_edge {
    uint32_t from, to;
    enum flp_edge_kind kind;
    uint64_t count;
    bool is_doubtful; /* events were lost during each hop on it, so it may skip a stop */
};

/* Embed it as the first member. It hears of each item on an edge, by that edge's index, and fails
 * only for want of memory. */
struct flp_graph_listener {
    bool (*passed)(struct flp_graph_listener *self, size_t edge, int64_t time);
};

struct flp_graph {
    struct flp_graph_listener *listener; /* may be NULL */
    const struct flp_catalog *catalog;
    struct flp_call_tree tree;
    struct flp_hops hops;
    FLP_ARRAY(struct flp_graph_node) nodes; /* by name */
    FLP_KEYED(struct flp_graph_edge) edges;
    size_t open_gaps;
    int64_t lost_until; /* the end of the latest gap, or -1 */
    size_t left_out;    /* stages that are not shown, for want of room */
};

/* The graph must not move afterwards. */
void flp_graph_init(struct flp_graph *graph, const struct flp_catalog *catalog);

/* These two fail only for want of memory. */
bool flp_graph_take(struct flp_graph *graph, const struct flp_event *event);
bool flp_graph_finish(struct flp_graph *graph);

/* False for a short cut that lost events would explain, between places that have other links. */
bool flp_graph_shows_edge(const struct flp_graph *graph, const struct flp_graph_edge *edge);

void flp_graph_free(struct flp_graph *graph);

#endif
