/* `flowprof record`: collect what a command and its children record, or a running process. */
#include "base/units.h"
#include "cli/common/pairs.h"
#include "cli/session/flight.h"
#include "cli/session/live.h"
#include "cli/session/llvm.h"
#include "cli/summary.h"
#include "collect/rotation.h"

#include <stdlib.h>
#include <sys/stat.h>

#define DEFAULT_OUTPUT "run.flowprof"

struct request {
    const char *output;
    struct flp_pairs metadata;
    bool quiet;
    uint64_t rotate_bytes;
    struct flp_rotation rotation;
    struct cli_flight flight;
    struct cli_live live;
    struct cli_llvm_recording llvm;
};

static int check_request(const struct request *request)
{
    if (strcmp(request->output, "-") == 0)
        return cli_fail("the command has standard output; give -o a file or a named pipe");
    if (request->rotate_bytes && cli_flight_is_wanted(&request->flight))
        return cli_fail("give either --keep, for files around triggers, or --rotate");
    if (request->rotate_bytes && request->rotate_bytes < FLP_ROTATION_MIN_BYTES)
        return cli_fail("--rotate needs a size of 1M or more, for all the files together");
    if (!request->live.address && (request->live.opts.window_ns || request->live.opts.forget_ns))
        return cli_fail("--window and --forget shape the figures of --listen, so give that too");
    return CLI_GO_ON;
}

/* The summary comes from the files, so it is just what `flowprof summary` will say later. */
static bool report(const struct cli_session *session, const struct cli_words *paths, uint64_t bytes)
{
    putc('\n', stderr);
    const bool summarized = cli_summarize_files(paths, stderr) == CLI_DONE;
    struct flp_page page = flp_page_for(stderr);
    if (session->child.fatal_signal)
        flp_page_say(&page, FLP_WARNING, "The command was ended by signal %d (%s).",
                     session->child.fatal_signal, strsignal(session->child.fatal_signal));
    if (paths->count == 1)
        flp_page_say(&page, FLP_DIM, "Wrote %s (%s).", paths->at[0], flp_show_bytes(bytes).text);
    else if (paths->count > 1)
        flp_page_say(&page, FLP_DIM, "Kept %s to %s (%s).", paths->at[0],
                     paths->at[paths->count - 1], flp_show_bytes(bytes).text);
    return summarized && cli_finish_page(&page, CLI_DONE) == CLI_DONE;
}

static bool report_file(const struct cli_session *session, const char *path)
{
    struct stat file;
    return stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
           report(session, &(struct cli_words){ &path, 1, 1 }, (uint64_t)file.st_size);
}

static bool report_rotation(const struct cli_session *session, const struct flp_rotation *rotation)
{
    const struct flp_series *series = &rotation->series;
    struct cli_words paths = { 0 };
    uint64_t bytes = 0;
    bool ok = true;
    for (size_t i = series->files.count - flp_rotation_file_count(rotation);
         ok && i < series->files.count; i++) {
        ok = cli_words_add(&paths, series->files.at[i].path);
        bytes += series->files.at[i].bytes;
    }
    if (!ok)
        cli_warn("out of memory");
    ok = ok && report(session, &paths, bytes);
    free(paths.at);
    return ok;
}

static int open_rotation(struct cli_session *session, struct request *request)
{
    struct flp_error err;
    enum flp_status status =
        flp_rotation_open(&request->rotation, &session->capture.catalog, request->output,
                          request->rotate_bytes, FLP_DEFAULT_FLUSH_NS, &err);
    if (status == FLP_OK)
        status = flp_capture_add(&session->capture, &request->rotation.consumer, &err);
    return cli_require(status, &err);
}

static int open_outputs(struct cli_session *session, struct request *request)
{
    const bool flies = cli_flight_is_wanted(&request->flight);
    int result = cli_session_open(session, flies || request->rotate_bytes ? NULL : request->output);
    if (result == CLI_GO_ON && !flp_catalog_put_all(&session->capture.catalog, &request->metadata))
        result = cli_fail_memory();
    if (result == CLI_GO_ON && request->live.address)
        result = cli_live_open(&request->live, session);
    request->flight.quiet = request->quiet;
    if (result == CLI_GO_ON && flies)
        result = cli_flight_open(&request->flight, session, request->output);
    return result == CLI_GO_ON && request->rotate_bytes ? open_rotation(session, request) : result;
}

