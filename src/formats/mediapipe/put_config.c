/* The graph as a CalculatorGraphConfig. Its ports have no tags, since the model has none. */
#include "formats/mediapipe/log.h"

#include <stdio.h>

static void put_back_edge(struct flp_buffer *out, size_t port)
{
    char tag_index[32];
    snprintf(tag_index, sizeof tag_index, ":%zu", port);
    const size_t info = flp_begin_message(out, MP_NODE_PORT_INFO);
    flp_put_bytes_field(out, MP_PORT_TAG_INDEX, flp_bytes_of(tag_index));
    flp_put_varint_field(out, MP_PORT_BACK_EDGE, 1);
    flp_end_message(out, info);
}

static void put_node(struct flp_buffer *out, const struct mp_log *log, uint32_t id)
{
    const struct flp_name *name = &log->catalog->names.at[id];
    const struct mp_log_stage *stage = &log->stages.at[id];
    const struct mp_log_edge *edges = log->edges.at;
    const size_t node = flp_begin_message(out, MP_CONFIG_NODE);
    flp_put_bytes_field(out, MP_NODE_NAME, flp_bytes_of(log->labels.at[id]));
    flp_put_bytes_field(out, MP_NODE_CALCULATOR,
                        flp_bytes_of(*name->type ? name->type : name->name));
    for (uint32_t edge = stage->first_input; edge; edge = edges[edge].next_of_consumer)
        flp_put_bytes_field(out, MP_NODE_INPUT, mp_stream_name(log, edges[edge].stream));
    for (uint32_t stream = stage->first_output; stream;
         stream = log->streams.at[stream].next_of_producer)
        flp_put_bytes_field(out, MP_NODE_OUTPUT, mp_stream_name(log, stream));
    size_t port = 0;
    for (uint32_t edge = stage->first_input; edge; edge = edges[edge].next_of_consumer, port++)
        if (edges[edge].is_back_edge)
            put_back_edge(out, port);
    if (stage->most_in_flight > 1)
        flp_put_varint_field(out, MP_NODE_MAX_IN_FLIGHT, stage->most_in_flight);
    flp_end_message(out, node);
}

/* MediaPipe has one limit for all queues, and -1 for none. */
static int64_t largest_capacity(const struct flp_catalog *catalog)
{
    uint64_t largest = 0;
    for (size_t id = 0; id < catalog->names.count; id++)
        largest = FLP_MAX(largest, catalog->names.at[id].traits.capacity);
    return largest && largest <= INT32_MAX ? (int64_t)largest : -1;
}

static void put_profiler_config(struct flp_buffer *out, const struct flp_export *export)
{
    const size_t config = flp_begin_message(out, MP_CONFIG_PROFILER);
    if (export->bucket_ns)
        flp_put_varint_field(out, MP_PROFILER_WIDTH, (uint64_t)(export->bucket_ns / FLP_US));
    if (export->bucket_count)
        flp_put_varint_field(out, MP_PROFILER_BUCKETS, export->bucket_count);
    flp_put_varint_field(out, MP_PROFILER_ENABLED, 1);
    flp_put_varint_field(out, MP_PROFILER_STREAM_LATENCY, 1);
    flp_put_varint_field(out, MP_PROFILER_TRACE_ENABLED, 1);
    flp_end_message(out, config);
}

void flp_mp_put_config(struct flp_buffer *out, const struct mp_log *log,
                       const struct flp_export *export)
{
    const size_t config = flp_begin_message(out, MP_PROFILE_CONFIG);
    for (uint32_t id = 0; id < log->stages.count; id++)
        if (log->stages.at[id].node)
            put_node(out, log, id);
    for (uint32_t id = 1; id < log->streams.count; id++) {
        const uint32_t producer = log->streams.at[id].producer;
        if (producer && !log->stages.at[producer].node)
            flp_put_bytes_field(out, MP_CONFIG_INPUT, mp_stream_name(log, id));
    }
    flp_put_varint_field(out, MP_CONFIG_MAX_QUEUE, (uint64_t)largest_capacity(log->catalog));
    for (uint32_t id = 1; id < log->streams.count; id++)
        if (log->streams.at[id].is_graph_output)
            flp_put_bytes_field(out, MP_CONFIG_OUTPUT, mp_stream_name(log, id));
    put_profiler_config(out, export);
    flp_end_message(out, config);
}
