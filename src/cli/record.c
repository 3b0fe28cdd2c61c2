/* `flowprof record`: collect what a command and its children record, or a running process. */
#include "base/units.h"
#include "cli/session.h"
#include "cli/summary.h"

#include <stdlib.h>
#include <sys/stat.h>

#define DEFAULT_OUTPUT "run.flowprof"
#define RESERVED_PREFIX "flowprof."

struct request {
    const char *output;
    struct cli_words metadata;
    bool quiet;
};

static int check_request(const struct request *request)
{
    if (strcmp(request->output, "-") == 0)
        return cli_fail("the command has standard output; give -o a file or a named pipe");
    for (size_t i = 0; i < request->metadata.count; i++) {
        const char *pair = request->metadata.at[i];
        if (pair[0] == '=' || !strchr(pair, '='))
            return cli_fail("--metadata needs KEY=VALUE, not `%s`", pair);
        if (strncmp(pair, RESERVED_PREFIX, strlen(RESERVED_PREFIX)) == 0)
            return cli_fail("--metadata `%s`: keys that begin so are flowprof's own", pair);
    }
    return CLI_GO_ON;
}

static int add_metadata(struct flp_catalog *catalog, const struct cli_words *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        const char *pair = pairs->at[i];
        const struct flp_bytes key = { (const uint8_t *)pair, strcspn(pair, "=") };
        struct flp_error err;
        if (flp_catalog_set_metadata(catalog, key, flp_bytes_of(pair + key.size + 1), &err) !=
            FLP_OK)
            return cli_fail("%s", err.message);
    }
    return CLI_GO_ON;
}

/* The summary comes from the file, so it is just what `flowprof summary` will say later. */
static bool report(const struct cli_session *session, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    putc('\n', stderr);
    const bool summarized = cli_summarize_file(path, stderr) == CLI_DONE;
    struct flp_page page = flp_page_for(stderr);
    if (session->child.fatal_signal)
        flp_page_say(&page, FLP_WARNING, "The command was ended by signal %d (%s).",
                     session->child.fatal_signal, strsignal(session->child.fatal_signal));
    flp_page_say(&page, FLP_DIM, "Wrote %s (%s).", path,
                 flp_show_bytes((uint64_t)file.st_size).text);
    return summarized;
}

static int record(struct cli_session *session, const struct request *request)
{
    int result = cli_session_open(session, request->output);
    if (result == CLI_GO_ON)
        result = add_metadata(&session->capture.catalog, &request->metadata);
    if (result == CLI_GO_ON)
        result = cli_session_start(session);
    if (result != CLI_GO_ON)
        return result;
    while (cli_session_round(session))
        continue;
    result = cli_session_end(session);
    const bool has_report = !request->quiet && session->status == FLP_OK && session->counts.events;
    return has_report && !report(session, request->output) && !result ? CLI_FAILED : result;
}

static int run(const struct cli_command *self, char **argv)
{
    struct request request = { .output = DEFAULT_OUTPUT };
    const struct cli_option options[] = {
        { "output", 'o', CLI_TEXT, &request.output, "FILE",
          "write here; " DEFAULT_OUTPUT " by default" },
        { "quiet", 'q', CLI_SWITCH, &request.quiet, NULL, "print no summary at the end" },
        { "metadata", 0, CLI_WORDS, &request.metadata, "K=V", "describe the run; may repeat" },
        { 0 },
    };
    struct cli_session session = { 0 };
    int result = cli_session_parse(&session, self, options, argv);
    if (result == CLI_GO_ON)
        result = check_request(&request);
    if (result == CLI_GO_ON)
        result = record(&session, &request);
    cli_session_free(&session);
    free(request.metadata.at);
    return result;
}

const struct cli_command cli_record = {
    .name = "record",
    .arguments = "[OPTION]... (-- COMMAND... | -p PID)",
    .purpose = "Record the pipelines of a command and its children, or of a running process",
    .run = run,
};
