/* `flowprof serve`: live figures over HTTP, and no file. */
#include "cli/session/live.h"

#define DEFAULT_PORT "9464"

static int serve(struct cli_session *session, struct cli_live *live)
{
    int result = cli_session_open(session, NULL);
    if (result == CLI_GO_ON)
        result = cli_live_open(live, session);
    if (result == CLI_GO_ON) {
        flp_collector_allow_long_rounds(session->capture.collector);
        result = cli_session_start(session);
    }
    while (result == CLI_GO_ON && cli_session_round(session))
        continue;
    cli_live_close(live);
    return result == CLI_GO_ON ? cli_session_end(session) : result;
}

static int run(const struct cli_command *self, char **argv)
{
    struct cli_live live = { .address = DEFAULT_PORT, .opts.recycles = true };
    const struct cli_option options[] = {
        { "listen", 0, CLI_TEXT, &live.address, "ADDRESS",
          "PORT on loopback, or HOST:PORT; " DEFAULT_PORT " by default" },
        CLI_WINDOW_OPTIONS(&live),
        { 0 },
    };
    struct cli_session session = { 0 };
    int result = cli_session_parse(&session, self, options, argv);
    if (result == CLI_GO_ON)
        result = serve(&session, &live);
    cli_session_free(&session);
    return result;
}

const struct cli_command cli_serve = {
    .name = "serve",
    .arguments = "[OPTION]... (-- COMMAND... | -p PID)",
    .purpose = "Serve live figures over HTTP, as JSON and for Prometheus",
    .run = run,
};
