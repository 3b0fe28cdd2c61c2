/* The command that flowprof runs and watches. Signals meant to stop it reach it and not us, so
 * that the recording goes on until it has shut down. */
#ifndef FLP_CLI_SESSION_CHILD_H
#define FLP_CLI_SESSION_CHILD_H

#include "base/error.h"
#include "cli/session/signals.h"

#include <stdbool.h>

struct cli_child {
    pid_t pid;
    bool ended;
    int exit_code;    /* 128 + N for signal N */
    int fatal_signal; /* or 0 */
    bool interrupted; /* by us, so that to die of it is no failure */
    int signal_to_pass;
    int64_t pass_at;
};

/* `argv` ends with NULL. Unless `output` is 0, the command is kept away from the terminal: it
 * writes there instead, and reads nothing. */
enum flp_status cli_child_start(struct cli_child *child, const char *const *argv,
                                const sigset_t *mask, int output, struct flp_error *err);

/* Call it often, with the signal that flowprof has just got, or NULL. */
void cli_child_tend(struct cli_child *child, const siginfo_t *signal);

/* Asks it to end, as Ctrl-C does, and later with SIGTERM. Further calls change nothing. */
void cli_child_interrupt(struct cli_child *child);

#endif
