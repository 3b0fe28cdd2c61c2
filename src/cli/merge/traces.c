/* `flowprof merge` for traces. */
#include "base/pattern.h"
#include "base/units.h"
#include "cli/common/output.h"
#include "cli/convert/tables.h"
#include "cli/merge/merge.h"
#include "cli/merge/spool.h"
#include "formats/native/exporter.h"
#include "formats/registry.h"
#include "model/features.h"

#include <limits.h>

/* The runs of one output. */
struct group {
    const char *value; /* of the key that they are grouped by; NULL if they have none */
    const struct cli_spooled_run *runs;
    size_t count;
};

static const char *value_in(const struct cli_spooled_run *run, const char *key)
{
    return key ? flp_pairs_get(&run->run.metadata, key) : NULL;
}

static int compare_values(const char *a, const char *b)
{
    return a && b ? strverscmp(a, b) : FLP_COMPARE(!a, !b);
}

static int by_value(const void *left, const void *right, void *key)
{
    const struct cli_spooled_run *a = left, *b = right;
    const int order = compare_values(value_in(a, key), value_in(b, key));
    return order ? order : FLP_COMPARE(a->offset, b->offset);
}

static struct group group_at(const struct cli_spool *spool, size_t first, const char *key)
{
    struct group group = { value_in(&spool->kept.at[first], key), &spool->kept.at[first], 1 };
    while (first + group.count < spool->kept.count &&
           compare_values(group.value, value_in(&group.runs[group.count], key)) == 0)
        group.count++;
    return group;
}

static void warn_of_doubts(struct group group, const char *path)
{
    uint64_t sum = 0;
    const char *clash = NULL;
    for (const struct cli_spooled_run *at = group.runs; at < group.runs + group.count; at++) {
        sum = flp_add_saturating(sum, at->largest_sum);
        if (!clash && (clash = flp_features_clash(&group.runs->run.metadata, &at->run.metadata)))
            cli_warn("%s and %s do not mix well, as %s", group.runs->run.name, at->run.name, clash);
    }
    if (sum >= INT64_MAX)
        cli_warn("%s: with these weights some sums saturate, and figures that follow from them "
                 "will be unknown; use smaller weights",
                 path);
}

static void warn_if_overruled(const struct flp_pair *pair, const struct cli_spool *spool)
{
    for (size_t i = 0; i < spool->kept.count; i++) {
        const char *own = value_in(&spool->kept.at[i], pair->key);
        if (own && strcmp(own, pair->value) != 0) {
            cli_warn("%s keeps its own %s=%s, which is what --where and --group-by go by",
                     spool->kept.at[i].run.name, pair->key, own);
            return;
        }
    }
}

static enum flp_status write_head(const struct cli_merge *request, struct group group, FILE *out,
                                  struct flp_error *err)
{
    struct flp_pairs pairs = { 0 };
    const char *key = request->group_by;
    const bool ok =
        flp_pairs_put(&pairs, FLP_FEATURE_VERSION, FLOWPROF_VERSION) &&
        (!key || !group.value || flp_is_feature(key) || flp_pairs_put(&pairs, key, group.value)) &&
        flp_pairs_put_all(&pairs, &request->metadata);
    const enum flp_status status =
        ok ? flp_merged_write_head(out, group.count, &pairs, err) : flp_fail_memory(err);
    flp_pairs_free(&pairs);
    return status;
}

static bool lies_in(const char *path, const char *folder)
{
    char file[PATH_MAX], root[PATH_MAX];
    return realpath(path, file) && realpath(folder, root) &&
           strncmp(file, root, strlen(root)) == 0 && file[strlen(root)] == '/';
}

/* The output of an earlier merge may repeat the runs beside it, or be all that is left of others.
 */
static enum flp_status check_output(const struct cli_merge *request, const char *path,
                                    struct flp_error *err)
{
    for (size_t i = 0; i < request->inputs.count; i++)
        if (lies_in(path, request->inputs.at[i].path))
            return flp_fail(
                err, FLP_ERR_ARGUMENT,
                "%.256s is already in the folder %.256s, so its runs might count twice; "
                "write elsewhere, or name the files to merge",
                path, request->inputs.at[i].path);
    return FLP_OK;
}

