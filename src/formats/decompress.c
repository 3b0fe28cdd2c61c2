#include "formats/decompress.h"

#include <limits.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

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
    const bool is_zstd = flp_load_le32(start.data) == ZSTD_MAGICNUMBER;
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
    *out = decompressor;
    return FLP_OK;
}

static bool undo_zstd(struct flp_decompressor *decompressor, struct flp_cursor *in,
                      struct flp_buffer *out)
{
    ZSTD_inBuffer from = { in->at, (size_t)(in->end - in->at), 0 };
    ZSTD_outBuffer to = { out->data, out->capacity, out->size };
    const size_t result = ZSTD_decompressStream(decompressor->zstd, &to, &from);
    flp_take_bytes(in, from.pos);
    out->size = to.pos;
    decompressor->whole = result == 0;
    return !ZSTD_isError(result);
}

static bool undo_gzip(struct flp_decompressor *decompressor, struct flp_cursor *in,
                      struct flp_buffer *out)
{
    z_stream *stream = &decompressor->gzip;
    if (decompressor->whole && inflateReset(stream) != Z_OK) /* another member follows */
        return false;
    stream->next_in = in->at;
    stream->avail_in = (uInt)FLP_MIN((size_t)(in->end - in->at), UINT_MAX);
    stream->next_out = out->data + out->size;
    stream->avail_out = (uInt)FLP_MIN(out->capacity - out->size, UINT_MAX);
    const int result = inflate(stream, Z_NO_FLUSH);
    in->at = stream->next_in;
    out->size = (size_t)(stream->next_out - out->data);
    decompressor->whole = result == Z_STREAM_END;
    return result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR;
}

bool flp_decompress(struct flp_decompressor *decompressor, struct flp_cursor *in,
                    struct flp_buffer *out)
{
    if (decompressor->whole && flp_cursor_at_end(in))
        return true;
    return decompressor->zstd ? undo_zstd(decompressor, in, out) : undo_gzip(decompressor, in, out);
}

bool flp_decompressor_is_whole(const struct flp_decompressor *decompressor)
{
    return decompressor->whole;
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
