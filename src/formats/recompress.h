/* Compresses a file's new content as its old content was. */
#ifndef FLP_FORMATS_RECOMPRESS_H
#define FLP_FORMATS_RECOMPRESS_H

#include "formats/decompress.h"

#include <stdio.h>

/* A stream into `out`, which stays open when this is closed, and whose owner checks it for errors.
 * It fails, or is NULL, only for want of memory. */
FILE *flp_recompress(const struct flp_decompressor *like, FILE *out);

#endif
