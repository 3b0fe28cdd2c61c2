/* The graph that a log's calls and packets imply, within MediaPipe's rules for names. */
#include "formats/mediapipe/log.h"

#include <stdio.h>

/* A stream's name matches [a-z_][a-z0-9_]*. */
static void put_identifier(struct flp_buffer *out, const char *text)
{
    if (*text == '\0' || (*text >= '0' && *text <= '9'))
        flp_put_bytes(out, flp_bytes_of("_"));
    for (; *text; text++) {
        const char lower = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
        const bool fits = (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9');
        flp_put_bytes(out, (struct flp_bytes){ (const uint8_t *)(fits ? &lower : "_"), 1 });
    }
}

uint32_t flp_mp_log_stream(struct mp_log *log, uint32_t id, uint32_t producer)
{
    struct flp_buffer text = { 0 };
    put_identifier(&text, log->catalog->names.at[id ? id : producer].name);
    flp_put_bytes(&text, flp_bytes_of(id ? "" : "_out"));
    const uint32_t name = flp_symbol_of(&log->wanted_names, flp_buffer_bytes(&text));
    const uint32_t stream = flp_symbol_of(&log->stream_keys, MP_TUPLE(name, producer));
    log->failed |= text.failed || !name || !stream || !flp_array_cover(&log->streams, stream);
    flp_buffer_free(&text);
    if (log->failed)
        return 0;
    log->stages.at[id].has_other_sender |= producer != log->catalog->names.at[id].traits.from;
    log->streams.at[stream].wanted_name = name;
    log->streams.at[stream].producer = producer;
    return stream;
}

uint32_t flp_mp_log_edge(struct mp_log *log, uint32_t stream, uint32_t consumer, uint32_t id)
{
    const uint32_t edge = flp_symbol_of(&log->edge_keys, MP_TUPLE(stream, consumer));
    log->failed |= !edge || !flp_array_cover(&log->edges, edge);
    if (log->failed)
        return 0;
    log->edges.at[edge].stream = stream;
    log->edges.at[edge].consumer = consumer;
    log->edges.at[edge].is_back_edge |=
        (log->catalog->names.at[id].traits.flags & FLP_NAME_BACK_EDGE) != 0;
    return edge;
}

static void number_nodes(struct mp_log *log)
{
    const struct flp_catalog *catalog = log->catalog;
    for (size_t i = 0; i < catalog->histograms.count; i++)
        log->stages.at[catalog->histograms.at[i].stage].has_entries = true;
    for (uint32_t id = 0, nodes = 0; id < catalog->names.count; id++) {
        const bool is_plain_stage =
            catalog->names.at[id].kind == FLP_NAME_STAGE && !mp_has_type(log, id, MP_GRAPH_INPUT) &&
            !mp_has_type(log, id, MP_GRAPH_OUTPUT) && mp_type_of(log, id) == MP_EVENT_TYPES;
        if (is_plain_stage || log->stages.at[id].has_entries)
            log->stages.at[id].node = ++nodes;
        log->stages.at[id].last_timestamp = MP_UNSET;
    }
}

/* Streams that were declared belong to the graph even if no packet took them. */
static void add_declared_streams(struct mp_log *log)
{
    for (uint32_t id = 1; id < log->catalog->names.count; id++) {
        const struct flp_name *name = &log->catalog->names.at[id];
        if (name->kind != FLP_NAME_STREAM || log->stages.at[id].has_other_sender)
            continue;
        const uint32_t stream = flp_mp_log_stream(log, id, name->traits.from), to = name->traits.to;
        log->stages.at[id].stream = stream;
        if (to && log->stages.at[to].node)
            (void)flp_mp_log_edge(log, stream, to, id);
        else if (to && mp_has_type(log, to, MP_GRAPH_OUTPUT))
            log->streams.at[stream].is_graph_output = true;
    }
}

/* The first to want a name keeps it, and the others add their number. */
static void name_streams(struct mp_log *log)
{
    struct flp_buffer name = { 0 };
    for (uint32_t id = 1; id < log->streams.count && !log->failed; id++) {
        char suffix[32];
        snprintf(suffix, sizeof suffix, "_%u", id);
        name.size = 0;
        flp_put_bytes(&name, flp_symbol_text(&log->wanted_names, log->streams.at[id].wanted_name));
        while (!name.failed && flp_symbol_find(&log->stream_names, flp_buffer_bytes(&name)))
            flp_put_bytes(&name, flp_bytes_of(suffix));
        log->streams.at[id].name = flp_symbol_of(&log->stream_names, flp_buffer_bytes(&name));
        log->failed |= name.failed || !log->streams.at[id].name;
    }
    flp_buffer_free(&name);
}

static void list_ports(struct mp_log *log)
{
    for (uint32_t id = (uint32_t)log->streams.count; --id > 0;) {
        struct mp_log_stream *stream = &log->streams.at[id];
        stream->next_of_producer = log->stages.at[stream->producer].first_output;
        log->stages.at[stream->producer].first_output = id;
    }
    for (uint32_t id = (uint32_t)log->edges.count; --id > 0;) {
        struct mp_log_edge *edge = &log->edges.at[id];
        edge->next_of_consumer = log->stages.at[edge->consumer].first_input;
        log->stages.at[edge->consumer].first_input = id;
    }
}

/* Calls with the same timestamp would be taken for one, so made-up timestamps rise. */
static void make_up_timestamp(struct mp_log *log, struct mp_entry *call)
{
    uint32_t packet = call->first_output;
    for (uint32_t id = call->first_input; id; id = log->inputs.at[id].next)
        packet = log->inputs.at[id].packet ? log->inputs.at[id].packet : packet;
    int64_t *last = &log->stages.at[call->stage].last_timestamp;
    call->timestamp = packet ? log->packets.at[packet].timestamp
                             : (FLP_MAX(call->start, call->finish) - log->origin) / FLP_US;
    if (call->timestamp <= *last && *last < INT64_MAX)
        call->timestamp = *last + 1;
    *last = call->timestamp;
}

/* A source's call may sleep before it gives birth, and what it sent must not seem older for that.
 */
static void end_at_birth(struct mp_entry *call)
{
    if (call->born == FLP_UNKNOWN || call->first_input || call->start == FLP_UNKNOWN ||
        call->finish == FLP_UNKNOWN || call->finish > call->born)
        return;
    call->start += call->born - call->finish;
    call->finish = call->born;
}

static void settle_entries(struct mp_log *log)
{
    struct mp_index latest = { 0 };
    for (uint32_t id = 1; id < log->entries.count; id++) {
        struct mp_entry *entry = &log->entries.at[id];
        if (!entry->has_timestamp) {
            entry->is_folded = false;
            end_at_birth(entry);
            if (mp_is_call(entry->type))
                make_up_timestamp(log, entry);
            continue;
        }
        const struct flp_bytes key =
            MP_TUPLE(entry->is_the_graphs ? 0 : entry->stage, entry->type, entry->timestamp);
        const uint32_t before = flp_mp_index_get(&latest, key);
        entry->is_folded = entry->is_folded && before;
        if (entry->is_folded)
            log->entries.at[before].next_folded = id;
        log->failed |= !flp_mp_index_set(&latest, key, id);
    }
    flp_mp_index_free(&latest);
}

bool flp_mp_log_wire(struct mp_log *log)
{
    if (!flp_array_cover(&log->stages, log->catalog->names.count - 1) ||
        flp_labels_make(&log->labels, log->catalog, NULL) != FLP_OK)
        return false;
    log->origin = FLP_MAX(log->origin, 0);
    number_nodes(log);
    add_declared_streams(log);
    name_streams(log);
    list_ports(log);
    settle_entries(log);
    return !log->failed;
}
