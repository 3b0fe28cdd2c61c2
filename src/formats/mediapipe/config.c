/* Names a file's nodes, and enters its CalculatorGraphConfig in the graph. */
#include "formats/mediapipe/run.h"
#include "formats/mediapipe/tokens.h"

#include <stdio.h>

struct node {
    struct flp_bytes name, config;
};

struct reader {
    struct mp_graph *graph;
    FLP_ARRAY(struct node) nodes; /* by the file's node_id */
    size_t configured;
    struct flp_symbols profiled; /* the names in its calculator_profiles */
    struct flp_buffer name;
    bool ok;
};

/* The parts of "TAG:index:name", "TAG:name" or "name". */
struct port {
    struct flp_bytes tag, name;
    uint64_t index;
};

/* Splits off what comes before the first colon; nothing if there is none. */
static struct flp_bytes take_prefix(struct flp_bytes *text)
{
    const uint8_t *colon = text->size ? memchr(text->data, ':', text->size) : NULL;
    const struct flp_bytes prefix = { text->data, colon ? (size_t)(colon - text->data) : 0 };
    if (colon)
        *text = (struct flp_bytes){ colon + 1, text->size - prefix.size - 1 };
    return prefix;
}

static uint64_t index_in(struct flp_bytes text)
{
    uint64_t index;
    return flp_mp_parse_unsigned(text, &index) ? index : 0;
}

static struct port port_of(struct flp_bytes reference)
{
    struct port port = { .name = reference };
    port.tag = take_prefix(&port.name);
    port.index = index_in(take_prefix(&port.name));
    return port;
}

/* A tag_index is "TAG", "TAG:2", ":1" or empty. */
static struct port port_named(struct flp_bytes tag_index)
{
    struct flp_bytes rest = tag_index;
    const struct flp_bytes tag = take_prefix(&rest);
    return rest.size == tag_index.size ? (struct port){ .tag = tag_index }
                                       : (struct port){ .tag = tag, .index = index_in(rest) };
}

static struct flp_bytes port_key(struct reader *reader, struct port port)
{
    reader->name.size = 0;
    flp_put_varint(&reader->name, port.index);
    flp_put_bytes(&reader->name, port.tag);
    return flp_buffer_bytes(&reader->name);
}

static void connect_inputs(struct reader *reader, uint32_t node, struct flp_bytes config)
{
    struct mp_graph *graph = reader->graph;
    struct flp_symbols back_edges = { 0 };
    struct flp_field field;
    for (struct flp_cursor fields = flp_cursor_over(config); mp_next(&fields, &field);) {
        if (field.number != MP_NODE_PORT_INFO || !mp_field_in(field.bytes, MP_PORT_BACK_EDGE).value)
            continue;
        const struct port port = port_named(mp_field_in(field.bytes, MP_PORT_TAG_INDEX).bytes);
        reader->ok &= flp_symbol_of(&back_edges, port_key(reader, port)) != 0;
    }
    uint64_t untagged = 0;
    for (struct flp_cursor fields = flp_cursor_over(config); mp_next(&fields, &field);) {
        if (field.number != MP_NODE_INPUT)
            continue;
        struct port port = port_of(field.bytes);
        if (port.name.size == field.bytes.size)
            port.index = untagged++;
        const uint32_t edge = flp_mp_edge(graph, flp_mp_stream(graph, port.name), node);
        if (edge && flp_symbol_find(&back_edges, port_key(reader, port)))
            graph->edges.at[edge].is_back_edge = true;
    }
    flp_symbols_free(&back_edges);
}

static void connect(struct reader *reader, uint32_t node, struct flp_bytes config)
{
    struct mp_graph *graph = reader->graph;
    struct flp_field field;
    for (struct flp_cursor fields = flp_cursor_over(config); mp_next(&fields, &field);) {
        if (field.number == MP_NODE_OUTPUT) {
            flp_mp_set_producer(graph, flp_mp_stream(graph, port_of(field.bytes).name), node);
        } else if (field.number == MP_NODE_CALCULATOR) {
            graph->nodes.at[node].calculator = flp_symbol_of(&graph->calculators, field.bytes);
            reader->ok &= !graph->calculators.failed;
        } else if (field.number == MP_NODE_MAX_IN_FLIGHT) {
            graph->nodes.at[node].is_parallel = (int32_t)field.value > 1;
        }
    }
    connect_inputs(reader, node, config);
}

static struct node *node_at(struct reader *reader, size_t id)
{
    struct node *node = flp_array_slot(&reader->nodes, id);
    reader->ok &= node != NULL;
    return node;
}

static void take_node(struct reader *reader, struct flp_bytes config)
{
    struct node *node = node_at(reader, reader->configured++);
    if (!node)
        return;
    node->config = config;
    if (node->name.size == 0)
        node->name = mp_field_in(config, MP_NODE_NAME).bytes;
    if (node->name.size == 0)
        node->name = mp_field_in(config, MP_NODE_CALCULATOR).bytes;
}

