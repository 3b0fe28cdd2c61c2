#include "cli/session/signals.h"

#include "base/util.h"

#include <stdbool.h>

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void cli_signals_hold(struct cli_signals *signals)
{
    static const int watched[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
    sigemptyset(&signals->watched);
    for (size_t i = 0; i < FLP_COUNT(watched); i++)
        sigaddset(&signals->watched, watched[i]);
    if (!is_ignored(SIGHUP)) /* as it is under nohup */
        sigaddset(&signals->watched, SIGHUP);
    sigset_t blocked = signals->watched;
    sigaddset(&blocked, SIGXFSZ);
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, &signals->before);
}

int cli_signals_wait(const struct cli_signals *signals, int64_t ns, siginfo_t *info)
{
    const int number = sigtimedwait(&signals->watched, info, &(struct timespec){ .tv_nsec = ns });
    return FLP_MAX(number, 0);
}

void cli_signals_release(const struct cli_signals *signals)
{
    while (cli_signals_wait(signals, 0, NULL))
        continue; /* these were for the session */
    sigprocmask(SIG_UNBLOCK, &signals->watched, NULL);
}
