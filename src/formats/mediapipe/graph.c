#include "formats/mediapipe/graph.h"

#include "formats/mediapipe/schema.h"

bool flp_mp_graph_init(struct mp_graph *graph)
{
    *graph = (struct mp_graph){ 0 };
    return flp_array_cover(&graph->nodes, 0) && flp_array_cover(&graph->streams, 0) &&
           flp_array_cover(&graph->edges, 0);
}

void flp_mp_graph_free(struct mp_graph *graph)
{
    flp_symbols_free(&graph->node_names);
    flp_symbols_free(&graph->stream_names);
    flp_symbols_free(&graph->calculators);
    flp_symbols_free(&graph->edge_keys);
    free(graph->nodes.at);
    free(graph->streams.at);
    free(graph->edges.at);
}

uint32_t flp_mp_node(struct mp_graph *graph, struct flp_bytes name)
{
    const uint32_t node = flp_symbol_of(&graph->node_names, name);
    graph->failed |= !node || !flp_array_cover(&graph->nodes, node);
    return graph->failed ? 0 : node;
}

uint32_t flp_mp_stream(struct mp_graph *graph, struct flp_bytes name)
{
    if (name.size == 0)
        return 0;
    const uint32_t stream = flp_symbol_of(&graph->stream_names, name);
    graph->failed |= !stream || !flp_array_cover(&graph->streams, stream);
    return graph->failed ? 0 : stream;
}

uint32_t flp_mp_edge(struct mp_graph *graph, uint32_t stream, uint32_t node)
{
    if (!stream || !node)
        return 0;
    const uint32_t edge = flp_symbol_of(&graph->edge_keys, MP_TUPLE(stream, node));
    graph->failed |= !edge || !flp_array_cover(&graph->edges, edge);
    if (graph->failed)
        return 0;
    if (!graph->edges.at[edge].stream) {
        graph->edges.at[edge] = (struct mp_edge){ .stream = stream,
                                                  .node = node,
                                                  .next = graph->streams.at[stream].first_edge,
                                                  .next_input = graph->nodes.at[node].first_input };
        graph->streams.at[stream].first_edge = edge;
        graph->nodes.at[node].first_input = edge;
    }
    return edge;
}

void flp_mp_set_producer(struct mp_graph *graph, uint32_t stream, uint32_t node)
{
    if (!stream)
        return;
    graph->streams.at[stream].producer = node;
    graph->streams.at[stream].is_graph_input |= node == 0;
    graph->nodes.at[node].has_outputs = true;
}

static void find_sinks(struct mp_graph *graph)
{
    for (size_t i = 1; i < graph->streams.count; i++)
        graph->nodes.at[graph->streams.at[i].producer].passes_on |=
            graph->streams.at[i].is_graph_output;
    for (size_t i = 1; i < graph->edges.count; i++)
        graph->nodes.at[graph->streams.at[graph->edges.at[i].stream].producer].passes_on |=
            !graph->edges.at[i].is_back_edge;
}

/* "outer__inner__Node" lies in the subgraph "outer/inner". */
static void put_subgraph(struct flp_buffer *scope, struct flp_bytes name)
{
    for (const uint8_t *end; (end = memmem(name.data, name.size, "__", 2));) {
        const size_t length = (size_t)(end - name.data);
        flp_put_bytes(scope, flp_bytes_of(scope->size ? "/" : ""));
        flp_put_bytes(scope, (struct flp_bytes){ name.data, length });
        name = (struct flp_bytes){ end + 2, name.size - length - 2 };
    }
}

static enum flp_status declare_node(struct mp_graph *graph, uint32_t id,
                                    struct flp_catalog *catalog, struct flp_error *err)
{
    struct mp_node *node = &graph->nodes.at[id];
    struct flp_declaration stage = {
        .kind = FLP_NAME_STAGE,
        .name = flp_symbol_text(&graph->node_names, id),
        .type = flp_symbol_text(&graph->calculators, node->calculator),
        .traits.flags = (node->has_outputs && !node->first_input ? FLP_NAME_SOURCE : 0U) |
                        (node->is_parallel ? 0U : FLP_NAME_POOLED),
    };
    struct flp_buffer scope = { 0 };
    put_subgraph(&scope, stage.name);
    stage.scope = flp_buffer_bytes(&scope);
    const enum flp_status status = scope.failed
                                       ? flp_fail_memory(err)
                                       : flp_catalog_declare(catalog, &stage, &node->stage, err);
    flp_buffer_free(&scope);
    return status;
}

static enum flp_status declare_boundary(struct flp_catalog *catalog, struct flp_bytes name,
                                        bool is_input, uint32_t *id, struct flp_error *err)
{
    const struct flp_bytes type = flp_bytes_of(is_input ? MP_GRAPH_INPUT : MP_GRAPH_OUTPUT);
    const struct flp_declaration stage = {
        FLP_NAME_STAGE, name, type, type, { .flags = is_input ? FLP_NAME_SOURCE : 0 }
    };
    return flp_catalog_declare(catalog, &stage, id, err);
}

static uint32_t producing_stage(const struct mp_graph *graph, const struct mp_stream *stream)
{
    return stream->producer ? graph->nodes.at[stream->producer].stage : stream->source;
}

static enum flp_status declare_stream(struct mp_graph *graph, uint32_t id,
                                      struct flp_catalog *catalog, struct flp_error *err)
{
    struct mp_stream *stream = &graph->streams.at[id];
    const struct flp_bytes name = flp_symbol_text(&graph->stream_names, id);
    enum flp_status status = FLP_OK;
    if (stream->is_graph_input)
        status = declare_boundary(catalog, name, true, &stream->source, err);
    if (status == FLP_OK && stream->is_graph_output)
        status = declare_boundary(catalog, name, false, &stream->sink, err);
    if (status != FLP_OK || (stream->first_edge && !stream->sink))
        return status;
    const struct flp_declaration exit = {
        .kind = FLP_NAME_STREAM,
        .name = name,
        .scope = flp_bytes_of(stream->sink ? MP_GRAPH_OUTPUT : ""),
        .traits = { .from = producing_stage(graph, stream), .to = stream->sink },
    };
    return flp_catalog_declare(catalog, &exit, &stream->exit, err);
}

static enum flp_status declare_edge(struct mp_graph *graph, struct mp_edge *edge,
                                    struct flp_catalog *catalog, struct flp_error *err)
{
    const struct flp_declaration stream = {
        .kind = FLP_NAME_STREAM,
        .name = flp_symbol_text(&graph->stream_names, edge->stream),
        .scope = flp_symbol_text(&graph->node_names, edge->node),
        .traits = { .flags = edge->is_back_edge ? FLP_NAME_BACK_EDGE : 0,
                    .from = producing_stage(graph, &graph->streams.at[edge->stream]),
                    .to = graph->nodes.at[edge->node].stage,
                    .capacity = graph->capacity },
    };
    return flp_catalog_declare(catalog, &stream, &edge->id, err);
}

enum flp_status flp_mp_graph_declare(struct mp_graph *graph, struct flp_catalog *catalog,
                                     struct flp_error *err)
{
    find_sinks(graph);
    enum flp_status status = FLP_OK;
    for (uint32_t i = 1; status == FLP_OK && i < graph->nodes.count; i++)
        status = declare_node(graph, i, catalog, err);
    for (uint32_t i = 1; status == FLP_OK && i < graph->streams.count; i++)
        status = declare_stream(graph, i, catalog, err);
    for (uint32_t i = 1; status == FLP_OK && i < graph->edges.count; i++)
        status = declare_edge(graph, &graph->edges.at[i], catalog, err);
    return status;
}
