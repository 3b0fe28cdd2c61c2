/* A run's nodes and streams, as its configs and its records tell of them. */
#ifndef FLP_FORMATS_MEDIAPIPE_GRAPH_H
#define FLP_FORMATS_MEDIAPIPE_GRAPH_H

#include "base/keyed.h"
#include "formats/mediapipe/index.h"
#include "model/catalog.h"

struct mp_node {
    uint32_t calculator;  /* a symbol in `calculators` */
    uint32_t stage;       /* in the catalog, once it is declared */
    uint32_t first_input; /* an edge */
    bool has_outputs, is_parallel;
    bool passes_on; /* to a later node or out of the graph; if not, it is a sink */
};

struct mp_stream {
    uint32_t producer;   /* 0 for the graph itself, or if it is not known */
    uint32_t first_edge; /* to a node */
    bool is_graph_input, is_graph_output;
    uint32_t source, sink; /* the stages that stand for those two */
    uint32_t exit;         /* the model's stream to that sink, or to nowhere if no node reads it */
};

/* The model's streams have one consumer each, so each of these becomes one. */
struct mp_edge {
    uint32_t stream, node;
    uint32_t next;       /* of the same stream */
    uint32_t next_input; /* of the same node */
    uint32_t id;         /* in the catalog */
    bool is_back_edge;
};

/* Nodes and streams go by their names' symbols. Edges count from 1, as those do. Node 0 is the
 * graph itself, and stream 0 is none. */
struct mp_graph {
    struct flp_symbols node_names, stream_names, calculators, edge_keys;
    FLP_ARRAY(struct mp_node) nodes;
    FLP_ARRAY(struct mp_stream) streams;
    FLP_ARRAY(struct mp_edge) edges;
    uint64_t capacity; /* of every queue; 0 if there is none or it is not known */
    bool failed;       /* for want of memory; what could not be added was given the number 0 */
};

bool flp_mp_graph_init(struct mp_graph *graph);
void flp_mp_graph_free(struct mp_graph *graph);

/* Each adds what is new. */
uint32_t flp_mp_node(struct mp_graph *graph, struct flp_bytes name);
uint32_t flp_mp_stream(struct mp_graph *graph, struct flp_bytes name);
uint32_t flp_mp_edge(struct mp_graph *graph, uint32_t stream, uint32_t node);

void flp_mp_set_producer(struct mp_graph *graph, uint32_t stream, uint32_t node);

/* Enters every node, edge, graph input and graph output in the catalog. */
enum flp_status flp_mp_graph_declare(struct mp_graph *graph, struct flp_catalog *catalog,
                                     struct flp_error *err);

#endif
