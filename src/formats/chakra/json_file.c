#include "formats/chakra/json_file.h"

#include "formats/chakra/chakra.h"
#include "formats/chakra/groups.h"
#include "formats/chakra/json_parser.h"
#include "formats/chakra/layout.h"
#include "formats/json/decimal.h"

#define WORKLOAD_NODES "workload_graph"
#define MAX_PROBED_MEMBERS 8
#define MAX_MESSAGE_BYTES ((size_t)64 << 20)

struct reader {
    struct flp_json_reader json;
    struct et_run *run;
    struct flp_buffer record;
    enum flp_status status; /* of the run, where the JSON is not at fault */
    struct flp_error *err;
};

static bool is_like_node(struct flp_json_reader *json)
{
    struct flp_bytes key;
    return flp_json_peek_byte(json) == '{' && flp_json_read(json).kind == FLP_JSON_OBJECT &&
           flp_json_next_member(json, &key) && flp_et_json_number(ET_MESSAGE_NODE, key);
}

/* Other formats' files are large inside their arrays, so it looks no further than the first. */
static enum et_json_form probe(struct flp_json_reader *json)
{
    bool is_like_header = true;
    size_t members = 0;
    for (struct flp_bytes key; flp_json_next_member(json, &key); members++) {
        if (flp_is_word(key, ET_JSON_MARK))
            return ET_JSON_DOCUMENT;
        if (flp_is_word(key, WORKLOAD_NODES))
            return flp_json_peek_byte(json) == '[' ? ET_JSON_WORKLOAD : ET_NO_JSON;
        is_like_header &= flp_et_json_number(ET_MESSAGE_HEADER, key) != 0;
        if (members == MAX_PROBED_MEMBERS || (!is_like_header && flp_json_peek_byte(json) == '['))
            return ET_NO_JSON;
        flp_json_skip(json);
    }
    return is_like_header && is_like_node(json) ? ET_JSON_OBJECTS : ET_NO_JSON;
}

enum et_json_form flp_et_json_form(struct flp_input *in)
{
    struct flp_json_reader json;
    flp_json_reader_peek(&json, in, 0);
    const enum et_json_form form =
        flp_json_peek_byte(&json) == '{' && flp_json_read(&json).kind == FLP_JSON_OBJECT
            ? probe(&json)
            : ET_NO_JSON;
    (void)flp_json_reader_end(&json);
    return form;
}

static bool goes_on(const struct reader *reader)
{
    return reader->status == FLP_OK && reader->json.status == FLP_OK;
}

static bool enter(struct reader *reader, enum flp_json_kind kind, const char *what)
{
    if (flp_json_read(&reader->json).kind != kind)
        flp_json_fail(&reader->json, FLP_ERR_FORMAT, "%s must be %s", what,
                      flp_json_kind_name(kind));
    return goes_on(reader);
}

static struct et_graph *add_graph(struct reader *reader)
{
    struct et_graph *graph = flp_et_add_graph(reader->run, reader->json.in->path);
    if (!graph)
        reader->status = flp_fail_memory(reader->err);
    return graph;
}

static void read_message(struct reader *reader, enum et_message message)
{
    reader->record.size = 0;
    flp_json_bound(&reader->json, "a node or header", MAX_MESSAGE_BYTES);
    flp_et_parse_json(&reader->json, message, &reader->record);
    flp_json_lift_bound(&reader->json);
    if (!goes_on(reader))
        return;
    const struct flp_bytes record = flp_buffer_bytes(&reader->record);
    enum flp_status status = FLP_ERR_FORMAT;
    if (message == ET_MESSAGE_NODE)
        status = flp_et_add_node(reader->run, record, reader->err);
    else if (flp_et_is_header(record))
        status = flp_et_add_header(reader->run, record, reader->err);
    if (status == FLP_ERR_FORMAT)
        flp_json_fail(&reader->json, status, "these fields make no Chakra record");
    else
        reader->status = status;
}

static void read_nodes(struct reader *reader)
{
    if (enter(reader, FLP_JSON_ARRAY, "the nodes"))
        while (goes_on(reader) && flp_json_next_element(&reader->json))
            read_message(reader, ET_MESSAGE_NODE);
}

