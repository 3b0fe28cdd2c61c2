/* `flowprof whatif`: what a change would gain. */
#include "present/whatif/whatif.h"
#include "analysis/whatif/job.h"
#include "analysis/whatif/pipeline.h"
#include "cli/changes.h"
#include "cli/common/progress.h"

static int show(const struct cli_traces *traces, const struct cli_job *job,
                struct flp_forecaster *forecaster, struct flp_changes changes)
{
    struct flp_forecast forecast;
    struct flp_error err;
    struct flp_page page = flp_page_for(stdout);
    flp_progress *progress = cli_trial_progress();
    const enum flp_status status =
        job->is_present
            ? flp_forecast_job(&forecast, &job->world, job->stretch, changes, progress, &err)
            : flp_forecaster_finish(forecaster, changes, progress, &forecast, &err);
    const struct flp_whatif whatif = { &forecast, job->is_present ? &job->world : NULL,
                                       &traces->view, changes.count > 0 };
    if (status == FLP_OK && traces->json)
        flp_whatif_write_json(stdout, &whatif);
    else if (status == FLP_OK)
        flp_whatif_print(&page, &whatif);
    flp_forecast_free(&forecast);
    return status == FLP_OK ? cli_traces_finish(traces, &page) : cli_fail("%s", err.message);
}

static int answer(struct cli_traces *traces, struct cli_changes *changes)
{
    struct flp_forecaster forecaster;
    struct cli_job job;
    flp_forecaster_init(&forecaster, &traces->catalog);
    int result = cli_job_read(&job, traces, &forecaster.input.consumer);
    if (result == CLI_GO_ON)
        result = cli_changes_resolve(changes, traces, &job);
    if (result == CLI_GO_ON)
        result = show(traces, &job, &forecaster,
                      (struct flp_changes){ changes->list.at, changes->list.count });
    cli_job_free(&job);
    flp_forecaster_free(&forecaster);
    return result;
}

static int run(const struct cli_command *self, char **argv)
{
    struct cli_changes changes = { 0 };
    struct cli_option options[CLI_CHANGE_FLAGS + 1];
    struct cli_traces traces;
    cli_changes_describe(&changes, options);
    int result = cli_traces_parse(&traces, self, options, argv);
    if (result == CLI_GO_ON)
        result = cli_changes_check(&changes);
    if (result == CLI_GO_ON)
        result = answer(&traces, &changes);
    cli_changes_free(&changes);
    cli_traces_free(&traces);
    return result;
}

static void explain_names(void)
{
    puts("\nChanges combine, and a name may be a pattern such as '*gemm*'. For PyTorch and Chakra "
         "traces\n"
         "--speedup also takes @host, @kernels, @memory, @network and @rank:N.");
}

const struct cli_command cli_whatif = {
    .name = "whatif",
    .arguments = "[OPTION]... FILE...",
    .purpose = "Predict what a change would gain, or with none rank the possible gains",
    .run = run,
    .print_more_help = explain_names,
};
