#include "cli/convert/parts.h"

#include "base/pattern.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static const char *name_in(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* NULL for want of memory. */
static char *folder_of(const char *path)
{
    const size_t size = (size_t)(name_in(path) - path);
    return size ? strndup(path, size) : strdup(".");
}

static bool is_ending(const struct cli_parts *parts, const char *text)
{
    return flp_pattern_fits(parts->endings, text);
}

static enum flp_status open_next(struct flp_file_set *base, const char *ending, FILE **out,
                                 struct flp_error *err)
{
    struct cli_parts *parts = (struct cli_parts *)base;
    enum flp_status status = cli_output_close(&parts->output, err);
    if (status != FLP_OK)
        return status;
    char *path;
    if (!flp_array_reserve(&parts->paths, parts->paths.count + 1) ||
        asprintf(&path, "%s%s", parts->prefix, ending) < 0)
        return flp_fail_memory(err);
    parts->paths.at[parts->paths.count++] = path;
    if (cli_output_is_among(path, parts->inputs))
        return flp_fail(err, FLP_ERR_ARGUMENT, "%.256s is also an input; give -o another prefix",
                        path);
    status = cli_output_open(&parts->output, path, err);
    *out = parts->output.stream;
    return status;
}

/* "job.0.et" and "job.et.gz" both stand for the set "job". */
static void drop_ending(struct cli_parts *parts)
{
    char *dot = strchr(name_in(parts->prefix) + 1, '.');
    while (dot && !is_ending(parts, dot))
        dot = strchr(dot + 1, '.');
    if (!dot)
        return;
    parts->base.gzip |= strcmp(strrchr(dot, '.'), ".gz") == 0;
    parts->was_shortened = true;
    *dot = '\0';
}

int cli_parts_begin(struct cli_parts *parts, const char *name)
{
    if (name_in(name)[strspn(name_in(name), ".")] == '\0')
        return cli_fail("-o is the start of each file's name, as in `-o %s%sjob`", name,
                        *name_in(name) ? "/" : "");
    parts->base.next = open_next;
    parts->prefix = strdup(name);
    char *folder = parts->prefix ? folder_of(name) : NULL;
    if (!folder)
        return cli_fail_memory();
    drop_ending(parts);
    const int result = access(folder, W_OK | X_OK) == 0 /* before the long work of reading */
                           ? CLI_GO_ON
                           : cli_fail("%s: cannot create: %m", name);
    free(folder);
    return result;
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(name_in(*(char *const *)left), name_in(*(char *const *)right));
}

static bool is_stale(const struct cli_parts *parts, const char *name)
{
    const char *prefix = name_in(parts->prefix);
    return strncmp(name, prefix, strlen(prefix)) == 0 && is_ending(parts, name + strlen(prefix)) &&
           !bsearch(&name, parts->paths.at, parts->paths.count, sizeof name, by_name);
}

/* Files of an earlier, larger set would be read as ranks of this one. */
static bool warn_of_stale(const struct cli_parts *parts)
{
    char *folder = folder_of(parts->prefix);
    struct dirent **entries = NULL;
    const int count = folder ? scandir(folder, &entries, NULL, versionsort) : -1;
    const bool has_memory = count >= 0 || errno != ENOMEM;
    const char *first = NULL;
    size_t stale = 0;
    for (int i = 0; i < count; i++)
        if (is_stale(parts, entries[i]->d_name) && stale++ == 0)
            first = entries[i]->d_name;
    const int folder_size = (int)(name_in(parts->prefix) - parts->prefix);
    if (stale == 1)
        cli_warn("%.*s%s was there before and would be read as part of this set; remove it",
                 folder_size, parts->prefix, first);
    else if (stale)
        cli_warn("%.*s%s and %zu more were there before and would be read as part of this set; "
                 "remove them",
                 folder_size, parts->prefix, first, stale - 1);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    free(folder);
    return has_memory;
}

bool cli_parts_report(struct cli_parts *parts)
{
    if (parts->paths.count == 0)
        return true;
    flp_array_sort(&parts->paths, by_name);
    if (parts->was_shortened)
        cli_warn("each rank has a file of its own: wrote %s%s", parts->paths.at[0],
                 parts->paths.count > 1 ? " and the like" : "");
    return warn_of_stale(parts);
}

void cli_parts_free(struct cli_parts *parts)
{
    cli_output_discard(&parts->output);
    for (size_t i = 0; i < parts->paths.count; i++)
        free(parts->paths.at[i]);
    free(parts->paths.at);
    free(parts->prefix);
}
