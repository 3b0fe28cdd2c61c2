/* Separate runs, from files, from folders and out of merged files. They are read on all cores, and
 * taken in order. */
#ifndef FLP_CLI_INPUT_RUNS_H
#define FLP_CLI_INPUT_RUNS_H

#include "analysis/digest/digester.h"
#include "cli/input/files.h"
#include "cli/input/merged.h"

/* A run that has been read. All of it lasts only until the taker returns. */
struct cli_digested_run {
    const struct flp_run *run; /* with all of its metadata, and the product of its weights */
    const struct flp_catalog *catalog;
    const struct flp_digest *digest;
    FILE *copy; /* of its events, as they were written; NULL for a summary, or if none is kept */
    bool damaged;
};

/* Embed it as the first member, and zero what is not needed. The functions return CLI_GO_ON, or an
 * exit code once they have said why. */
struct cli_runs {
    int (*take)(struct cli_runs *self, const struct cli_digested_run *run);
    /* NULL for the native format's writer. It returns NULL for want of memory. */
    struct flp_writer *(*open_copy)(const struct cli_runs *self, const struct flp_export *export);

    struct flp_digest_request request;
    struct cli_reading reading;
    const struct cli_selection *selection; /* NULL for every run */
    const char *sole_name;     /* if set, the inputs are the files of one run with this name */
    const char *copies_beside; /* if set, a copy of each run waits on this path's disk */
    bool leaves_out_repeats;   /* of a run; they are warned of either way */

    size_t seen, taken; /* with the one that is being taken */
    size_t repeats;
    bool damaged;                 /* and that was warned of */
    struct flp_map *fingerprints; /* of the runs so far, while inputs are read */
};

/* A file or a folder. */
struct cli_input {
    const char *path;
    uint64_t weight; /* multiplies those of its runs */
};

int cli_runs_read(struct cli_runs *runs, const struct cli_input *inputs, size_t count);

/* The same for files that are the parts of one run, unless they are merged files. */
int cli_runs_read_parts(struct cli_runs *runs, const struct cli_words *paths);

/* The same for the run that a merged file's reader is at. */
int cli_runs_take_merged(struct cli_runs *runs, struct flp_merged_reader *reader,
                         struct flp_run *run, uint64_t weight);

#endif
