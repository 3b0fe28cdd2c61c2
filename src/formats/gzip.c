#include "formats/gzip.h"

#define WITH_GZIP_HEADER 16
#define DEFAULT_MEMORY_LEVEL 8

bool flp_gzip_open(struct flp_gzip *gzip, FILE *out)
{
    *gzip = (struct flp_gzip){ .out = out };
    return deflateInit2(&gzip->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                        MAX_WBITS + WITH_GZIP_HEADER, DEFAULT_MEMORY_LEVEL,
                        Z_DEFAULT_STRATEGY) == Z_OK;
}

static void drain(struct flp_gzip *gzip, int flush)
{
    uint8_t packed[16384];
    do {
        gzip->stream.next_out = packed;
        gzip->stream.avail_out = sizeof packed;
        deflate(&gzip->stream, flush);
        fwrite(packed, 1, sizeof packed - gzip->stream.avail_out, gzip->out);
    } while (gzip->stream.avail_out == 0);
    gzip->stream.next_out = NULL;
}

void flp_gzip_write(struct flp_gzip *gzip, struct flp_bytes bytes)
{
    for (size_t done = 0, size; done < bytes.size; done += size) {
        size = FLP_MIN(bytes.size - done, UINT_MAX);
        gzip->stream.next_in = bytes.data + done;
        gzip->stream.avail_in = (uInt)size;
        drain(gzip, Z_NO_FLUSH);
    }
}

void flp_gzip_close(struct flp_gzip *gzip)
{
    drain(gzip, Z_FINISH);
    flp_gzip_abandon(gzip);
}

void flp_gzip_abandon(struct flp_gzip *gzip)
{
    deflateEnd(&gzip->stream);
}
