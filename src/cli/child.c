#include "cli/child.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* A signal sent to our whole process group looks just like one sent to us alone, and many programs
 * take a second Ctrl-C as an order to quit at once. So the child gets time to act on a first. */
#define GRACE_NS (200 * FLP_MS)

static const int passed_on[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

static void block_signals(struct cli_child *child, sigset_t *before)
{
    sigemptyset(&child->watched);
    sigaddset(&child->watched, SIGCHLD);
    for (size_t i = 0; i < FLP_COUNT(passed_on); i++)
        sigaddset(&child->watched, passed_on[i]);
    sigset_t blocked = child->watched;
    sigaddset(&blocked, SIGXFSZ);
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, before);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the exit status would be lost */
}

enum flp_status cli_child_start(struct cli_child *child, const char *const *argv,
                                struct flp_error *err)
{
    *child = (struct cli_child){ 0 };
    sigset_t before;
    block_signals(child, &before);
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);
    if (error == 0) {
        posix_spawnattr_setsigmask(&attributes, &before);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
        error = posix_spawnp(&child->pid, argv[0], NULL, &attributes, (char *const *)argv, environ);
        posix_spawnattr_destroy(&attributes);
    }
    errno = error;
    return error ? flp_fail_errno(err, "cannot run `%.256s`", argv[0]) : FLP_OK;
}

static void reap(struct cli_child *child)
{
    int status;
    if (waitpid(child->pid, &status, WNOHANG) != child->pid)
        return;
    child->ended = true;
    child->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->exit_code = child->fatal_signal ? 128 + child->fatal_signal : WEXITSTATUS(status);
}

static void pass_signal(struct cli_child *child)
{
    if (child->signal_to_pass)
        kill(child->pid, child->signal_to_pass);
    child->signal_to_pass = 0;
}

/* The terminal sends Ctrl-C to the child as well, but a hang-up only to the session's leader. */
static bool child_got_it_too(const struct cli_child *child, const siginfo_t *info)
{
    return info->si_code == SI_KERNEL && info->si_signo != SIGHUP &&
           getpgid(child->pid) == getpgrp();
}

void cli_child_wait(struct cli_child *child, int64_t ns)
{
    siginfo_t info;
    const int number = sigtimedwait(&child->watched, &info, &(struct timespec){ .tv_nsec = ns });
    const int64_t now = flp_clock_ns(CLOCK_MONOTONIC);
    if (number == SIGCHLD) {
        reap(child);
    } else if (number > 0 && number != child->signal_to_pass && !child_got_it_too(child, &info)) {
        pass_signal(child);
        child->signal_to_pass = number;
        child->pass_at = now + GRACE_NS;
    }
    if (!child->ended && now >= child->pass_at)
        pass_signal(child);
}

void cli_child_release_signals(const struct cli_child *child)
{
    while (sigtimedwait(&child->watched, NULL, &(struct timespec){ 0 }) > 0)
        continue; /* these were for the child */
    sigprocmask(SIG_UNBLOCK, &child->watched, NULL);
}
