/* `flowprof ranks`: where each rank's time goes, and whom the others wait for. */
#include "present/job/ranks.h"
#include "cli/input/job.h"
#include "cli/input/skeleton.h"

static int show(const struct cli_traces *traces, const struct flp_ranks *ranks)
{
    struct flp_page page = flp_page_for(stdout);
    if (traces->json)
        flp_ranks_write_json(stdout, ranks, &traces->view);
    else
        flp_ranks_print(&page, ranks, &traces->view);
    return cli_traces_finish(traces, &page);
}

static int analyze(const struct cli_traces *traces, const struct cli_job *job)
{
    struct flp_ranks ranks;
    struct flp_error err;
    const int result = flp_ranks_analyze(&ranks, &job->world, job->stretch, &err) == FLP_OK
                           ? show(traces, &ranks)
                           : cli_fail("%s", err.message);
    flp_ranks_free(&ranks);
    return result;
}

static int answer_from_whole(struct cli_traces *traces)
{
    struct cli_job job;
    int result = cli_job_read(&job, traces, NULL);
    if (result == CLI_GO_ON)
        result = job.is_present
                     ? analyze(traces, &job)
                     : cli_fail("ranks needs a PyTorch or Chakra trace, and this %s trace has no "
                                "ranks; try `flowprof summary`",
                                traces->catalog.format);
    cli_job_free(&job);
    return result;
}

static int answer(struct cli_traces *traces)
{
    struct cli_skeleton skeleton;
    int result = cli_skeleton_read(&skeleton, traces);
    if (result == CLI_GO_ON && skeleton.is_present)
        result = show(traces, &skeleton.ranks);
    cli_skeleton_free(&skeleton);
    return result == CLI_GO_ON ? answer_from_whole(traces) : result;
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
