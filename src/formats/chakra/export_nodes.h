/* What a piece is as a node: its name, type, times and attributes. */
#ifndef FLP_FORMATS_CHAKRA_EXPORT_NODES_H
#define FLP_FORMATS_CHAKRA_EXPORT_NODES_H

#include "formats/chakra/export_graph.h"
#include "formats/chakra/export_groups.h"
#include "model/labels.h"

/* Set the graph and zero the rest. What it gives lasts until its next call. */
struct et_describer {
    struct et_flat_graph *graph;
    struct flp_labels labels;
    struct et_groups groups;
    bool has_many_processes; /* or devices, in some rank */
    struct flp_buffer name, rest, scratch;
};

/* These fail only for want of memory. */
bool flp_et_describer_init(struct et_describer *self);
bool flp_et_describe_header(struct et_describer *self, struct flp_bytes *out);

/* The two below fill in all but the id and the dependencies. This one leaves the name empty if
 * the rank has no groups to list. Ranks come in order. */
bool flp_et_describe_groups(struct et_describer *self, uint32_t rank, struct et_node *out);
bool flp_et_describe_piece(struct et_describer *self, const struct et_piece *piece,
                           struct et_node *out);

void flp_et_describer_free(struct et_describer *self);

#endif
