/* `flowprof merge` for LLVM profiles. llvm-profdata adds up the counts and drops all else, so the
 * provenance is read before it runs, and put into what it gives. */
#include "formats/llvm/llvm.h"
#include "base/pattern.h"
#include "base/units.h"
#include "cli/common/output.h"
#include "cli/input/files.h"
#include "cli/merge/llvm_profdata.h"
#include "cli/merge/merge.h"

#include <fts.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct source {
    char *path;
    uint64_t weight;
    FILE *copy;                   /* for the tool, if it cannot read the file as it is */
    struct flp_provenance origin; /* its runs, each of which has the profile's derived keys too */
    char *group;  /* the value of --group-by in them; a copy, as they move to their output */
    char *output; /* where it goes */
    bool is_merged;
    size_t runs_written; /* to that output, if this is the first source of it */
};

struct merger {
    const struct cli_merge *request;
    FLP_ARRAY(struct source) sources;
    size_t runs_seen, repeats;
    struct flp_map givers; /* from the hash of a run's name to the path of its first source */
    struct cli_output output;
};

bool cli_is_llvm_profile(const char *path)
{
    if (flp_pattern_fits(FLP_LLVM_FILE_NAMES, path))
        return true;
    struct stat file; /* a look into a pipe would use it up */
    if (strcmp(path, "-") == 0 || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    struct flp_input in;
    const bool is_one = flp_input_open(&in, path, NULL) == FLP_OK && flp_llvm_carrier_for(&in);
    flp_input_close(&in);
    return is_one;
}

static void free_source(struct source *source)
{
    if (source->copy)
        fclose(source->copy);
    flp_provenance_free(&source->origin);
    free(source->path);
    free(source->group);
    free(source->output);
}

/* ---- Reading the inputs ---- */

/* The tool takes only regular files, with no compression or byte order mark. */
static bool needs_copy(const struct source *source, const struct flp_input *in)
{
    struct stat file;
    return in->decompressor || in->offset || in->encoding != FLP_ENCODING_BYTES ||
           strcmp(source->path, "-") == 0 || strncmp(source->path, "/dev/", 5) == 0 ||
           fstat(in->fd, &file) != 0 || !S_ISREG(file.st_mode);
}

static enum flp_status make_copy(struct source *source, struct flp_input *in, struct flp_error *err)
{
    struct flp_bytes all;
    const enum flp_status status = flp_input_peek_all(in, SIZE_MAX, &all, err);
    if (status != FLP_OK)
        return status;
    source->copy = tmpfile();
    return source->copy && fwrite(all.data, 1, all.size, source->copy) == all.size &&
                   fflush(source->copy) == 0
               ? FLP_OK
               : flp_fail_errno(err, "%.256s: cannot make a plain copy", in->path);
}

static enum flp_status describe(struct source *source, struct flp_input *in, struct flp_error *err)
{
    const struct flp_carrier *carrier = flp_llvm_carrier_for(in);
    if (!carrier)
        return flp_fail(err, FLP_ERR_FORMAT,
                        "%.256s: not an LLVM instrumentation profile, and those merge with nothing "
                        "else",
                        in->path);
    struct flp_provenance file = { 0 };
    enum flp_status status = carrier->describe(in, &file, err);
    if (status == FLP_OK &&
        !flp_provenance_take_runs(&source->origin, &file, in->path, source->weight))
        status = flp_fail_memory(err);
    flp_provenance_free(&file);
    return status == FLP_OK && needs_copy(source, in) ? make_copy(source, in, err) : status;
}

/* Leaves an empty file without runs, as the tool does. */
static int read_source(struct source *source)
{
    struct flp_input in;
    struct flp_bytes start = { 0 };
    struct flp_error err;
    enum flp_status status = flp_input_open(&in, source->path, &err);
    if (status == FLP_OK)
        status = flp_input_peek(&in, 1, &start, &err);
    if (status == FLP_OK && (start.size || in.broken))
        status = describe(source, &in, &err);
    else if (status == FLP_OK)
        cli_warn("%s is empty, as when a program does not exit normally; it is left out", in.path);
    flp_input_close(&in);
    return cli_require(status, &err);
}

static const char *group_of(const struct merger *merger, const struct flp_run *run)
{
    const char *key = merger->request->group_by;
    return key ? flp_pairs_get(&run->metadata, key) : NULL;
}

static bool is_same_group(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

/* The runs in a merged profile cannot be parted again. Sets `output` if it is selected. */
static int place_source(struct merger *merger, struct source *source)
{
    const struct cli_merge *request = merger->request;
    const size_t count = source->origin.runs.count;
    size_t selected = 0, grouped = 0;
    const char *group = group_of(merger, &source->origin.runs.at[0]);
    if (group && !(source->group = strdup(group)))
        return cli_fail_memory();
    for (size_t i = 0; i < count; i++) {
        const struct flp_run *run = &source->origin.runs.at[i];
        selected += cli_selects(&request->selection, run, ++merger->runs_seen);
        grouped += is_same_group(source->group, group_of(merger, run));
    }
    if (selected == 0)
        return CLI_GO_ON;
    if (selected < count || grouped < count)
        return cli_fail("%s holds only the sum of its %zu runs, which %s would part; merge the "
                        "profiles that it was made from",
                        source->path, count, selected < count ? "the selection" : "--group-by");
    source->output = request->group_by ? cli_merge_group_path(request->output, source->group)
                                       : strdup(request->output);
    return source->output ? CLI_GO_ON : cli_fail_memory();
}

/* In a folder, the output of an earlier merge would count the others twice. */
static bool is_own_output(const struct source *source)
{
    const char *path = source->path;
    return cli_output_is_among(source->output, &(struct cli_words){ &path, 1, 1 });
}

/* Profiles of different days often have one name, so only those that a folder gives are held to it.
 */
static int warn_of_repeats(struct merger *merger, const struct source *source)
{
    for (size_t i = 0; i < source->origin.runs.count; i++) {
        const char *name = source->origin.runs.at[i].name;
        struct flp_map_entry *first =
            flp_map_insert(&merger->givers, flp_hash_key(flp_bytes_of(name)));
        if (!first)
            return cli_fail_memory();
        if (!first->pointer)
            first->pointer = source->path;
        if (first->pointer != source->path && merger->repeats++ == 0)
            cli_warn("%s and %s both hold a run called %s; repeats count again",
                     (char *)first->pointer, source->path, name);
    }
    return CLI_GO_ON;
}

static int add_file(struct merger *merger, const char *path, uint64_t weight, bool is_in_folder)
{
    struct source source = { .path = strdup(path), .weight = weight };
    int result = source.path ? read_source(&source) : cli_fail_memory();
    if (result == CLI_GO_ON && source.origin.runs.count)
        result = place_source(merger, &source);
    if (source.output && is_in_folder && is_own_output(&source)) {
        cli_warn("%s is the output, so it is left out; name it as an input to add to it", path);
    } else if (source.output) {
        struct source *kept = flp_array_push(&merger->sources);
        if (kept) {
            *kept = source;
            return is_in_folder && result == CLI_GO_ON ? warn_of_repeats(merger, kept) : result;
        }
        result = cli_fail_memory();
    }
    free_source(&source);
    return result;
}

static int by_name(const FTSENT **one, const FTSENT **other)
{
    return strverscmp((*one)->fts_name, (*other)->fts_name);
}

static int add_entry(struct merger *merger, FTS *tree, FTSENT *entry, uint64_t weight)
{
    if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
        fts_set(tree, entry, FTS_SKIP);
    else if (entry->fts_errno)
        return cli_fail("%s: cannot read: %s", entry->fts_path, strerror(entry->fts_errno));
    else if (entry->fts_info == FTS_F && flp_pattern_fits(FLP_LLVM_FILE_NAMES, entry->fts_name))
        return add_file(merger, entry->fts_path, weight, true);
    return CLI_GO_ON;
}

static int add_input(struct merger *merger, const struct cli_input *input)
{
    if (!cli_is_folder(input->path))
        return add_file(merger, input->path, input->weight, false);
    FTS *tree = fts_open((char *[]){ (char *)input->path, NULL }, FTS_LOGICAL, by_name);
    if (!tree)
        return cli_fail("%s: cannot read: %m", input->path);
    int result = CLI_GO_ON;
    for (FTSENT *entry; result == CLI_GO_ON && (entry = fts_read(tree));)
        result = add_entry(merger, tree, entry, input->weight);
    if (result == CLI_GO_ON && errno)
        result = cli_fail("%s: cannot read: %m", input->path);
    fts_close(tree);
    return result;
}

/* ---- Making one output ---- */

struct batch {
    struct flp_provenance provenance;
    struct flp_paths arguments;
};

static int check_mixture(const struct source *first, const struct source *other)
{
    const struct flp_pairs *a = &first->origin.runs.at[0].metadata;
    const struct flp_pairs *b = &other->origin.runs.at[0].metadata;
    const char *key = flp_llvm_clash(a, b);
    if (!key)
        return CLI_GO_ON;
    const char *ours = flp_pairs_get(a, key), *theirs = flp_pairs_get(b, key);
    return cli_fail("%s has %s %s and %s has %s, so their counts mean different things; merge each "
                    "kind apart, as `--group-by %s` does",
                    first->path, key, ours ? ours : "0", other->path, theirs ? theirs : "0", key);
}

static int check_group(const struct merger *merger, const struct source *first)
{
    int result = CLI_GO_ON;
    const struct source *end = merger->sources.at + merger->sources.count;
    for (const struct source *other = first; result == CLI_GO_ON && other < end; other++)
        if (is_same_group(first->group, other->group))
            result = check_mixture(first, other);
    return result;
}

/* Behind a weight, no name is taken for a flag, and the tool keeps the order. */
static bool add_source(struct batch *batch, struct source *source)
{
    char *argument;
    if (asprintf(&argument, "--weighted-input=%" PRIu64 ",%s", source->weight,
                 source->copy ? cli_path_of_fd(fileno(source->copy)).text : source->path) < 0)
        return false;
    const bool ok = flp_paths_add(&batch->arguments, argument) &&
                    flp_provenance_take_runs(&batch->provenance, &source->origin, source->path, 1);
    free(argument);
    source->is_merged = true;
    return ok;
}

static bool fill_batch(struct batch *batch, struct merger *merger, struct source *first, int fd)
{
    const struct cli_merge *request = merger->request;
    struct flp_pairs *metadata = &batch->provenance.metadata;
    bool ok =
        flp_paths_add(&batch->arguments, "merge") &&
        flp_paths_add(&batch->arguments,
                      flp_pattern_fits("*.proftext", request->output) ? "--text" : "--binary") &&
        flp_paths_add(&batch->arguments, "-o") &&
        flp_paths_add(&batch->arguments, cli_path_of_fd(fd).text) &&
        (!first->group || flp_llvm_is_derived(request->group_by) ||
         flp_pairs_put(metadata, request->group_by, first->group)) &&
        flp_pairs_put_all(metadata, &request->metadata);
    const struct source *end = merger->sources.at + merger->sources.count;
    for (struct source *source = first; ok && source < end; source++)
        if (is_same_group(first->group, source->group))
            ok = add_source(batch, source);
    return ok;
}

static void warn_of_saturation(const struct flp_provenance *provenance)
{
    for (size_t i = 0; i < provenance->runs.count; i++)
        if (provenance->runs.at[i].weight == UINT64_MAX)
            cli_warn("the weight of %s has reached its limit", provenance->runs.at[i].name);
}

/* Takes over `fd`, which holds what the tool gave. */
static int write_labelled(struct merger *merger, const char *path, int fd,
                          const struct flp_provenance *provenance)
{
    const struct flp_carrier *carrier = flp_pattern_fits("*.proftext", merger->request->output)
                                            ? &flp_proftext_carrier
                                            : &flp_profdata_carrier;
    struct flp_input in;
    struct flp_error err;
    enum flp_status status = flp_input_adopt(&in, fd, "the output of llvm-profdata", &err);
    if (status == FLP_OK)
        status = cli_output_open_binary(&merger->output, path, &err);
    if (status == FLP_OK)
        status = carrier->relabel(&in, provenance, merger->output.stream, &err);
    if (status == FLP_OK)
        status = cli_output_close(&merger->output, &err);
    flp_input_close(&in);
    return cli_require(status, &err);
}

static int merge_group(struct merger *merger, struct source *first)
{
    const int fd = memfd_create("merged", MFD_CLOEXEC);
    if (fd < 0)
        return cli_fail("cannot make room for the merged profile: %m");
    struct batch batch = { 0 };
    int result = cli_require_memory(fill_batch(&batch, merger, first, fd));
    if (result == CLI_GO_ON)
        result = cli_llvm_profdata(merger->request->tool, &batch.arguments);
    struct stat merged;
    if (result == CLI_GO_ON && (fstat(fd, &merged) != 0 || merged.st_size == 0))
        result = cli_fail("the tool wrote no profile for %s", first->output);
    if (result == CLI_GO_ON) {
        warn_of_saturation(&batch.provenance);
        first->runs_written = batch.provenance.runs.count;
        result = write_labelled(merger, first->output, fd, &batch.provenance);
    } else {
        close(fd);
    }
    flp_provenance_free(&batch.provenance);
    flp_paths_free(&batch.arguments);
    return result;
}

/* ---- The whole ---- */

static int check_request(const struct cli_merge *request)
{
    if (request->summary_only || request->format)
        return cli_fail("%s is for traces, and these are LLVM profiles",
                        request->format ? "--format" : "--summary-only");
    if (flp_pattern_fits("*.@(profraw|flowprof|gz|zst)", request->output))
        return cli_fail("%s: LLVM profiles merge into a .profdata or a .proftext", request->output);
    return CLI_GO_ON;
}

static int check_sources(const struct merger *merger)
{
    const struct cli_merge *request = merger->request;
    if (merger->sources.count == 0)
        return merger->runs_seen && cli_selection_is_set(&request->selection)
                   ? cli_selection_fail(&request->selection, "these profiles", merger->runs_seen)
                   : cli_fail("found no LLVM profile to merge");
    for (size_t i = 0; i < merger->sources.count; i++)
        if (!request->group_by || merger->sources.at[i].group)
            return CLI_GO_ON;
    return cli_fail("no run has the key `%s`; `flowprof info` lists their metadata",
                    request->group_by);
}

static int report(const struct merger *merger)
{
    if (strcmp(merger->request->output, "-") == 0)
        return CLI_DONE;
    struct flp_page page = flp_page_for(stdout);
    for (size_t i = 0; i < merger->sources.count; i++) {
        const struct source *source = &merger->sources.at[i];
        if (source->runs_written)
            flp_page_say(&page, FLP_PLAIN, "Wrote the counts of %s run%s to %s.",
                         flp_show_count(source->runs_written).text,
                         flp_plural(source->runs_written), source->output);
    }
    return cli_finish_page(&page, CLI_DONE);
}

static int merge_all(struct merger *merger)
{
    const struct cli_merge *request = merger->request;
    int result = check_request(request);
    for (size_t i = 0; result == CLI_GO_ON && i < request->inputs.count; i++)
        result = add_input(merger, &request->inputs.at[i]);
    if (result == CLI_GO_ON)
        result = check_sources(merger);
    for (size_t i = 0; result == CLI_GO_ON && i < merger->sources.count; i++) {
        struct source *first = &merger->sources.at[i];
        if (!first->is_merged && (result = check_group(merger, first)) == CLI_GO_ON)
            result = merge_group(merger, first);
    }
    return result == CLI_GO_ON ? cli_output_commit_unless_failed(&merger->output, report(merger))
                               : result;
}

int cli_merge_llvm(const struct cli_merge *request)
{
    struct merger merger = { .request = request };
    const int result = merge_all(&merger);
    cli_output_discard(&merger.output);
    for (size_t i = 0; i < merger.sources.count; i++)
        free_source(&merger.sources.at[i]);
    free(merger.sources.at);
    flp_map_free(&merger.givers);
    return result;
}
