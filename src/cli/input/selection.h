/* The runs that --where and --run ask for. */
#ifndef FLP_CLI_INPUT_SELECTION_H
#define FLP_CLI_INPUT_SELECTION_H

#include "cli/common/options.h"
#include "model/provenance.h"

/* A zeroed one selects every run. free() releases `where.at`. */
struct cli_selection {
    struct cli_words where; /* KEY=VALUE; a run needs one of the values given for each key */
    const char *run;        /* a run's name, or its place among all from 1 */
};

/* Returns CLI_GO_ON, or an exit code once it has said what is wrong with it. */
int cli_selection_check(const struct cli_selection *selection);

static inline bool cli_selection_is_set(const struct cli_selection *selection)
{
    return selection->where.count || selection->run;
}

bool cli_selects(const struct cli_selection *selection, const struct flp_run *run, size_t place);

/* Says that none of the `count` runs in `what` was selected, and gives the exit code. */
int cli_selection_fail(const struct cli_selection *selection, const char *what, size_t count);

#endif
