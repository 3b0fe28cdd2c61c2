/* The flags of `flowprof whatif`, from words to changes. */
#ifndef FLP_CLI_CHANGES_H
#define FLP_CLI_CHANGES_H

#include "analysis/whatif/change.h"
#include "cli/input/job.h"

#define CLI_CHANGE_FLAGS (FLP_CHANGE_CORES + 1)

struct cli_changes {
    struct cli_words words[CLI_CHANGE_FLAGS]; /* by enum flp_change_kind */
    FLP_ARRAY(struct flp_change) list;
};

/* Fills in a table of options, with its end. */
void cli_changes_describe(struct cli_changes *changes,
                          struct cli_option options[CLI_CHANGE_FLAGS + 1]);

/* These return CLI_GO_ON, or an exit code once they have said why. The first needs no trace. */
int cli_changes_check(const struct cli_changes *changes);
int cli_changes_resolve(struct cli_changes *changes, const struct cli_traces *traces,
                        const struct cli_job *job);

void cli_changes_free(struct cli_changes *changes);

#endif
