/* A walk over the selected runs of a merged file. */
#ifndef FLP_CLI_INPUT_MERGED_H
#define FLP_CLI_INPUT_MERGED_H

#include "cli/input/selection.h"
#include "formats/native/merged.h"

/* Embed it as the first member. The functions return CLI_GO_ON, or an exit code once they have said
 * why. */
struct cli_merged_visitor {
    /* The run has inherited the file's metadata. */
    int (*visit)(struct cli_merged_visitor *self, struct flp_merged_reader *reader,
                 struct flp_run *run);
    const struct cli_selection *selection; /* NULL for every run */
    size_t seen;                           /* in all files so far */
    bool damaged;                          /* runs were missing, and that was warned of */
};

int cli_merged_visit(struct cli_merged_visitor *visitor, struct flp_input *in);

/* Says that merged and plain files were named as the parts of one run, and gives the exit code. */
int cli_fail_for_mixing(const char *path);

#endif
