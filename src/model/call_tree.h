/* Calls and their times, summed by track and stack. */
#ifndef FLP_MODEL_CALL_TREE_H
#define FLP_MODEL_CALL_TREE_H

#include "base/keyed.h"
#include "model/catalog.h"
#include "model/walk.h"

#define FLP_NO_CALLER SIZE_MAX

/* As in the summary, only a span that ends counts, and only regular work is a call. */
struct flp_call_node {
    size_t caller; /* an earlier node, or FLP_NO_CALLER */
    uint32_t track, stage;
    uint32_t kind; /* enum flp_span_kind */
    uint64_t calls, self_ns, wait_ns;
    uint64_t untimed_calls; /* among `calls`, those that `self_ns` says nothing of */
};

struct flp_call_tree {
    struct flp_walk_listener listener;
    struct flp_walk walk; /* give the events to this */
    FLP_KEYED(struct flp_call_node) nodes;
};

/* The tree must not move afterwards. */
void flp_call_tree_init(struct flp_call_tree *tree);

/* As in the summary, an input's own histogram of a stage takes the place of what the events say.
 * It becomes a root on no track. Fails only for want of memory. */
bool flp_call_tree_finish(struct flp_call_tree *tree, const struct flp_catalog *catalog);

void flp_call_tree_free(struct flp_call_tree *tree);

#endif
