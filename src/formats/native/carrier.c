#include "formats/native/carrier.h"

#include "formats/native/emit.h"
#include "formats/native/reader.h"
#include "formats/native/scan.h"
#include "formats/native/tables.h"

#include <sys/stat.h>
#include <unistd.h>

#define MAX_DONE_BYTES 256
#define FULL_CHUNK_BYTES ((size_t)1 << 20)

/* Inside this file FLP_ERR_FORMAT means "this chunk is bad", and carries no message. */

static bool recognizes(struct flp_input *in)
{
    return flp_native_starts_with(in, FLP_NATIVE_MAGIC);
}

/* Goes from one chunk's header to the next, and notices what is missing between them. */
struct hopper {
    struct flp_input *in;
    struct flp_chunk chunk;
    uint64_t good_until, first_damage;
    uint32_t next_sequence;
    bool damaged, finished;
};

static void note_damage(struct hopper *hopper, uint64_t offset)
{
    if (!hopper->damaged)
        hopper->first_damage = offset;
    hopper->damaged = true;
}

static enum flp_status begin_hopping(struct hopper *hopper, struct flp_input *in,
                                     struct flp_error *err)
{
    bool is_intact;
    in->has_no_lines = true;
    const enum flp_status status = flp_native_take_header(in, FLP_NATIVE_MAGIC, &is_intact, err);
    *hopper = (struct hopper){ .in = in, .good_until = in->offset };
    return status;
}

/* The caller moves past the chunk. */
static enum flp_status hop(struct hopper *hopper, bool *found, struct flp_error *err)
{
    const struct flp_chunk *chunk = &hopper->chunk;
    const enum flp_status status = flp_chunk_find(hopper->in, &hopper->chunk, found, err);
    const uint64_t offset = hopper->in->offset;
    hopper->finished &= offset >= hopper->good_until; /* or the last chunk is itself cut */
    if (status != FLP_OK || (!*found && !hopper->finished))
        return status;
    if (offset != hopper->good_until ||
        (*found && (hopper->finished || chunk->sequence != hopper->next_sequence)))
        note_damage(hopper, FLP_MIN(offset, hopper->good_until));
    if (*found) {
        hopper->good_until = offset + FLP_CHUNK_HEADER_BYTES + chunk->stored_size;
        hopper->next_sequence = chunk->sequence + 1;
        hopper->finished = chunk->type == FLP_CHUNK_DONE;
    }
    return FLP_OK;
}

static enum flp_status report_damage(const struct hopper *hopper, struct flp_error *err)
{
    const struct flp_input *in = hopper->in;
    if (hopper->damaged)
        return flp_fail_at(err, FLP_ERR_DAMAGED, in->path, hopper->first_damage,
                           "the recording is damaged here");
    if (!hopper->finished || in->broken)
        return flp_fail_at(err, FLP_ERR_DAMAGED, in->path, in->offset,
                           "the recording is cut short, or still being written");
    return FLP_OK;
}

struct gatherer {
    struct flp_catalog catalog; /* only its metadata is used */
    struct flp_unpacker unpacker;
    struct flp_buffer stored;
    uint64_t kept_bytes;
};

static enum flp_status gather(struct gatherer *gatherer, const struct flp_input *in,
                              const struct flp_chunk *chunk, struct flp_bytes stored,
                              struct flp_error *err)
{
    struct flp_file_ids ids = { .catalog = &gatherer->catalog };
    enum flp_status status = flp_chunk_unpack(&gatherer->unpacker, chunk, stored, err);
    if (status == FLP_OK)
        status = flp_table_read(&ids, FLP_CHUNK_METADATA,
                                flp_buffer_bytes(&gatherer->unpacker.payload), err);
    gatherer->kept_bytes += ids.kept_bytes;
    const enum flp_status kept = flp_chunk_check_kept(in, chunk, gatherer->kept_bytes, err);
    return kept == FLP_OK ? status : kept;
}

