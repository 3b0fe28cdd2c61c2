/* `flowprof check`: whether a trace is sound, and what to do if it is not. */
#include "cli/common/checks.h"
#include "cli/input/traces.h"
#include "present/findings.h"

static int show(const struct cli_traces *traces, const struct cli_checks *checks, bool strict)
{
    const struct flp_findings *findings = &checks->findings;
    struct flp_page page = flp_page_for(stdout);
    if (traces->json)
        flp_check_write_json(stdout, findings, &checks->checker.scope, &traces->view);
    else
        flp_check_print(&page, findings, &checks->checker.scope, &traces->view);
    const bool fails =
        strict ? findings->list.count > 0 : flp_findings_total(findings, FLP_FAULT) > 0;
    const int result = cli_traces_finish(traces, &page);
    return result == CLI_DONE && fails ? CLI_FAULT : result;
}

static int answer(struct cli_traces *traces, bool strict)
{
    struct cli_checks checks;
    struct flp_error err;
    cli_checks_init(&checks, &traces->catalog, NULL);
    if (traces->view.every_row)
        checks.findings.most_examples = SIZE_MAX;
    traces->damage = &checks.findings;
    int result = cli_traces_read(traces, &checks.inspection.consumer);
    traces->damage = NULL;
    flp_inspection_finish(&checks.inspection, traces->compressed);
    if (result == CLI_GO_ON)
        result =
            flp_checker_finish(&checks.checker, checks.inspection.inspector != NULL, &err) == FLP_OK
                ? show(traces, &checks, strict)
                : cli_fail("%s", err.message);
    cli_checks_free(&checks);
    return result;
}

static int run(const struct cli_command *self, char **argv)
{
    bool strict = false;
    const struct cli_option options[] = {
        { "strict", 0, CLI_SWITCH, &strict, NULL, "exit with 1 for a note too" },
        { 0 },
    };
    struct cli_traces traces;
    int result = cli_traces_parse(&traces, self, options, argv);
    if (result == CLI_GO_ON)
        result = answer(&traces, strict);
    cli_traces_free(&traces);
    return result;
}

const struct cli_command cli_check = {
    .name = "check",
    .arguments = "[OPTION]... FILE...",
    .purpose = "Find what is wrong in a trace, or would stop a simulator",
    .run = run,
    .lacks = CLI_NAME_FLAGS | CLI_STRETCH_FLAGS,
    .why_it_lacks = "only a whole trace is free of loose ends",
};
