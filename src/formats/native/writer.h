/* Writes a .flowprof file that is readable as it grows. */
#ifndef FLP_FORMATS_NATIVE_WRITER_H
#define FLP_FORMATS_NATIVE_WRITER_H

#include "formats/native/chunk.h"
#include "model/catalog.h"
#include "model/consumer.h"

struct flp_native_writer;

/* Takes the chunks of events in place of a file. Embed it as the first member. */
struct flp_chunk_keeper {
    enum flp_status (*keep)(struct flp_chunk_keeper *self, const struct flp_chunk *header,
                            const uint8_t *payload, struct flp_error *err);
};

struct flp_native_target {
    int fd;           /* stays the caller's */
    const char *path; /* for messages; must outlive the writer */
    int64_t start;    /* no event is earlier */
    int64_t flush_ns; /* a watermark this far past the last chunk ends the next one */
    struct flp_native_part part;
    struct flp_chunk_keeper *keeper; /* or NULL */
};

/* Writes the header; the catalog's entries follow as they appear or change. Free the writer even
 * after a failure. */
enum flp_status flp_native_writer_new(struct flp_native_writer **out,
                                      const struct flp_native_target *target,
                                      const struct flp_catalog *catalog, struct flp_error *err);

struct flp_consumer *flp_native_writer_consumer(struct flp_native_writer *writer);

/* Ends the present chunk. */
enum flp_status flp_native_writer_flush(struct flp_native_writer *writer, struct flp_error *err);

/* Writes a chunk that a keeper was given. It starts at the watermark, and no event is pending. */
enum flp_status flp_native_writer_copy(struct flp_native_writer *writer,
                                       const struct flp_chunk *header, const uint8_t *payload,
                                       struct flp_error *err);

/* Of the file so far. */
uint64_t flp_native_writer_size(const struct flp_native_writer *writer);

/* Writes what is pending, or else the catalog's digest, and marks a clean end. */
enum flp_status flp_native_writer_finish(struct flp_native_writer *writer, struct flp_error *err);

void flp_native_writer_free(struct flp_native_writer *writer);

#endif