static enum flp_status visit(struct hopper *hopper, struct gatherer *gatherer,
                             struct flp_error *err)
{
    struct flp_input *in = hopper->in;
    if (hopper->chunk.type != FLP_CHUNK_METADATA)
        return flp_input_pass(in, hopper->good_until - in->offset, err);
    struct flp_bytes stored;
    enum flp_status status = flp_chunk_peek(in, &hopper->chunk, &stored, err);
    if (status == FLP_OK)
        status = gather(gatherer, in, &hopper->chunk, stored, err);
    if (status == FLP_ERR_FORMAT && stored.size == hopper->chunk.stored_size)
        note_damage(hopper, in->offset);
    if (status != FLP_OK && status != FLP_ERR_FORMAT)
        return status;
    flp_chunk_skip(in, stored);
    return FLP_OK;
}

static enum flp_status gather_all(struct hopper *hopper, struct gatherer *gatherer,
                                  struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    gatherer->kept_bytes = 0; /* what the short way took is not taken again */
    for (bool found = true; status == FLP_OK && found;) {
        status = hop(hopper, &found, err);
        if (status == FLP_OK && found)
            status = visit(hopper, gatherer, err);
    }
    return status == FLP_OK ? report_damage(hopper, err) : status;
}

static bool read_at(int fd, void *out, size_t size, off_t offset)
{
    return pread(fd, out, size, offset) == (ssize_t)size;
}

/* Where the DONE chunk that ends the file says that the last copy of the metadata is; or -1. */
static off_t find_last_copy(struct gatherer *gatherer, int fd, off_t file_size)
{
    uint8_t tail[MAX_DONE_BYTES];
    const size_t size = (size_t)FLP_MIN(file_size, MAX_DONE_BYTES);
    const uint8_t *end = tail + size;
    if (!read_at(fd, tail, size, file_size - (off_t)size))
        return -1;
    for (size_t length = FLP_CHUNK_HEADER_BYTES; length <= size; length++) {
        const size_t stored_size = length - FLP_CHUNK_HEADER_BYTES;
        const struct flp_bytes stored = { end - stored_size, stored_size };
        struct flp_chunk done;
        if (!flp_chunk_load(end - length, &done) || done.type != FLP_CHUNK_DONE ||
            done.stored_size != stored_size || done.raw_size > FLP_CHUNK_MAX_BYTES ||
            !flp_chunk_is_intact(&done, stored) ||
            flp_chunk_unpack(&gatherer->unpacker, &done, stored, NULL) != FLP_OK)
            continue;
        struct flp_cursor fields = flp_cursor_over(flp_buffer_bytes(&gatherer->unpacker.payload));
        const uint64_t distance = flp_take_varint(&fields);
        const off_t start = file_size - (off_t)length;
        return fields.overrun || distance > (uint64_t)start ? -1 : start - (off_t)distance;
    }
    return -1;
}

