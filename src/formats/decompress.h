/* gzip and zstd behind one streaming interface. */
#ifndef FLP_FORMATS_DECOMPRESS_H
#define FLP_FORMATS_DECOMPRESS_H

#include "base/bytes.h"
#include "base/error.h"

#define FLP_COMPRESSION_MAGIC_BYTES 4

/* Content that is packed more tightly than these ratios is dense. It only repeats itself, which a
 * trace may do for a while, and a bomb does throughout. */
#define FLP_DENSE_GZIP_RATIO 200
#define FLP_DENSE_ZSTD_RATIO 1000
#define FLP_MAX_DENSE_BYTES ((size_t)128 << 20)

#define FLP_MAX_ZSTD_WINDOW_BITS 27 /* the most that `zstd -d` takes unasked */

struct flp_decompressor;

/* Sets `*out` to NULL if a file that starts so is not compressed. */
enum flp_status flp_decompressor_for(struct flp_bytes start, struct flp_decompressor **out,
                                     struct flp_error *err);

/* Takes what it can from `in`, and appends up to `room` bytes to `out`, which has that to spare.
 * It gives no message with FLP_ERR_DAMAGED, FLP_ERR_MEMORY or, for the window, FLP_ERR_LIMIT. */
enum flp_status flp_decompress(struct flp_decompressor *decompressor, struct flp_cursor *in,
                               struct flp_buffer *out, size_t room);

/* Whether the stream could end here. */
bool flp_decompressor_is_whole(const struct flp_decompressor *decompressor);

bool flp_decompressor_is_zstd(const struct flp_decompressor *decompressor);

void flp_decompressor_free(struct flp_decompressor *decompressor);

#endif
