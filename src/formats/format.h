/* What a format supplies to be read or written. */
#ifndef FLP_FORMATS_FORMAT_H
#define FLP_FORMATS_FORMAT_H

#include "formats/input.h"
#include "model/catalog.h"
#include "model/consumer.h"
#include "model/findings.h"

#include <stdio.h>

/* The files of one run, on their way into a consumer. */
struct flp_import {
    struct flp_catalog *catalog;
    struct flp_consumer *out;
    const struct flp_importer *importer; /* of the latest file, or NULL */
    void *state;                         /* that importer's own; NULL before its first file */
    const struct flp_importer *stranger; /* one that is not the first file's, or NULL */
    bool delivered;                      /* `out` may have had events */
};

struct flp_importer {
    const char *name; /* accepted by --format, and shown in results */
    /* May peek as far as it needs, but skips nothing. */
    bool (*recognizes)(struct flp_input *in);
    /* An extended fnmatch() pattern for files that are taken as this format if their content tells
     * none, so that a ruined part of a run is not passed over in silence. May be NULL. */
    const char *file_names;
    /* Takes one file. After FLP_ERR_DAMAGED it has taken everything that could be read. */
    enum flp_status (*read)(struct flp_input *in, struct flp_import *import, struct flp_error *err);
    /* A format that is not in time order gathers its files in `state`, and has these two: one to
     * deliver the events after the last file, and one to free the state. */
    enum flp_status (*deliver)(struct flp_import *import, struct flp_error *err);
    void (*free_state)(void *state);
    /* Whether a file carries on just where the one before it ended, so that no break comes between
     * them. May be NULL. Such a format keeps `state` too, and delivers as it reads. */
    bool (*continues)(struct flp_input *in, const struct flp_import *import);
    bool unmarked_waits; /* its spans may include waiting, unless flowprof recorded them */
};

/* The files of a format that has several. Their owner makes all of them appear, or none. */
struct flp_file_set {
    /* Closes the previous one, and opens the one whose name is the output's and then `ending`. */
    enum flp_status (*next)(struct flp_file_set *self, const char *ending, FILE **out,
                            struct flp_error *err);
    bool gzip; /* the user wants them compressed */
};

struct flp_export {
    FILE *out;                         /* its owner flushes it and checks it for errors */
    struct flp_file_set *parts;        /* if not NULL, it takes the place of `out` */
    const char *path;                  /* for messages */
    const struct flp_catalog *catalog; /* grows as events come, and is whole at the finish */
    int64_t bucket_ns;                 /* for formats that hold histograms; 0 for their default */
    uint64_t bucket_count;             /* the same */
    uint64_t most_nodes;               /* that a drawing shows one by one; 0 for its default */
};

/* Embed it as the first member. Time never decreases on the way in, even at a break. */
struct flp_writer {
    struct flp_consumer consumer;
    enum flp_status (*finish)(struct flp_writer *self, struct flp_error *err);
    void (*free)(struct flp_writer *self);
};

struct flp_exporter {
    const char *name;     /* accepted by --to */
    const char *suffixes; /* that select it without --to, separated by spaces */
    const char *purpose;
    const char *endings; /* of a format in parts: an extended fnmatch() pattern for them all */
    /* `export` outlives the writer. NULL for want of memory. */
    struct flp_writer *(*open)(const struct flp_export *export);
};

/* A filter that knows what a format has left in the model. Embed it as the first member. */
struct flp_inspector {
    struct flp_consumer consumer;
    void (*free)(struct flp_inspector *self);
};

/* What only a format can tell to be wrong. It applies to any trace that has the mark, so also to
 * one that has since been stored in another format. */
struct flp_rulebook {
    const char *mark; /* a metadata key */
    /* Judges the metadata after the last event. `compressed`: some file was. */
    void (*judge)(const struct flp_catalog *catalog, bool compressed,
                  struct flp_findings *findings);
    /* Both or neither, and then the mark comes before the first event. The first reports faults and
     * changes nothing; the second reports what it changes. NULL for want of memory. */
    struct flp_inspector *(*inspect)(const struct flp_catalog *catalog,
                                     struct flp_findings *findings, struct flp_consumer *next);
    struct flp_inspector *(*mend)(const struct flp_catalog *catalog, struct flp_findings *findings,
                                  struct flp_consumer *next);
};

#endif
