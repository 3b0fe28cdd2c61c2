/* Runs on their way into a merged file. They wait on disk, since what precedes each in that file,
 * and which file it goes to, is known only once it has been read. */
#ifndef FLP_CLI_MERGE_SPOOL_H
#define FLP_CLI_MERGE_SPOOL_H

#include "cli/input/runs.h"

struct cli_spooled_run {
    struct flp_run run;
    uint64_t offset, size;
    uint64_t largest_sum; /* times its weight */
};

struct cli_spool {
    struct cli_runs runs; /* read into this */
    FLP_ARRAY(struct cli_spooled_run) kept;

    FILE *file;
    const char *output;
};

/* Returns CLI_GO_ON, or an exit code once it has said why. Free the spool either way. */
int cli_spool_open(struct cli_spool *spool, const char *output, bool summary_only);

/* Writes a run's chunk and its bytes. The owner of `out` checks it for errors. */
enum flp_status cli_spool_copy(const struct cli_spool *spool, const struct cli_spooled_run *run,
                               uint32_t place, FILE *out, struct flp_error *err);

void cli_spool_free(struct cli_spool *spool);

#endif
