#include "cli/output.h"

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40

static const char *volatile half_written;

static void remove_and_die(int signal_number)
{
    if (half_written)
        unlink(half_written);
    raise(signal_number);
}

static void clean_up_on_signals(void)
{
    static const int fatal[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };
    for (size_t i = 0; i < FLP_COUNT(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaction(
                fatal[i],
                &(struct sigaction){ .sa_handler = remove_and_die, .sa_flags = (int)SA_RESETHAND },
                NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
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

/* Beside the destination, so that a rename can finish the job; and hidden, so that it is not taken
 * for input when its folder is read. */
static FILE *open_temporary(struct cli_output *output, const struct stat *existing)
{
    output->destination = follow_links(output->path);
    char *temporary =
        output->destination ? path_beside(output->destination, ".flowprof-part-XXXXXX") : NULL;
    if (!temporary)
        return NULL;
    clean_up_on_signals();
    const int fd = mkstemp(temporary);
    if (fd < 0) {
        free(temporary);
        return NULL;
    }
    half_written = output->temporary = temporary;
    (void)fchmod(fd, existing ? existing->st_mode & 0777 : mode_for_new_files());
    FILE *stream = fdopen(fd, "w");
    if (!stream)
        close(fd);
    return stream;
}

enum flp_status cli_output_open(struct cli_output *output, const char *path, struct flp_error *err)
{
    *output = (struct cli_output){ .path = path };
    struct stat file;
    const bool exists = stat(path, &file) == 0;
    if (strcmp(path, "-") == 0)
        *output = (struct cli_output){ .stream = stdout, .path = "standard output" };
    else if (exists && !S_ISREG(file.st_mode))
        output->stream = fopen(path, "we");
    else
        output->stream = open_temporary(output, exists ? &file : NULL);
    return output->stream ? FLP_OK : flp_fail_errno(err, "%.256s: cannot create", path);
}

enum flp_status cli_output_commit(struct cli_output *output, struct flp_error *err)
{
    FILE *stream = output->stream;
    bool ok = fflush(stream) == 0 && !ferror(stream) &&
              (!output->temporary || fsync(fileno(stream)) == 0);
    if (ok) {
        output->stream = NULL;
        ok = fclose(stream) == 0 &&
             (!output->temporary || rename(output->temporary, output->destination) == 0);
    }
    if (!ok)
        return flp_fail_errno(err, "%.256s: cannot write", output->path);
    half_written = NULL;
    return FLP_OK;
}

void cli_output_discard(struct cli_output *output)
{
    if (output->stream)
        fclose(output->stream);
    if (half_written)
        unlink(half_written);
    half_written = NULL;
    free(output->temporary);
    free(output->destination);
    *output = (struct cli_output){ 0 };
}
