/* The command that flowprof runs and watches. Signals meant to stop it reach it and not us, so
 * that the recording goes on until it has shut down. */
#ifndef FLP_CLI_CHILD_H
#define FLP_CLI_CHILD_H

#include "base/error.h"

#include <signal.h>
#include <stdbool.h>

struct cli_child {
    pid_t pid;
    bool ended;
    int exit_code;    /* 128 + N for signal N */
    int fatal_signal; /* or 0 */
    sigset_t watched;
    int signal_to_pass;
    int64_t pass_at;
};

/* `argv` ends with NULL. From here on, a failed write gives an error and not a signal. */
enum flp_status cli_child_start(struct cli_child *child, const char *const *argv,
                                struct flp_error *err);

/* Sleeps for `ns`, which is under a second, or less if something happens to the child. */
void cli_child_wait(struct cli_child *child, int64_t ns);

/* Lets signals end flowprof again. */
void cli_child_release_signals(const struct cli_child *child);

#endif
