#include "analysis/report/wiring.h"

/* Of stacks and edges together. Only these grow with a trace. */
#define MAX_GRAPH_RECORDS 500000

struct junction {
    uint32_t ways_in, ways_out;
    const struct flp_graph_edge *way_out;
};

static bool on_passed(struct flp_graph_listener *listener, size_t edge, int64_t time)
{
    struct flp_wirer *wirer = (struct flp_wirer *)listener;
    struct flp_rate *rate = flp_array_slot(&wirer->rates, edge);
    if (rate)
        flp_rate_tick(rate, time, wirer->era);
    return rate != NULL;
}

void flp_wirer_init(struct flp_wirer *wirer, const struct flp_catalog *catalog)
{
    *wirer = (struct flp_wirer){ .listener = { on_passed } };
    flp_graph_init(&wirer->graph, catalog);
    wirer->graph.listener = &wirer->listener;
}

bool flp_wirer_take(struct flp_wirer *wirer, const struct flp_event *events, size_t count)
{
    struct flp_graph *graph = &wirer->graph;
    wirer->is_full = graph->tree.nodes.count + graph->edges.count > MAX_GRAPH_RECORDS;
    for (const struct flp_event *event = events; event < events + count; event++) {
        wirer->era += event->kind == FLP_EVENT_GAP_BEGIN || event->kind == FLP_EVENT_GAP_END ||
                      event->kind == FLP_EVENT_BREAK;
        if (!flp_queues_take(&wirer->queues, event) ||
            (!wirer->is_full && !flp_graph_take(graph, event)))
            return false;
    }
    return true;
}

static bool is_plain_stream(const struct flp_graph *graph, const struct junction *junctions,
                            uint32_t id)
{
    return flp_catalog_is_stream(graph->catalog, id) && junctions[id].ways_in == 1 &&
           junctions[id].ways_out == 1;
}

static void find_places(const struct flp_wirer *wirer, const struct flp_summary *summary,
                        struct junction *junctions, struct flp_wiring *wiring)
{
    const struct flp_graph *graph = &wirer->graph;
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct flp_graph_edge *edge = &graph->edges.at[i];
        if (!flp_graph_shows_edge(graph, edge))
            continue;
        junctions[edge->to].ways_in++;
        junctions[edge->from].ways_out++;
        junctions[edge->from].way_out = edge;
    }
    for (size_t i = 0; i < summary->drops.count; i++)
        wiring->places.at[summary->drops.at[i].where].drops += summary->drops.at[i].items;
    for (uint32_t id = 1; id < wiring->places.count; id++) {
        struct flp_wired_place *place = &wiring->places.at[id];
        const bool is_unread =
            flp_catalog_is_stream(graph->catalog, id) && !junctions[id].ways_out && !place->drops;
        place->depth = flp_queues_mean_depth(&wirer->queues, id, summary->duration_ns);
        place->is_shown =
            graph->nodes.at[id].shown && !is_unread && !is_plain_stream(graph, junctions, id);
    }
}

/* It ends, since no stream that it passes through can be entered a second way. */
static struct flp_wire follow(const struct flp_wirer *wirer, const struct junction *junctions,
                              const struct flp_graph_edge *edge,
                              const struct flp_wired_place *places)
{
    const struct flp_graph *graph = &wirer->graph;
    struct flp_wire wire = { .from = edge->from, .depth = NAN };
    for (; is_plain_stream(graph, junctions, edge->to); edge = junctions[edge->to].way_out) {
        const struct flp_wired_place *stream = &places[edge->to];
        if (isnan(wire.depth) || stream->depth > wire.depth) {
            wire.stream = edge->to;
            wire.depth = stream->depth;
        }
        wire.drops += stream->drops;
        wire.leads_back |= graph->catalog->names.at[edge->to].traits.flags & FLP_NAME_BACK_EDGE;
    }
    const size_t index = (size_t)(edge - graph->edges.at);
    wire.to = edge->to;
    wire.kind = edge->kind;
    wire.count = edge->count;
    wire.per_second = edge->kind == FLP_EDGE_ITEMS && index < wirer->rates.count
                          ? flp_rate_per_second(&wirer->rates.at[index])
                          : (double)NAN;
    return wire;
}

static int by_ends(const void *left, const void *right)
{
    const struct flp_wire *a = left, *b = right;
    return a->from != b->from ? FLP_COMPARE(a->from, b->from)
           : a->to != b->to   ? FLP_COMPARE(a->to, b->to)
                              : FLP_COMPARE(a->stream, b->stream);
}

static bool find_wires(const struct flp_wirer *wirer, const struct junction *junctions,
                       struct flp_wiring *wiring)
{
    struct flp_wired_place *places = wiring->places.at;
    if (!flp_array_reserve(&wiring->wires, wirer->graph.edges.count))
        return false;
    for (size_t i = 0; i < wirer->graph.edges.count; i++) {
        const struct flp_graph_edge *edge = &wirer->graph.edges.at[i];
        if (!places[edge->from].is_shown || !flp_graph_shows_edge(&wirer->graph, edge))
            continue;
        const struct flp_wire wire = follow(wirer, junctions, edge, places);
        if (places[wire.to].is_shown && wire.to != wire.from)
            wiring->wires.at[wiring->wires.count++] = wire;
    }
    flp_array_sort(&wiring->wires, by_ends);
    for (uint32_t i = 0; i < wiring->wires.count; i++)
        if (wiring->wires.at[i].stream)
            places[wiring->wires.at[i].stream].wire = i + 1;
    return true;
}

/* A profile may have any number of functions that neither call nor are called. */
static void hide_loners(struct flp_wiring *wiring)
{
    struct flp_wired_place *places = wiring->places.at;
    for (size_t id = 0; id < wiring->places.count; id++) {
        wiring->left_out += places[id].is_shown;
        places[id].is_shown = false;
    }
    for (size_t i = 0; i < wiring->wires.count; i++)
        places[wiring->wires.at[i].from].is_shown = places[wiring->wires.at[i].to].is_shown = true;
    for (size_t id = 0; id < wiring->places.count; id++)
        wiring->left_out -= places[id].is_shown;
}

bool flp_wirer_finish(struct flp_wirer *wirer, const struct flp_summary *summary,
                      struct flp_wiring *wiring)
{
    const size_t names = wirer->graph.catalog->names.count;
    struct junction *junctions = calloc(names, sizeof *junctions);
    bool ok =
        junctions && flp_graph_finish(&wirer->graph) && flp_array_cover(&wiring->places, names - 1);
    if (ok) {
        flp_queues_close(&wirer->queues);
        find_places(wirer, summary, junctions, wiring);
        ok = find_wires(wirer, junctions, wiring);
    }
    wiring->left_out = wirer->graph.left_out;
    wiring->is_partial = wirer->is_full;
    for (size_t i = 0; i < wiring->wires.count; i++)
        wiring->is_pipeline |= wiring->wires.at[i].kind != FLP_EDGE_CALLS;
    if (ok && !wiring->is_pipeline)
        hide_loners(wiring);
    free(junctions);
    return ok;
}

void flp_wirer_free(struct flp_wirer *wirer)
{
    flp_graph_free(&wirer->graph);
    flp_queues_free(&wirer->queues);
    free(wirer->rates.at);
}

void flp_wiring_free(struct flp_wiring *wiring)
{
    free(wiring->places.at);
    free(wiring->wires.at);
}
