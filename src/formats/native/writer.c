#include "formats/native/writer.h"

#include "formats/native/columns.h"
#include "formats/native/sums.h"

#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#define EVENTS_PER_CHUNK 65536
#define FULL_CHUNK_BYTES ((size_t)1 << 20)
/* The catalog is repeated once the file has grown by this many times its size, so that a damaged
 * chunk orphans nothing and the repeats stay under 1% of the file. */
#define CATALOG_REPEAT_RATIO 128

struct flp_native_writer {
    struct flp_consumer consumer;
    struct flp_native_target target;
    const struct flp_catalog *catalog;
    ZSTD_CCtx *compressor;
    struct flp_column_encoder encoder;
    struct flp_buffer rows, chunk;
    int64_t start, watermark; /* of the pending events */
    uint32_t sequence;
    uint64_t written_revision;
    uint64_t bytes_written, repeat_catalog_at;
};

static enum flp_status write_all(struct flp_native_writer *writer, struct flp_bytes bytes,
                                 struct flp_error *err)
{
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t size = write(writer->target.fd, bytes.data + done, bytes.size - done);
        if (size < 0 && errno != EINTR)
            return flp_fail_errno(err, "%.256s: cannot write", writer->target.path);
        done += size > 0 ? (size_t)size : 0;
    }
    writer->bytes_written += bytes.size;
    return FLP_OK;
}

/* Each part ends a zstd block, so that each column gets entropy tables of its own. */
static bool compress_part(struct flp_native_writer *writer, struct flp_bytes part,
                          ZSTD_EndDirective directive)
{
    struct flp_buffer *chunk = &writer->chunk;
    ZSTD_inBuffer from = { part.data, part.size, 0 };
    size_t pending;
    do {
        if (!flp_buffer_reserve(chunk, ZSTD_CStreamOutSize()))
            return false;
        ZSTD_outBuffer to = { chunk->data, chunk->capacity, chunk->size };
        pending = ZSTD_compressStream2(writer->compressor, &to, &from, directive);
        chunk->size = to.pos;
    } while (!ZSTD_isError(pending) &&
             (from.pos < from.size || (pending && directive != ZSTD_e_continue)));
    return !ZSTD_isError(pending);
}

static void begin_chunk(struct flp_native_writer *writer)
{
    static const uint8_t room_for_header[FLP_CHUNK_HEADER_BYTES];
    writer->chunk.size = 0;
    flp_put_bytes(&writer->chunk, (struct flp_bytes){ room_for_header, sizeof room_for_header });
}

/* One write() per chunk, so that a killed collector seldom leaves half of one. */
static enum flp_status end_chunk(struct flp_native_writer *writer, uint32_t type, size_t raw_size,
                                 struct flp_error *err)
{
    struct flp_buffer *chunk = &writer->chunk;
    if (chunk->failed)
        return flp_fail_memory(err);
    const struct flp_bytes payload = { chunk->data + FLP_CHUNK_HEADER_BYTES,
                                       chunk->size - FLP_CHUNK_HEADER_BYTES };
    if (FLP_MAX(raw_size, payload.size) > FLP_CHUNK_MAX_BYTES)
        return flp_fail(err, FLP_ERR_LIMIT, "%.256s: a value of %zu bytes is too large to store",
                        writer->target.path, raw_size);
    const struct flp_chunk header = {
        .type = type,
        .sequence = writer->sequence++,
        .stored_size = (uint32_t)payload.size,
        .raw_size = (uint32_t)raw_size,
        .start = writer->start,
        .watermark = type == FLP_CHUNK_EVENTS ? writer->watermark : writer->start,
        .checksum = flp_native_checksum(payload),
    };
    struct flp_chunk_keeper *keeper = writer->target.keeper;
    if (keeper)
        return keeper->keep(keeper, &header, payload.data, err);
    flp_chunk_store(chunk->data, &header);
    return write_all(writer, flp_buffer_bytes(chunk), err);
}

