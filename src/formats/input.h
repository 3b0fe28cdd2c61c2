/* A sliding window over a file or standard input, with gzip and zstd undone on the way. */
#ifndef FLP_FORMATS_INPUT_H
#define FLP_FORMATS_INPUT_H

#include "base/bytes.h"
#include "base/error.h"
#include "formats/decompress.h"

struct flp_input {
    const char *path; /* for messages */
    uint64_t offset;  /* of the next byte, after decompression */
    bool broken;      /* the compressed stream was damaged or cut, and the input ends there */

    int fd;
    bool ended;
    struct flp_buffer window;
    size_t position; /* of the next byte in the window */
    struct flp_decompressor *decompressor;
    struct flp_buffer packed;
    struct flp_cursor unpacking; /* what is left of `packed` */
};

/* "-" is standard input. `path` must outlive the input. Close it even after a failure. */
enum flp_status flp_input_open(struct flp_input *in, const char *path, struct flp_error *err);

/* The same over a descriptor, which the input then owns. */
enum flp_status flp_input_adopt(struct flp_input *in, int fd, const char *path,
                                struct flp_error *err);

void flp_input_close(struct flp_input *in);

/* The next `size` bytes, or fewer at the end. The view lasts until the next peek. */
enum flp_status flp_input_peek(struct flp_input *in, size_t size, struct flp_bytes *out,
                               struct flp_error *err);

/* Moves past bytes that were peeked at. */
static inline void flp_input_skip(struct flp_input *in, size_t size)
{
    in->position += size;
    in->offset += size;
}

#endif
