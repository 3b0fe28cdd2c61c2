#include "formats/recompress.h"

#include "formats/gzip.h"

#include <stdlib.h>
#include <zstd.h>

struct packer {
    FILE *out;
    ZSTD_CCtx *zstd; /* NULL for gzip */
    struct flp_gzip gzip;
};

static bool pack_zstd(struct packer *packer, struct flp_bytes bytes, ZSTD_EndDirective directive)
{
    ZSTD_inBuffer from = { bytes.data, bytes.size, 0 };
    size_t pending;
    do {
        uint8_t packed[16384];
        ZSTD_outBuffer to = { packed, sizeof packed, 0 };
        pending = ZSTD_compressStream2(packer->zstd, &to, &from, directive);
        fwrite(packed, 1, to.pos, packer->out);
    } while (!ZSTD_isError(pending) &&
             (from.pos < from.size || (pending && directive == ZSTD_e_end)));
    return !ZSTD_isError(pending);
}

static ssize_t on_write(void *cookie, const char *data, size_t size)
{
    struct packer *packer = cookie;
    const struct flp_bytes bytes = { (const uint8_t *)data, size };
    if (packer->zstd)
        return pack_zstd(packer, bytes, ZSTD_e_continue) ? (ssize_t)size : 0;
    flp_gzip_write(&packer->gzip, bytes);
    return (ssize_t)size;
}

static int on_close(void *cookie)
{
    struct packer *packer = cookie;
    const bool ok = !packer->zstd || pack_zstd(packer, flp_bytes_of(""), ZSTD_e_end);
    if (packer->zstd)
        ZSTD_freeCCtx(packer->zstd);
    else
        flp_gzip_close(&packer->gzip);
    free(packer);
    return ok ? 0 : EOF;
}

FILE *flp_recompress(const struct flp_decompressor *like, FILE *out)
{
    struct packer *packer = calloc(1, sizeof *packer);
    if (!packer)
        return NULL;
    packer->out = out;
    const bool is_zstd = flp_decompressor_is_zstd(like);
    packer->zstd = is_zstd ? ZSTD_createCCtx() : NULL;
    if (is_zstd ? !packer->zstd : !flp_gzip_open(&packer->gzip, out)) {
        free(packer);
        return NULL;
    }
    if (is_zstd) /* as gzip has, and as the zstd command adds */
        ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
    FILE *stream =
        fopencookie(packer, "w", (cookie_io_functions_t){ .write = on_write, .close = on_close });
    if (!stream)
        on_close(packer);
    return stream;
}