static enum flp_status write_rows(struct flp_native_writer *writer, uint32_t type,
                                  struct flp_error *err)
{
    const struct flp_buffer *rows = &writer->rows;
    begin_chunk(writer);
    return !rows->failed && compress_part(writer, flp_buffer_bytes(rows), ZSTD_e_end)
               ? end_chunk(writer, type, rows->size, err)
               : flp_fail_memory(err);
}

static enum flp_status write_table(struct flp_native_writer *writer, uint32_t type, uint64_t since,
                                   struct flp_error *err)
{
    struct flp_buffer *rows = &writer->rows;
    enum flp_status status = FLP_OK;
    size_t index = 0;
    for (bool more = true; more && status == FLP_OK;) {
        rows->size = 0;
        while (more && rows->size < FULL_CHUNK_BYTES)
            more = flp_table_put_row(rows, writer->catalog, type, index++, since);
        if (rows->size || rows->failed)
            status = write_rows(writer, type, err);
    }
    return status;
}

static enum flp_status write_catalog(struct flp_native_writer *writer, bool whole,
                                     struct flp_error *err)
{
    static const uint32_t tables[] = { FLP_CHUNK_METADATA, FLP_CHUNK_NAMES, FLP_CHUNK_TRACKS,
                                       FLP_CHUNK_HISTOGRAMS };
    if (writer->target.keeper || (!whole && writer->written_revision == writer->catalog->revision))
        return FLP_OK;
    const uint64_t before = writer->bytes_written;
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < FLP_COUNT(tables); i++)
        status = write_table(writer, tables[i], whole ? 0 : writer->written_revision, err);
    writer->written_revision = writer->catalog->revision;
    if (whole)
        writer->repeat_catalog_at =
            before + (writer->bytes_written - before) * CATALOG_REPEAT_RATIO;
    return status;
}

static enum flp_status write_digest(struct flp_native_writer *writer, struct flp_error *err)
{
    struct flp_sums_place place = { 0 };
    enum flp_status status = FLP_OK;
    for (writer->rows.size = 0;
         status == FLP_OK && flp_sums_put(&writer->rows, &writer->catalog->digest, &place);
         writer->rows.size = 0)
        status = write_rows(writer, FLP_CHUNK_SUMS, err);
    return status;
}

static bool compress_columns(struct flp_native_writer *writer, size_t *raw_size)
{
    bool ok = true;
    for (size_t i = 0; ok && i < FLP_COLUMNS; i++) {
        const struct flp_bytes column = flp_buffer_bytes(&writer->encoder.columns[i]);
        uint8_t size[FLP_VARINT_MAX_BYTES];
        const struct flp_bytes prefix = { size,
                                          (size_t)(flp_store_varint(size, column.size) - size) };
        const ZSTD_EndDirective after = i + 1 == FLP_COLUMNS ? ZSTD_e_end : ZSTD_e_flush;
        ok = compress_part(writer, prefix, ZSTD_e_continue) && compress_part(writer, column, after);
        *raw_size += prefix.size + column.size;
    }
    return ok;
}

static void begin_events(struct flp_native_writer *writer, int64_t start)
{
    writer->start = writer->watermark = start;
    flp_columns_restart(&writer->encoder, start);
}

/* With no events pending, the chunk is empty and carries just the watermark. */
enum flp_status flp_native_writer_flush(struct flp_native_writer *writer, struct flp_error *err)
{
    enum flp_status status =
        write_catalog(writer, writer->bytes_written >= writer->repeat_catalog_at, err);
    if (status != FLP_OK)
        return status;
    size_t raw_size = 0;
    begin_chunk(writer);
    if (writer->encoder.count && !compress_columns(writer, &raw_size))
        return flp_fail_memory(err);
    status = end_chunk(writer, FLP_CHUNK_EVENTS, raw_size, err);
    begin_events(writer, writer->watermark);
    return status;
}

