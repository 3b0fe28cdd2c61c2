#include "cli/session/child.h"

#include "cli/common/spawn.h"

#include <sys/wait.h>
#include <unistd.h>

/* A signal sent to our whole process group looks just like one sent to us alone, and many programs
 * take a second Ctrl-C as an order to quit at once. So the child gets time to act on a first. */
#define GRACE_NS (200 * FLP_MS)
#define SHUTDOWN_NS (5 * FLP_SECOND)

/* A stream that the user has redirected stays as it is. */
static int off_terminal(int standard, int instead)
{
    return instead && isatty(standard) ? instead : CLI_AS_OURS;
}

enum flp_status cli_child_start(struct cli_child *child, const char *const *argv,
                                const sigset_t *mask, int output, struct flp_error *err)
{
    *child = (struct cli_child){ 0 };
    const struct cli_standard_streams streams = {
        off_terminal(STDIN_FILENO, output ? CLI_NOWHERE : 0), off_terminal(STDOUT_FILENO, output),
        off_terminal(STDERR_FILENO, output)
    };
    const int error = cli_spawn(&child->pid, argv, streams, mask);
    errno = error;
    return error ? flp_fail_errno(err, "cannot run `%.256s`", argv[0]) : FLP_OK;
}

static void reap(struct cli_child *child)
{
    int status;
    if (waitpid(child->pid, &status, WNOHANG) != child->pid)
        return;
    child->ended = true;
    const int fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const int exit_code = fatal_signal ? 128 + fatal_signal : WEXITSTATUS(status);
    if (child->interrupted && (exit_code == 128 + SIGINT || exit_code == 128 + SIGTERM))
        return;
    child->fatal_signal = fatal_signal;
    child->exit_code = exit_code;
}

static void pass_signal(struct cli_child *child)
{
    if (child->signal_to_pass)
        kill(child->pid, child->signal_to_pass);
    child->signal_to_pass = 0;
}

static void pass_later(struct cli_child *child, int number, int64_t ns)
{
    pass_signal(child);
    child->signal_to_pass = number;
    child->pass_at = flp_clock_ns(CLOCK_MONOTONIC) + ns;
}

/* The terminal sends Ctrl-C to the child as well, but a hang-up only to the session's leader. */
static bool child_got_it_too(const struct cli_child *child, const siginfo_t *signal)
{
    return signal->si_code == SI_KERNEL && signal->si_signo != SIGHUP &&
           getpgid(child->pid) == getpgrp();
}

void cli_child_tend(struct cli_child *child, const siginfo_t *signal)
{
    if (signal && signal->si_signo == SIGCHLD)
        reap(child);
    else if (signal && signal->si_signo != child->signal_to_pass &&
             !child_got_it_too(child, signal))
        pass_later(child, signal->si_signo, GRACE_NS);
    if (!child->ended && flp_clock_ns(CLOCK_MONOTONIC) >= child->pass_at)
        pass_signal(child);
}

void cli_child_interrupt(struct cli_child *child)
{
    if (child->interrupted || child->ended)
        return;
    child->interrupted = true;
    kill(child->pid, SIGINT);
    pass_later(child, SIGTERM, SHUTDOWN_NS);
}
