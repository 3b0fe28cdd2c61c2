/* The recent past of a recording, in memory and within a fixed size. It is kept as the finished
 * chunks of a file, so it takes a few bytes an event, and writing it out is only copying. */
#ifndef FLP_FORMATS_NATIVE_PAST_H
#define FLP_FORMATS_NATIVE_PAST_H

#include "formats/native/writer.h"

struct flp_past {
    struct flp_chunk_keeper keeper;
    struct flp_native_writer *writer;
    const struct flp_catalog *catalog;
    int64_t start, keep_ns;
    uint64_t bytes, max_bytes;
    struct flp_kept_chunk *oldest, *newest;
};

/* No event is earlier than `start`. Free the past even after a failure. */
enum flp_status flp_past_init(struct flp_past *past, const struct flp_catalog *catalog,
                              int64_t start, int64_t keep_ns, uint64_t max_bytes,
                              struct flp_error *err);

static inline struct flp_consumer *flp_past_consumer(struct flp_past *past)
{
    return flp_native_writer_consumer(past->writer);
}

/* Takes in the latest events, and sets where a file that is to reach back to `wanted` begins:
 * a little earlier, or later if no more is kept. */
enum flp_status flp_past_settle(struct flp_past *past, int64_t wanted, int64_t *start,
                                struct flp_error *err);

/* Writes a whole file, from such a start on. */
enum flp_status flp_past_write(const struct flp_past *past, int64_t start, int fd, const char *path,
                               struct flp_error *err);

void flp_past_free(struct flp_past *past);

#endif