static enum flp_status write_group(const struct cli_merge *request, const struct cli_spool *spool,
                                   struct group group, const char *path, struct cli_output *output,
                                   struct flp_error *err)
{
    warn_of_doubts(group, path);
    enum flp_status status = check_output(request, path, err);
    if (status == FLP_OK)
        status = cli_output_open_binary(output, path, err);
    if (status == FLP_OK)
        status = write_head(request, group, output->stream, err);
    for (uint32_t i = 0; status == FLP_OK && i < group.count; i++)
        status = cli_spool_copy(spool, &group.runs[i], i + 1, output->stream, err);
    return status == FLP_OK ? cli_output_close(output, err) : status;
}

static char *path_of(const struct cli_merge *request, struct group group)
{
    return request->group_by ? cli_merge_group_path(request->output, group.value)
                             : strdup(request->output);
}

static enum flp_status write_groups(const struct cli_merge *request, const struct cli_spool *spool,
                                    struct cli_output *output, struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (size_t first = 0; status == FLP_OK && first < spool->kept.count;) {
        const struct group group = group_at(spool, first, request->group_by);
        char *path = path_of(request, group);
        status =
            path ? write_group(request, spool, group, path, output, err) : flp_fail_memory(err);
        free(path);
        first += group.count;
    }
    return status;
}

static int report(const struct cli_merge *request, const struct cli_spool *spool)
{
    struct flp_page page = flp_page_for(strcmp(request->output, "-") == 0 ? stderr : stdout);
    for (size_t first = 0; first < spool->kept.count;) {
        const struct group group = group_at(spool, first, request->group_by);
        char *path = path_of(request, group);
        if (!path)
            return cli_fail_memory();
        flp_page_say(&page, FLP_PLAIN, "Wrote %s%s run%s to %s.",
                     request->summary_only ? "the summary of " : "",
                     flp_show_count(group.count).text, flp_plural(group.count), path);
        free(path);
        first += group.count;
    }
    return cli_finish_page(&page, spool->runs.damaged ? CLI_DAMAGED : CLI_DONE);
}

static int write_out(const struct cli_merge *request, const struct cli_spool *spool)
{
    struct cli_output output = { 0 };
    struct flp_error err;
    const int result = write_groups(request, spool, &output, &err) == FLP_OK
                           ? cli_output_commit_unless_failed(&output, report(request, spool))
                           : cli_fail("%s", err.message);
    cli_output_discard(&output);
    return result;
}

static int merge(const struct cli_merge *request, struct cli_spool *spool)
{
    spool->runs.selection = &request->selection;
    spool->runs.sole_name = request->run_name;
    spool->runs.reading = (struct cli_reading){ .format = request->format, .to = FLP_TIME_LIMIT };
    const int result = cli_runs_read(&spool->runs, request->inputs.at, request->inputs.count);
    if (result != CLI_GO_ON)
        return result;
    if (spool->kept.count == 0)
        return cli_selection_fail(&request->selection, "the input",
                                  request->selection.where.count ? spool->runs.seen : 0);
    qsort_r(spool->kept.at, spool->kept.count, sizeof *spool->kept.at, by_value,
            (void *)request->group_by);
    if (request->group_by && !value_in(spool->kept.at, request->group_by))
        return cli_fail("no run has the key `%s`; `flowprof info` lists their metadata",
                        request->group_by);
    for (size_t i = 0; i < request->metadata.count; i++)
        warn_if_overruled(&request->metadata.at[i], spool);
    return write_out(request, spool);
}

/* Such a name would mislead, and may be that of an input which cannot be got back from a merge. */
static bool is_named_as_other_format(const char *path)
{
    const struct flp_exporter *exporter = flp_exporter_for(path);
    return (exporter && exporter != &flp_native_exporter) || cli_table_format_for(NULL, path) ||
           flp_pattern_fits("*.@(gz|zst)", path);
}

int cli_merge_traces(const struct cli_merge *request)
{
    if (request->tool)
        return cli_fail("--tool is for LLVM profiles, and these are traces");
    if (is_named_as_other_format(request->output))
        return cli_fail(
            "%s: traces merge into a .flowprof file; `flowprof convert --run` gives one "
            "of its runs in another format",
            request->output);
    struct cli_spool spool;
    int result = cli_spool_open(&spool, request->output, request->summary_only);
    if (result == CLI_GO_ON)
        result = merge(request, &spool);
    cli_spool_free(&spool);
    return result;
}
