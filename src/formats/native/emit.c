#include "formats/native/emit.h"

#include <stdlib.h>
#include <zstd.h>

void flp_native_header_emit(FILE *out, const char *magic)
{
    uint8_t header[FLP_NATIVE_HEADER_BYTES];
    flp_native_header_store(header, magic);
    fwrite(header, 1, sizeof header, out);
}

void flp_chunk_emit(FILE *out, const struct flp_chunk *chunk, const uint8_t *stored)
{
    uint8_t header[FLP_CHUNK_HEADER_BYTES];
    flp_chunk_store(header, chunk);
    fwrite(header, 1, sizeof header, out);
    fwrite(stored, 1, chunk->stored_size, out);
}

enum flp_status flp_chunk_pack(FILE *out, struct flp_chunk *chunk, const struct flp_buffer *raw,
                               struct flp_error *err)
{
    const size_t room = ZSTD_compressBound(raw->size);
    if (room > FLP_CHUNK_MAX_BYTES)
        return flp_fail(err, FLP_ERR_LIMIT, "%zu bytes of metadata are too many to store",
                        raw->size);
    uint8_t *stored = raw->failed ? NULL : malloc(room);
    if (!stored)
        return flp_fail_memory(err);
    const size_t size =
        ZSTD_compress(stored, room, raw->data, raw->size, FLP_NATIVE_COMPRESSION_LEVEL);
    if (!ZSTD_isError(size)) {
        chunk->stored_size = (uint32_t)size;
        chunk->raw_size = (uint32_t)raw->size;
        chunk->checksum = flp_native_checksum((struct flp_bytes){ stored, size });
        flp_chunk_emit(out, chunk, stored);
    }
    free(stored);
    return ZSTD_isError(size) ? flp_fail_memory(err) : FLP_OK;
}
