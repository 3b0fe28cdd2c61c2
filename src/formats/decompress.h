/* gzip and zstd behind one streaming interface. */
#ifndef FLP_FORMATS_DECOMPRESS_H
#define FLP_FORMATS_DECOMPRESS_H

#include "base/bytes.h"
#include "base/error.h"

#define FLP_COMPRESSION_MAGIC_BYTES 4

struct flp_decompressor;

/* Sets `*out` to NULL if a file that starts so is not compressed. */
enum flp_status flp_decompressor_for(struct flp_bytes start, struct flp_decompressor **out,
                                     struct flp_error *err);

/* Takes what it can from `in` and fills the spare room of `out`. False if the stream is damaged. */
bool flp_decompress(struct flp_decompressor *decompressor, struct flp_cursor *in,
                    struct flp_buffer *out);

/* Whether the stream could end here. */
bool flp_decompressor_is_whole(const struct flp_decompressor *decompressor);

void flp_decompressor_free(struct flp_decompressor *decompressor);

#endif
