#include "collect/series.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".flowprof"
#define NAME_IN_FOLDER "run"
#define MAX_DIGITS 18

/* NULL for want of memory. */
static char *prefix_of(const char *path, char mark)
{
    const size_t size = strlen(path), suffix_size = strlen(SUFFIX);
    const bool has_slash = size && path[size - 1] == '/';
    const bool has_suffix = size > suffix_size && strcmp(path + size - suffix_size, SUFFIX) == 0;
    struct stat file;
    char *prefix;
    const int result =
        has_slash || (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
            ? asprintf(&prefix, "%s%s" NAME_IN_FOLDER "%c", path, has_slash ? "" : "/", mark)
            : asprintf(&prefix, "%.*s%c", (int)(has_suffix ? size - suffix_size : size), path,
                       mark);
    return result < 0 ? NULL : prefix;
}

/* NULL for want of memory. */
static struct flp_series_file *add_file(struct flp_series *series, uint64_t number)
{
    char *path;
    if (!flp_array_reserve(&series->files, series->files.count + 1) ||
        asprintf(&path, "%s%0*" PRIu64 SUFFIX, series->prefix, series->digits, number) < 0)
        return NULL;
    series->files.at[series->files.count++] = (struct flp_series_file){ path, number, 0 };
    return flp_series_last(series);
}

/* 0 unless the name is just what the series would call a file. */
static uint64_t number_in(const struct flp_series *series, const char *name, const char *start)
{
    if (strncmp(name, start, strlen(start)) != 0)
        return 0;
    const char *number = name + strlen(start);
    const int digits = (int)strspn(number, "0123456789");
    const bool is_ours = digits == series->digits || (digits > series->digits && *number != '0');
    return is_ours && digits <= MAX_DIGITS && strcmp(number + digits, SUFFIX) == 0
               ? strtoull(number, NULL, 10)
               : 0;
}

static int by_number(const void *left, const void *right)
{
    const struct flp_series_file *a = left, *b = right;
    return FLP_COMPARE(a->number, b->number);
}

static enum flp_status list_files(struct flp_series *series, DIR *folder, const char *start,
                                  struct flp_error *err)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const uint64_t number = number_in(series, entry->d_name, start);
        struct stat status;
        if (!number || fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        struct flp_series_file *file = add_file(series, number);
        if (!file)
            return flp_fail_memory(err);
        file->bytes = (uint64_t)status.st_size;
    }
    flp_array_sort(&series->files, by_number);
    return FLP_OK;
}

enum flp_status flp_series_open(struct flp_series *series, const char *path, char mark, int digits,
                                struct flp_error *err)
{
    *series = (struct flp_series){ .prefix = prefix_of(path, mark), .digits = digits };
    if (!series->prefix)
        return flp_fail_memory(err);
    const char *slash = strrchr(series->prefix, '/'), *start = slash ? slash + 1 : series->prefix;
    char *place = slash ? strndup(series->prefix, (size_t)(start - series->prefix)) : strdup(".");
    if (!place)
        return flp_fail_memory(err);
    DIR *folder = access(place, W_OK | X_OK) == 0 ? opendir(place) : NULL;
    const enum flp_status status = folder ? list_files(series, folder, start, err)
                                          : flp_fail_errno(err, "%.256s: cannot create", path);
    if (folder)
        closedir(folder);
    free(place);
    return status;
}

enum flp_status flp_series_create(struct flp_series *series, int *fd, struct flp_error *err)
{
    for (uint64_t number = series->files.count ? flp_series_last(series)->number + 1 : 1;;
         number++) {
        const struct flp_series_file *file = add_file(series, number);
        if (!file)
            return flp_fail_memory(err);
        *fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (*fd >= 0)
            return FLP_OK;
        const bool is_taken = errno == EEXIST;
        const enum flp_status status = flp_fail_errno(err, "%.256s: cannot create", file->path);
        free(series->files.at[--series->files.count].path);
        if (!is_taken)
            return status;
    }
}

enum flp_status flp_series_close_file(const struct flp_series *series, int *fd,
                                      struct flp_error *err)
{
    const int result = close(*fd); /* a network file system may report a full disk here */
    *fd = -1;
    return result == 0 ? FLP_OK
                       : flp_fail_errno(err, "%.256s: cannot write", flp_series_last(series)->path);
}

enum flp_status flp_series_trim(struct flp_series *series, uint64_t bytes, struct flp_error *err)
{
    struct flp_series_file *files = series->files.at;
    uint64_t total = 0;
    for (size_t i = 0; i < series->files.count; i++)
        total += files[i].bytes;
    enum flp_status status = FLP_OK;
    size_t removed = 0;
    for (; total > bytes && removed + 1 < series->files.count; removed++) {
        if (unlink(files[removed].path) != 0 && errno != ENOENT) {
            status = flp_fail_errno(err, "%.256s: cannot remove", files[removed].path);
            break;
        }
        total -= files[removed].bytes;
        free(files[removed].path);
    }
    series->files.count -= removed;
    if (removed)
        memmove(files, files + removed, series->files.count * sizeof *files);
    return status;
}

void flp_series_free(struct flp_series *series)
{
    for (size_t i = 0; i < series->files.count; i++)
        free(series->files.at[i].path);
    free(series->files.at);
    free(series->prefix);
}
