#include "formats/native/reader.h"

#include "formats/native/ahead.h"
#include "formats/native/columns.h"
#include "formats/native/sums.h"
#include "model/features.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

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
    struct flp_unpacker unpacker;
    struct flp_column_decoder decoder;
    struct flp_read_ahead ahead;
    struct flp_decoded_chunk *decoded; /* the present chunk, if that was done ahead */
    int64_t watermark;
    uint32_t next_sequence;
    uint64_t end;        /* of a run within a merged file; 0 for a file of its own */
    uint64_t good_until; /* the offset after the last good chunk */
    bool has_header, started, finished;
    bool starts_midway; /* an earlier part of the recording was not read */
    struct {
        uint64_t places, first_offset, bytes;
    } damage;
};

static bool recognizes(struct flp_input *in)
{
    return flp_native_starts_with(in, FLP_NATIVE_MAGIC) ||
           flp_native_starts_with(in, FLP_MERGED_MAGIC);
}

/* The search for the first chunk steps over a damaged one. */
static enum flp_status read_header(struct reader *reader, struct flp_error *err)
{
    const enum flp_status status =
        flp_native_take_header(reader->in, FLP_NATIVE_MAGIC, &reader->has_header, err);
    reader->good_until = reader->in->offset;
    return status;
}

static enum flp_status deliver(struct reader *reader, struct flp_event *events, size_t count,
                               struct flp_error *err)
{
    enum flp_status status = flp_file_ids_apply(reader->ids, events, count, err);
    if (status == FLP_OK)
        status = flp_consume(reader->out, events, count, err);
    if (status == FLP_OK)
        reader->watermark = events[count - 1].time;
    return status;
}

static enum flp_status deliver_decoded(struct reader *reader, struct flp_decoded_chunk *decoded,
                                       struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (size_t done = 0; status == FLP_OK && done < decoded->events.count; done += FLP_EVENT_BATCH)
        status = deliver(reader, decoded->events.at + done,
                         FLP_MIN(decoded->events.count - done, FLP_EVENT_BATCH), err);
    return status;
}

static enum flp_status decode_and_deliver(struct reader *reader, const struct flp_chunk *chunk,
                                          struct flp_bytes stored, struct flp_error *err)
{
    enum flp_status status = flp_chunk_unpack(&reader->unpacker, chunk, stored, err);
    const struct flp_bytes payload = flp_buffer_bytes(&reader->unpacker.payload);
    if (status != FLP_OK || payload.size == 0)
        return status;
    if (!flp_columns_open(&reader->decoder, payload, chunk->start, chunk->watermark))
        return FLP_ERR_FORMAT;
    while (status == FLP_OK) {
        struct flp_event events[FLP_EVENT_BATCH];
        size_t count = FLP_COUNT(events);
        if (!flp_columns_decode(&reader->decoder, events, &count))
            return FLP_ERR_FORMAT;
        if (count == 0)
            break;
        status = deliver(reader, events, count, err);
    }
    return status;
}

static enum flp_status end_events(struct reader *reader, const struct flp_chunk *chunk,
                                  struct flp_error *err)
{
    reader->watermark = chunk->watermark;
    return flp_consume_watermark(reader->out, chunk->watermark, err);
}

static enum flp_status read_events(struct reader *reader, const struct flp_chunk *chunk,
                                   struct flp_bytes stored, struct flp_error *err)
{
    const enum flp_status status = reader->decoded ? deliver_decoded(reader, reader->decoded, err)
                                                   : decode_and_deliver(reader, chunk, stored, err);
    return status == FLP_OK ? end_events(reader, chunk, err) : status;
}

