#include "cli/common/graphviz.h"

#include "cli/common/spawn.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_SECONDS 20
#define LOOKS_PER_SECOND 200
#define MAX_ANSWER_BYTES ((off_t)64 << 20)

static enum flp_status await(pid_t pid, struct flp_error *err)
{
    int status;
    for (int looks = 0; looks < PATIENCE_SECONDS * LOOKS_PER_SECOND; looks++) {
        const pid_t ended = waitpid(pid, &status, WNOHANG);
        if (ended == pid && status == 0)
            return FLP_OK;
        if (ended != 0)
            return flp_fail(err, FLP_ERR_FORMAT, "Graphviz's `dot` failed");
        usleep(1000000 / LOOKS_PER_SECOND);
    }
    kill(pid, SIGKILL);
    waitpid(pid, &status, 0);
    return flp_fail(err, FLP_ERR_LIMIT, "Graphviz's `dot` took over %d s", PATIENCE_SECONDS);
}

static enum flp_status run(int input, int output, struct flp_error *err)
{
    static const char *const argv[] = { "dot", "-Tplain", NULL };
    pid_t pid = 0;
    const int error =
        cli_spawn(&pid, argv, (struct cli_standard_streams){ input, output, CLI_NOWHERE }, NULL);
    if (error == 0)
        return await(pid, err);
    if (error == ENOENT)
        return flp_fail(err, FLP_ERR_UNSUPPORTED,
                        "there was no `dot` on PATH. Install Graphviz and make the report again");
    errno = error;
    return error == ENOMEM ? flp_fail_memory(err) : flp_fail_errno(err, "cannot run `dot`");
}

static enum flp_status read_answer(int output, char **text, struct flp_error *err)
{
    const off_t size = lseek(output, 0, SEEK_END);
    if (size < 0 || size > MAX_ANSWER_BYTES)
        return flp_fail(err, FLP_ERR_LIMIT, "`dot` gave no layout");
    *text = calloc((size_t)size + 1, 1);
    if (!*text)
        return flp_fail_memory(err);
    return pread(output, *text, (size_t)size, 0) == size
               ? FLP_OK
               : flp_fail_errno(err, "cannot read what `dot` wrote");
}

/* Files in memory, unlike pipes, never fill up while the other side is busy. */
enum flp_status cli_graphviz(const char *graphs, char **plain, struct flp_error *err)
{
    const int input = memfd_create("graphs", MFD_CLOEXEC);
    const int output = memfd_create("layouts", MFD_CLOEXEC);
    const size_t size = strlen(graphs);
    enum flp_status status;
    if (input < 0 || output < 0)
        status = flp_fail_errno(err, "cannot run `dot`");
    else if (pwrite(input, graphs, size, 0) != (ssize_t)size)
        status = flp_fail_memory(err);
    else
        status = run(input, output, err);
    if (status == FLP_OK)
        status = read_answer(output, plain, err);
    if (input >= 0)
        close(input);
    if (output >= 0)
        close(output);
    return status;
}
