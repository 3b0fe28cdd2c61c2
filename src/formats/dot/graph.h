/* The graph of a trace: its stages and streams, and what passed between them. */
#ifndef FLP_FORMATS_DOT_GRAPH_H
#define FLP_FORMATS_DOT_GRAPH_H

#include "formats/timeline/call_tree.h"
#include "formats/timeline/hops.h"
#include "model/catalog.h"

struct flp_graph_node {
    uint64_t calls, untimed_calls, self_ns;
    uint64_t inclusive_ns; /* the most that one of its stacks took, with what it called */
    uint64_t born, sent, arrived, drops[FLP_DROP_ERROR + 1];
    bool has_way_in, has_way_out; /* for items */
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
};

struct flp_graph {
    const struct flp_catalog *catalog;
    struct flp_call_tree tree;
    struct flp_hops hops;
    FLP_ARRAY(struct flp_graph_node) nodes; /* by name */
    FLP_KEYED(struct flp_graph_edge) edges;
    size_t left_out; /* stages that are not shown, for want of room */
};

/* The graph must not move afterwards. */
void flp_graph_init(struct flp_graph *graph, const struct flp_catalog *catalog);

/* These two fail only for want of memory. */
bool flp_graph_take(struct flp_graph *graph, const struct flp_event *event);
bool flp_graph_finish(struct flp_graph *graph);

void flp_graph_free(struct flp_graph *graph);

#endif
