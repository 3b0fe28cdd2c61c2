/* `flowprof record`: run a command and collect what it and its children record. */
#include "base/units.h"
#include "cli/child.h"
#include "cli/environment.h"
#include "cli/options.h"
#include "cli/summary.h"
#include "collect/capture.h"

#include <stdlib.h>
#include <sys/stat.h>

#define DEFAULT_OUTPUT "run.flowprof"
#define RESERVED_PREFIX "flowprof."

struct request {
    const char *output;
    struct cli_words metadata, command;
    uint64_t pool_bytes;
    bool quiet;
};

struct job {
    const struct request *request;
    struct flp_capture capture;
    struct flp_listener listener;
    struct cli_child child;
    bool has_tracer;
    uint64_t refusals_told;
};

static int check_request(const struct request *request)
{
    if (request->command.count == 0)
        return cli_fail("record needs a command, as in `flowprof record -- gst-launch-1.0 ...`");
    if (strcmp(request->output, "-") == 0)
        return cli_fail("the command has standard output; give -o a file or a named pipe");
    if (request->pool_bytes &&
        (request->pool_bytes < FLP_POOL_MIN_BYTES || request->pool_bytes > FLP_POOL_MAX_BYTES))
        return cli_fail("--pool needs a size from 64K to 1G");
    for (size_t i = 0; i < request->metadata.count; i++) {
        const char *pair = request->metadata.at[i];
        if (pair[0] == '=' || !strchr(pair, '='))
            return cli_fail("--metadata needs KEY=VALUE, not `%s`", pair);
        if (strncmp(pair, RESERVED_PREFIX, strlen(RESERVED_PREFIX)) == 0)
            return cli_fail("--metadata `%s`: keys that begin so are flowprof's own", pair);
    }
    return CLI_GO_ON;
}

static enum flp_status add_metadata(struct job *job, struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < job->request->metadata.count; i++) {
        const char *pair = job->request->metadata.at[i];
        const struct flp_bytes key = { (const uint8_t *)pair, strcspn(pair, "=") };
        status = flp_catalog_set_metadata(&job->capture.catalog, key,
                                          flp_bytes_of(pair + key.size + 1), err);
    }
    return status;
}

static enum flp_status launch(struct job *job, struct flp_error *err)
{
    enum flp_status status = flp_capture_open(&job->capture, job->request->output, err);
    if (status == FLP_OK)
        status = add_metadata(job, err);
    if (status == FLP_OK)
        status = flp_listener_open(&job->listener, job->capture.clock.source, err);
    if (status == FLP_OK)
        status = cli_export_collector(job->listener.name, job->request->pool_bytes, err);
    if (status == FLP_OK)
        status = cli_export_library(err);
    if (status == FLP_OK)
        status = cli_export_tracer(&job->has_tracer, err);
    return status == FLP_OK ? cli_child_start(&job->child, job->request->command.at, err) : status;
}

static void tell_first_refusal(struct job *job)
{
    if (job->listener.refused && !job->refusals_told)
        cli_warn("%s; it runs unrecorded", job->listener.first_refusal.message);
    job->refusals_told = job->listener.refused;
}

static enum flp_status collect(struct job *job, struct flp_error *err)
{
    struct flp_capture *capture = &job->capture;
    enum flp_status status = flp_capture_start(capture, FLP_DEFAULT_FLUSH_NS, err);
    while (status == FLP_OK && !job->child.ended) {
        cli_child_wait(&job->child, flp_collector_rest_ns(capture->collector));
        status = job->child.ended ? flp_capture_finish(capture, &job->listener, err)
                                  : flp_capture_poll(capture, &job->listener, err);
        tell_first_refusal(job);
    }
    return status;
}

