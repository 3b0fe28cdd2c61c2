#include "cli/input/files.h"

#include "base/map.h"
#include "base/pattern.h"
#include "cli/common/budget.h"
#include "cli/common/guess.h"
#include "cli/common/progress.h"
#include "formats/import.h"
#include "formats/llvm/llvm.h"
#include "formats/registry.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

static const struct flp_rule damage = {
    .name = "damage",
    .severity = FLP_FAULT,
    .title = "files that are damaged or cut short",
    .advice = "Other findings may follow from what is lost. `convert` keeps what can be read."
};

struct cli_option cli_format_option(const char **name)
{
    static char help[160] = "read as one of:"; /* the shells complete what follows the colon */
    size_t used = strcspn(help, ":") + 1;
    const struct flp_importer *importer;
    for (size_t i = 0; used < sizeof help && (importer = flp_importer_at(i)); i++)
        used += (size_t)snprintf(help + used, sizeof help - used, "%s %s", i ? "," : "",
                                 importer->name);
    return (struct cli_option){ "format", 0, CLI_TEXT, name, "NAME", help };
}

int cli_find_importer(const char *name, const struct flp_importer **importer)
{
    *importer = NULL;
    if (!name)
        return CLI_GO_ON;
    struct cli_guess guess = { .typed = name };
    for (size_t i = 0; (*importer = flp_importer_at(i)); i++) {
        if (strcmp((*importer)->name, name) == 0)
            return CLI_GO_ON;
        cli_guess_offer_format(&guess, (*importer)->name);
    }
    return cli_fail("cannot read `%s`%s", name, cli_guess_text(&guess, "", guess.formats));
}

int cli_files_begin(struct cli_files *files, const struct cli_reading *reading,
                    struct flp_catalog *catalog, struct flp_consumer *consumer)
{
    catalog->is_excerpt = !cli_reading_is_whole(reading);
    *files = (struct cli_files){ .import = { .catalog = catalog,
                                             .out = catalog->is_excerpt ? &files->excerpt.consumer
                                                                        : consumer } };
    flp_excerpt_init(&files->excerpt, reading->from, reading->to, consumer);
    return cli_find_importer(reading->format, &files->importer);
}

int cli_files_note(struct cli_files *files, enum flp_status status, const struct flp_error *err)
{
    if (status == FLP_ERR_DAMAGED && files->damage)
        flp_findings_add(files->damage, &damage, 1, FLP_WHOLE_TRACE, "%s", err->message);
    else if (status != FLP_OK)
        cli_warn("%s", err->message);
    files->damaged |= status == FLP_ERR_DAMAGED;
    return status == FLP_OK || status == FLP_ERR_DAMAGED ? CLI_GO_ON : CLI_FAILED;
}

int cli_files_take(struct cli_files *files, struct flp_input *in)
{
    struct flp_error err;
    files->compressed |= in->decompressor != NULL;
    const struct flp_importer *importer = files->importer ? files->importer : flp_importer_for(in);
    if (importer && importer->deliver)
        cli_progress_note_whole();
    return cli_files_note(files, flp_import_file(&files->import, in, importer, &err), &err);
}

int cli_files_end(struct cli_files *files, int result)
{
    struct flp_error err;
    if (result == CLI_GO_ON)
        result = cli_require(flp_import_finish(&files->import, &err), &err);
    flp_import_free(&files->import);
    return result;
}

static int is_llvm_profile(const struct dirent *entry)
{
    return flp_pattern_fits(FLP_LLVM_FILE_NAMES, entry->d_name);
}

static int fail_for_no_trace(const char *folder)
{
    struct dirent **profiles = NULL;
    const int count = scandir(folder, &profiles, is_llvm_profile, NULL);
    for (int i = 0; i < count; i++)
        free(profiles[i]);
    free(profiles);
    return cli_fail("%s: the folder holds no trace%s", folder,
                    count > 0
                        ? ", but LLVM profiles; `info` takes those by name, and `merge` takes "
                          "the folder if its output is a .profdata or a .proftext"
                        : "");
}

int cli_group_folder(struct flp_file_groups *out, const char *folder, const char *format)
{
    const struct flp_importer *only;
    struct flp_error err;
    const size_t before = out->count;
    const int result = cli_find_importer(format, &only);
    if (result != CLI_GO_ON)
        return result;
    if (flp_group_folder(out, folder, only, &err) != FLP_OK)
        return cli_fail("%s", err.message);
    return out->count > before ? CLI_GO_ON : fail_for_no_trace(folder);
}

int cli_group_file(struct flp_file_groups *out, const char *path)
{
    struct flp_file_group *group = flp_array_push(out);
    return group && (group->name = strdup(path)) && flp_paths_add(&group->paths, path)
               ? CLI_GO_ON
               : cli_fail_memory();
}

static int add_folder(struct flp_paths *out, const char *path, const struct flp_importer *only)
{
    struct flp_folder folder = { 0 };
    struct flp_error err;
    int result = flp_list_folder(&folder, path, only, &err) != FLP_OK ? cli_fail("%s", err.message)
                 : folder.traces.count == 0                           ? fail_for_no_trace(path)
                                                                      : CLI_GO_ON;
    for (size_t i = 0; result == CLI_GO_ON && i < folder.traces.count; i++)
        result = cli_require_memory(flp_paths_add(out, folder.traces.at[i].path));
    flp_folder_free(&folder);
    return result;
}

/* The name counts, as links called job.0.et and job.1.et make two ranks of one file. Zero for what
 * is no regular file. */
static uint64_t identity_of(const char *path)
{
    struct stat file;
    if (strcmp(path, "-") == 0 || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return 0;
    const uint64_t place = (file.st_dev * FLP_MAP_SPREAD ^ file.st_ino) * FLP_MAP_SPREAD;
    const char *slash = strrchr(path, '/');
    return flp_hash(place, flp_bytes_of(slash ? slash + 1 : path)) | 1;
}

/* Patterns that overlap would otherwise double every count. */
static int drop_repeats(struct flp_paths *paths)
{
    struct flp_map seen = { 0 };
    bool has_memory = true;
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const uint64_t identity = identity_of(paths->at[i]);
        struct flp_map_entry *times = identity ? flp_map_insert(&seen, identity) : NULL;
        has_memory &= times || !identity;
        if (times && times->index++)
            free(paths->at[i]);
        else
            paths->at[kept++] = paths->at[i];
    }
    paths->count = kept;
    flp_map_free(&seen);
    return cli_require_memory(has_memory);
}

int cli_list_files(struct flp_paths *out, const struct cli_words *paths,
                   const struct flp_importer *only)
{
    int result = CLI_GO_ON;
    for (size_t i = 0; result == CLI_GO_ON && i < paths->count; i++)
        result = cli_is_folder(paths->at[i]) ? add_folder(out, paths->at[i], only)
                                             : cli_require_memory(flp_paths_add(out, paths->at[i]));
    if (result == CLI_GO_ON && out->count > 1)
        result = drop_repeats(out);
    for (size_t i = 0; i < out->count; i++)
        cli_progress_expect(out->at[i]);
    return result;
}

int cli_open_trace(struct flp_input *in, const char *path)
{
    struct flp_error err;
    const enum flp_status status = cli_progress_open(in, path, &err);
    in->may_read_ahead = cli_budget_threads() > 1;
    return cli_require(status, &err);
}

bool cli_is_folder(const char *path)
{
    struct stat file;
    return strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}
