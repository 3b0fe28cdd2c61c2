/* What `record`, `top` and `serve` share: a command to run or a process to attach to, the
 * collector's rounds, signals, and the exit status. A command goes through these steps:
 *
 *     cli_session_parse()   its flags
 *     cli_session_open()    `capture.catalog` exists; add consumers with flp_capture_add()
 *     cli_session_start()   the command runs, or the process is attached
 *     while (cli_session_round())
 *         whatever it does a hundred times a second; cli_session_check() takes any failure
 *     cli_session_end()     the exit status
 *     cli_session_free()    in any case
 *
 * The first three return CLI_GO_ON, or an exit code once they have said why. */
#ifndef FLP_CLI_SESSION_SESSION_H
#define FLP_CLI_SESSION_SESSION_H

#include "cli/common/options.h"
#include "cli/session/child.h"
#include "collect/capture.h"
#include "collect/target.h"

/* Starts zeroed. */
struct cli_session {
    struct cli_words command; /* empty when attaching */
    uint64_t pid, pool_bytes;
    int64_t duration_ns;

    /* A command may set these before the start. */
    bool no_context;
    int command_output; /* if not 0, takes what the command would write to the terminal */
    int own_signal;     /* if not 0, this one only sets `signalled` */

    bool needs_no_events; /* a command sets it if it has other results, such as meters */
    bool signalled;
    bool stopping;    /* the next round is the last, and a command is then interrupted */
    bool interrupted; /* a signal has asked flowprof or the command to end */
    bool ended;       /* the command or the process has */
    int64_t started;  /* on CLOCK_MONOTONIC, as the events' times are */
    struct flp_capture capture;
    struct flp_collector_counts counts; /* as of the latest round */
    enum flp_status status;
    struct flp_error error;

    struct cli_signals signals;
    struct cli_child child;
    struct flp_listener listener;
    struct flp_target target;
    bool is_open, is_over, has_tracer;
};

/* Parses the common flags beside a command's own, which may be NULL. */
int cli_session_parse(struct cli_session *session, const struct cli_command *command,
                      const struct cli_option *own_options, char **argv);

/* `path` is the file to record into, or NULL. This blocks the signals that the session waits for,
 * so start any thread after it. */
int cli_session_open(struct cli_session *session, const char *path);

int cli_session_start(struct cli_session *session);

/* Rests, then runs a round. False once the consumers have had their last event. */
bool cli_session_round(struct cli_session *session);

/* Ends the rounds unless `status`, which came with `err`, is FLP_OK. The command runs on. */
void cli_session_check(struct cli_session *session, enum flp_status status,
                       const struct flp_error *err);

static inline bool cli_session_is_silent(const struct cli_session *session)
{
    return session->counts.events == 0 && !session->needs_no_events;
}

/* Lets go of the processes, says what went wrong, and waits for the command. Returns the exit
 * status. The catalog lasts until the session is freed. */
int cli_session_end(struct cli_session *session);

void cli_session_free(struct cli_session *session);

#endif
