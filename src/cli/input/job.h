/* The input of a command that treats an execution trace as a graph. */
#ifndef FLP_CLI_INPUT_JOB_H
#define FLP_CLI_INPUT_JOB_H

#include "analysis/job/critical_path.h"
#include "cli/input/traces.h"

/* It points into itself, so it must stay where it was read. */
struct cli_job {
    bool is_present; /* the input was an execution trace, and the rest is ready */
    struct flp_job job;
    struct flp_world world;
    /* What --from and --to-time ask for. The graph is whole all the same, since ranks that are cut
     * at different collectives cannot be matched. */
    struct flp_stretch stretch;
};

/* Reads the traces. If they are no execution trace they go to `otherwise`, which may be NULL.
 * Returns CLI_GO_ON, or an exit code once it has said why. Free the job either way. */
int cli_job_read(struct cli_job *job, struct cli_traces *traces, struct flp_consumer *otherwise);

void cli_job_free(struct cli_job *job);

/* Finds the rank whose number `text` holds, or complains. */
int cli_job_find_rank(const struct cli_job *job, const char *text, uint32_t *index);

/* Marks by stage the steps that `name`, or a name that ends in "#name", stands for, or complains.
 * The caller frees the marks either way. */
int cli_job_find_steps(const struct cli_job *job, const char *name, bool **marks);

#endif
