#include "formats/timeline/call_tree.h"

#include "model/catalog.h"

static bool on_opened(struct flp_walk_listener *listener, struct flp_stop *span,
                      const struct flp_stop *parent)
{
    struct flp_call_tree *tree = (struct flp_call_tree *)listener;
    const uint64_t above = parent ? FLP_MAX_TRACKS + 1 + parent->handle : 1 + span->track;
    struct flp_call_node *node =
        flp_keyed_get(&tree->nodes, (above * FLP_MAX_NAMES + span->place) * 4 + span->detail);
    if (!node)
        return false;
    node->caller = parent ? parent->handle : FLP_NO_CALLER;
    node->track = span->track;
    node->stage = span->place;
    node->kind = span->detail;
    span->handle = (uint64_t)(node - tree->nodes.at);
    return true;
}

static bool on_closed(struct flp_walk_listener *listener, const struct flp_stop *span, int64_t end,
                      int64_t self_ns)
{
    (void)end;
    struct flp_call_node *node = &((struct flp_call_tree *)listener)->nodes.at[span->handle];
    if (self_ns != FLP_UNKNOWN) {
        node->calls += node->kind == FLP_SPAN_PROCESS;
        node->self_ns = flp_add_saturating(node->self_ns, (uint64_t)self_ns);
    }
    return true;
}

static bool on_waited(struct flp_walk_listener *listener, uint32_t track,
                      const struct flp_slice *wait, const struct flp_stop *within)
{
    (void)track;
    if (within)
        ((struct flp_call_tree *)listener)->nodes.at[within->handle].wait_ns +=
            (uint64_t)(wait->end - wait->start);
    return true;
}

void flp_call_tree_init(struct flp_call_tree *tree)
{
    *tree = (struct flp_call_tree){
        .listener = { .opened = on_opened, .closed = on_closed, .waited = on_waited },
        .walk.listener = &tree->listener,
    };
}

void flp_call_tree_free(struct flp_call_tree *tree)
{
    flp_walk_free(&tree->walk);
    flp_keyed_free(&tree->nodes);
}
