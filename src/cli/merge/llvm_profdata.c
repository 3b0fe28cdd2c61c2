#include "cli/merge/llvm_profdata.h"

#include "base/pattern.h"
#include "cli/common/spawn.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAME "llvm-profdata"
#define MAX_SAID_BYTES ((size_t)64 << 10)

struct attempt {
    const char *tool;
    int status;            /* as waitpid() gives it */
    struct flp_input said; /* on its standard output and error */
    struct flp_bytes text; /* the start of that */
};

/* Not /proc/self, which a wrapper script might close on the way. */
struct cli_fd_path cli_path_of_fd(int fd)
{
    struct cli_fd_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/fd/%d", getpid(), fd);
    return path;
}

/* ---- Finding it ---- */

static bool is_listed(const struct flp_paths *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->at[i], name) == 0)
            return true;
    return false;
}

static bool list_folder(struct flp_paths *names, const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return true;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(folder));)
        if (flp_pattern_fits(NAME "?(-+([0-9.]))", entry->d_name) &&
            faccessat(dirfd(folder), entry->d_name, X_OK, 0) == 0 &&
            !is_listed(names, entry->d_name))
            ok = flp_paths_add(names, entry->d_name);
    closedir(folder);
    return ok;
}

static int by_preference(const void *one, const void *other)
{
    const char *a = *(char *const *)one, *b = *(char *const *)other;
    const int plain = (strcmp(b, NAME) == 0) - (strcmp(a, NAME) == 0);
    return plain ? plain : strverscmp(b, a);
}

/* Fails only for want of memory. */
static bool list_tools(struct flp_paths *names)
{
    const char *search = getenv("PATH");
    char *copy = strdup(search ? search : "/bin:/usr/bin"), *rest = copy;
    bool ok = copy != NULL;
    for (const char *folder; ok && (folder = strsep(&rest, ":"));)
        ok = list_folder(names, folder[0] ? folder : ".");
    free(copy);
    flp_array_sort(names, by_preference);
    return ok;
}

/* ---- Running it ---- */

static bool run_to_end(const char *const *argv, int output, int *status)
{
    pid_t pid;
    const int error =
        cli_spawn(&pid, argv, (struct cli_standard_streams){ CLI_AS_OURS, output, output }, NULL);
    if (error != 0) {
        errno = error;
        return false;
    }
    while (waitpid(pid, status, 0) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

/* Close `attempt->said` even after a failure. */
static enum flp_status make_attempt(struct attempt *attempt, const char **argv,
                                    struct flp_error *err)
{
    argv[0] = attempt->tool;
    const int output = memfd_create(NAME, MFD_CLOEXEC);
    attempt->said = (struct flp_input){ .fd = output };
    if (output < 0 || !run_to_end(argv, output, &attempt->status) || lseek(output, 0, SEEK_SET) < 0)
        return flp_fail_errno(err, "cannot run `%.256s`", attempt->tool);
    const enum flp_status status = flp_input_adopt(&attempt->said, output, attempt->tool, err);
    return status == FLP_OK ? flp_input_peek(&attempt->said, MAX_SAID_BYTES, &attempt->text, err)
                            : status;
}

static bool says(const struct attempt *attempt, const char *words)
{
    return memmem(attempt->text.data, attempt->text.size, words, strlen(words)) != NULL;
}

/* Each release reads one version of the raw format. */
static bool is_wrong_release(const struct attempt *attempt)
{
    return attempt->status != 0 &&
           (says(attempt, "format version") || says(attempt, "version mismatch"));
}

static int report(const struct attempt *attempt)
{
    const char *at = (const char *)attempt->text.data, *end = at + attempt->text.size;
    for (const char *stop; (stop = memchr(at, '\n', (size_t)(end - at))); at = stop + 1)
        if (stop > at)
            cli_warn("%s: %.*s", attempt->tool, (int)(stop - at), at);
    if (attempt->text.size == MAX_SAID_BYTES)
        cli_warn("%s had more to say", attempt->tool);
    else if (at < end)
        cli_warn("%s: %.*s", attempt->tool, (int)(end - at), at);
    if (is_wrong_release(attempt))
        return cli_fail("`%s` cannot read these profiles: give --tool the " NAME " of the compiler "
                        "that made them, and merge raw profiles of different compilers apart first",
                        attempt->tool);
    if (WIFSIGNALED(attempt->status))
        return cli_fail("`%s` was ended by signal %d", attempt->tool, WTERMSIG(attempt->status));
    return attempt->status == 0 ? CLI_GO_ON
                                : cli_fail("`%s` failed with status %d", attempt->tool,
                                           WEXITSTATUS(attempt->status));
}

static int try_each(const struct flp_paths *tools, const char **argv)
{
    int result = CLI_FAILED;
    bool is_settled = false;
    for (size_t i = 0; !is_settled && i < tools->count; i++) {
        struct attempt attempt = { .tool = tools->at[i] };
        struct flp_error err;
        const bool ran = make_attempt(&attempt, argv, &err) == FLP_OK;
        is_settled = !ran || !is_wrong_release(&attempt) || i + 1 == tools->count;
        if (is_settled)
            result = ran ? report(&attempt) : cli_fail("%s", err.message);
        flp_input_close(&attempt.said);
    }
    return result;
}

int cli_llvm_profdata(const char *tool, const struct flp_paths *arguments)
{
    struct flp_paths tools = { 0 };
    const char **argv = calloc(arguments->count + 2, sizeof *argv);
    int result;
    if (!argv || !(tool ? flp_paths_add(&tools, tool) : list_tools(&tools))) {
        result = cli_fail_memory();
    } else if (tools.count == 0) {
        result = cli_fail("merging LLVM profiles needs " NAME ", and there is none on PATH; "
                          "install the package llvm, or name it with --tool");
    } else {
        memcpy(argv + 1, arguments->at, arguments->count * sizeof *argv);
        result = try_each(&tools, argv);
    }
    flp_paths_free(&tools);
    free(argv);
    return result;
}
