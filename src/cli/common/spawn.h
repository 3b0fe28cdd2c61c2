/* Starts another program. */
#ifndef FLP_CLI_COMMON_SPAWN_H
#define FLP_CLI_COMMON_SPAWN_H

#include <signal.h>

/* In place of a descriptor. */
#define CLI_AS_OURS (-1)
#define CLI_NOWHERE (-2)

struct cli_standard_streams {
    int input, output, errors;
};

/* Looks along PATH. `argv` ends with NULL, and `mask` is NULL for ours. Returns an errno. */
int cli_spawn(pid_t *pid, const char *const *argv, struct cli_standard_streams streams,
              const sigset_t *mask);

#endif
