#include "formats/native/merged.h"
#include "formats/native/reader.h"

#include "base/text.h"

#include <inttypes.h>

bool flp_merged_recognizes(struct flp_input *in)
{
    return flp_native_starts_with(in, FLP_MERGED_MAGIC);
}

/* Inside this file FLP_ERR_FORMAT means "this chunk is bad", and carries no message. */
static enum flp_status take_pairs(struct flp_cursor *fields, struct flp_pairs *out,
                                  struct flp_error *err)
{
    for (uint64_t left = flp_take_varint(fields); left && !fields->overrun; left--) {
        const struct flp_bytes key = flp_take_sized(fields), value = flp_take_sized(fields);
        if (!flp_pairs_set(out, key, value))
            return flp_fail_memory(err);
    }
    return fields->overrun ? FLP_ERR_FORMAT : FLP_OK;
}

static enum flp_status take_chunk(struct flp_merged_reader *reader, const struct flp_chunk *chunk,
                                  struct flp_cursor *fields, struct flp_error *err)
{
    struct flp_bytes stored;
    enum flp_status status = flp_chunk_peek(reader->in, chunk, &stored, err);
    if (status == FLP_OK) {
        reader->kept_bytes += chunk->raw_size;
        status = flp_chunk_check_kept(reader->in, chunk, reader->kept_bytes, err);
    }
    if (status == FLP_OK)
        status = flp_chunk_unpack(&reader->unpacker, chunk, stored, err);
    /* A bad one may have lost bytes, and its size then reaches into what follows. */
    flp_chunk_skip(reader->in, status == FLP_OK ? stored : (struct flp_bytes){ 0 });
    *fields = flp_cursor_over(flp_buffer_bytes(&reader->unpacker.payload));
    return status;
}

static enum flp_status read_head(struct flp_merged_reader *reader, const struct flp_chunk *chunk,
                                 struct flp_error *err)
{
    struct flp_cursor fields;
    enum flp_status status = take_chunk(reader, chunk, &fields, err);
    const uint64_t count = flp_take_varint(&fields);
    if (status == FLP_OK)
        status = take_pairs(&fields, &reader->metadata, err);
    reader->count = status == FLP_OK ? count : 0;
    return status == FLP_ERR_FORMAT ? FLP_OK : status;
}

enum flp_status flp_merged_open(struct flp_merged_reader *reader, struct flp_input *in,
                                struct flp_error *err)
{
    *reader = (struct flp_merged_reader){ .in = in };
    in->has_no_lines = true;
    struct flp_chunk chunk;
    bool is_intact, found = false;
    enum flp_status status = flp_native_take_header(in, FLP_MERGED_MAGIC, &is_intact, err);
    if (status == FLP_OK)
        status = flp_chunk_find(in, &chunk, &found, err);
    return status == FLP_OK && found && chunk.type == FLP_CHUNK_MERGE && is_intact
               ? read_head(reader, &chunk, err)
               : status;
}

static enum flp_status read_run_chunk(struct flp_merged_reader *reader,
                                      const struct flp_chunk *chunk, struct flp_run *run,
                                      struct flp_error *err)
{
    struct flp_cursor fields;
    enum flp_status status = take_chunk(reader, chunk, &fields, err);
    if (status != FLP_OK)
        return status;
    const uint64_t size = flp_take_varint(&fields);
    run->weight = flp_take_varint(&fields);
    run->is_summary = flp_take_varint(&fields) & FLP_RUN_IS_SUMMARY;
    run->name = flp_text_copy(flp_take_sized(&fields));
    run->format = flp_text_copy(flp_take_sized(&fields));
    status =
        run->name && run->format ? take_pairs(&fields, &run->metadata, err) : flp_fail_memory(err);
    if (status != FLP_OK || run->weight == 0)
        return status == FLP_OK ? FLP_ERR_FORMAT : status;
    reader->end = flp_add_saturating(reader->in->offset, size);
    reader->place = chunk->sequence;
    reader->is_read = false;
    reader->found++;
    return FLP_OK;
}

static enum flp_status check_whole(const struct flp_merged_reader *reader, struct flp_error *err)
{
    const struct flp_input *in = reader->in;
    if (reader->count == 0)
        return flp_fail_at(err, FLP_ERR_DAMAGED, in->path, 0,
                           "its start is damaged; %" PRIu64 " of its runs could be found",
                           reader->found);
    if (reader->found != reader->count)
        return flp_fail_at(err, FLP_ERR_DAMAGED, in->path, reader->end,
                           "damaged or cut short; %" PRIu64 " of its %" PRIu64
                           " runs could be found",
                           reader->found, reader->count);
    if (in->broken || (in->offset != reader->end && !(reader->is_read && in->offset < reader->end)))
        return flp_fail_at(
            err, FLP_ERR_DAMAGED, in->path, FLP_MIN(in->offset, reader->end), "%s",
            in->offset > reader->end
                ? "what follows its last run is left out; `flowprof merge` joins files"
                : "its last run is cut short");
    return FLP_OK;
}

enum flp_status flp_merged_next(struct flp_merged_reader *reader, struct flp_run *run,
                                struct flp_error *err)
{
    struct flp_input *in = reader->in;
    enum flp_status status = !reader->is_read && in->offset < reader->end
                                 ? flp_input_pass(in, reader->end - in->offset, err)
                                 : FLP_OK;
    while (status == FLP_OK) {
        struct flp_chunk chunk;
        bool found;
        status = flp_chunk_find(in, &chunk, &found, err);
        if (status != FLP_OK || !found)
            return status == FLP_OK ? check_whole(reader, err) : status;
        if (chunk.type != FLP_CHUNK_RUN || chunk.sequence <= reader->place ||
            (reader->count && chunk.sequence > reader->count)) {
            flp_input_skip(in, FLP_CHUNK_HEADER_BYTES);
            continue;
        }
        status = read_run_chunk(reader, &chunk, run, err);
        if (status != FLP_ERR_FORMAT)
            break;
        flp_run_free(run);
        status = FLP_OK;
    }
    return status;
}

enum flp_status flp_merged_read_run(struct flp_merged_reader *reader, const struct flp_run *run,
                                    struct flp_catalog *catalog, struct flp_consumer *out,
                                    struct flp_error *err)
{
    reader->is_read = true;
    catalog->format = flp_native_importer.name;
    const uint64_t start = reader->in->offset;
    enum flp_status status = flp_native_read_within(reader->in, reader->end, catalog, out, err);
    const bool is_void = status == FLP_ERR_DAMAGED || flp_digest_is_empty(&catalog->digest);
    if (status != FLP_OK && status != FLP_ERR_DAMAGED)
        return status;
    if (is_void || !run->is_summary)
        flp_digest_free(&catalog->digest);
    if (is_void && run->is_summary)
        status = flp_fail_at(err, FLP_ERR_DAMAGED, reader->in->path, start,
                             "the summary of %.200s is damaged, and is left out", run->name);
    return flp_catalog_set_pairs(catalog, &run->metadata, NULL) == FLP_OK ? status
                                                                          : flp_fail_memory(err);
}

void flp_merged_free(struct flp_merged_reader *reader)
{
    flp_pairs_free(&reader->metadata);
    flp_unpacker_free(&reader->unpacker);
}
