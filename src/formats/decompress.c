#include "formats/decompress.h"

#include <limits.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

struct flp_decompressor {
    ZSTD_DCtx *zstd; /* NULL for gzip */
    z_stream gzip;
    bool whole;
};

enum flp_status flp_decompressor_for(struct flp_bytes start, struct flp_decompressor **out,
                                     struct flp_error *err)
{
    *out = NULL;
    if (start.size < FLP_COMPRESSION_MAGIC_BYTES)
        return FLP_OK;
    const uint32_t magic = flp_load_le32(start.data);
    const bool is_zstd = magic == ZSTD_MAGICNUMBER || /* or pzstd's, which starts with a note */
                         (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
    if (!is_zstd && memcmp(start.data, "\x1f\x8b\x08", 3) != 0)
        return FLP_OK;
    struct flp_decompressor *decompressor = calloc(1, sizeof *decompressor);
    if (!decompressor)
        return flp_fail_memory(err);
    if (is_zstd)
        decompressor->zstd = ZSTD_createDCtx();
    if (is_zstd ? !decompressor->zstd
                : inflateInit2(&decompressor->gzip, GZIP_WINDOW_BITS) != Z_OK) {
        free(decompressor);
        return flp_fail_memory(err);
    }
    if (is_zstd)
        ZSTD_DCtx_setParameter(decompressor->zstd, ZSTD_d_windowLogMax, FLP_MAX_ZSTD_WINDOW_BITS);
    *out = decompressor;
    return FLP_OK;
}

static enum flp_status undo_zstd(struct flp_decompressor *decompressor, struct flp_cursor *in,
                                 struct flp_buffer *out, size_t room)
{
    ZSTD_inBuffer from = { in->at, (size_t)(in->end - in->at), 0 };
    ZSTD_outBuffer to = { out->data, out->size + room, out->size };
    const size_t result = ZSTD_decompressStream(decompressor->zstd, &to, &from);
    flp_take_bytes(in, from.pos);
    out->size = to.pos;
    decompressor->whole = result == 0;
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return FLP_OK;
    case ZSTD_error_memory_allocation:
        return FLP_ERR_MEMORY;
    case ZSTD_error_frameParameter_windowTooLarge:
        return FLP_ERR_LIMIT;
    default:
        return FLP_ERR_DAMAGED;
    }
}

static enum flp_status undo_gzip(struct flp_decompressor *decompressor, struct flp_cursor *in,
                                 struct flp_buffer *out, size_t room)
{
    z_stream *stream = &decompressor->gzip;
    if (decompressor->whole && inflateReset(stream) != Z_OK) /* another member follows */
        return FLP_ERR_DAMAGED;
    stream->next_in = in->at;
    stream->avail_in = (uInt)FLP_MIN((size_t)(in->end - in->at), UINT_MAX);
    stream->next_out = out->data + out->size;
    stream->avail_out = (uInt)FLP_MIN(room, UINT_MAX);
    const int result = inflate(stream, Z_NO_FLUSH);
    in->at = stream->next_in;
    out->size = (size_t)(stream->next_out - out->data);
    decompressor->whole = result == Z_STREAM_END;
    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
        return FLP_OK;
    return result == Z_MEM_ERROR ? FLP_ERR_MEMORY : FLP_ERR_DAMAGED;
}

enum flp_status flp_decompress(struct flp_decompressor *decompressor, struct flp_cursor *in,
                               struct flp_buffer *out, size_t room)
{
    if (decompressor->whole && flp_cursor_at_end(in))
        return FLP_OK;
    return (decompressor->zstd ? undo_zstd : undo_gzip)(decompressor, in, out, room);
}

bool flp_decompressor_is_whole(const struct flp_decompressor *decompressor)
{
    return decompressor->whole;
}

bool flp_decompressor_is_zstd(const struct flp_decompressor *decompressor)
{
    return decompressor->zstd != NULL;
}

void flp_decompressor_free(struct flp_decompressor *decompressor)
{
    if (!decompressor)
        return;
    if (decompressor->zstd)
        ZSTD_freeDCtx(decompressor->zstd);
    else
        inflateEnd(&decompressor->gzip);
    free(decompressor);
}
