#include "collect/context.h"

#include "base/secrets.h"
#include "base/shell.h"
#include "collect/build_id.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define DEFAULT_PATH "/bin:/usr/bin"

static bool put_if_known(struct flp_pairs *out, const char *key, const char *value)
{
    return !*value || flp_pairs_put(out, key, value);
}

/* As in RFC 3339, in UTC. */
static bool put_date(struct flp_pairs *out, const char *key, time_t seconds)
{
    struct tm date;
    char text[64];
    return !gmtime_r(&seconds, &date) || !strftime(text, sizeof text, "%FT%TZ", &date) ||
           flp_pairs_put(out, key, text);
}

bool flp_context_add_start(struct flp_pairs *out, int64_t start)
{
    const int64_t ago = flp_clock_ns(CLOCK_MONOTONIC) - start;
    return put_date(out, FLP_CONTEXT_START, (flp_clock_ns(CLOCK_REALTIME) - ago) / FLP_SECOND);
}

static bool add_duration(struct flp_pairs *out, int64_t ns)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRId64 ".%03" PRId64 "s", ns / FLP_SECOND,
             ns % FLP_SECOND / FLP_MS);
    return flp_pairs_put(out, FLP_CONTEXT_DURATION, text);
}

/* `path` is what to call the file that `way_in` opens. */
static bool add_executable(struct flp_pairs *out, const char *path, const char *way_in)
{
    const int fd = open(way_in, O_RDONLY | O_CLOEXEC);
    const struct flp_build_id id = flp_build_id_of(fd);
    if (fd >= 0)
        close(fd);
    struct stat file;
    return put_if_known(out, FLP_CONTEXT_EXECUTABLE, path) &&
           (stat(way_in, &file) != 0 || put_date(out, FLP_CONTEXT_MODIFIED, file.st_mtime)) &&
           put_if_known(out, FLP_CONTEXT_BUILD_ID, id.hex);
}

static void put_argument(struct flp_buffer *line, enum flp_argument_lead *lead,
                         const char *argument)
{
    char *masked = strdup(argument);
    if (masked) {
        *lead = flp_mask_argument(*lead, masked);
        flp_put_shell_word(line, masked);
    }
    line->failed |= !masked;
    free(masked);
}

/* Frees the line. */
static bool add_arguments(struct flp_pairs *out, struct flp_buffer *line)
{
    const bool ok =
        !line->failed && (line->size == 0 || flp_pairs_set(out, flp_bytes_of(FLP_CONTEXT_ARGUMENTS),
                                                           flp_buffer_bytes(line)));
    flp_buffer_free(line);
    return ok;
}

static bool is_program(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

/* Finds what execvp() would run. */
static bool find_program(const char *name, char found[PATH_MAX])
{
    if (strchr(name, '/'))
        return is_program(name) && realpath(name, found);
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : DEFAULT_PATH;; at++) {
        const int size = (int)strcspn(at, ":");
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%.*s%s%s", size, at, size ? "/" : "", name) < PATH_MAX &&
            is_program(path))
            return realpath(path, found);
        at += size;
        if (!*at)
            return false;
    }
}

bool flp_context_add_command(struct flp_pairs *out, const char *const *argv)
{
    char path[PATH_MAX];
    if (find_program(argv[0], path) && !add_executable(out, path, path))
        return false;
    struct flp_buffer line = { 0 };
    enum flp_argument_lead lead = FLP_LEAD_NONE;
    for (size_t i = 0; argv[i]; i++)
        put_argument(&line, &lead, argv[i]);
    return add_arguments(out, &line);
}

static void put_arguments_of(struct flp_buffer *line, FILE *cmdline)
{
    enum flp_argument_lead lead = FLP_LEAD_NONE;
    char *word = NULL;
    for (size_t size = 0; getdelim(&word, &size, '\0', cmdline) > 0;)
        put_argument(line, &lead, word);
    line->failed |= !feof(cmdline) && errno == ENOMEM;
    free(word);
}