static void take_config(struct reader *reader, struct flp_bytes config)
{
    struct mp_graph *graph = reader->graph;
    struct flp_field field;
    if (config.size) /* some releases add an empty one to each later chunk */
        graph->capacity = MP_DEFAULT_MAX_QUEUE;
    for (struct flp_cursor fields = flp_cursor_over(config); mp_next(&fields, &field);) {
        if (field.number == MP_CONFIG_NODE) {
            take_node(reader, field.bytes);
        } else if (field.number == MP_CONFIG_INPUT) {
            flp_mp_set_producer(graph, flp_mp_stream(graph, port_of(field.bytes).name), 0);
        } else if (field.number == MP_CONFIG_OUTPUT) {
            const uint32_t stream = flp_mp_stream(graph, port_of(field.bytes).name);
            graph->streams.at[stream].is_graph_output = stream != 0;
        } else if (field.number == MP_CONFIG_MAX_QUEUE && field.value) {
            graph->capacity = (uint64_t)FLP_MAX((int32_t)field.value, 0);
        }
    }
}

static void take_names(struct reader *reader, struct flp_bytes trace)
{
    struct flp_field field;
    size_t id = 0;
    for (struct flp_cursor fields = flp_cursor_over(trace); mp_next(&fields, &field);) {
        struct node *node = field.number == MP_TRACE_NODE_NAME ? node_at(reader, id++) : NULL;
        if (node && field.bytes.size)
            node->name = field.bytes;
    }
}

/* Where files were joined end to end, each brings the same config again. */
static void gather(struct reader *reader, struct flp_bytes file)
{
    struct flp_field part;
    for (struct flp_cursor parts = flp_cursor_over(file); mp_next_part(&parts, &part);) {
        if (part.number == MP_PROFILE_TRACE) {
            take_names(reader, part.bytes);
        } else if (part.number == MP_PROFILE_CONFIG) {
            reader->configured = 0;
            take_config(reader, part.bytes);
        } else if (part.number == MP_PROFILE_CALCULATOR) {
            const struct flp_bytes name = mp_field_in(part.bytes, MP_CALCULATOR_NAME).bytes;
            reader->ok &= flp_symbol_of(&reader->profiled, name) || name.size == 0;
        }
    }
}

/* The result lasts until the next call. */
static struct flp_bytes numbered(struct reader *reader, struct flp_bytes name, size_t number)
{
    char suffix[32];
    snprintf(suffix, sizeof suffix, "_%zu", number);
    reader->name.size = 0;
    flp_put_bytes(&reader->name, name);
    flp_put_bytes(&reader->name, flp_bytes_of(suffix));
    return flp_buffer_bytes(&reader->name);
}

static void count_name(struct reader *reader, struct mp_index *counts, struct flp_bytes name)
{
    reader->ok &= flp_mp_index_set(counts, name, flp_mp_index_get(counts, name) + 1);
}

static void count_names(struct reader *reader, struct mp_index *counts)
{
    for (size_t i = 0; i < reader->nodes.count; i++)
        count_name(reader, counts, reader->nodes.at[i].name);
}

/* Before March 2022, three nodes called A were logged as A_1, A_1 and A, and two as A_1 and A. This
 * gives them back the name that they share. */
static void repair_old_names(struct reader *reader)
{
    struct mp_index counts = { 0 };
    count_names(reader, &counts);
    for (size_t i = 0; i < reader->nodes.count; i++) {
        struct flp_bytes *name = &reader->nodes.at[i].name;
        if (name->size < 2 || memcmp(name->data + name->size - 2, "_1", 2) != 0)
            continue;
        const struct flp_bytes stem = { name->data, name->size - 2 };
        const struct flp_bytes second = numbered(reader, stem, 2);
        if (flp_mp_index_get(&counts, stem) == 1 && !flp_mp_index_get(&counts, second) &&
            (flp_mp_index_get(&counts, *name) > 1 || flp_symbol_find(&reader->profiled, second)))
            *name = stem;
    }
    flp_mp_index_free(&counts);
}

/* Nodes that share a name all get a number, as they do in MediaPipe's profiles. */
static void enter_nodes(struct reader *reader, struct mp_file *file)
{
    struct mp_index counts = { 0 }, seen = { 0 };
    count_names(reader, &counts);
    reader->ok &= flp_array_reserve(&file->nodes, reader->nodes.count);
    for (size_t i = 0; reader->ok && i < reader->nodes.count; i++) {
        struct flp_bytes name = reader->nodes.at[i].name;
        count_name(reader, &seen, name);
        if (name.size == 0)
            name = numbered(reader, flp_bytes_of("node"), i);
        else if (flp_mp_index_get(&counts, name) > 1)
            name = numbered(reader, name, flp_mp_index_get(&seen, name));
        file->nodes.at[file->nodes.count++] = flp_mp_node(reader->graph, name);
        connect(reader, file->nodes.at[i], reader->nodes.at[i].config);
    }
    flp_mp_index_free(&counts);
    flp_mp_index_free(&seen);
}

bool flp_mp_read_config(struct mp_graph *graph, struct mp_file *file)
{
    struct reader reader = { .graph = graph, .ok = true };
    gather(&reader, file->bytes);
    repair_old_names(&reader);
    enter_nodes(&reader, file);
    const bool ok = reader.ok && !reader.name.failed && !graph->failed;
    free(reader.nodes.at);
    flp_symbols_free(&reader.profiled);
    flp_buffer_free(&reader.name);
    return ok;
}
