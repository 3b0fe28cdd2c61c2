/* The boxes and arrows that stand for a job. A box is a node, or in a job that is too large for
 * that, all the nodes of one name on one rank. */
#ifndef FLP_FORMATS_DOT_SKETCH_H
#define FLP_FORMATS_DOT_SKETCH_H

#include "base/keyed.h"
#include "model/job.h"

/* After enum flp_link_kind: what the order and nesting on a track imply. */
enum { DOT_FOLLOWS = FLP_LINK_AWAIT + 1, DOT_CALLS, DOT_ARROW_KINDS };

struct dot_box {
    uint32_t node; /* its first */
    uint32_t rank;
    uint64_t nodes, self_ns;
    bool shown, has_way_in;
};

struct dot_arrow {
    uint32_t from, to; /* boxes; `from` is FLP_NO_NODE if the link dangles */
    uint32_t kind;
    bool is_first_in;
    uint64_t count;
    uint64_t id; /* that a dangling link names */
};

/* A zeroed one is empty. */
struct dot_sketch {
    FLP_KEYED(struct dot_box) boxes;
    FLP_KEYED(struct dot_arrow) arrows; /* only between boxes that are shown */
    bool is_folded;
    size_t ranks_shown, boxes_left_out, arrows_left_out;
};

/* Fails only for want of memory. */
bool flp_dot_sketch(struct dot_sketch *sketch, const struct flp_job *job, uint64_t most_nodes);

void flp_dot_sketch_free(struct dot_sketch *sketch);

#endif