static int record_flight(struct cli_session *session, struct cli_flight *flight)
{
    while (cli_session_round(session))
        cli_flight_tend(flight, session);
    const bool ok = cli_flight_land(flight, session);
    const int result = cli_session_end(session);
    return result || ok ? result : CLI_FAILED;
}

static int record_everything(struct cli_session *session, struct request *request)
{
    while (cli_session_round(session))
        continue;
    struct flp_error err;
    if (request->rotate_bytes && session->status == FLP_OK)
        cli_session_check(session, flp_rotation_finish(&request->rotation, &err), &err);
    const int result = cli_session_end(session);
    if (request->quiet || session->status != FLP_OK || session->counts.events == 0)
        return result;
    const bool ok = request->rotate_bytes ? report_rotation(session, &request->rotation)
                                          : report_file(session, request->output);
    return result || ok ? result : CLI_FAILED;
}

static int record(struct cli_session *session, struct request *request)
{
    int result = cli_llvm_recording_prepare(&request->llvm, session);
    if (result == CLI_GO_ON)
        result = open_outputs(session, request);
    if (result == CLI_GO_ON)
        result = cli_session_start(session);
    if (result != CLI_GO_ON)
        return result;
    result = cli_flight_is_wanted(&request->flight) ? record_flight(session, &request->flight)
                                                    : record_everything(session, request);
    const bool ok = cli_llvm_recording_tag(&request->llvm, session, request->quiet);
    return result || ok ? result : CLI_FAILED;
}

static int run(const struct cli_command *self, char **argv)
{
    struct request request = { .output = DEFAULT_OUTPUT, .flight = CLI_FLIGHT_INIT };
    struct flp_flight_plan *plan = &request.flight.plan;
    struct cli_session session = { 0 };
    struct cli_words pairs = { 0 };
    const struct cli_option options[] = {
        { "output", 'o', CLI_TEXT, &request.output, "FILE",
          "write here; " DEFAULT_OUTPUT " by default" },
        { "quiet", 'q', CLI_SWITCH, &request.quiet, NULL, "print no summary at the end" },
        { "metadata", 0, CLI_PAIRS, &pairs, "K=V", "describe the run; may repeat" },
        { "no-context", 0, CLI_SWITCH, &session.no_context, NULL,
          "store nothing about the command or the machine" },
        { "llvm-profile", 0, CLI_TEXT, &request.llvm.path, "FILE",
          "have the command write its LLVM profile here, and tag it" },
        { "rotate", 0, CLI_BYTES, &request.rotate_bytes, "SIZE",
          "write numbered files, and keep only this much of them" },
        { "keep", 0, CLI_DURATION, &plan->keep_ns, "TIME",
          "keep this much in memory; write it only on a trigger" },
        { "when", 0, CLI_WORDS, &request.flight.rules, "RULE", "a trigger; may repeat" },
        { "after", 0, CLI_DURATION, &plan->after_ns, "TIME",
          "go on this long after a rule triggers; 2s by default" },
        { "max-files", 0, CLI_COUNT, &plan->max_files, "N",
          "write no more than this; 10 by default" },
        { "keep-size", 0, CLI_BYTES, &plan->max_bytes, "SIZE",
          "the most memory for --keep; 64M by default" },
        CLI_LISTEN_OPTION(&request.live),
        CLI_WINDOW_OPTIONS(&request.live),
        { 0 },
    };
    int result = cli_session_parse(&session, self, options, argv);
    if (result == CLI_GO_ON)
        result = check_request(&request);
    if (result == CLI_GO_ON)
        result = cli_pairs_parse(&request.metadata, &pairs, "--metadata");
    if (result == CLI_GO_ON)
        result = cli_flight_check(&request.flight);
    if (result == CLI_GO_ON)
        result = record(&session, &request);
    cli_live_close(&request.live);
    cli_llvm_recording_free(&request.llvm);
    cli_flight_free(&request.flight);
    flp_rotation_free(&request.rotation);
    cli_session_free(&session);
    flp_pairs_free(&request.metadata);
    free(pairs.at);
    return result;
}

static void print_rules(void)
{
    puts(
        "\nRules: 'latency>200ms', 'lag>1s', 'fps<25', 'drops>0' (in a second), or for one source\n"
        "'fps(cam2)<25'; and 'exit', which is the default. The command's death and SIGUSR2\n"
        "always trigger.");
}

const struct cli_command cli_record = {
    .name = "record",
    .arguments = "[OPTION]... (-- COMMAND... | -p PID)",
    .purpose = "Record the pipelines of a command and its children, or of a running process",
    .run = run,
    .print_more_help = print_rules,
};
