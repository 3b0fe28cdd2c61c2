#include "formats/native/reader.h"

#include "formats/native/chunk.h"
#include "formats/native/columns.h"
#include "formats/native/tables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

#define SEARCH_BYTES ((size_t)64 << 10)
#define MAX_PART_BYTES 256

/* What a file leaves to the next, which may belong to the same recording. */
struct legacy {
    struct flp_file_ids ids;
    struct flp_native_part part;
    bool finished;
};

/* Inside this file FLP_ERR_FORMAT means "this chunk is bad", and carries no message. */
struct reader {
    struct flp_input *in;
    struct flp_consumer *out;
    struct flp_file_ids *ids;
    ZSTD_DCtx *decompressor;
    struct flp_buffer payload;
    struct flp_column_decoder decoder;
    int64_t watermark;
    uint32_t next_sequence;
    uint64_t good_until; /* the offset after the last good chunk */
    bool started, finished;
    bool starts_midway; /* an earlier part of the recording was not read */
    struct {
        uint64_t places, first_offset, bytes;
    } damage;
};

static bool recognizes(struct flp_input *in)
{
    struct flp_bytes start;
    return flp_input_peek(in, FLP_NATIVE_MAGIC_BYTES, &start, NULL) == FLP_OK &&
           start.size == FLP_NATIVE_MAGIC_BYTES &&
           memcmp(start.data, FLP_NATIVE_MAGIC, FLP_NATIVE_MAGIC_BYTES) == 0;
}

static enum flp_status read_header(struct reader *reader, struct flp_error *err)
{
    struct flp_bytes header;
    const enum flp_status status =
        flp_input_peek(reader->in, FLP_NATIVE_HEADER_BYTES, &header, err);
    uint32_t version;
    if (status != FLP_OK || header.size < FLP_NATIVE_HEADER_BYTES ||
        !flp_native_header_load(header.data, &version))
        return status; /* the search for the first chunk steps over a damaged one */
    if (version != FLP_NATIVE_VERSION)
        return flp_fail_at(err, FLP_ERR_UNSUPPORTED, reader->in->path, FLP_NATIVE_MAGIC_BYTES,
                           "format version %" PRIu32 " needs a newer flowprof", version);
    flp_input_skip(reader->in, FLP_NATIVE_HEADER_BYTES);
    reader->good_until = FLP_NATIVE_HEADER_BYTES;
    return FLP_OK;
}

static bool is_plausible(const struct flp_chunk *chunk)
{
    return chunk->stored_size <= FLP_CHUNK_MAX_BYTES && chunk->raw_size <= FLP_CHUNK_MAX_BYTES &&
           chunk->start >= 0 && chunk->start <= chunk->watermark &&
           chunk->watermark < FLP_TIME_LIMIT;
}

/* Moves to the next intact chunk header, or to the end of the input. */
static enum flp_status find_chunk(struct flp_input *in, struct flp_chunk *chunk, bool *found,
                                  struct flp_error *err)
{
    for (;;) {
        struct flp_bytes ahead;
        const enum flp_status status = flp_input_peek(in, SEARCH_BYTES, &ahead, err);
        if (status != FLP_OK)
            return status;
        *found = ahead.size >= FLP_CHUNK_HEADER_BYTES;
        if (!*found) {
            flp_input_skip(in, ahead.size);
            return FLP_OK;
        }
        if (flp_chunk_load(ahead.data, chunk) && is_plausible(chunk))
            return FLP_OK;
        const uint8_t *sync =
            memmem(ahead.data + 1, ahead.size - 1, FLP_CHUNK_SYNC, FLP_CHUNK_SYNC_BYTES);
        flp_input_skip(in, sync ? (size_t)(sync - ahead.data) : ahead.size - FLP_CHUNK_SYNC_BYTES);
    }
}

static enum flp_status unpack(struct reader *reader, const struct flp_chunk *chunk,
                              struct flp_bytes stored, struct flp_error *err)
{
    struct flp_buffer *payload = &reader->payload;
    payload->size = 0;
    if (chunk->stored_size == 0)
        return chunk->raw_size == 0 ? FLP_OK : FLP_ERR_FORMAT;
    if (!flp_buffer_reserve(payload, chunk->raw_size))
        return flp_fail_memory(err);
    if (ZSTD_decompressDCtx(reader->decompressor, payload->data, chunk->raw_size, stored.data,
                            stored.size) != chunk->raw_size)
        return FLP_ERR_FORMAT;
    payload->size = chunk->raw_size;
    return FLP_OK;
}

