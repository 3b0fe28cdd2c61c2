#include "cli/summary.h"

#include "analysis/digest/restore.h"
#include "cli/input/traces.h"
#include "present/summary/summary.h"

static int show(const struct cli_traces *traces, struct flp_summarizer *summarizer, FILE *out)
{
    struct flp_summary summary;
    struct flp_error err;
    struct flp_page page = flp_page_for(out);
    const enum flp_status status =
        traces->view.runs
            ? flp_summary_of_digest(&summary, &traces->catalog.digest, &traces->catalog, &err)
            : flp_summarizer_finish(summarizer, &summary, &err);
    if (status == FLP_OK && traces->json)
        flp_summary_write_json(out, &summary, &traces->view);
    else if (status == FLP_OK)
        flp_summary_print(&page, &summary, &traces->view);
    flp_summary_free(&summary);
    return status == FLP_OK ? cli_traces_finish(traces, &page) : cli_fail("%s", err.message);
}

static int summarize(struct cli_traces *traces, FILE *out)
{
    static const struct flp_digest_request without_causes;
    traces->digests = &without_causes;
    struct flp_summarizer summarizer;
    flp_summarizer_init(&summarizer, &traces->catalog);
    int result = cli_traces_read(traces, &summarizer.consumer);
    if (result == CLI_GO_ON)
        result = show(traces, &summarizer, out);
    flp_summarizer_free(&summarizer);
    return result;
}

int cli_summarize_files(const struct cli_words *paths, FILE *out)
{
    struct cli_traces traces;
    int result = cli_traces_init(&traces);
    for (size_t i = 0; result == CLI_GO_ON && i < paths->count; i++)
        result = cli_require_memory(cli_words_add(&traces.paths, paths->at[i]));
    if (result == CLI_GO_ON)
        result = summarize(&traces, out);
    cli_traces_free(&traces);
    return result;
}

static int answer(struct cli_traces *traces)
{
    return summarize(traces, stdout);
}

static int run(const struct cli_command *self, char **argv)
{
    return cli_traces_run(self, argv, answer);
}

const struct cli_command cli_summary = {
    .name = "summary",
    .arguments = "[OPTION]... FILE...",
    .purpose = "Say what limits a pipeline, with its rates, latencies, stages and drops",
    .run = run,
};
