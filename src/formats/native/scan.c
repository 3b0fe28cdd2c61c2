#include "formats/native/scan.h"

#include "formats/search.h"
#include "model/event.h"

#include <inttypes.h>
#include <zstd.h>

bool flp_native_starts_with(struct flp_input *in, const char *magic)
{
    struct flp_bytes start;
    return flp_input_peek(in, FLP_NATIVE_MAGIC_BYTES, &start, NULL) == FLP_OK &&
           start.size == FLP_NATIVE_MAGIC_BYTES &&
           memcmp(start.data, magic, FLP_NATIVE_MAGIC_BYTES) == 0;
}

enum flp_status flp_native_take_header(struct flp_input *in, const char *magic, bool *is_intact,
                                       struct flp_error *err)
{
    struct flp_bytes header;
    const enum flp_status status = flp_input_peek(in, FLP_NATIVE_HEADER_BYTES, &header, err);
    uint32_t version;
    *is_intact = status == FLP_OK && header.size == FLP_NATIVE_HEADER_BYTES &&
                 flp_native_header_load(header.data, magic, &version);
    if (!*is_intact)
        return status;
    if (version != FLP_NATIVE_VERSION)
        return flp_fail_at(err, FLP_ERR_UNSUPPORTED, in->path, in->offset + FLP_NATIVE_MAGIC_BYTES,
                           "format version %" PRIu32 " needs a newer flowprof", version);
    flp_input_skip(in, FLP_NATIVE_HEADER_BYTES);
    return FLP_OK;
}

bool flp_chunk_is_plausible(const struct flp_chunk *chunk)
{
    return chunk->stored_size <= FLP_CHUNK_MAX_BYTES && chunk->raw_size <= FLP_CHUNK_MAX_BYTES &&
           chunk->start >= 0 && chunk->start <= chunk->watermark &&
           chunk->watermark < FLP_TIME_LIMIT;
}

enum flp_status flp_chunk_find(struct flp_input *in, struct flp_chunk *chunk, bool *found,
                               struct flp_error *err)
{
    for (struct flp_search search = { "chunk", in->offset, 0 };; search.false_starts++) {
        struct flp_bytes ahead;
        enum flp_status status = flp_search_check(&search, in, err);
        if (status == FLP_OK)
            status = flp_input_peek_all(in, FLP_CHUNK_HEADER_BYTES, &ahead, err);
        if (status != FLP_OK)
            return status;
        *found = ahead.size >= FLP_CHUNK_HEADER_BYTES;
        if (!*found) {
            flp_input_skip(in, ahead.size);
            return FLP_OK;
        }
        if (flp_chunk_load(ahead.data, chunk) && flp_chunk_is_plausible(chunk))
            return FLP_OK;
        const uint8_t *sync =
            memmem(ahead.data + 1, ahead.size - 1, FLP_CHUNK_SYNC, FLP_CHUNK_SYNC_BYTES);
        flp_input_skip(in, sync ? (size_t)(sync - ahead.data) : ahead.size - FLP_CHUNK_SYNC_BYTES);
    }
}

enum flp_status flp_chunk_peek(struct flp_input *in, const struct flp_chunk *chunk,
                               struct flp_bytes *stored, struct flp_error *err)
{
    struct flp_bytes whole;
    *stored = (struct flp_bytes){ 0 };
    const enum flp_status status =
        flp_input_peek(in, FLP_CHUNK_HEADER_BYTES + (size_t)chunk->stored_size, &whole, err);
    if (status != FLP_OK)
        return status;
    *stored = (struct flp_bytes){ whole.data + FLP_CHUNK_HEADER_BYTES,
                                  whole.size - FLP_CHUNK_HEADER_BYTES };
    return stored->size == chunk->stored_size && flp_chunk_is_intact(chunk, *stored)
               ? FLP_OK
               : FLP_ERR_FORMAT;
}

enum flp_status flp_chunk_check_kept(const struct flp_input *in, const struct flp_chunk *chunk,
                                     uint64_t kept, struct flp_error *err)
{
    if (kept <= FLP_MAX_DENSE_BYTES + FLP_DENSE_ZSTD_RATIO * (in->offset + chunk->stored_size))
        return FLP_OK;
    return flp_fail_at(err, FLP_ERR_LIMIT, in->path, in->offset,
                       "its tables unpack to more than the limit of %zu MiB and %d times its size",
                       FLP_MAX_DENSE_BYTES >> 20, FLP_DENSE_ZSTD_RATIO);
}

enum flp_status flp_chunk_unpack(struct flp_unpacker *unpacker, const struct flp_chunk *chunk,
                                 struct flp_bytes stored, struct flp_error *err)
{
    struct flp_buffer *payload = &unpacker->payload;
    payload->size = 0;
    if (chunk->stored_size == 0)
        return chunk->raw_size == 0 ? FLP_OK : FLP_ERR_FORMAT;
    if (!unpacker->decompressor)
        unpacker->decompressor = ZSTD_createDCtx();
    if (!unpacker->decompressor || !flp_buffer_reserve(payload, chunk->raw_size))
        return flp_fail_memory(err);
    if (ZSTD_decompressDCtx(unpacker->decompressor, payload->data, chunk->raw_size, stored.data,
                            stored.size) != chunk->raw_size)
        return FLP_ERR_FORMAT;
    payload->size = chunk->raw_size;
    return FLP_OK;
}

void flp_unpacker_free(struct flp_unpacker *unpacker)
{
    ZSTD_freeDCtx(unpacker->decompressor);
    flp_buffer_free(&unpacker->payload);
}