static enum flp_status deliver_events(struct reader *reader, const struct flp_chunk *chunk,
                                      struct flp_error *err)
{
    if (!flp_columns_open(&reader->decoder, flp_buffer_bytes(&reader->payload), chunk->start,
                          chunk->watermark))
        return FLP_ERR_FORMAT;
    for (;;) {
        struct flp_event events[FLP_EVENT_BATCH];
        size_t count = FLP_COUNT(events);
        if (!flp_columns_decode(&reader->decoder, events, &count))
            return FLP_ERR_FORMAT;
        if (count == 0)
            return FLP_OK;
        enum flp_status status = flp_file_ids_apply(reader->ids, events, count, err);
        if (status == FLP_OK)
            status = reader->out->events(reader->out, events, count, err);
        if (status != FLP_OK)
            return status;
        reader->watermark = events[count - 1].time;
    }
}

static enum flp_status read_events(struct reader *reader, const struct flp_chunk *chunk,
                                   struct flp_bytes stored, struct flp_error *err)
{
    enum flp_status status = unpack(reader, chunk, stored, err);
    if (status == FLP_OK && reader->payload.size)
        status = deliver_events(reader, chunk, err);
    if (status != FLP_OK)
        return status;
    reader->watermark = chunk->watermark;
    return flp_consume_watermark(reader->out, chunk->watermark, err);
}

static enum flp_status read_table(struct reader *reader, const struct flp_chunk *chunk,
                                  struct flp_bytes stored, struct flp_error *err)
{
    const enum flp_status status = unpack(reader, chunk, stored, err);
    if (status != FLP_OK)
        return status;
    return flp_table_read(reader->ids, chunk->type, flp_buffer_bytes(&reader->payload), err);
}

static enum flp_status apply(struct reader *reader, const struct flp_chunk *chunk,
                             struct flp_bytes stored, struct flp_error *err)
{
    switch (chunk->type) {
    case FLP_CHUNK_EVENTS:
        return read_events(reader, chunk, stored, err);
    case FLP_CHUNK_NAMES:
    case FLP_CHUNK_TRACKS:
    case FLP_CHUNK_METADATA:
    case FLP_CHUNK_HISTOGRAMS:
        return read_table(reader, chunk, stored, err);
    case FLP_CHUNK_DONE:
        reader->finished = true;
        return FLP_OK;
    default:
        return FLP_OK;
    }
}

static void note_damage(struct reader *reader)
{
    if (reader->damage.places++ == 0)
        reader->damage.first_offset = reader->good_until;
    reader->damage.bytes += reader->in->offset - reader->good_until;
    reader->good_until = reader->in->offset;
}

/* Tells the consumer where the recording starts, and where something is missing from it. */
static enum flp_status bridge_to(struct reader *reader, const struct flp_chunk *chunk,
                                 struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    if (!reader->started)
        status = flp_consume_watermark(reader->out, chunk->start, err);
    if (status == FLP_OK && !reader->started && reader->starts_midway)
        status = flp_consume_break(reader->out, chunk->start, err);
    reader->started = true;
    const bool follows =
        reader->in->offset == reader->good_until && chunk->sequence == reader->next_sequence;
    reader->next_sequence = chunk->sequence + 1;
    if (status != FLP_OK || follows)
        return status;
    note_damage(reader);
    reader->watermark = chunk->start;
    return flp_consume_break(reader->out, chunk->start, err);
}

static enum flp_status read_chunk(struct reader *reader, const struct flp_chunk *chunk,
                                  struct flp_error *err)
{
    const size_t size = FLP_CHUNK_HEADER_BYTES + (size_t)chunk->stored_size;
    struct flp_bytes whole;
    enum flp_status status = flp_input_peek(reader->in, size, &whole, err);
    if (status != FLP_OK)
        return status;
    const struct flp_bytes stored = { whole.data + FLP_CHUNK_HEADER_BYTES, chunk->stored_size };
    const bool is_new =
        chunk->sequence >= reader->next_sequence && chunk->start >= reader->watermark;
    if (whole.size < size || !is_new || !flp_chunk_is_intact(chunk, stored))
        status = FLP_ERR_FORMAT;
    if (status == FLP_OK)
        status = bridge_to(reader, chunk, err);
    if (status == FLP_OK)
        status = apply(reader, chunk, stored, err);
    flp_input_skip(reader->in, whole.size);
    if (status == FLP_OK)
        reader->good_until = reader->in->offset;
    return status == FLP_ERR_FORMAT ? FLP_OK : status;
}

