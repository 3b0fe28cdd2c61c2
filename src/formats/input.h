/* A sliding window over a file or standard input. On the way gzip and zstd are undone, a byte
 * order mark is dropped, and UTF-16 text, with or without one, becomes UTF-8. */
#ifndef FLP_FORMATS_INPUT_H
#define FLP_FORMATS_INPUT_H

#include "base/bytes.h"
#include "base/error.h"
#include "formats/decompress.h"

/* This many zero bytes follow the view that flp_input_peek_all() gives. */
#define FLP_INPUT_PADDING 64

enum flp_encoding { FLP_ENCODING_BYTES, FLP_ENCODING_UTF16_LE, FLP_ENCODING_UTF16_BE };

struct flp_input {
    const char *path;    /* for messages */
    uint64_t offset;     /* of the next byte, after decompression and transcoding */
    bool broken;         /* the compressed stream was damaged or cut, and the input ends there */
    bool has_no_lines;   /* a reader of binary sets it, and saves the counting */
    bool may_read_ahead; /* its reader may use a second thread */
    enum flp_encoding encoding;
    uint64_t bytes_fetched;  /* from the file, or passed over in it */
    _Atomic uint64_t *tally; /* grows with that; may be NULL */

    int fd;
    bool ended, has_jumped;
    struct flp_buffer window;
    size_t position;        /* of the next byte in the window */
    uint64_t lines_gone;    /* that ended before the window */
    struct flp_buffer wide; /* UTF-16 that is yet to be transcoded */
    struct flp_decompressor *decompressor;
    struct flp_buffer packed;
    struct flp_cursor unpacking; /* what is left of `packed` */
    const char *refusal;         /* the limit that the compression has passed, or NULL */
};

/* "-" is standard input. `path` must outlive the input. Close it even after a failure. */
enum flp_status flp_input_open(struct flp_input *in, const char *path, struct flp_error *err);

/* The same over a descriptor, which the input then owns. */
enum flp_status flp_input_adopt(struct flp_input *in, int fd, const char *path,
                                struct flp_error *err);

/* An input that is a copy of `text`, taken as it is. */
enum flp_status flp_input_over(struct flp_input *in, struct flp_bytes text, const char *path,
                               struct flp_error *err);

void flp_input_close(struct flp_input *in);

/* The next `size` bytes, or fewer at the end. The view lasts until the next peek. */
enum flp_status flp_input_peek(struct flp_input *in, size_t size, struct flp_bytes *out,
                               struct flp_error *err);

/* The same, and whatever else has been read already. */
enum flp_status flp_input_peek_all(struct flp_input *in, size_t size, struct flp_bytes *out,
                                   struct flp_error *err);

/* The same for all that is left, unless that is over `limit`. `what` names it for messages. */
enum flp_status flp_input_peek_rest(struct flp_input *in, size_t limit, const char *what,
                                    struct flp_bytes *out, struct flp_error *err);

/* FLP_ERR_LIMIT if a peek has failed so, for callers whose own callees may have kept it quiet. */
enum flp_status flp_input_check_limits(const struct flp_input *in, struct flp_error *err);

/* The line, from 1, of the byte that lies `ahead` of the next one and was peeked at. It counts
 * through the window, so it is for messages. */
uint64_t flp_input_line(const struct flp_input *in, size_t ahead);

/* Moves past `size` bytes, or to the end. In a plain file that takes no reading. */
enum flp_status flp_input_pass(struct flp_input *in, uint64_t size, struct flp_error *err);

/* Every later peek fails for want of memory. That is how a look which returns no status, such as
 * one that tells the format, keeps its own failure from passing for an answer. */
static inline void flp_input_starve(struct flp_input *in)
{
    in->window.failed = true;
}

static inline bool flp_input_is_starved(const struct flp_input *in)
{
    return in->window.failed;
}

/* Moves past bytes that were peeked at. */
static inline void flp_input_skip(struct flp_input *in, size_t size)
{
    in->position += size;
    in->offset += size;
}

#endif
