/* `flowprof resources`: what loading and deploying resources cost, and whom it held up. */
#include "present/resources/resources.h"
#include "cli/input/traces.h"

static int show(const struct cli_traces *traces, struct flp_resource_log *log)
{
    struct flp_resources resources;
    struct flp_error err;
    struct flp_page page = flp_page_for(stdout);
    flp_resource_log_finish(log);
    const enum flp_status status = flp_resources_analyze(&resources, log, &err);
    if (status == FLP_OK && traces->json)
        flp_resources_write_json(stdout, &resources, &traces->view);
    else if (status == FLP_OK)
        flp_resources_print(&page, &resources, &traces->view);
    flp_resources_free(&resources);
    return status == FLP_OK ? cli_traces_finish(traces, &page) : cli_fail("%s", err.message);
}

static int answer(struct cli_traces *traces)
{
    struct flp_resource_log log;
    flp_resource_log_init(&log, &traces->catalog);
    int result = cli_traces_read(traces, &log.consumer);
    if (result == CLI_GO_ON)
        result = show(traces, &log);
    flp_resource_log_free(&log);
    return result;
}

static int run(const struct cli_command *self, char **argv)
{
    return cli_traces_run(self, argv, answer);
}

const struct cli_command cli_resources = {
    .name = "resources",
    .arguments = "[OPTION]... FILE...",
    .purpose = "Say what loading resources cost, and where it held up the main thread",
    .run = run,
    .lacks = CLI_STRETCH_FLAGS,
    .why_it_lacks =
        "a resource's figures cover all its steps; --stage and --source choose among resources",
};
