#include "model/graph.h"

/* A program's trace may name thousands of functions, which Graphviz takes hours to lay out. */
#define MAX_STAGES_WITHOUT_ITEMS 80

static bool add_edge(struct flp_graph *graph, struct flp_graph_edge more)
{
    if (more.from == more.to && more.kind != FLP_EDGE_CALLS)
        return true;
    struct flp_graph_edge *edge = flp_keyed_get(&graph->edges, flp_map_pair(more.from, more.to));
    if (!edge)
        return false;
    more.is_doubtful &= edge->is_doubtful || edge->count == 0;
    more.count += edge->count;
    *edge = more;
    graph->nodes.at[more.from].has_way_out |= more.kind != FLP_EDGE_CALLS;
    graph->nodes.at[more.to].has_way_in |= more.kind != FLP_EDGE_CALLS;
    return more.kind != FLP_EDGE_ITEMS || !graph->listener ||
           graph->listener->passed(graph->listener, (size_t)(edge - graph->edges.at),
                                   graph->tree.walk.now);
}

static bool on_hopped(void *context, const struct flp_stop *from, const struct flp_stop *to)
{
    struct flp_graph *graph = context;
    const bool is_doubtful = graph->open_gaps || from->start <= graph->lost_until;
    if (!is_doubtful && from->place != to->place)
        graph->nodes.at[from->place].has_sure_way_out = graph->nodes.at[to->place].has_sure_way_in =
            true;
    return add_edge(
        graph, (struct flp_graph_edge){ from->place, to->place, FLP_EDGE_ITEMS, 1, is_doubtful });
}

/* A source with no spans of its own, such as a demuxer's pad, is fed by the stage at work. */
static bool on_marked(void *context, struct flp_stop *point)
{
    struct flp_graph *graph = context;
    const struct flp_stop *span = flp_walk_working(&graph->tree.walk.tracks.at[point->track]);
    return point->role != FLP_STOP_BIRTH || !span || on_hopped(graph, span, point);
}

void flp_graph_init(struct flp_graph *graph, const struct flp_catalog *catalog)
{
    *graph = (struct flp_graph){
        .catalog = catalog,
        .hops = { .catalog = catalog,
                  .hopped = on_hopped,
                  .marked = on_marked,
                  .context = graph,
                  .stops_at_streams = true },
        .lost_until = -1,
    };
    flp_call_tree_init(&graph->tree);
}

bool flp_graph_take(struct flp_graph *graph, const struct flp_event *event)
{
    struct flp_graph_node *node = flp_array_slot(&graph->nodes, event->subject);
    if (!node)
        return false;
    node->born += event->kind == FLP_EVENT_BORN && event->item;
    node->sent += event->kind == FLP_EVENT_SENT && !flp_event_sends_notice(event);
    node->arrived += event->kind == FLP_EVENT_DONE;
    if (event->kind == FLP_EVENT_DROPPED)
        node->drops[flp_catalog_drop_reason(graph->catalog, event)]++;
    graph->open_gaps += event->kind == FLP_EVENT_GAP_BEGIN;
    if (event->kind == FLP_EVENT_GAP_END) {
        graph->open_gaps -= graph->open_gaps > 0;
        graph->lost_until = event->time;
    }
    return flp_walk_take(&graph->tree.walk, event) &&
           flp_hops_take(&graph->hops, &graph->tree.walk, event);
}

/* What the items did is the better witness, so a declaration only fills in where none passed. */
static bool add_declared_edges(struct flp_graph *graph)
{
    bool ok = true;
    for (uint32_t id = 1; ok && id < graph->nodes.count; id++) {
        const struct flp_traits *stream = &graph->catalog->names.at[id].traits;
        const struct flp_graph_node *node = &graph->nodes.at[id];
        if (graph->catalog->names.at[id].kind != FLP_NAME_STREAM)
            continue;
        if (stream->from && !node->has_way_in) {
            graph->nodes.at[stream->from].has_declared_way_out = true;
            ok = add_edge(graph,
                          (struct flp_graph_edge){ stream->from, id, FLP_EDGE_DECLARED, 0, false });
        }
        if (ok && stream->to && !node->has_way_out)
            ok = add_edge(graph,
                          (struct flp_graph_edge){ id, stream->to, FLP_EDGE_DECLARED, 0, false });
    }
    return ok;
}

