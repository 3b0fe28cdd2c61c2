/* `flowprof info`: where a file came from. */
#include "cli/input/files.h"
#include "cli/input/traces.h"
#include "formats/llvm/llvm.h"
#include "formats/registry.h"
#include "present/provenance.h"

#include <stdlib.h>

/* A run, or a merged file. */
struct entry {
    char *name;
    struct flp_provenance provenance;
};

struct listing {
    struct cli_traces *traces;
    FLP_ARRAY(struct entry) entries;
};

/* Files that are read as one entry. */
struct parts {
    struct cli_files files;
    struct flp_catalog catalog;
    struct flp_provenance provenance;
};

/* Takes the provenance over. */
static int add_entry(struct listing *listing, const char *name, struct flp_provenance *provenance)
{
    struct entry *entry = flp_array_push(&listing->entries);
    if (entry) {
        *entry = (struct entry){ strdup(name), *provenance };
        *provenance = (struct flp_provenance){ 0 };
    }
    return entry && entry->name ? CLI_GO_ON : cli_fail_memory();
}

/* A later file of a rotated recording says all that an earlier one does. */
static int describe(struct parts *parts, const struct flp_carrier *carrier, struct flp_input *in)
{
    struct flp_error err;
    flp_provenance_free(&parts->provenance);
    const enum flp_status status = carrier->describe(in, &parts->provenance, &err);
    if (!parts->provenance.format)
        parts->provenance.format = carrier->name;
    return cli_files_note(&parts->files, status, &err);
}

static int read_file(struct listing *listing, struct parts *parts, const char *path, bool apart)
{
    const char *format = listing->traces->format;
    struct flp_input in;
    struct flp_error err;
    int result = cli_require(flp_input_open(&in, path, &err), &err);
    const struct flp_carrier *carrier = result == CLI_GO_ON ? flp_carrier_for(&in) : NULL;
    if (carrier && (!format || strcmp(format, carrier->name) == 0))
        result = describe(parts, carrier, &in);
    else if (result == CLI_GO_ON)
        result = cli_files_take(&parts->files, &in);
    flp_input_close(&in);
    return result == CLI_GO_ON && apart && parts->provenance.format
               ? add_entry(listing, path, &parts->provenance)
               : result;
}

/* With `apart`, each file that describes itself is an entry, and only the rest are one run. */
static int read_parts(struct listing *listing, const char *name, const char *const *paths,
                      size_t count, bool apart)
{
    struct flp_consumer nobody = flp_consumer_nobody();
    const struct cli_reading whole = { .format = listing->traces->format, .to = FLP_TIME_LIMIT };
    struct parts parts = { 0 };
    if (flp_catalog_init(&parts.catalog, NULL) != FLP_OK)
        return cli_fail_memory();
    int result = cli_files_begin(&parts.files, &whole, &parts.catalog, &nobody);
    for (size_t i = 0; result == CLI_GO_ON && i < count; i++) {
        if (apart && !parts.catalog.format)
            name = paths[i];
        result = read_file(listing, &parts, paths[i], apart);
    }
    result = cli_files_end(&parts.files, result);
    listing->traces->view.damaged |= parts.files.damaged;
    if (parts.catalog.format)
        parts.provenance.format = parts.catalog.format;
    if (result == CLI_GO_ON && parts.provenance.format)
        result = flp_pairs_put_all(&parts.provenance.metadata, &parts.catalog.metadata)
                     ? add_entry(listing, name, &parts.provenance)
                     : cli_fail_memory();
    flp_provenance_free(&parts.provenance);
    flp_catalog_free(&parts.catalog);
    return result;
}

static int read_folder(struct listing *listing, const char *folder)
{
    struct flp_file_groups groups = { 0 };
    int result = cli_group_folder(&groups, folder, listing->traces->format);
    for (size_t i = 0; result == CLI_GO_ON && i < groups.count; i++) {
        const struct flp_file_group *group = &groups.at[i];
        result = read_parts(listing, group->name, (const char *const *)group->paths.at,
                            group->paths.count, false);
    }
    flp_file_groups_free(&groups);
    return result;
}

static int read_paths(struct listing *listing, const struct cli_words *paths)
{
    int result = CLI_GO_ON;
    for (size_t first = 0, end; result == CLI_GO_ON && first < paths->count; first = end) {
        for (end = first; end < paths->count && !cli_is_folder(paths->at[end]);)
            end++;
        result = end > first ? read_parts(listing, "", paths->at + first, end - first, true)
                             : read_folder(listing, paths->at[end++]);
    }
    return result;
}

static int show(const struct cli_traces *traces, const struct flp_provenance *provenance,
                const char *name)
{
    const struct flp_page page = flp_page_for(stdout);
    if (traces->json)
        flp_provenance_write_json(stdout, provenance, name);
    else
        flp_provenance_write_yaml(stdout, provenance, name);
    return cli_traces_finish(traces, &page);
}

static int keep_selected(struct flp_provenance *all, const struct cli_traces *traces)
{
    const size_t count = all->runs.count;
    all->runs.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (cli_selects(&traces->selection, &all->runs.at[i], i + 1))
            all->runs.at[all->runs.count++] = all->runs.at[i];
        else
            flp_run_free(&all->runs.at[i]);
    }
    return all->runs.count ? CLI_GO_ON
                           : cli_selection_fail(&traces->selection, traces->paths.at[0], count);
}

/* Else each run would inherit the sums of all. */
static void forget_totals(struct flp_provenance *merged)
{
    for (const char *const *key = flp_llvm_totals; *key; key++)
        flp_pairs_remove(&merged->metadata, *key);
}

/* The runs that a merge of the entries would hold. */
static int show_runs(struct listing *listing)
{
    struct flp_provenance all = { .format = listing->entries.at[0].provenance.format };
    int result = CLI_GO_ON;
    for (size_t i = 0; result == CLI_GO_ON && i < listing->entries.count; i++) {
        struct entry *entry = &listing->entries.at[i];
        if (entry->provenance.runs.count)
            forget_totals(&entry->provenance);
        if (!flp_provenance_take_runs(&all, &entry->provenance, entry->name, 1))
            result = cli_fail_memory();
    }
    if (result == CLI_GO_ON)
        result = keep_selected(&all, listing->traces);
    if (result == CLI_GO_ON)
        result = show(listing->traces, &all, "");
    flp_provenance_free(&all);
    return result;
}

static int answer(struct cli_traces *traces)
{
    struct listing listing = { .traces = traces };
    int result = read_paths(&listing, &traces->paths);
    if (result == CLI_GO_ON && listing.entries.count == 1 &&
        !cli_selection_is_set(&traces->selection))
        result = show(traces, &listing.entries.at[0].provenance, listing.entries.at[0].name);
    else if (result == CLI_GO_ON && listing.entries.count)
        result = show_runs(&listing);
    for (size_t i = 0; i < listing.entries.count; i++) {
        free(listing.entries.at[i].name);
        flp_provenance_free(&listing.entries.at[i].provenance);
    }
    free(listing.entries.at);
    return result;
}

static int run(const struct cli_command *self, char **argv)
{
    return cli_traces_run(self, argv, answer);
}

const struct cli_command cli_info = {
    .name = "info",
    .arguments = "[OPTION]... FILE...",
    .purpose = "Say what ran, when and where, and what went into a merged file",
    .run = run,
    .lacks = CLI_ROWS_FLAG | CLI_NAME_FLAGS | CLI_STRETCH_FLAGS,
    .why_it_lacks = "it prints all the metadata of whole runs",
};