static void read_objects(struct reader *reader)
{
    if (add_graph(reader))
        read_message(reader, ET_MESSAGE_HEADER);
    while (goes_on(reader) && flp_json_peek_byte(&reader->json) >= 0)
        read_message(reader, ET_MESSAGE_NODE);
}

/* Its other members become the header's attributes. */
static void read_workload(struct reader *reader)
{
    struct flp_buffer header = { 0 };
    if (!add_graph(reader) || !enter(reader, FLP_JSON_OBJECT, "a trace"))
        return;
    for (struct flp_bytes key; goes_on(reader) && flp_json_next_member(&reader->json, &key);)
        if (flp_is_word(key, WORKLOAD_NODES))
            read_nodes(reader);
        else
            flp_et_parse_loose_member(&reader->json, key, ET_HEADER_ATTRIBUTE, &header);
    if (goes_on(reader))
        reader->status =
            header.failed ? flp_fail_memory(reader->err)
                          : flp_et_add_header(reader->run, flp_buffer_bytes(&header), reader->err);
    flp_buffer_free(&header);
}

static void read_rank_number(struct reader *reader, struct et_graph *graph)
{
    uint64_t rank;
    if (flp_decimal_unsigned(flp_json_read_scalar(&reader->json).text, &rank) &&
        rank < FLP_MAX_RANKS)
        graph->rank = (uint32_t)rank;
    else
        flp_json_fail(&reader->json, FLP_ERR_FORMAT, "a rank must be a whole number below %u",
                      FLP_MAX_RANKS);
}

static void read_rank(struct reader *reader)
{
    struct et_graph *graph = enter(reader, FLP_JSON_OBJECT, "a rank") ? add_graph(reader) : NULL;
    for (struct flp_bytes key;
         graph && goes_on(reader) && flp_json_next_member(&reader->json, &key);) {
        if (flp_is_word(key, "rank"))
            read_rank_number(reader, graph);
        else if (flp_is_word(key, "metadata"))
            read_message(reader, ET_MESSAGE_HEADER);
        else if (flp_is_word(key, "nodes"))
            read_nodes(reader);
        else
            flp_json_skip(&reader->json);
    }
}

static void read_document(struct reader *reader)
{
    struct flp_json_reader *json = &reader->json;
    (void)enter(reader, FLP_JSON_OBJECT, "a trace");
    for (struct flp_bytes key; goes_on(reader) && flp_json_next_member(json, &key);) {
        if (flp_is_word(key, ET_JSON_MARK)) {
            if (!flp_is_word(flp_json_read_scalar(json).text, "1"))
                flp_json_fail(json, FLP_ERR_UNSUPPORTED, "this version needs a newer flowprof");
        } else if (flp_is_word(key, "groups")) {
            reader->status = flp_et_read_groups(reader->run->catalog, json, reader->err);
        } else if (!flp_is_word(key, "ranks")) {
            flp_json_skip(json);
        } else if (enter(reader, FLP_JSON_ARRAY, "the ranks")) {
            while (goes_on(reader) && flp_json_next_element(json))
                read_rank(reader);
        }
    }
}

enum flp_status flp_et_read_json(struct et_run *run, struct flp_input *in, enum et_json_form form,
                                 struct flp_error *err)
{
    struct reader reader = { .run = run, .err = err };
    if (!flp_catalog_metadata(run->catalog, ET_LAYOUT_KEY))
        reader.status = flp_catalog_set_metadata(run->catalog, flp_bytes_of(ET_LAYOUT_KEY),
                                                 flp_bytes_of("current"), err);
    if (reader.status != FLP_OK)
        return reader.status;
    flp_json_reader_begin(&reader.json, in, err);
    if (form == ET_JSON_OBJECTS)
        read_objects(&reader);
    else if (form == ET_JSON_WORKLOAD)
        read_workload(&reader);
    else
        read_document(&reader);
    if (goes_on(&reader) && flp_json_peek_byte(&reader.json) >= 0)
        flp_json_fail(&reader.json, FLP_ERR_DAMAGED, "more follows the trace, and is left out");
    flp_buffer_free(&reader.record);
    const enum flp_status status = flp_json_reader_end(&reader.json);
    return reader.status == FLP_OK ? status : reader.status;
}
