/* A stream whose output becomes a string. Unlike open_memstream(), which in glibc drops what it has
 * no memory for and reports nothing, it gives the whole text or none. */
#ifndef FLP_BASE_TEXT_STREAM_H
#define FLP_BASE_TEXT_STREAM_H

#include "base/bytes.h"

#include <stdio.h>

/* It must stay where it is while it is open. */
struct flp_text_stream {
    FILE *out;
    struct flp_buffer written;
};

/* Returns `stream->out`, which is NULL for want of memory. */
FILE *flp_text_stream_open(struct flp_text_stream *stream);

/* The caller frees the text. NULL for want of memory, also if it never opened. */
char *flp_text_stream_close(struct flp_text_stream *stream);

#endif
