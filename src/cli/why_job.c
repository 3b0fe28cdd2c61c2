#include "cli/why_job.h"

#include "present/job/critical_path.h"

static int show(const struct cli_traces *traces, const struct cli_job *job,
                const struct flp_critical_path_request *request)
{
    struct flp_critical_path path;
    struct flp_error err;
    struct flp_page page = flp_page_for(stdout);
    const enum flp_status status = flp_critical_path_find(&path, &job->world, request, &err);
    if (status == FLP_OK && traces->json)
        flp_critical_path_write_json(stdout, &path, &traces->view);
    else if (status == FLP_OK)
        flp_critical_path_print(&page, &path, &traces->view);
    flp_critical_path_free(&path);
    return status == FLP_OK ? cli_traces_finish(traces, &page) : cli_fail("%s", err.message);
}

int cli_why_job(const struct cli_traces *traces, const struct cli_job *job,
                const struct cli_job_question *question)
{
    struct flp_critical_path_request request = { job->stretch, FLP_NO_NODE, NULL,
                                                 question->stints };
    bool *steps = NULL;
    int result = question->rank ? cli_job_find_rank(job, question->rank, &request.rank) : CLI_GO_ON;
    if (result == CLI_GO_ON && question->step)
        result = cli_job_find_steps(job, question->step, &steps);
    request.steps = steps;
    if (result == CLI_GO_ON)
        result = show(traces, job, &request);
    free(steps);
    return result;
}
