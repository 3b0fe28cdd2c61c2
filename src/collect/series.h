/* Numbered files that share a name, as run.000001.flowprof. The numbers go on from those of the
 * files that are there, so a service that is restarted overwrites nothing. */
#ifndef FLP_COLLECT_SERIES_H
#define FLP_COLLECT_SERIES_H

#include "base/array.h"
#include "base/error.h"

struct flp_series_file {
    char *path;
    uint64_t number, bytes; /* whoever writes a file keeps its size */
};

struct flp_series {
    char *prefix;
    int digits;
    FLP_ARRAY(struct flp_series_file) files; /* the oldest first */
};

/* `path` is a file's or a folder's; `mark` comes before the numbers. Makes sure that files can be
 * created, and lists those that are there. Free the series even after a failure. */
enum flp_status flp_series_open(struct flp_series *series, const char *path, char mark, int digits,
                                struct flp_error *err);

/* Creates the next file, which becomes the last in the list. */
enum flp_status flp_series_create(struct flp_series *series, int *fd, struct flp_error *err);

static inline struct flp_series_file *flp_series_last(const struct flp_series *series)
{
    return &series->files.at[series->files.count - 1];
}

/* Closes the last file, and sets `*fd` to -1. */
enum flp_status flp_series_close_file(const struct flp_series *series, int *fd,
                                      struct flp_error *err);

/* Removes the oldest files, but never the last, until the rest take at most `bytes`. */
enum flp_status flp_series_trim(struct flp_series *series, uint64_t bytes, struct flp_error *err);

void flp_series_free(struct flp_series *series);

#endif
