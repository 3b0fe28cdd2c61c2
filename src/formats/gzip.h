/* Writes a gzip stream to a file, whose owner checks it for errors. */
#ifndef FLP_FORMATS_GZIP_H
#define FLP_FORMATS_GZIP_H

#include "base/bytes.h"

#include <stdio.h>

#define ZLIB_CONST
#include <zlib.h>

struct flp_gzip {
    z_stream stream;
    FILE *out;
};

/* Fails only for want of memory, and then needs no closing. */
bool flp_gzip_open(struct flp_gzip *gzip, FILE *out);
void flp_gzip_write(struct flp_gzip *gzip, struct flp_bytes bytes);
void flp_gzip_close(struct flp_gzip *gzip);

/* In place of closing, when the file may be gone: writes nothing. */
void flp_gzip_abandon(struct flp_gzip *gzip);

#endif
