/* `flowprof ranks`: where each rank's time goes, and whom the others wait for. */
#include "present/ranks.h"
#include "cli/job.h"

static int show(const struct cli_traces *traces, const struct cli_job *job)
{
    struct flp_ranks ranks;
    struct flp_error err;
    struct flp_page page = flp_page_for(stdout);
    const enum flp_status status = flp_ranks_analyze(&ranks, &job->world, job->stretch, &err);
    if (status == FLP_OK && traces->json)
        flp_ranks_write_json(stdout, &ranks, &traces->view);
    else if (status == FLP_OK)
        flp_ranks_print(&page, &ranks, &traces->view);
    flp_ranks_free(&ranks);
    return status == FLP_OK ? cli_traces_finish(traces, &page) : cli_fail("%s", err.message);
}

static int answer(struct cli_traces *traces)
{
    struct cli_job job;
    int result = cli_job_read(&job, traces, NULL);
    if (result == CLI_GO_ON)
        result = job.is_present
                     ? show(traces, &job)
                     : cli_fail("ranks needs a PyTorch or Chakra trace, and this %s trace has no "
                                "ranks; try `flowprof summary`",
                                traces->catalog.format);
    cli_job_free(&job);
    return result;
}

static int run(const struct cli_command *self, char **argv)
{
    return cli_traces_run(self, argv, answer);
}

const struct cli_command cli_ranks = {
    .name = "ranks",
    .arguments = "[OPTION]... FILE...",
    .purpose =
        "Say where each rank of a training job spends its time, and whom the others wait for",
    .run = run,
    .lacks = CLI_NAME_FLAGS,
    .why_it_lacks = "its figures cover whole ranks",
};