static enum flp_status report_damage(struct reader *reader, struct flp_error *err)
{
    const struct flp_input *in = reader->in;
    if (reader->damage.places == 0 && !reader->finished)
        return flp_fail_at(err, FLP_ERR_DAMAGED, in->path, reader->good_until,
                           "the recording is cut short, or still being written; "
                           "the figures cover it up to here");
    if (in->offset != reader->good_until)
        note_damage(reader);
    if (reader->damage.places == 0)
        return FLP_OK;
    return flp_fail_at(err, FLP_ERR_DAMAGED, in->path, reader->damage.first_offset,
                       "damaged in %" PRIu64 " place%s%s; the figures leave out %" PRIu64
                       " unreadable bytes and any missing chunks",
                       reader->damage.places, reader->damage.places == 1 ? "" : "s",
                       reader->finished ? "" : ", and cut short", reader->damage.bytes);
}

static enum flp_status read_file(struct reader *reader, struct flp_error *err)
{
    enum flp_status status = read_header(reader, err);
    for (bool found = true; status == FLP_OK && found;) {
        struct flp_chunk chunk;
        status = find_chunk(reader->in, &chunk, &found, err);
        if (status == FLP_OK && found)
            status = read_chunk(reader, &chunk, err);
    }
    if (status == FLP_OK && !reader->started && reader->good_until == 0 &&
        reader->in->offset >= FLP_NATIVE_HEADER_BYTES)
        return flp_fail_at(err, FLP_ERR_FORMAT, reader->in->path, 0,
                           "no part of it is a flowprof recording");
    return status == FLP_OK ? report_damage(reader, err) : status;
}

/* Zero unless the file begins by saying which part of a recording it is. */
static struct flp_native_part peek_part(struct flp_input *in)
{
    static const struct flp_native_part none;
    const size_t headers = FLP_NATIVE_HEADER_BYTES + FLP_CHUNK_HEADER_BYTES;
    struct flp_bytes start;
    struct flp_chunk chunk;
    if (flp_input_peek(in, headers + MAX_PART_BYTES, &start, NULL) != FLP_OK ||
        start.size < headers || !flp_chunk_load(start.data + FLP_NATIVE_HEADER_BYTES, &chunk) ||
        chunk.type != FLP_CHUNK_PART || chunk.stored_size > start.size - headers)
        return none;
    const struct flp_bytes stored = { start.data + headers, chunk.stored_size };
    uint8_t payload[MAX_PART_BYTES];
    const size_t size = ZSTD_decompress(payload, sizeof payload, stored.data, stored.size);
    if (ZSTD_isError(size) || !flp_chunk_is_intact(&chunk, stored))
        return none;
    struct flp_cursor fields = flp_cursor_over((struct flp_bytes){ payload, size });
    const uint64_t recording = flp_take_varint(&fields), number = flp_take_varint(&fields);
    return fields.overrun ? none : (struct flp_native_part){ recording, number };
}

static bool is_of_same_recording(const struct legacy *legacy, struct flp_native_part part)
{
    return legacy && part.recording && part.recording == legacy->part.recording;
}

static bool is_next(const struct legacy *legacy, struct flp_native_part part)
{
    return is_of_same_recording(legacy, part) && legacy->finished &&
           part.number == legacy->part.number + 1;
}

static bool continues(struct flp_input *in, const struct flp_import *import)
{
    return import->state && is_next(import->state, peek_part(in));
}

static void free_legacy(void *legacy)
{
    flp_file_ids_free(&((struct legacy *)legacy)->ids);
    free(legacy);
}

/* The files of one recording share their ids, so that a thread is one track in all of them. */
static struct legacy *legacy_for(struct flp_import *import, struct flp_native_part part)
{
    if (is_of_same_recording(import->state, part))
        return import->state;
    if (import->state)
        free_legacy(import->state);
    struct legacy *legacy = import->state = calloc(1, sizeof *legacy);
    if (legacy)
        legacy->ids.catalog = import->catalog;
    return legacy;
}

static enum flp_status read_native(struct flp_input *in, struct flp_import *import,
                                   struct flp_error *err)
{
    const struct flp_native_part part = peek_part(in);
    struct legacy *legacy = legacy_for(import, part);
    struct reader *reader = legacy ? calloc(1, sizeof *reader) : NULL;
    if (!reader)
        return flp_fail_memory(err);
    reader->in = in;
    reader->out = import->out;
    reader->ids = &legacy->ids;
    reader->starts_midway = part.number > 0 && !is_next(legacy, part);
    reader->decompressor = ZSTD_createDCtx();
    const enum flp_status status =
        reader->decompressor ? read_file(reader, err) : flp_fail_memory(err);
    legacy->part = part;
    legacy->finished = reader->finished;
    ZSTD_freeDCtx(reader->decompressor);
    flp_buffer_free(&reader->payload);
    free(reader);
    return status;
}

const struct flp_importer flp_native_importer = {
    .name = "flowprof",
    .recognizes = recognizes,
    .read = read_native,
    .continues = continues,
    .free_state = free_legacy,
};
