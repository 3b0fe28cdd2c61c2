/* What a command makes of separate runs: it reads one as it was, or adds up their digests. */
#ifndef FLP_CLI_INPUT_PICKER_H
#define FLP_CLI_INPUT_PICKER_H

#include "analysis/digest/pool.h"
#include "cli/input/runs.h"
#include "cli/input/traces.h"

/* It points into itself, so it must stay where it was initialised. */
struct cli_picker {
    struct cli_runs runs;
    struct cli_merged_visitor visitor;
    struct cli_traces *traces;
    struct cli_files *files; /* through which one run goes to the command */
    struct flp_pool *pool;   /* NULL until a run is added up */
    bool is_used, has_read_one;
};

void cli_picker_init(struct cli_picker *picker, struct cli_traces *traces, struct cli_files *files);

/* These return CLI_GO_ON, or an exit code once they have said why. */
int cli_picker_read_merged(struct cli_picker *picker, struct flp_input *in);

/* Takes each of the traces' paths as one run or more. */
int cli_picker_read_all(struct cli_picker *picker);

/* Call it either way, with the result so far. */
int cli_picker_end(struct cli_picker *picker, int result);

#endif
