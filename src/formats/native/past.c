#include "formats/native/past.h"

#include <stdlib.h>

/* The past is forgotten a chunk at a time, so a chunk covers a small part of it. */
#define MIN_CHUNKS 16
#define MAX_CHUNK_NS (500 * FLP_MS)

struct flp_kept_chunk {
    struct flp_kept_chunk *next;
    struct flp_chunk header;
    uint8_t payload[];
};

static void forget_oldest(struct flp_past *past)
{
    struct flp_kept_chunk *chunk = past->oldest;
    past->oldest = chunk->next;
    past->bytes -= sizeof *chunk + chunk->header.stored_size;
    free(chunk);
}

static enum flp_status keep(struct flp_chunk_keeper *self, const struct flp_chunk *header,
                            const uint8_t *payload, struct flp_error *err)
{
    struct flp_past *past = (struct flp_past *)self;
    const size_t size = sizeof(struct flp_kept_chunk) + header->stored_size;
    while (past->oldest && (past->bytes + size > past->max_bytes ||
                            past->oldest->header.watermark < header->start - past->keep_ns))
        forget_oldest(past);
    struct flp_kept_chunk *chunk = malloc(size);
    if (!chunk)
        return flp_fail_memory(err);
    *chunk = (struct flp_kept_chunk){ .header = *header };
    memcpy(chunk->payload, payload, header->stored_size);
    *(past->oldest ? &past->newest->next : &past->oldest) = chunk;
    past->newest = chunk;
    past->bytes += size;
    return FLP_OK;
}

enum flp_status flp_past_init(struct flp_past *past, const struct flp_catalog *catalog,
                              int64_t start, int64_t keep_ns, uint64_t max_bytes,
                              struct flp_error *err)
{
    *past = (struct flp_past){ .keeper = { keep },
                               .catalog = catalog,
                               .start = start,
                               .keep_ns = keep_ns,
                               .max_bytes = max_bytes };
    const struct flp_native_target target = {
        .keeper = &past->keeper,
        .path = "the kept past",
        .start = start,
        .flush_ns = FLP_MIN(keep_ns / MIN_CHUNKS, MAX_CHUNK_NS),
    };
    return flp_native_writer_new(&past->writer, &target, catalog, err);
}

enum flp_status flp_past_settle(struct flp_past *past, int64_t wanted, int64_t *start,
                                struct flp_error *err)
{
    const enum flp_status status = flp_native_writer_flush(past->writer, err);
    if (status != FLP_OK)
        return status;
    const struct flp_kept_chunk *chunk = past->oldest;
    while (chunk->next && chunk->header.watermark < wanted)
        chunk = chunk->next;
    *start = chunk->header.start;
    return FLP_OK;
}

enum flp_status flp_past_write(const struct flp_past *past, int64_t start, int fd, const char *path,
                               struct flp_error *err)
{
    const struct flp_native_target target = {
        .fd = fd, .path = path, .start = start, .flush_ns = FLP_TIME_LIMIT
    };
    struct flp_native_writer *writer;
    enum flp_status status = flp_native_writer_new(&writer, &target, past->catalog, err);
    if (status == FLP_OK && start > past->start)
        status = flp_consume_break(flp_native_writer_consumer(writer), start, err);
    if (status == FLP_OK)
        status = flp_native_writer_flush(writer, err);
    for (const struct flp_kept_chunk *chunk = past->oldest; status == FLP_OK && chunk;
         chunk = chunk->next)
        if (chunk->header.start >= start)
            status = flp_native_writer_copy(writer, &chunk->header, chunk->payload, err);
    if (status == FLP_OK)
        status = flp_native_writer_finish(writer, err);
    flp_native_writer_free(writer);
    return status;
}

void flp_past_free(struct flp_past *past)
{
    while (past->oldest)
        forget_oldest(past);
    flp_native_writer_free(past->writer);
}
