/* One run while it is read, and until its digest is taken. Several may be read at once. */
#ifndef FLP_CLI_INPUT_SITTING_H
#define FLP_CLI_INPUT_SITTING_H

#include "cli/input/runs.h"
#include "model/sequence.h"
#include "model/tee.h"

/* It points into itself, so it must stay where it was begun. */
struct cli_sitting {
    struct cli_files files; /* read the run through this */
    struct flp_catalog catalog;

    const struct cli_runs *runs;
    struct flp_digester *digester; /* NULL once it has finished */
    struct flp_export export;      /* of the copy, if one is kept */
    struct flp_writer *writer;
    struct flp_sequence sequence;
    struct flp_tee tee;
};

/* These return CLI_GO_ON, or an exit code once they have said why. Free the sitting either way. */
int cli_sitting_begin(struct cli_sitting *sitting, const struct cli_runs *runs, bool is_summary);

/* After the reading: leaves the digest in the catalog, and adds any caveats to the run. */
int cli_sitting_finish(struct cli_sitting *sitting, struct flp_run *run);

/* A zeroed one has nothing to free. */
void cli_sitting_free(struct cli_sitting *sitting);

#endif