bool flp_context_add_process(struct flp_pairs *out, pid_t pid)
{
    char entry[64], path[PATH_MAX] = "";
    snprintf(entry, sizeof entry, "/proc/%d/exe", pid);
    if (readlink(entry, path, sizeof path - 1) > 0 && !add_executable(out, path, entry))
        return false;
    snprintf(entry, sizeof entry, "/proc/%d/cmdline", pid);
    FILE *cmdline = fopen(entry, "re");
    if (!cmdline)
        return errno != ENOMEM;
    struct flp_buffer line = { 0 };
    put_arguments_of(&line, cmdline);
    fclose(cmdline);
    return add_arguments(out, &line);
}

/* The value in the first line of a file in /proc that reads "field : value"; empty if none does.
 * Fails only for want of memory. */
static bool read_field(const char *path, const char *field, char *value, size_t room)
{
    FILE *file = fopen(path, "re");
    *value = '\0';
    if (!file)
        return errno != ENOMEM;
    for (char line[512]; !*value && fgets(line, sizeof line, file);) {
        const char *rest = line + strlen(field);
        if (strncmp(line, field, strlen(field)) != 0)
            continue;
        rest += strspn(rest, " \t:");
        snprintf(value, room, "%.*s", (int)strcspn(rest, "\n"), rest);
    }
    fclose(file);
    return true;
}

/* Arm's processors have numbers in place of a name. */
static bool add_cpu(struct flp_pairs *out)
{
    char name[128], maker[16], part[16];
    if (!read_field("/proc/cpuinfo", "model name", name, sizeof name))
        return false;
    if (*name)
        return flp_pairs_put(out, FLP_CONTEXT_CPU, name);
    if (!read_field("/proc/cpuinfo", "CPU implementer", maker, sizeof maker) ||
        !read_field("/proc/cpuinfo", "CPU part", part, sizeof part))
        return false;
    snprintf(name, sizeof name, "implementer %s, part %s", maker, part);
    return !*part || flp_pairs_put(out, FLP_CONTEXT_CPU, name);
}

bool flp_context_add_machine(struct flp_pairs *out)
{
    struct utsname names;
    char system[sizeof names] = "", cores[24] = "";
    if (uname(&names) == 0)
        snprintf(system, sizeof system, "%s %s %s %s %s", names.sysname, names.nodename,
                 names.release, names.version, names.machine);
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    if (online > 0)
        snprintf(cores, sizeof cores, "%ld", online);
    return put_if_known(out, FLP_CONTEXT_HOST, *system ? names.nodename : "") &&
           put_if_known(out, FLP_CONTEXT_UNAME, system) && add_cpu(out) &&
           put_if_known(out, FLP_CONTEXT_CORES, cores);
}

bool flp_context_note_duration(struct flp_catalog *catalog, int64_t ns)
{
    struct flp_pairs note = { 0 };
    const bool ok = !flp_context_is_kept(catalog) ||
                    (add_duration(&note, ns) && flp_catalog_put_all(catalog, &note));
    flp_pairs_free(&note);
    return ok;
}

bool flp_context_note_gpus(struct flp_catalog *catalog, const struct flp_gpu *gpus, size_t count)
{
    struct flp_buffer names = { 0 };
    for (size_t i = 0; i < count && flp_context_is_kept(catalog); i++) {
        flp_put_bytes(&names, flp_bytes_of(names.size && gpus[i].name[0] ? ", " : ""));
        flp_put_bytes(&names, flp_bytes_of(gpus[i].name));
    }
    const bool ok =
        !names.failed &&
        (names.size == 0 || flp_catalog_set_metadata(catalog, flp_bytes_of(FLP_CONTEXT_GPU),
                                                     flp_buffer_bytes(&names), NULL) == FLP_OK);
    flp_buffer_free(&names);
    return ok;
}
