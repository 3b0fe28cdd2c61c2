#include "cli/common/output.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40
#define DRAFT_PREFIX ".flowprof-part-"

struct cli_draft {
    struct cli_draft *earlier;
    char *temporary, *destination;
    bool is_swapped; /* the temporary name now leads to the file that it replaced */
};

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };

static struct cli_draft *_Atomic half_written;

void cli_output_abandon(void)
{
    for (const struct cli_draft *draft = half_written; draft; draft = draft->earlier)
        unlink(draft->temporary);
}

static void remove_and_die(int signal_number)
{
    cli_output_abandon();
    raise(signal_number);
}

static void clean_up_on_signals(void)
{
    for (size_t i = 0; i < FLP_COUNT(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaction(
                fatal_signals[i],
                &(struct sigaction){ .sa_handler = remove_and_die, .sa_flags = (int)SA_RESETHAND },
                NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
}

/* Returns the mask to restore. */
static sigset_t hold_signals(void)
{
    sigset_t fatal, before;
    sigemptyset(&fatal);
    for (size_t i = 0; i < FLP_COUNT(fatal_signals); i++)
        sigaddset(&fatal, fatal_signals[i]);
    sigprocmask(SIG_BLOCK, &fatal, &before);
    return before;
}

static mode_t mode_for_new_files(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* Where `name` leads from the folder that `path` is in. NULL for want of memory. */
static char *path_beside(const char *path, const char *name)
{
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    char *beside;
    return asprintf(&beside, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name) < 0
               ? NULL
               : beside;
}

/* Unlike realpath(), this follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    char *followed = strdup(path);
    for (int links = 0; followed; links++) {
        char target[PATH_MAX] = "";
        if (readlink(followed, target, sizeof target - 1) < 0)
            break;
        char *next = links < MAX_LINKS ? path_beside(followed, target) : NULL;
        free(followed);
        followed = next;
        errno = links < MAX_LINKS ? ENOMEM : ELOOP;
    }
    return followed;
}

static void free_draft(struct cli_draft *draft)
{
    free(draft->temporary);
    free(draft->destination);
    free(draft);
}

/* No signal comes between the file's creation and its place on the list. */
static int create_draft(struct cli_output *output, struct cli_draft *draft)
{
    clean_up_on_signals();
    const sigset_t before = hold_signals();
    const int fd = mkstemp(draft->temporary);
    if (fd >= 0)
        half_written = output->drafts = draft;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return fd;
}

/* Beside the destination, so that a rename can finish the job; and hidden, so that it is not taken
 * for input when its folder is read. */
static FILE *open_draft(struct cli_output *output, const struct stat *existing)
{
    struct cli_draft *draft = calloc(1, sizeof *draft);
    if (!draft)
        return NULL;
    draft->earlier = output->drafts;
    draft->destination = follow_links(output->path);
    if (draft->destination)
        draft->temporary = path_beside(draft->destination, DRAFT_PREFIX "XXXXXX");
    const int fd = draft->temporary ? create_draft(output, draft) : -1;
    if (fd < 0) {
        free_draft(draft);
        return NULL;
    }
    (void)fchmod(fd, existing ? existing->st_mode & 0777 : mode_for_new_files());
    FILE *stream = fdopen(fd, "w");
    static char buffer[128 << 10]; /* the default of one page costs a system call for each */
    if (stream)
        setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    else
        close(fd);
    return stream;
}

enum flp_status cli_output_open(struct cli_output *output, const char *path, struct flp_error *err)
{
    struct stat file;
    const bool exists = stat(path, &file) == 0, is_standard = strcmp(path, "-") == 0;
    output->path = is_standard ? "standard output" : path;
    output->is_draft = !is_standard && (!exists || S_ISREG(file.st_mode));
    if (output->is_draft)
        output->stream = open_draft(output, exists ? &file : NULL);
    else
        output->stream = is_standard ? stdout : fopen(path, "we");
    return output->stream ? FLP_OK : flp_fail_errno(err, "%.256s: cannot create", path);
}

enum flp_status cli_output_open_binary(struct cli_output *output, const char *path,
                                       struct flp_error *err)
{
    const enum flp_status status = cli_output_open(output, path, err);
    if (status != FLP_OK || !isatty(fileno(output->stream)))
        return status;
    return flp_fail(
        err, FLP_ERR_ARGUMENT,
        "%.256s is a terminal, and this format is binary; give -o a file, or use a pipe",
        output->path);
}

enum flp_status cli_output_close(struct cli_output *output, struct flp_error *err)
{
    FILE *stream = output->stream;
    if (!stream)
        return FLP_OK;
    bool ok =
        fflush(stream) == 0 && !ferror(stream) && (!output->is_draft || fsync(fileno(stream)) == 0);
    if (ok) {
        output->stream = NULL;
        ok = fclose(stream) == 0;
    }
    return ok ? FLP_OK : flp_fail_errno(err, "%.256s: cannot write", output->path);
}

const char *cli_output_draft_path(const struct cli_output *output)
{
    return output->is_draft ? output->drafts->temporary : NULL;
}

static bool swap(const struct cli_draft *draft)
{
    return renameat2(AT_FDCWD, draft->temporary, AT_FDCWD, draft->destination, RENAME_EXCHANGE) ==
           0;
}

/* While another may yet fail, it keeps the file that it replaces, if the file system can. */
static bool put_in_place(struct cli_draft *draft)
{
    if (draft->earlier) {
        draft->is_swapped = swap(draft);
        if (draft->is_swapped || (errno != ENOENT && errno != EINVAL && errno != ENOSYS))
            return draft->is_swapped;
    }
    return rename(draft->temporary, draft->destination) == 0;
}

/* False if the file that it replaced has to stay under the temporary name. */
static bool take_back(struct cli_draft *draft)
{
    if (draft->is_swapped && swap(draft))
        return true;
    unlink(draft->destination);
    if (draft->is_swapped)
        *draft->temporary = '\0'; /* so that nothing removes it */
    return !draft->is_swapped;
}

static enum flp_status publish(struct cli_draft *drafts, struct flp_error *err)
{
    const struct cli_draft *stuck = NULL;
    for (struct cli_draft *draft = drafts; draft && !stuck; draft = draft->earlier)
        stuck = put_in_place(draft) ? NULL : draft;
    const int error = errno;
    bool is_restored = true;
    for (struct cli_draft *draft = drafts; stuck && draft != stuck; draft = draft->earlier)
        is_restored &= take_back(draft);
    cli_output_abandon();
    half_written = NULL;
    errno = error;
    return stuck ? flp_fail_errno(err, "%.256s: cannot write%s", stuck->destination,
                                  is_restored ? ""
                                              : ", nor put back the earlier files beside it, which "
                                                "are now called " DRAFT_PREFIX "*")
                 : FLP_OK;
}

enum flp_status cli_output_commit(struct cli_output *output, struct flp_error *err)
{
    enum flp_status status = cli_output_close(output, err);
    if (status != FLP_OK)
        return status;
    const sigset_t before = hold_signals(); /* none may leave half of a set */
    status = publish(output->drafts, err);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

int cli_output_commit_unless_failed(struct cli_output *output, int exit_code)
{
    struct flp_error err;
    return exit_code == CLI_FAILED || cli_output_commit(output, &err) == FLP_OK
               ? exit_code
               : cli_fail("%s", err.message);
}

void cli_output_discard(struct cli_output *output)
{
    if (output->stream)
        fclose(output->stream);
    cli_output_abandon();
    half_written = NULL;
    for (struct cli_draft *draft; (draft = output->drafts);) {
        output->drafts = draft->earlier;
        free_draft(draft);
    }
    *output = (struct cli_output){ 0 };
}

FILE *cli_output_scratch(const char *path)
{
    signal(SIGXFSZ, SIG_IGN);
    char *folder = path_beside(path, ".");
    const int fd = folder ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600) : -1;
    const bool is_missing = fd < 0 && errno == ENOENT;
    free(folder);
    if (fd < 0)
        return is_missing ? NULL : tmpfile();
    FILE *file = fdopen(fd, "w+");
    if (!file)
        close(fd);
    return file;
}

bool cli_output_is_among(const char *path, const struct cli_words *files)
{
    struct stat output, file;
    if (strcmp(path, "-") == 0 || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return false;
    for (size_t i = 0; i < files->count; i++)
        if (stat(files->at[i], &file) == 0 && file.st_dev == output.st_dev &&
            file.st_ino == output.st_ino)
            return true;
    return false;
}
