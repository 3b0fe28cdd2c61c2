/* `flowprof why` on an execution trace: the critical path of its steps. */
#ifndef FLP_CLI_WHY_JOB_H
#define FLP_CLI_WHY_JOB_H

#include "cli/input/job.h"

struct cli_job_question {
    const char *step, *rank; /* either may be NULL */
    bool stints;
};

/* Returns the exit code. */
int cli_why_job(const struct cli_traces *traces, const struct cli_job *job,
                const struct cli_job_question *question);

#endif