/* The short way, which leaves the input where it is. After any failure there is the long one. */
static bool gather_last_copy(struct gatherer *gatherer, const struct flp_input *in)
{
    struct stat file;
    if (in->decompressor || fstat(in->fd, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    struct flp_buffer *buffer = &gatherer->stored;
    for (off_t offset = find_last_copy(gatherer, in->fd, file.st_size); offset >= 0;) {
        uint8_t header[FLP_CHUNK_HEADER_BYTES];
        struct flp_chunk chunk;
        if (!read_at(in->fd, header, sizeof header, offset) || !flp_chunk_load(header, &chunk))
            return false;
        if (chunk.type != FLP_CHUNK_METADATA)
            return true;
        if (FLP_MAX(chunk.stored_size, chunk.raw_size) > FLP_CHUNK_MAX_BYTES ||
            !flp_buffer_reserve(buffer, chunk.stored_size))
            return false;
        const struct flp_bytes stored = { buffer->data, chunk.stored_size };
        if (!read_at(in->fd, buffer->data, stored.size, offset + FLP_CHUNK_HEADER_BYTES) ||
            !flp_chunk_is_intact(&chunk, stored) ||
            gather(gatherer, in, &chunk, stored, NULL) != FLP_OK)
            return false;
        offset += FLP_CHUNK_HEADER_BYTES + (off_t)stored.size;
    }
    return false;
}

static enum flp_status describe(struct flp_input *in, struct flp_provenance *out,
                                struct flp_error *err)
{
    struct hopper hopper;
    struct gatherer gatherer = { 0 };
    out->format = flp_native_importer.name;
    enum flp_status status = begin_hopping(&hopper, in, err);
    if (status == FLP_OK && !gather_last_copy(&gatherer, in))
        status = gather_all(&hopper, &gatherer, err);
    out->metadata = gatherer.catalog.metadata;
    flp_unpacker_free(&gatherer.unpacker);
    flp_buffer_free(&gatherer.stored);
    return status;
}

struct copy {
    FILE *out;
    const struct flp_pairs *metadata;
    struct flp_buffer raw;
    uint32_t sequence;
    uint64_t metadata_bytes; /* of its latest copy */
    bool has_metadata;
};

/* Packs `raw` as a chunk that comes right before `next`. */
static enum flp_status put_chunk(struct copy *copy, uint32_t type, const struct flp_chunk *next,
                                 struct flp_error *err)
{
    struct flp_chunk chunk = {
        .type = type, .sequence = copy->sequence++, .start = next->start, .watermark = next->start
    };
    const enum flp_status status = flp_chunk_pack(copy->out, &chunk, &copy->raw, err);
    copy->metadata_bytes += FLP_CHUNK_HEADER_BYTES + chunk.stored_size;
    copy->raw.size = 0;
    return status;
}

static enum flp_status put_metadata(struct copy *copy, const struct flp_chunk *next,
                                    struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    copy->has_metadata = true;
    copy->metadata_bytes = 0;
    for (size_t i = 0; status == FLP_OK && i < copy->metadata->count; i++) {
        flp_table_put_pair(&copy->raw, &copy->metadata->at[i]);
        if (copy->raw.size >= FULL_CHUNK_BYTES || i + 1 == copy->metadata->count)
            status = put_chunk(copy, FLP_CHUNK_METADATA, next, err);
    }
    return status;
}

/* No old row is kept, so a value that was removed is gone. The new ones stand at the start, for
 * those who need them before the events, and at the end. */
static enum flp_status copy_chunk(struct copy *copy, struct flp_chunk chunk,
                                  struct flp_bytes stored, struct flp_error *err)
{
    const bool is_last = chunk.type == FLP_CHUNK_DONE;
    if (is_last || (!copy->has_metadata && chunk.type != FLP_CHUNK_PART)) {
        const enum flp_status status = put_metadata(copy, &chunk, err);
        if (status != FLP_OK)
            return status;
    }
    if (is_last) {
        flp_put_varint(&copy->raw, copy->metadata_bytes);
        return put_chunk(copy, FLP_CHUNK_DONE, &chunk, err);
    }
    if (chunk.type != FLP_CHUNK_METADATA) {
        chunk.sequence = copy->sequence++;
        flp_chunk_emit(copy->out, &chunk, stored.data);
    }
    return FLP_OK;
}

static enum flp_status copy_next(struct hopper *hopper, struct copy *copy, struct flp_error *err)
{
    struct flp_bytes stored;
    enum flp_status status = flp_chunk_peek(hopper->in, &hopper->chunk, &stored, err);
    if (status == FLP_ERR_FORMAT) {
        note_damage(hopper, hopper->in->offset);
        return FLP_OK;
    }
    if (status == FLP_OK) {
        status = copy_chunk(copy, hopper->chunk, stored, err);
        flp_chunk_skip(hopper->in, stored);
    }
    return status;
}

/* Chunks are numbered afresh, which would hide damage, so any is refused. */
static enum flp_status relabel(struct flp_input *in, const struct flp_provenance *provenance,
                               FILE *out, struct flp_error *err)
{
    struct hopper hopper;
    struct copy copy = { .out = out, .metadata = &provenance->metadata };
    enum flp_status status = begin_hopping(&hopper, in, err);
    flp_native_header_emit(out, FLP_NATIVE_MAGIC);
    for (bool found = true; status == FLP_OK && found && !hopper.damaged;) {
        status = hop(&hopper, &found, err);
        if (status == FLP_OK && found)
            status = copy_next(&hopper, &copy, err);
    }
    flp_buffer_free(&copy.raw);
    return status == FLP_OK ? report_damage(&hopper, err) : status;
}

const struct flp_carrier flp_native_carrier = {
    .name = "flowprof",
    .recognizes = recognizes,
    .describe = describe,
    .relabel = relabel,
};