static enum flp_status read_table(struct reader *reader, const struct flp_chunk *chunk,
                                  struct flp_bytes stored, struct flp_error *err)
{
    enum flp_status status = flp_chunk_unpack(&reader->unpacker, chunk, stored, err);
    if (status != FLP_OK)
        return status;
    const struct flp_bytes payload = flp_buffer_bytes(&reader->unpacker.payload);
    status = chunk->type == FLP_CHUNK_SUMS ? flp_sums_read(reader->ids, payload, err)
                                           : flp_table_read(reader->ids, chunk->type, payload, err);
    const enum flp_status kept =
        flp_chunk_check_kept(reader->in, chunk, reader->ids->kept_bytes, err);
    return kept == FLP_OK ? status : kept;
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
    case FLP_CHUNK_SUMS:
        return reader->end ? read_table(reader, chunk, stored, err) : FLP_OK;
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

/* What follows a clean end is another recording's, with other ids. */
static bool is_new(const struct reader *reader, const struct flp_chunk *chunk)
{
    return !reader->finished && chunk->sequence >= reader->next_sequence &&
           chunk->start >= reader->watermark;
}

static bool is_unwanted(const struct reader *reader, const struct flp_chunk *chunk)
{
    return chunk->type == FLP_CHUNK_EVENTS && is_new(reader, chunk) &&
           !flp_consumer_wants(reader->out, chunk->start, chunk->watermark);
}

/* Its payload is neither read nor checked. */
static enum flp_status pass_chunk(struct reader *reader, const struct flp_chunk *chunk,
                                  struct flp_error *err)
{
    const uint64_t size = FLP_CHUNK_HEADER_BYTES + (uint64_t)chunk->stored_size;
    const uint64_t end = reader->in->offset + size;
    enum flp_status status = bridge_to(reader, chunk, err);
    if (status == FLP_OK)
        status = flp_input_pass(reader->in, size, err);
    if (status != FLP_OK || reader->in->offset < end)
        return status;
    reader->good_until = end;
    return end_events(reader, chunk, err);
}

static enum flp_status read_chunk(struct reader *reader, const struct flp_chunk *chunk,
                                  struct flp_error *err)
{
    if (reader->in->may_read_ahead && chunk->type == FLP_CHUNK_EVENTS)
        reader->decoded = flp_read_ahead_step(&reader->ahead, reader->in, chunk, reader->out);
    struct flp_bytes stored;
    enum flp_status status = flp_chunk_peek(reader->in, chunk, &stored, err);
    if (status == FLP_OK && !is_new(reader, chunk))
        status = FLP_ERR_FORMAT;
    if (status == FLP_OK)
        status = bridge_to(reader, chunk, err);
    if (status == FLP_OK)
        status = apply(reader, chunk, stored, err);
    flp_chunk_skip(reader->in, stored);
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

/* Either sign will do, as bytes may have been lost or a chunk ruined. */
static bool is_of_next_run(const struct reader *reader, const struct flp_chunk *chunk)
{
    return reader->end && (chunk->type == FLP_CHUNK_RUN || reader->in->offset >= reader->end);
}

/* Its runs have ids of their own, and must not pass for parts of one. */
static bool is_of_merged_file(const struct reader *reader, const struct flp_chunk *chunk)
{
    return !reader->end && !reader->has_header &&
           (chunk->type == FLP_CHUNK_MERGE || chunk->type == FLP_CHUNK_RUN);
}

static enum flp_status read_file(struct reader *reader, struct flp_error *err)
{
    enum flp_status status = read_header(reader, err);
    for (bool found = true; status == FLP_OK && found && !(reader->end && reader->finished);) {
        struct flp_chunk chunk;
        status = flp_chunk_find(reader->in, &chunk, &found, err);
        found = status == FLP_OK && found && !is_of_next_run(reader, &chunk);
        if (found && is_of_merged_file(reader, &chunk))
            status = flp_fail_at(err, FLP_ERR_FORMAT, reader->in->path, 0,
                                 "this is a merged file whose first bytes are damaged");
        else if (found)
            status = (is_unwanted(reader, &chunk) ? pass_chunk : read_chunk)(reader, &chunk, err);
    }
    flp_read_ahead_free(&reader->ahead);
    flp_unpacker_free(&reader->unpacker);
    if ((status == FLP_OK || status == FLP_ERR_DAMAGED) && !reader->started &&
        reader->good_until == 0 && reader->in->offset >= FLP_NATIVE_HEADER_BYTES)
        return flp_fail_at(err, FLP_ERR_FORMAT, reader->in->path, 0,
                           "no part of it is a flowprof recording");
    return status == FLP_OK ? report_damage(reader, err) : status;
}

enum flp_status flp_native_read_within(struct flp_input *in, uint64_t end,
                                       struct flp_catalog *catalog, struct flp_consumer *out,
                                       struct flp_error *err)
{
    struct flp_file_ids ids = { .catalog = catalog };
    struct reader reader = { .in = in, .out = out, .ids = &ids, .end = end };
    const enum flp_status status = read_file(&reader, err);
    flp_file_ids_free(&ids);
    return status;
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

static struct flp_place place(struct flp_input *in)
{
    const struct flp_native_part part = peek_part(in);
    return (struct flp_place){ .family = part.recording,
                               .seat = part.number + 1,
                               .order = part.number };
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

static enum flp_status note_separate_recordings(struct flp_catalog *catalog, struct flp_error *err)
{
    return flp_catalog_set_metadata(
        catalog, flp_bytes_of(FLP_FEATURE_CAVEAT "separate"),
        flp_bytes_of("Separate recordings were read as one run, so a source may seem to stop where "
                     "its file ends. `flowprof merge` adds up separate runs."),
        err);
}

static enum flp_status read_native(struct flp_input *in, struct flp_import *import,
                                   struct flp_error *err)
{
    if (flp_native_starts_with(in, FLP_MERGED_MAGIC))
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "%.256s holds separate runs, and cannot be part of one", in->path);
    const struct flp_native_part part = peek_part(in);
    if (import->state && !is_of_same_recording(import->state, part)) {
        const enum flp_status status = note_separate_recordings(import->catalog, err);
        if (status != FLP_OK)
            return status;
    }
    struct legacy *legacy = legacy_for(import, part);
    struct reader *reader = legacy ? calloc(1, sizeof *reader) : NULL;
    if (!reader)
        return flp_fail_memory(err);
    reader->in = in;
    reader->out = import->out;
    reader->ids = &legacy->ids;
    reader->ids->kept_bytes = 0;
    reader->starts_midway = part.number > 0 && !is_next(legacy, part);
    const enum flp_status status = read_file(reader, err);
    legacy->part = part;
    legacy->finished = reader->finished;
    free(reader);
    return status;
}

const struct flp_importer flp_native_importer = {
    .name = "flowprof",
    .recognizes = recognizes,
    .telling_names = "*.flowprof?(.gz|.zst)",
    .place = place,
    .read = read_native,
    .continues = continues,
    .free_state = free_legacy,
};
