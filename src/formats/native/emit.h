/* Writes single chunks to a stream, whose owner checks it for errors. */
#ifndef FLP_FORMATS_NATIVE_EMIT_H
#define FLP_FORMATS_NATIVE_EMIT_H

#include "base/error.h"
#include "formats/native/chunk.h"

#include <stdio.h>

void flp_native_header_emit(FILE *out, const char *magic);

/* A chunk as it was stored. */
void flp_chunk_emit(FILE *out, const struct flp_chunk *chunk, const uint8_t *stored);

/* A new one, whose sizes and checksum this fills in. */
enum flp_status flp_chunk_pack(FILE *out, struct flp_chunk *chunk, const struct flp_buffer *raw,
                               struct flp_error *err);

#endif
