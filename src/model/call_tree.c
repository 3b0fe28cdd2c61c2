#include "model/call_tree.h"

/* A node is found by what is above it: nothing for a histogram, else its track or its caller. */
static uint64_t key_of(uint64_t above, uint32_t stage, uint32_t kind)
{
    return (above * FLP_MAX_NAMES + stage) * 4 + kind + 1;
}

static bool on_opened(struct flp_walk_listener *listener, struct flp_stop *span,
                      const struct flp_stop *parent)
{
    struct flp_call_tree *tree = (struct flp_call_tree *)listener;
    const uint64_t above = parent ? FLP_MAX_TRACKS + 1 + parent->handle : 1 + span->track;
    struct flp_call_node *node =
        flp_keyed_get(&tree->nodes, key_of(above, span->place, span->detail));
    if (!node)
        return false;
    node->caller = parent ? parent->handle : FLP_NO_CALLER;
    node->track = span->track;
    node->stage = span->place;
    node->kind = span->detail;
    if (span->role == FLP_STOP_UNTIMED_SPAN && node->kind == FLP_SPAN_PROCESS) {
        node->calls++;
        node->untimed_calls++;
    }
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

/* The first three measures are numbered as the span kinds are. */
static bool take_histogram(struct flp_call_tree *tree, const struct flp_binned *histogram)
{
    const uint32_t kind = histogram->measure;
    const uint64_t calls = kind == FLP_MEASURE_PROCESS ? flp_binned_count(histogram) : 0;
    if (kind > FLP_MEASURE_CLOSE || (kind == FLP_MEASURE_PROCESS && calls == 0))
        return true;
    struct flp_call_node *node = flp_keyed_get(&tree->nodes, key_of(0, histogram->stage, kind));
    if (node)
        *node = (struct flp_call_node){
            .caller = FLP_NO_CALLER,
            .stage = histogram->stage,
            .kind = kind,
            .calls = flp_add_saturating(node->calls, calls),
            .self_ns = flp_add_saturating(calls ? node->self_ns : 0, histogram->sum_ns),
        };
    return node != NULL;
}

bool flp_call_tree_finish(struct flp_call_tree *tree, const struct flp_catalog *catalog)
{
    const size_t from_events = tree->nodes.count;
    bool ok = flp_walk_finish(&tree->walk);
    for (size_t i = 0; ok && i < catalog->histograms.count; i++)
        ok = take_histogram(tree, &catalog->histograms.at[i]);
    for (size_t i = 0; ok && i < from_events; i++) {
        struct flp_call_node *node = &tree->nodes.at[i];
        if (flp_keyed_find(&tree->nodes, key_of(0, node->stage, node->kind)))
            node->calls = node->untimed_calls = node->self_ns = 0;
    }
    return ok;
}

void flp_call_tree_free(struct flp_call_tree *tree)
{
    flp_walk_free(&tree->walk);
    flp_keyed_free(&tree->nodes);
}
