#include "cli/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* A signal sent to our whole process group looks just like one sent to us alone, and many programs
 * take a second Ctrl-C as an order to quit at once. So the child gets time to act on a first. */
#define GRACE_NS (200 * FLP_MS)
#define SHUTDOWN_NS (5 * FLP_SECOND)

/* Returns an errno. Streams that the user has redirected stay as they are. */
static int keep_off_terminal(posix_spawn_file_actions_t *actions, int output)
{
    int error = 0;
    if (isatty(STDIN_FILENO))
        error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int fd = STDOUT_FILENO; error == 0 && fd <= STDERR_FILENO; fd++)
        if (isatty(fd))
            error = posix_spawn_file_actions_adddup2(actions, output, fd);
    return error;
}

static int spawn(pid_t *pid, const char *const *argv, const sigset_t *mask,
                 const posix_spawn_file_actions_t *actions)
{
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);
    if (error != 0)
        return error;
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    error = posix_spawnp(pid, argv[0], actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

enum flp_status cli_child_start(struct cli_child *child, const char *const *argv,
                                const sigset_t *mask, int output, struct flp_error *err)
{
    *child = (struct cli_child){ 0 };
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return flp_fail_memory(err);
    int error = output ? keep_off_terminal(&actions, output) : 0;
    if (error == 0)
        error = spawn(&child->pid, argv, mask, &actions);
    posix_spawn_file_actions_destroy(&actions);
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
