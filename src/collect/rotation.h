/* A recording in a series of files, of which the oldest are removed to keep within a size. */
#ifndef FLP_COLLECT_ROTATION_H
#define FLP_COLLECT_ROTATION_H

#include "collect/series.h"
#include "formats/native/writer.h"

#define FLP_ROTATION_MIN_BYTES (UINT64_C(1) << 20)

struct flp_rotation {
    struct flp_consumer consumer;
    struct flp_catalog *catalog;
    struct flp_series series;
    struct flp_native_target target;
    struct flp_native_writer *writer; /* NULL until the first watermark */
    int64_t start, now;
    uint64_t max_bytes;
    uint64_t spare_bytes; /* kept free for the next write */
};

/* Changes no file before the first watermark. Free the rotation even after a failure. */
enum flp_status flp_rotation_open(struct flp_rotation *rotation, struct flp_catalog *catalog,
                                  const char *path, uint64_t max_bytes, int64_t flush_ns,
                                  struct flp_error *err);

enum flp_status flp_rotation_finish(struct flp_rotation *rotation, struct flp_error *err);

/* How many of the series' last files hold this recording. */
static inline size_t flp_rotation_file_count(const struct flp_rotation *rotation)
{
    return FLP_MIN(rotation->series.files.count, rotation->target.part.number + 1);
}

/* A zeroed one needs it too, and takes no harm. */
void flp_rotation_free(struct flp_rotation *rotation);

#endif
