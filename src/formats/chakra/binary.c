#include "formats/chakra/binary.h"

#include "formats/chakra/chakra.h"
#include "formats/chakra/legacy.h"

#include <inttypes.h>

#define SURVEYED_BYTES ((size_t)256 << 10) /* after the first record */

struct reader {
    struct et_run *run;
    struct flp_input *in;
    struct et_upgrader upgrader;
    size_t records; /* that were read */
};

static enum flp_status survey(struct flp_input *in, struct et_survey *out, struct flp_error *err)
{
    struct flp_bytes start;
    enum flp_status status = flp_input_peek(in, FLP_VARINT_MAX_BYTES, &start, err);
    if (status != FLP_OK)
        return status;
    struct flp_cursor cursor = flp_cursor_over(start);
    const uint64_t first = flp_take_varint(&cursor);
    const bool may_be_record = first <= ET_MAX_RECORD_BYTES && flp_take_byte(&cursor) < ' ';
    status = flp_input_peek(in, (may_be_record ? first : 0) + SURVEYED_BYTES, &start, err);
    if (status == FLP_OK)
        *out = flp_et_survey(start);
    return status;
}

bool flp_et_is_binary(struct flp_input *in)
{
    struct et_survey found;
    return survey(in, &found, NULL) == FLP_OK && found.is_convincing;
}

static enum flp_status note_layout(struct flp_catalog *catalog, struct et_survey found,
                                   struct flp_error *err)
{
    const char *known = flp_catalog_metadata(catalog, ET_LAYOUT_KEY);
    const char *name = found.layout == ET_FLAT      ? "flat"
                       : found.layout != ET_CURRENT ? "typed"
                       : found.has_header           ? "current"
                                                    : "headerless";
    return known && strcmp(known, "current") != 0
               ? FLP_OK
               : flp_catalog_set_metadata(catalog, flp_bytes_of(ET_LAYOUT_KEY), flp_bytes_of(name),
                                          err);
}

/* Records carry no mark to find the next one by, so the first fault ends the file. */
static FLP_COLD enum flp_status stop(const struct reader *reader, const char *cause,
                                     struct flp_error *err)
{
    const struct et_graph *graph = &reader->run->graphs.at[reader->run->graphs.count - 1];
    const uint32_t nodes = graph->end_row - graph->first_row;
    if (reader->records == 0)
        return flp_fail_at(err, FLP_ERR_DAMAGED, reader->in->path, reader->in->offset,
                           "%s; nothing of this file can be read as a Chakra trace", cause);
    return flp_fail_at(err, FLP_ERR_DAMAGED, reader->in->path, reader->in->offset,
                       "%s; the figures cover the %" PRIu32 " node%s before it", cause, nodes,
                       nodes == 1 ? "" : "s");
}

/* `*taken` is how much of the input it fills; 0 at the end. */
static enum flp_status peek_record(const struct reader *reader, struct flp_bytes *record,
                                   size_t *taken, struct flp_error *err)
{
    struct flp_bytes ahead;
    *taken = 0;
    enum flp_status status = flp_input_peek(reader->in, FLP_VARINT_MAX_BYTES, &ahead, err);
    if (status != FLP_OK || (ahead.size == 0 && reader->records > 0))
        return status;
    struct flp_cursor cursor = flp_cursor_over(ahead);
    const uint64_t size = flp_take_varint(&cursor);
    if (cursor.overrun && ahead.size < FLP_VARINT_MAX_BYTES)
        return stop(reader, ahead.size ? "the file is cut short here" : "the file is empty", err);
    if (cursor.overrun || size > ET_MAX_RECORD_BYTES)
        return stop(reader, "this record claims to be over the limit of 256 MiB", err);
    /* One empty record is a node with id 0 and nothing else. More are what a crash leaves. */
    if (size == 0 && ahead.size > 1 && ahead.data[1] == 0)
        return stop(reader, "the file has zeros in place of records", err);
    const size_t prefix = (size_t)(cursor.at - ahead.data);
    status = flp_input_peek(reader->in, prefix + size, &ahead, err);
    if (status != FLP_OK)
        return status;
    if (ahead.size < prefix + size)
        return stop(reader, "the file is cut short in this record", err);
    *record = (struct flp_bytes){ ahead.data + prefix, size };
    *taken = ahead.size;
    return FLP_OK;
}

static enum flp_status take_record(struct reader *reader, struct flp_bytes record, bool is_header,
                                   struct flp_error *err)
{
    struct et_upgrader *upgrader = &reader->upgrader;
    enum flp_status status = FLP_OK;
    if (upgrader->layout != ET_CURRENT) {
        status = is_header ? flp_et_upgrade_header(upgrader, record)
                           : flp_et_upgrade_node(upgrader, record);
        record = flp_buffer_bytes(&upgrader->record);
    }
    if (status == FLP_ERR_MEMORY)
        return flp_fail_memory(err);
    if (status == FLP_OK)
        status = is_header ? flp_et_add_header(reader->run, record, err)
                           : flp_et_add_node(reader->run, record, err);
    return status == FLP_ERR_FORMAT ? stop(reader, "this record is malformed", err) : status;
}

static enum flp_status read_records(struct reader *reader, bool has_header, struct flp_error *err)
{
    for (;; reader->records++) {
        struct flp_bytes record = { 0 };
        size_t taken;
        enum flp_status status = peek_record(reader, &record, &taken, err);
        if (status == FLP_OK && taken)
            status = take_record(reader, record, has_header && reader->records == 0, err);
        if (status != FLP_OK || taken == 0)
            return status;
        flp_input_skip(reader->in, taken);
    }
}

enum flp_status flp_et_read_binary(struct et_run *run, struct flp_input *in, struct flp_error *err)
{
    struct et_survey found;
    enum flp_status status = survey(in, &found, err);
    if (status != FLP_OK)
        return status;
    if (!flp_et_add_graph(run, in->path))
        return flp_fail_memory(err);
    struct reader reader = { .run = run, .in = in, .upgrader.layout = found.layout };
    in->has_no_lines = true;
    status = read_records(&reader, found.has_header, err);
    flp_et_upgrader_free(&reader.upgrader);
    if (reader.records == 0) {
        flp_et_drop_graph(run);
        return status;
    }
    const enum flp_status noted = note_layout(run->catalog, found, err);
    return noted == FLP_OK ? status : noted;
}
