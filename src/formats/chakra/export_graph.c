#include "formats/chakra/export_graph.h"

#include "base/text.h"

#include <stdlib.h>

/* Put before a name that has a meaning in Chakra, which the trace's own attribute may not share. */
#define FOREIGN_PREFIX "source."

/* Attributes of one span that came one after another. */
struct et_run {
    size_t start, end; /* in the bytes */
    uint32_t next;     /* plus one */
};

struct et_runs {
    uint32_t first, last; /* plus one */
};

static const char *const io_keys[] = { "inputs.values",  "inputs.shapes",  "inputs.types",
                                       "outputs.values", "outputs.shapes", "outputs.types" };

enum use { UNDECIDED, AS_IT_IS, PREFIXED, AS_IO /* and on, for each of `io_keys` */ };

uint32_t flp_et_add_piece(struct et_graph *graph, struct et_piece piece)
{
    graph->failed |= graph->pieces.count == ET_NO_PIECE - 1 ||
                     !flp_array_reserve(&graph->pieces, graph->pieces.count + 1);
    if (graph->failed)
        return ET_NO_PIECE;
    graph->pieces.at[graph->pieces.count] = piece;
    return (uint32_t)graph->pieces.count++;
}

void flp_et_add_edge(struct et_graph *graph, uint32_t from, uint32_t to, enum et_edge_kind kind)
{
    if (from == ET_NO_PIECE || to == ET_NO_PIECE || from == to)
        return;
    struct et_edge *edge = graph->edges.count < UINT32_MAX ? flp_array_push(&graph->edges) : NULL;
    graph->failed |= !edge;
    if (edge) {
        *edge = (struct et_edge){ from, graph->pieces.at[to].edges, kind };
        graph->pieces.at[to].edges = (uint32_t)graph->edges.count;
    }
}

static struct et_run *run_to_extend(struct et_notes *notes, uint32_t span)
{
    struct et_runs *runs = flp_array_slot(&notes->of_span, span);
    if (runs && runs->last && runs->last == notes->runs.count)
        return &notes->runs.at[runs->last - 1];
    struct et_run *run =
        runs && notes->runs.count < UINT32_MAX ? flp_array_push(&notes->runs) : NULL;
    if (!run)
        return NULL;
    *(runs->last ? &notes->runs.at[runs->last - 1].next : &runs->first) =
        (uint32_t)notes->runs.count;
    runs->last = (uint32_t)notes->runs.count;
    run->start = notes->bytes.size;
    return run;
}

void flp_et_add_note(struct et_graph *graph, uint32_t span, const struct flp_event *attribute)
{
    if (span == ET_NO_PIECE || attribute->detail > FLP_VALUE_TEXT)
        return;
    struct et_notes *notes = &graph->notes;
    struct et_run *run = run_to_extend(notes, span);
    const bool is_text = attribute->detail == FLP_VALUE_TEXT;
    flp_put_varint(&notes->bytes, (uint64_t)attribute->subject << 2 | attribute->detail);
    if (is_text)
        flp_put_sized(&notes->bytes, (struct flp_bytes){ attribute->data,
                                                         attribute->data ? attribute->value : 0 });
    else
        flp_put_varint(&notes->bytes, attribute->value);
    graph->failed |=
        !run || notes->bytes.failed || !flp_array_cover(&notes->uses, attribute->subject);
    if (run)
        run->end = notes->bytes.size;
}

void flp_et_put_utf8(struct flp_buffer *out, struct flp_bytes text)
{
    for (size_t valid; (valid = flp_text_valid_size(text)) < text.size;) {
        flp_put_bytes(out, (struct flp_bytes){ text.data, valid });
        flp_put_bytes(out, flp_bytes_of("\xef\xbf\xbd"));
        text = (struct flp_bytes){ text.data + valid + 1, text.size - valid - 1 };
    }
    flp_put_bytes(out, text);
}

static void put_string(struct flp_buffer *out, uint32_t field, const char *prefix,
                       struct flp_bytes text)
{
    const size_t begun = flp_begin_message(out, field);
    flp_put_bytes(out, flp_bytes_of(prefix));
    flp_et_put_utf8(out, text);
    flp_end_message(out, begun);
}

static enum use use_of(const char *key)
{
    for (unsigned i = 0; i < FLP_COUNT(io_keys); i++)
        if (strcmp(key, io_keys[i]) == 0)
            return AS_IO + i;
    return flp_et_key_named(flp_bytes_of(key)) == ET_KEYS ? AS_IT_IS : PREFIXED;
}

static void put_note(struct et_graph *graph, struct flp_cursor *notes, struct flp_bytes *io,
                     struct flp_buffer *out)
{
    const uint64_t shape = flp_take_varint(notes), key = shape >> 2, type = shape & 3;
    struct et_value value = { .number = flp_take_varint(notes) };
    if (type == FLP_VALUE_TEXT)
        value.bytes = flp_take_bytes(notes, value.number);
    const char *name = graph->catalog->names.at[key].name;
    uint8_t *use = &graph->notes.uses.at[key];
    *use = *use ? *use : (uint8_t)use_of(name);
    if (*use >= AS_IO && type == FLP_VALUE_TEXT) {
        io[*use - AS_IO] = value.bytes;
        return;
    }
    const size_t begun = flp_begin_message(out, ET_NODE_ATTRIBUTE);
    put_string(out, ET_ATTRIBUTE_NAME, *use == PREFIXED ? FOREIGN_PREFIX : NULL,
               flp_bytes_of(name));
    const uint32_t member = type == FLP_VALUE_INT ? ET_INT64 : ET_DOUBLE;
    if (type == FLP_VALUE_TEXT)
        put_string(out, ET_STRING, NULL, value.bytes);
    else
        flp_et_put_field(out, member, member, &value);
    flp_end_message(out, begun);
}

static void put_io(struct flp_buffer *out, enum et_node_field field, const struct flp_bytes *texts)
{
    if (!texts[0].size && !texts[1].size && !texts[2].size)
        return;
    const size_t begun = flp_begin_message(out, field);
    for (uint32_t i = 0; i < ET_IO_TYPES; i++)
        if (texts[i].size)
            put_string(out, ET_IO_VALUES + i, NULL, texts[i]);
    flp_end_message(out, begun);
}

void flp_et_put_notes(struct et_graph *graph, uint32_t span, bool with_io, struct flp_buffer *out)
{
    const struct et_notes *notes = &graph->notes;
    struct flp_bytes io[FLP_COUNT(io_keys)] = { 0 };
    for (uint32_t at = span < notes->of_span.count ? notes->of_span.at[span].first : 0; at;) {
        const struct et_run *run = &notes->runs.at[at - 1];
        struct flp_cursor cursor = { notes->bytes.data + run->start, notes->bytes.data + run->end,
                                     false };
        while (!flp_cursor_at_end(&cursor))
            put_note(graph, &cursor, io, out);
        at = run->next;
    }
    if (with_io) {
        put_io(out, ET_NODE_INPUTS, io);
        put_io(out, ET_NODE_OUTPUTS, io + ET_IO_TYPES);
    }
}

void flp_et_graph_free(struct et_graph *graph)
{
    free(graph->pieces.at);
    free(graph->edges.at);
    flp_buffer_free(&graph->notes.bytes);
    free(graph->notes.runs.at);
    free(graph->notes.of_span.at);
    free(graph->notes.uses.at);
}