enum flp_status flp_native_writer_copy(struct flp_native_writer *writer,
                                       const struct flp_chunk *header, const uint8_t *payload,
                                       struct flp_error *err)
{
    begin_chunk(writer);
    flp_put_bytes(&writer->chunk, (struct flp_bytes){ payload, header->stored_size });
    writer->watermark = header->watermark;
    const enum flp_status status = end_chunk(writer, FLP_CHUNK_EVENTS, header->raw_size, err);
    begin_events(writer, header->watermark);
    return status;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_native_writer *writer = (struct flp_native_writer *)self;
    enum flp_status status = FLP_OK;
    for (size_t done = 0; status == FLP_OK && done < count;) {
        const size_t batch = FLP_MIN(count - done, FLP_EVENT_BATCH);
        if (events[done].time < writer->watermark)
            return flp_fail(err, FLP_ERR_ARGUMENT, "%.256s: events must come in time order",
                            writer->target.path);
        if (!flp_columns_encode(&writer->encoder, events + done, batch))
            return flp_fail_memory(err);
        done += batch;
        writer->watermark = events[done - 1].time;
        if (writer->encoder.count >= EVENTS_PER_CHUNK ||
            writer->encoder.columns[FLP_COLUMN_DATA].size >= FULL_CHUNK_BYTES)
            status = flp_native_writer_flush(writer, err);
    }
    return status;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_native_writer *writer = (struct flp_native_writer *)self;
    writer->watermark = FLP_MAX(writer->watermark, time);
    return writer->watermark - writer->start >= writer->target.flush_ns
               ? flp_native_writer_flush(writer, err)
               : FLP_OK;
}

static enum flp_status begin_file(struct flp_native_writer *writer, struct flp_error *err)
{
    uint8_t header[FLP_NATIVE_HEADER_BYTES];
    flp_native_header_store(header, FLP_NATIVE_MAGIC);
    const enum flp_status status =
        write_all(writer, (struct flp_bytes){ header, sizeof header }, err);
    if (status != FLP_OK || !writer->target.part.recording)
        return status;
    flp_put_varint(&writer->rows, writer->target.part.recording);
    flp_put_varint(&writer->rows, writer->target.part.number);
    return write_rows(writer, FLP_CHUNK_PART, err);
}

enum flp_status flp_native_writer_new(struct flp_native_writer **out,
                                      const struct flp_native_target *target,
                                      const struct flp_catalog *catalog, struct flp_error *err)
{
    struct flp_native_writer *writer = calloc(1, sizeof *writer);
    *out = writer;
    if (!writer)
        return flp_fail_memory(err);
    writer->consumer = (struct flp_consumer){ .events = on_events, .watermark = on_watermark };
    writer->target = *target;
    writer->catalog = catalog;
    begin_events(writer, target->start);
    writer->compressor = ZSTD_createCCtx();
    if (!writer->compressor ||
        ZSTD_isError(ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel,
                                            FLP_NATIVE_COMPRESSION_LEVEL)))
        return flp_fail_memory(err);
    return target->keeper ? FLP_OK : begin_file(writer, err);
}

uint64_t flp_native_writer_size(const struct flp_native_writer *writer)
{
    return writer->bytes_written;
}

struct flp_consumer *flp_native_writer_consumer(struct flp_native_writer *writer)
{
    return &writer->consumer;
}

enum flp_status flp_native_writer_finish(struct flp_native_writer *writer, struct flp_error *err)
{
    const bool is_summary = !flp_digest_is_empty(&writer->catalog->digest);
    enum flp_status status = is_summary ? FLP_OK : flp_native_writer_flush(writer, err);
    const uint64_t last_catalog = writer->bytes_written;
    if (status == FLP_OK)
        status = write_catalog(writer, true, err);
    if (status == FLP_OK)
        status = write_digest(writer, err);
    if (status != FLP_OK)
        return status;
    writer->rows.size = 0;
    flp_put_varint(&writer->rows, writer->bytes_written - last_catalog);
    return write_rows(writer, FLP_CHUNK_DONE, err);
}

void flp_native_writer_free(struct flp_native_writer *writer)
{
    if (!writer)
        return;
    ZSTD_freeCCtx(writer->compressor);
    flp_columns_free(&writer->encoder);
    flp_buffer_free(&writer->rows);
    flp_buffer_free(&writer->chunk);
    free(writer);
}
