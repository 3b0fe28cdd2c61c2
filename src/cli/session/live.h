/* Live figures for a session: the windows over its events, meters and GPUs, and the HTTP server
 * that shows them if one is asked for. */
#ifndef FLP_CLI_SESSION_LIVE_H
#define FLP_CLI_SESSION_LIVE_H

#include "analysis/live/live.h"
#include "cli/session/session.h"
#include "live/server.h"

/* Starts zeroed. */
struct cli_live {
    struct flp_consumer consumer;
    struct flp_meter_sink sink;
    struct flp_live_opts opts; /* `recycles` is the command's to set */
    const char *address;       /* to listen on, or NULL */
    struct cli_session *session;
    struct flp_live *figures; /* for flp_live_snapshot() */
    struct flp_server *server;
};

/* Rows for a command's table of options. */
/* clang-format off */
#define CLI_LISTEN_OPTION(live) \
    { "listen", 0, CLI_TEXT, &(live)->address, "ADDRESS", \
      "serve live figures at PORT on loopback, or at HOST:PORT" }
#define CLI_WINDOW_OPTIONS(live) \
    { "window", 0, CLI_DURATION, &(live)->opts.window_ns, "TIME", \
      "live figures cover this long, from 1s to 60s; 5s by default" }, \
    { "forget", 0, CLI_DURATION, &(live)->opts.forget_ns, "TIME", \
      "they leave out what is silent for this long; an hour by default" }
/* clang-format on */

/* Between cli_session_open() and cli_session_start(). Returns CLI_GO_ON, or an exit code once it
 * has said why. */
int cli_live_open(struct cli_live *live, struct cli_session *session);

/* After the last round, in any case. */
void cli_live_close(struct cli_live *live);

#endif