/* Callees come after their callers, so one pass from the back sums every stack. */
static bool add_calls(struct flp_graph *graph)
{
    const struct flp_call_node *calls = graph->tree.nodes.at;
    uint64_t *nested_ns = calloc(graph->tree.nodes.count + 1, sizeof *nested_ns);
    bool ok = nested_ns != NULL;
    for (size_t i = graph->tree.nodes.count; ok && i-- > 0;) {
        const struct flp_call_node *call = &calls[i];
        struct flp_graph_node *node = &graph->nodes.at[call->stage];
        const uint64_t inclusive_ns = flp_add_saturating(call->self_ns, nested_ns[i]);
        node->shown = true;
        node->inclusive_ns = FLP_MAX(node->inclusive_ns, inclusive_ns);
        node->calls = flp_add_saturating(node->calls, call->calls);
        node->untimed_calls += call->untimed_calls;
        if (call->kind == FLP_SPAN_PROCESS)
            node->self_ns = flp_add_saturating(node->self_ns, call->self_ns);
        if (call->caller == FLP_NO_CALLER)
            continue;
        nested_ns[call->caller] = flp_add_saturating(nested_ns[call->caller], inclusive_ns);
        if (call->calls && !node->has_way_in && !node->has_declared_way_out)
            ok = add_edge(graph, (struct flp_graph_edge){ calls[call->caller].stage, call->stage,
                                                          FLP_EDGE_CALLS, call->calls, false });
    }
    free(nested_ns);
    return ok;
}

static bool handles_items(const struct flp_graph_node *node)
{
    uint64_t items = node->born | node->sent | node->arrived;
    for (size_t reason = 0; reason < FLP_COUNT(node->drops); reason++)
        items |= node->drops[reason];
    return items || node->has_way_in || node->has_way_out;
}

static int by_inclusive_time(const void *left, const void *right)
{
    const struct flp_graph_node *a = *(struct flp_graph_node *const *)left;
    const struct flp_graph_node *b = *(struct flp_graph_node *const *)right;
    return a->inclusive_ns != b->inclusive_ns ? FLP_COMPARE(b->inclusive_ns, a->inclusive_ns)
                                              : FLP_COMPARE(a, b);
}

/* A caller takes at least as long as its callee, so what is kept stays connected. */
static bool choose_nodes(struct flp_graph *graph)
{
    struct flp_graph_node **rivals = calloc(graph->nodes.count, sizeof *rivals);
    if (!rivals)
        return false;
    size_t count = 0;
    for (size_t id = 0; id < graph->nodes.count; id++) {
        struct flp_graph_node *node = &graph->nodes.at[id];
        if (handles_items(node))
            node->shown = true;
        else if (node->shown)
            rivals[count++] = node;
    }
    flp_sort(rivals, count, sizeof *rivals, by_inclusive_time);
    for (size_t i = MAX_STAGES_WITHOUT_ITEMS; i < count; i++, graph->left_out++)
        rivals[i]->shown = false;
    free(rivals);
    return true;
}

bool flp_graph_finish(struct flp_graph *graph)
{
    return flp_array_cover(&graph->nodes, graph->catalog->names.count - 1) &&
           flp_call_tree_finish(&graph->tree, graph->catalog) && add_declared_edges(graph) &&
           add_calls(graph) && choose_nodes(graph);
}

bool flp_graph_shows_edge(const struct flp_graph *graph, const struct flp_graph_edge *edge)
{
    return !edge->is_doubtful || !graph->nodes.at[edge->from].has_sure_way_out ||
           !graph->nodes.at[edge->to].has_sure_way_in;
}

void flp_graph_free(struct flp_graph *graph)
{
    flp_call_tree_free(&graph->tree);
    flp_hops_free(&graph->hops);
    flp_keyed_free(&graph->edges);
    free(graph->nodes.at);
}
