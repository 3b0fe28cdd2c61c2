#include "cli/input/job.h"

#include "cli/common/guess.h"

#include <ctype.h>
#include <stdlib.h>

int cli_job_read(struct cli_job *job, struct cli_traces *traces, struct flp_consumer *otherwise)
{
    struct flp_consumer nobody = flp_consumer_nobody();
    *job = (struct cli_job){ .stretch = { traces->from, traces->to } };
    flp_job_init(&job->job, &traces->catalog);
    traces->for_executions = &job->job.consumer;
    const int result = cli_traces_read(traces, otherwise ? otherwise : &nobody);
    if (result != CLI_GO_ON || traces->view.runs || !flp_catalog_is_execution(&traces->catalog))
        return result;
    struct flp_error err;
    if (flp_job_finish(&job->job, &err) != FLP_OK ||
        flp_world_make(&job->world, &job->job, &err) != FLP_OK)
        return cli_fail("%s", err.message);
    job->is_present = true;
    return CLI_GO_ON;
}

void cli_job_free(struct cli_job *job)
{
    flp_world_free(&job->world);
    flp_job_free(&job->job);
}

int cli_job_find_rank(const struct cli_job *job, const char *text, uint32_t *index)
{
    char *end;
    *index = flp_job_find_rank(&job->job, strtoull(text, &end, 10));
    if (!isdigit((unsigned char)*text) || *end || *index == FLP_NO_NODE)
        return cli_fail("the trace has no rank `%s`; `flowprof ranks` lists them", text);
    return CLI_GO_ON;
}

int cli_job_find_steps(const struct cli_job *job, const char *name, bool **marks)
{
    const struct flp_catalog *catalog = job->job.catalog;
    const struct flp_steps *steps = &job->world.steps;
    *marks = calloc(catalog->names.count, sizeof **marks);
    if (!*marks)
        return cli_fail_memory();
    struct cli_guess guess = { .typed = name };
    bool found = false;
    for (size_t i = 0; i < steps->stages.count; i++) {
        const struct flp_name *step = &catalog->names.at[steps->stages.at[i]];
        const char *number = strrchr(step->name, '#');
        if (flp_name_answers_to(step, name) || (number && strcmp(number + 1, name) == 0))
            found = (*marks)[steps->stages.at[i]] = true;
        cli_guess_offer(&guess, step->name);
    }
    const char *hint =
        steps->stages.count ? "; `flowprof ranks` lists them" : "; the trace has none";
    return found ? CLI_GO_ON
                 : cli_fail("no step is called `%s`%s", name, cli_guess_text(&guess, "", hint));
}
