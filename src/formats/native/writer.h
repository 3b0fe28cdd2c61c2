/* Writes a .flowprof file that is readable as it grows. */
#ifndef FLP_FORMATS_NATIVE_WRITER_H
#define FLP_FORMATS_NATIVE_WRITER_H

#include "model/catalog.h"
#include "model/consumer.h"

struct flp_native_writer;

struct flp_native_target {
    int fd;           /* stays the caller's */
    const char *path; /* for messages; must outlive the writer */
    int64_t start;    /* no event is earlier */
    int64_t flush_ns; /* a watermark this far past the last chunk ends the next one */
};

/* Writes the header; the catalog's entries follow as they appear or change. Free the writer even
 * after a failure. */
enum flp_status flp_native_writer_new(struct flp_native_writer **out,
                                      const struct flp_native_target *target,
                                      const struct flp_catalog *catalog, struct flp_error *err);

struct flp_consumer *flp_native_writer_consumer(struct flp_native_writer *writer);

/* Writes what is pending and marks a clean end. */
enum flp_status flp_native_writer_finish(struct flp_native_writer *writer, struct flp_error *err);

void flp_native_writer_free(struct flp_native_writer *writer);

#endif
