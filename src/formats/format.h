/* What a format supplies to be read or written. */
#ifndef FLP_FORMATS_FORMAT_H
#define FLP_FORMATS_FORMAT_H

#include "formats/input.h"
#include "model/catalog.h"
#include "model/consumer.h"
#include "model/findings.h"
#include "model/provenance.h"

#include <stdio.h>

/* One rank's files, as they are read apart from the rest of their job. */
struct flp_apart {
    uint32_t rank;      /* as their places tell */
    size_t first_annex; /* its index among all of the job's files */
    void *notes;        /* zeroed room, where deliver() leaves what concerns the whole job */
};

/* Joins the notes of ranks that were read apart. A zeroed sum is empty. */
struct flp_joiner {
    size_t notes_size; /* of a sum, too */
    /* Sets what is to be added to the rank's times. False, also for want of memory, unless reading
     * it together with the others would have given the same nodes. */
    bool (*add)(void *sum, const void *notes, int64_t *shift_ns);
    /* Writes the metadata that deliver() left out. False as above. */
    bool (*conclude)(void *sum, struct flp_catalog *catalog);
    void (*release)(void *notes); /* or a sum */
    bool puts_longest_first;      /* of nodes with one start, which otherwise go by their files */
};

/* The files of one run, on their way into a consumer. */
struct flp_import {
    struct flp_catalog *catalog;
    struct flp_consumer *out;
    const struct flp_importer *importer; /* of the latest file, or NULL */
    void *state;                         /* that importer's own; NULL before its first file */
    const struct flp_importer *stranger; /* one that is not the first file's, or NULL */
    const struct flp_apart *apart;       /* NULL unless the files are only one rank's */
    bool delivered;                      /* `out` may have had events */
};

/* A file's place among those of its format in a folder. A zeroed one is a run by itself. */
struct flp_place {
    uint64_t family; /* shared by all the files of a run, and perhaps by other runs too */
    uint64_t seat;   /* such as a rank: the second file in it belongs to the family's second run */
    uint64_t order;  /* in which to take the files; their names settle a tie */
    uint64_t bond;   /* what an annex shares with the file that it adds to; 0 if unknown */
    enum flp_file_role {
        FLP_FILE_MAIN,
        FLP_FILE_ANNEX,  /* if its partner is not there, it stands in for that */
        FLP_FILE_LEGEND, /* an annex that, without a partner, serves every run */
    } role;
};

struct flp_importer {
    const char *name; /* accepted by --format, and shown in results */
    /* May peek as far as it needs, but skips nothing. */
    bool (*recognizes)(struct flp_input *in);
    /* A pattern (base/pattern.h) for files that are taken as this format if their content tells
     * none, so that a ruined part of a run is not passed over in silence. May be NULL. */
    const char *file_names;
    /* The same, but such a file is only kept among a folder's traces, for its refusal to show. */
    const char *telling_names;
    /* Peeks no further than the start of the file, which may be ruined. NULL if each is a run. */
    struct flp_place (*place)(struct flp_input *in);
    /* Takes one file. After FLP_ERR_DAMAGED it has taken everything that could be read. */
    enum flp_status (*read)(struct flp_input *in, struct flp_import *import, struct flp_error *err);
    /* A format that is not in time order gathers its files in `state`, and has these two: one to
     * deliver the events after the last file, and one to free the state. */
    enum flp_status (*deliver)(struct flp_import *import, struct flp_error *err);
    void (*free_state)(void *state);
    /* Whether a file carries on just where the one before it ended, so that no break comes between
     * them. May be NULL. Such a format keeps `state` too, and delivers as it reads. */
    bool (*continues)(struct flp_input *in, const struct flp_import *import);
    const struct flp_joiner *joiner; /* NULL unless a job's ranks can be read apart */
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
    bool is_text;        /* so it may go to a terminal */
    const char *endings; /* of a format in parts: a pattern for them all */
    /* `export` outlives the writer. NULL for want of memory. */
    struct flp_writer *(*open)(const struct flp_export *export);
};

/* A format whose files say where they came from, in a place that is read without their events. It
 * need not be a trace's. */
struct flp_carrier {
    const char *name;
    bool (*recognizes)(struct flp_input *in);
    /* Fills a zeroed provenance, which the caller frees even after a failure. After FLP_ERR_DAMAGED
     * it holds what could be read. */
    enum flp_status (*describe)(struct flp_input *in, struct flp_provenance *out,
                                struct flp_error *err);
    /* Copies the file, from its start, with `provenance` in place of its own. That is what
     * describe() gave, with other `metadata`. The owner of `out` checks it for errors. */
    enum flp_status (*relabel)(struct flp_input *in, const struct flp_provenance *provenance,
                               FILE *out, struct flp_error *err);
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
