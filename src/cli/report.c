/* `flowprof report`: one page of HTML for any trace. */
#include "present/html/report.h"
#include "base/shell.h"
#include "cli/common/graphviz.h"
#include "cli/common/output.h"
#include "cli/common/progress.h"
#include "cli/input/job.h"

struct request {
    const char *output;
    int64_t deadline; /* negative if there is none */
};

static int check_request(const struct request *request, const struct cli_traces *traces)
{
    if (!request->output || !*request->output)
        return cli_fail("report needs -o FILE, as in `-o report.html`");
    if (cli_output_is_among(request->output, &traces->paths))
        return cli_fail_for_overwriting(request->output);
    return request->deadline == 0 ? cli_fail("--deadline must be above zero") : CLI_GO_ON;
}

static void put_option(struct flp_buffer *line, const char *name, const char *value)
{
    if (value) {
        flp_put_shell_word(line, name);
        flp_put_shell_word(line, value);
    }
}

/* Ends the line with a zero byte. */
static void put_arguments(struct flp_buffer *line, const struct cli_traces *traces)
{
    put_option(line, "--format", traces->format);
    put_option(line, "--run", traces->selection.run);
    for (size_t i = 0; i < traces->selection.where.count; i++)
        put_option(line, "--where", traces->selection.where.at[i]);
    bool has_options = true;
    for (size_t i = 0; i < traces->paths.count; i++) {
        const char *path = traces->paths.at[i];
        if (has_options && path[0] == '-' && path[1]) {
            flp_put_shell_word(line, "--");
            has_options = false;
        }
        flp_put_shell_word(line, path);
    }
    flp_put_bytes(line, (struct flp_bytes){ (const uint8_t *)"", 1 });
}

static int write_page(const struct cli_traces *traces, struct flp_report_input input,
                      struct cli_output *output)
{
    char title[600];
    const size_t more = traces->paths.count - 1;
    snprintf(title, sizeof title, more ? "%.512s and %zu more" : "%.512s", traces->paths.at[0],
             more);
    input.title = title;
    input.graphviz = cli_graphviz;
    struct flp_buffer arguments = { 0 };
    put_arguments(&arguments, traces);
    input.arguments = (const char *)arguments.data;
    input.skipped_ns = traces->from;
    input.cut_at_ns = traces->to < FLP_TIME_LIMIT ? traces->to : 0;
    const bool is_written = !arguments.failed && flp_report_write_html(output->stream, &input);
    flp_buffer_free(&arguments);
    struct flp_error err;
    if (!is_written)
        return cli_fail_memory();
    if (cli_output_commit(output, &err) != FLP_OK)
        return cli_fail("%s", err.message);
    return cli_traces_exit_code(traces);
}

static int report(struct cli_traces *traces, int64_t deadline, struct cli_output *output)
{
    const struct flp_digest_request of_runs = { true, deadline };
    struct flp_provenance provenance = { 0 };
    struct flp_reporter reporter;
    struct flp_job_report of_job = { 0 };
    struct cli_job job;
    struct flp_error err;
    traces->digests = &of_runs;
    traces->provenance = &provenance;
    traces->shares_executions = true;
    flp_reporter_init(&reporter, &traces->catalog, deadline);
    int result = cli_job_read(&job, traces, &reporter.input.consumer);
    if (result == CLI_GO_ON)
        result = cli_require(flp_reporter_finish(&reporter, cli_trial_progress(), &err), &err);
    if (result == CLI_GO_ON && job.is_present &&
        flp_job_report_make(&of_job, &job.world, job.stretch, cli_trial_progress(), &err) != FLP_OK)
        result = cli_fail("%s", err.message);
    if (result == CLI_GO_ON)
        result = write_page(traces,
                            (struct flp_report_input){ .view = &traces->view,
                                                       .report = &reporter.report,
                                                       .job = job.is_present ? &of_job : NULL,
                                                       .provenance = &provenance },
                            output);
    flp_job_report_free(&of_job);
    cli_job_free(&job);
    flp_reporter_free(&reporter);
    flp_provenance_free(&provenance);
    traces->digests = NULL;
    traces->provenance = NULL;
    return result;
}

static int answer(struct cli_traces *traces, const struct request *request)
{
    struct cli_output output = { 0 };
    struct flp_error err;
    const int result = cli_output_open(&output, request->output, &err) == FLP_OK
                           ? report(traces, FLP_MAX(request->deadline, 0), &output)
                           : cli_fail("%s", err.message);
    cli_output_discard(&output);
    return result;
}

static int run(const struct cli_command *self, char **argv)
{
    struct request request = { .deadline = -1 };
    struct cli_traces traces;
    const struct cli_option options[] = {
        { "output", 'o', CLI_TEXT, &request.output, "FILE",
          "write here, or with - to standard output" },
        { "deadline", 0, CLI_DURATION, &request.deadline, "TIME",
          "count and explain the items later than this" },
        { "all", 0, CLI_SWITCH, &traces.view.every_row, NULL, "show every row of long tables" },
        { 0 },
    };
    int result = cli_traces_parse(&traces, self, options, argv);
    if (result == CLI_GO_ON)
        result = check_request(&request, &traces);
    if (result == CLI_GO_ON)
        result = answer(&traces, &request);
    cli_traces_free(&traces);
    return result;
}

const struct cli_command cli_report = {
    .name = "report",
    .arguments = "[OPTION]... FILE... -o FILE",
    .purpose = "Write one page of HTML that opens offline",
    .run = run,
    .lacks = CLI_REPORT_FLAGS,
    .why_it_lacks = "it writes HTML; `summary` and `why` give the same figures as JSON",
};
