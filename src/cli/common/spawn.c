#include "cli/common/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

/* These return an errno. */

static int redirect(posix_spawn_file_actions_t *actions, int standard, int fd)
{
    const int mode = standard == STDIN_FILENO ? O_RDONLY : O_WRONLY;
    if (fd == CLI_NOWHERE)
        return posix_spawn_file_actions_addopen(actions, standard, "/dev/null", mode, 0);
    return fd == CLI_AS_OURS ? 0 : posix_spawn_file_actions_adddup2(actions, fd, standard);
}

static int start(pid_t *pid, const char *const *argv, const posix_spawn_file_actions_t *actions,
                 const sigset_t *mask)
{
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);
    if (error != 0)
        return error;
    if (mask) {
        posix_spawnattr_setsigmask(&attributes, mask);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    }
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the exit status would be lost */
    error = posix_spawnp(pid, argv[0], actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

int cli_spawn(pid_t *pid, const char *const *argv, struct cli_standard_streams streams,
              const sigset_t *mask)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error != 0)
        return error;
    const int fds[] = { streams.input, streams.output, streams.errors };
    for (int standard = STDIN_FILENO; error == 0 && standard <= STDERR_FILENO; standard++)
        error = redirect(&actions, standard, fds[standard]);
    if (error == 0)
        error = start(pid, argv, &actions, mask);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}
