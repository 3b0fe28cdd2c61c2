#include "formats/folder.h"

#include "base/pattern.h"
#include "formats/registry.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A script may quote enough of a trace to pass for a broken one. */
#define SCRIPTS "@(*.py|*.ipynb|*.sh|*.md)"

bool flp_paths_add(struct flp_paths *paths, const char *path)
{
    char *copy = flp_array_reserve(paths, paths->count + 1) ? strdup(path) : NULL;
    if (copy)
        paths->at[paths->count++] = copy;
    return copy != NULL;
}

void flp_paths_free(struct flp_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->at[i]);
    free(paths->at);
    *paths = (struct flp_paths){ 0 };
}

static bool matches(const char *pattern, const char *path)
{
    return pattern && flp_pattern_fits(pattern, path);
}

static bool is_named_as_trace(const char *path, const struct flp_importer *only)
{
    const struct flp_importer *importer;
    for (size_t i = 0; (importer = flp_importer_at(i)); i++)
        if ((!only || importer == only) && matches(importer->telling_names, path))
            return true;
    return false;
}

bool flp_identify_trace(struct flp_found_trace *found, const struct flp_importer *only,
                        bool *is_wanted)
{
    struct flp_input in;
    const enum flp_status status = flp_input_open(&in, found->path, NULL);
    const bool opens = status == FLP_OK;
    if (opens)
        found->importer = only && only->recognizes(&in) ? only : flp_importer_for(&in);
    *is_wanted = found->importer ? !only || found->importer == only
                                 : !opens || is_named_as_trace(found->path, only);
    if (*is_wanted && found->importer && found->importer->place)
        found->place = found->importer->place(&in);
    const bool has_memory = status != FLP_ERR_MEMORY && !flp_input_is_starved(&in);
    flp_input_close(&in);
    return has_memory;
}

/* Fails only for want of memory. */
static bool add_entry(struct flp_folder *out, const char *folder, const char *name,
                      const struct flp_importer *only)
{
    struct flp_found_trace found = { 0 };
    const bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
    if (!flp_array_reserve(&out->traces, out->traces.count + 1) ||
        asprintf(&found.path, "%s%s%s", folder, has_slash ? "" : "/", name) < 0)
        return false;
    struct stat entry;
    const bool exists = stat(found.path, &entry) == 0;
    bool is_wanted = !exists && is_named_as_trace(name, only), has_memory = true;
    if (exists && S_ISREG(entry.st_mode) && !matches(SCRIPTS, name))
        has_memory = flp_identify_trace(&found, only, &is_wanted);
    else if (exists && S_ISDIR(entry.st_mode))
        has_memory = flp_paths_add(&out->subfolders, found.path);
    if (is_wanted)
        out->traces.at[out->traces.count++] = found;
    else
        free(found.path);
    return has_memory;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

enum flp_status flp_list_folder(struct flp_folder *out, const char *path,
                                const struct flp_importer *only, struct flp_error *err)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, is_visible, versionsort);
    if (count < 0)
        return flp_fail_errno(err, "%.256s: cannot list", path);
    bool has_memory = true;
    for (int i = 0; i < count; i++) {
        has_memory = has_memory && add_entry(out, path, entries[i]->d_name, only);
        free(entries[i]);
    }
    free(entries);
    return has_memory ? FLP_OK : flp_fail_memory(err);
}

void flp_folder_free(struct flp_folder *folder)
{
    for (size_t i = 0; i < folder->traces.count; i++)
        free(folder->traces.at[i].path);
    free(folder->traces.at);
    flp_paths_free(&folder->subfolders);
    *folder = (struct flp_folder){ 0 };
}
