#include "cli/input/sitting.h"

#include "analysis/digest/restore.h"
#include "cli/common/output.h"
#include "formats/native/exporter.h"
#include "model/features.h"
#include "model/scopes.h"

static int begin_copy(struct cli_sitting *sitting, const char *beside)
{
    sitting->export = (struct flp_export){ .out = cli_output_scratch(beside),
                                           .path = beside,
                                           .catalog = &sitting->catalog };
    if (!sitting->export.out)
        return cli_fail("%s: cannot create: %m", beside);
    const struct cli_runs *runs = sitting->runs;
    sitting->writer = runs->open_copy ? runs->open_copy(runs, &sitting->export)
                                      : flp_native_exporter.open(&sitting->export);
    if (!sitting->writer)
        return cli_fail_memory();
    flp_sequence_init(&sitting->sequence, &sitting->writer->consumer);
    flp_tee_init(&sitting->tee, sitting->digester->consumer, &sitting->sequence.consumer);
    return CLI_GO_ON;
}

int cli_sitting_begin(struct cli_sitting *sitting, const struct cli_runs *runs, bool is_summary)
{
    *sitting = (struct cli_sitting){ .runs = runs };
    if (flp_catalog_init(&sitting->catalog, NULL) != FLP_OK ||
        !(sitting->digester = malloc(sizeof *sitting->digester)))
        return cli_fail_memory();
    flp_digester_init(sitting->digester, &sitting->catalog, &runs->request);
    const int result =
        runs->copies_beside && !is_summary ? begin_copy(sitting, runs->copies_beside) : CLI_GO_ON;
    return result == CLI_GO_ON ? cli_files_begin(&sitting->files, &runs->reading, &sitting->catalog,
                                                 sitting->writer ? &sitting->tee.consumer
                                                                 : sitting->digester->consumer)
                               : result;
}

static bool note_caveats(const struct cli_sitting *sitting, struct flp_run *run)
{
    return (!sitting->files.damaged ||
            flp_pairs_put(
                &run->metadata, FLP_FEATURE_DAMAGE,
                "A run was damaged or cut short, and counts as far as it could be read.")) &&
           (!run->is_summary || !sitting->runs->request.deadline ||
            flp_pairs_put(
                &run->metadata, FLP_FEATURE_DEADLINE,
                "In a summary, an item within 1% of the deadline may count on either side."));
}

static enum flp_status make_digest(struct cli_sitting *sitting, bool is_summary,
                                   struct flp_error *err)
{
    struct flp_catalog *catalog = &sitting->catalog;
    const int64_t deadline = sitting->runs->request.deadline;
    if (is_summary)
        return !deadline || flp_digest_set_deadline(&catalog->digest, deadline)
                   ? FLP_OK
                   : flp_fail_memory(err);
    enum flp_status status =
        sitting->writer ? sitting->writer->finish(sitting->writer, err) : FLP_OK;
    if (status == FLP_OK)
        status = flp_digester_finish(sitting->digester, &catalog->digest, err);
    return status != FLP_OK || flp_scopes_forget_pids(catalog) ? status : flp_fail_memory(err);
}

static void free_consumers(struct cli_sitting *sitting)
{
    if (sitting->digester)
        flp_digester_free(sitting->digester);
    free(sitting->digester);
    if (sitting->writer)
        sitting->writer->free(sitting->writer);
    sitting->digester = NULL;
    sitting->writer = NULL;
}

int cli_sitting_finish(struct cli_sitting *sitting, struct flp_run *run)
{
    struct flp_error err;
    const enum flp_status status = make_digest(sitting, run->is_summary, &err);
    free_consumers(sitting);
    if (status != FLP_OK)
        return cli_fail("%s", err.message);
    return cli_require_memory(note_caveats(sitting, run));
}

void cli_sitting_free(struct cli_sitting *sitting)
{
    free_consumers(sitting);
    if (sitting->export.out)
        fclose(sitting->export.out);
    flp_catalog_free(&sitting->catalog);
}
