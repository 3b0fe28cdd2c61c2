/* The signals that would end flowprof, held back so that a session takes them between rounds. */
#ifndef FLP_CLI_SESSION_SIGNALS_H
#define FLP_CLI_SESSION_SIGNALS_H

#include <signal.h>
#include <stdint.h>

struct cli_signals {
    sigset_t watched; /* those, and SIGCHLD */
    sigset_t before;  /* the mask that flowprof was started with */
};

/* From here on, too, a failed write gives an error and not a signal. */
void cli_signals_hold(struct cli_signals *signals);

/* Sleeps for `ns`, which is under a second, or until a signal comes. Returns its number, or 0. */
int cli_signals_wait(const struct cli_signals *signals, int64_t ns, siginfo_t *info);

/* Lets signals end flowprof again. */
void cli_signals_release(const struct cli_signals *signals);

#endif
