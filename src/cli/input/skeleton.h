/* The input of `ranks`: a job's files, read rank by rank on all cores and cut down to a skeleton.
 *
 * Each rank is imported on a thread, broken down, and forgotten but for its skeleton. The
 * importer's joiner adds up what concerns all ranks. If it finds that one rank's files bear on
 * another's nodes, the job has to be read whole. */
#ifndef FLP_CLI_INPUT_SKELETON_H
#define FLP_CLI_INPUT_SKELETON_H

#include "analysis/job/skeleton.h"
#include "cli/input/traces.h"

/* It points into itself and into the traces, so it must stay where it was read. */
struct cli_skeleton {
    /* If not, the ranks cannot be read apart. Nothing has been said, and the traces are unread. */
    bool is_present;
    struct flp_skeleton skeleton;
    struct flp_world world;
    struct flp_ranks ranks;
};

/* Returns CLI_GO_ON, or an exit code once it has said why. Free the skeleton either way. */
int cli_skeleton_read(struct cli_skeleton *out, struct cli_traces *traces);

void cli_skeleton_free(struct cli_skeleton *skeleton);

#endif
