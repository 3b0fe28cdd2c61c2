/* A trace made flat. Chakra's nodes neither nest nor wait: each starts when others have ended, and
 * then runs through. So a span becomes one piece, or several where something interrupts it. */
#ifndef FLP_FORMATS_CHAKRA_EXPORT_GRAPH_H
#define FLP_FORMATS_CHAKRA_EXPORT_GRAPH_H

#include "formats/chakra/export_attributes.h"
#include "formats/chakra/output.h"
#include "model/job.h"

#define ET_NO_PIECE UINT32_MAX

enum et_part {
    ET_PART_MAIN, /* stands for its span, and has its attributes */
    ET_PART_REST, /* more of a span's own time */
    ET_PART_GAP,  /* a thread's time between spans */
};

enum et_piece_flag {
    ET_PIECE_OFF_HOST = 1,
    ET_PIECE_UNTIMED = 2,
    ET_PIECE_UNFINISHED = 4, /* its span's end is not on record */
};

struct et_piece {
    int64_t start, end;
    flp_item item;
    uint32_t span; /* its owner's number for it: a job's node, or its main piece */
    uint32_t track, stage;
    uint32_t edges; /* the latest into it, plus one */
    uint8_t part;   /* enum et_part */
    uint8_t role;   /* enum flp_node_role */
    uint8_t kind;   /* enum flp_span_kind */
    uint8_t flags;  /* enum et_piece_flag */
};

enum et_edge_kind { ET_EDGE_CONTROL, ET_EDGE_DATA };

struct et_edge {
    uint32_t from;
    uint32_t earlier; /* the one before it into the same piece, plus one */
    enum et_edge_kind kind;
};

/* Zero all but the first two. A failed allocation is remembered, and reported by the writing. */
struct et_flat_graph {
    const struct flp_catalog *catalog;
    const struct flp_job *job; /* NULL if the trace is no execution trace, and so has one rank */
    FLP_ARRAY(struct et_piece) pieces;
    FLP_ARRAY(struct et_edge) edges;
    struct et_kept_attributes kept;
    bool failed;
};

/* Points are rounded, not lengths, so that the errors along a path do not add up. */
static inline uint64_t et_microseconds(int64_t time)
{
    return (uint64_t)((time + FLP_US / 2) / FLP_US);
}

static inline bool et_lasts(int64_t start, int64_t end)
{
    return et_microseconds(end) > et_microseconds(start);
}

/* Returns its index, or ET_NO_PIECE for want of memory. */
uint32_t flp_et_add_piece(struct et_flat_graph *graph, struct et_piece piece);

/* Does nothing if either is ET_NO_PIECE, or both are the same. */
void flp_et_add_edge(struct et_flat_graph *graph, uint32_t from, uint32_t to,
                     enum et_edge_kind kind);

/* Writes each piece after all that it depends on. An edge that would close a cycle is left out. */
enum flp_status flp_et_write_graph(struct et_flat_graph *graph, struct et_output *output,
                                   struct flp_error *err);

void flp_et_flat_graph_free(struct et_flat_graph *graph);

#endif