static void hint_at_silence(const struct job *job, uint64_t processes)
{
    const char *program = job->request->command.at[0];
    if (processes > 0)
        cli_warn("nothing was recorded: `%s` loaded flowprof, but no span began and no buffer "
                 "flowed. Did the pipeline start?",
                 program);
    else if (!job->has_tracer)
        cli_warn("nothing was recorded: `%s` does not use libflowprof, and this flowprof has no "
                 "GStreamer tracer. For that, install libgstreamer1.0-dev and build again.",
                 program);
    else
        cli_warn(
            "nothing was recorded: `%s` used neither GStreamer nor libflowprof, or it lost the "
            "environment or the network namespace on the way, as under sudo, ssh or docker.",
            program);
}

/* The summary comes from the file, so it is just what `flowprof summary` will say later. */
static bool report(const struct job *job)
{
    const char *path = job->request->output;
    struct stat file;
    if (job->request->quiet || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    putc('\n', stderr);
    const bool summarized = cli_summarize_file(path, stderr) == CLI_DONE;
    struct flp_page page = flp_page_for(stderr);
    if (job->child.fatal_signal)
        flp_page_say(&page, FLP_WARNING, "The command was ended by signal %d (%s).",
                     job->child.fatal_signal, strsignal(job->child.fatal_signal));
    flp_page_say(&page, FLP_DIM, "Wrote %s (%s).", path,
                 flp_show_bytes((uint64_t)file.st_size).text);
    return summarized;
}

/* A failure of ours ends the recording, never the command. */
static int see_through(struct job *job)
{
    struct flp_error err;
    const enum flp_status status = collect(job, &err);
    const struct flp_collector_counts counts = flp_collector_counts(job->capture.collector);
    flp_listener_close(&job->listener, job->capture.collector);
    flp_capture_close(&job->capture);
    if (status != FLP_OK)
        cli_warn("%s; the recording ends here%s", err.message,
                 job->child.ended ? "" : ", and the command runs on");
    while (!job->child.ended)
        cli_child_wait(&job->child, FLP_ROUND_NS);
    cli_child_release_signals(&job->child);

    bool ok = status == FLP_OK && job->listener.refused == 0;
    if (job->listener.refused > 1)
        cli_warn("%s processes ran unrecorded", flp_show_count(job->listener.refused).text);
    if (status == FLP_OK && counts.events > 0)
        ok &= report(job);
    else if (ok)
        hint_at_silence(job, counts.processes);
    return job->child.exit_code || ok ? job->child.exit_code : CLI_FAILED;
}

static int record(const struct request *request)
{
    struct job job = { .request = request, .listener.fd = -1 };
    struct flp_error err;
    if (launch(&job, &err) == FLP_OK)
        return see_through(&job);
    flp_listener_close(&job.listener, job.capture.collector);
    flp_capture_close(&job.capture);
    return cli_fail("%s", err.message);
}

static int run(const struct cli_command *self, char **argv)
{
    struct request request = { .output = DEFAULT_OUTPUT };
    const struct cli_option options[] = {
        { "output", 'o', CLI_TEXT, &request.output, "FILE",
          "write here; " DEFAULT_OUTPUT " by default" },
        { "quiet", 'q', CLI_SWITCH, &request.quiet, NULL, "print no summary at the end" },
        { "metadata", 0, CLI_WORDS, &request.metadata, "K=V", "describe the run; may repeat" },
        { "pool", 0, CLI_BYTES, &request.pool_bytes, "SIZE",
          "shared memory per process; 32M by default" },
        { 0 },
    };
    int result =
        cli_parse(&(struct cli_syntax){ self, options, NULL, true }, argv, &request.command);
    if (result == CLI_GO_ON)
        result = check_request(&request);
    if (result == CLI_GO_ON)
        result =
            cli_words_add(&request.command, NULL) ? record(&request) : cli_fail("out of memory");
    free(request.metadata.at);
    free(request.command.at);
    return result;
}

const struct cli_command cli_record = {
    .name = "record",
    .arguments = "[OPTION]... -- COMMAND...",
    .purpose = "Run a command and record its pipelines, those of its children too",
    .run = run,
};
