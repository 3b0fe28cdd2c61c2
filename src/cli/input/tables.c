#include "cli/input/tables.h"

#include "base/units.h"
#include "cli/common/progress.h"
#include "present/tables/run.h"
#include "present/tables/tabulator.h"

#include <limits.h>

#define OF_A_SUMMARY                                                                               \
    (1U << FLP_TABLE_RUNS | 1U << FLP_TABLE_METADATA | 1U << FLP_TABLE_STAGES |                    \
     1U << FLP_TABLE_PATHS)

struct filling {
    struct cli_runs runs;
    const struct cli_tables *tables;
    size_t summaries;
    uint64_t lost_events;
    bool has_events;
    struct flp_pairs caveats; /* the first of each kind */
};

/* A run's rows take the place of the copy of its events. */
struct row_writer {
    struct flp_writer writer;
    struct flp_tabulator tabulator;
};

static struct flp_tabulator *tabulator_of(void *writer)
{
    return &((struct row_writer *)writer)->tabulator;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    return flp_consume(&tabulator_of(self)->consumer, events, count, err);
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    return flp_consume_watermark(&tabulator_of(self)->consumer, time, err);
}

static enum flp_status finish_rows(struct flp_writer *self, struct flp_error *err)
{
    return flp_tabulator_finish(tabulator_of(self), err);
}

static void free_rows(struct flp_writer *self)
{
    flp_tabulator_free(tabulator_of(self));
    free(self);
}

static struct flp_writer *open_rows(const struct cli_runs *self, const struct flp_export *export)
{
    struct row_writer *rows = malloc(sizeof *rows);
    if (!rows)
        return NULL;
    flp_tabulator_init(&rows->tabulator, export->catalog,
                       ((const struct filling *)self)->tables->wanted, self->reading.from,
                       export->out);
    rows->writer = (struct flp_writer){ rows->tabulator.consumer, finish_rows, free_rows };
    rows->writer.consumer.events = on_events;
    rows->writer.consumer.watermark = on_watermark;
    return &rows->writer;
}

/* Damage that was found just now has been warned of. Fails only for want of memory. */
static bool note_caveats(struct filling *filling, const struct cli_digested_run *taken)
{
    const struct flp_pairs *metadata = &taken->run->metadata;
    filling->summaries += taken->run->is_summary;
    filling->has_events |= taken->digest->whole.at[0].events > 0;
    filling->lost_events =
        flp_add_saturating(filling->lost_events, taken->digest->whole.at[0].lost_events);
    for (size_t i = 0; i < metadata->count; i++) {
        const struct flp_pair *pair = &metadata->at[i];
        const bool is_news = flp_is_caveat(pair->key) &&
                             !flp_pairs_get(&filling->caveats, pair->key) &&
                             !(taken->damaged && strcmp(pair->key, FLP_FEATURE_DAMAGE) == 0);
        if (is_news && !flp_pairs_put(&filling->caveats, pair->key, pair->value))
            return false;
    }
    return true;
}

static void tell_caveats(const struct filling *filling)
{
    for (size_t i = 0; i < filling->caveats.count; i++)
        cli_warn("%s", filling->caveats.at[i].value);
    if (filling->lost_events)
        cli_warn("the recorder lost %s events, so rows are missing",
                 flp_show_count(filling->lost_events).text);
}

static int take_run(struct cli_runs *self, const struct cli_digested_run *taken)
{
    struct filling *filling = (struct filling *)self;
    if (!note_caveats(filling, taken))
        return cli_fail_memory();
    const off_t spooled = taken->copy ? ftello(taken->copy) : 0;
    struct flp_tabulated_run run = { self->seen, taken->run, taken->catalog, .spool = taken->copy };
    run.replayed = cli_progress_begin_errand("Writing rows", (uint64_t)FLP_MAX(spooled, 0));
    struct flp_error err;
    const enum flp_status status =
        flp_deliver_rows(&run, filling->tables->wanted, filling->tables->sink, &err);
    cli_progress_end_errand();
    return cli_require(status, &err);
}

/* The figures of several runs that were read as one look as plausible as any. */
static void warn_if_lumped(const char *path, const char *format)
{
    struct flp_file_groups groups = { 0 };
    if (cli_is_folder(path) && cli_group_folder(&groups, path, format) == CLI_GO_ON &&
        groups.count > 1)
        cli_warn("%s holds %zu runs, and was read as one; --separate keeps them apart", path,
                 groups.count);
    flp_file_groups_free(&groups);
}

static int read_runs(struct cli_runs *runs, struct cli_traces *traces, bool separate)
{
    const bool picks = cli_selection_is_set(&traces->selection);
    const int result = separate || picks ? cli_traces_read_runs(traces, runs)
                                         : cli_runs_read_parts(runs, &traces->paths);
    traces->view.damaged = runs->damaged;
    if (result == CLI_GO_ON && !separate && !picks && runs->seen == 1)
        warn_if_lumped(traces->paths.at[0], traces->format);
    if (result != CLI_GO_ON || runs->taken)
        return result;
    return cli_selection_fail(&traces->selection,
                              traces->paths.count > 1 ? "the input" : traces->paths.at[0],
                              picks && !runs->damaged ? runs->seen : 0);
}

int cli_tables_fill(const struct cli_tables *tables, struct cli_traces *traces)
{
    char temporary[PATH_MAX];
    snprintf(temporary, sizeof temporary, "%s/", flp_temporary_folder());
    const char *beside = tables->beside ? tables->beside : temporary;
    const bool needs_events = tables->wanted & ~OF_A_SUMMARY;
    struct filling filling = { { .take = take_run,
                                 .open_copy = open_rows,
                                 .reading = cli_traces_reading(traces),
                                 .selection = &traces->selection,
                                 .copies_beside = needs_events ? beside : NULL },
                               .tables = tables };
    const int result = read_runs(&filling.runs, traces, tables->separate);
    if (result == CLI_GO_ON && filling.summaries && needs_events)
        cli_warn("runs that are only summaries (%zu of %zu) have rows in `runs`, `metadata`, "
                 "`stages` and `paths` alone",
                 filling.summaries, filling.runs.taken);
    if (result == CLI_GO_ON && !filling.has_events && !cli_reading_is_whole(&filling.runs.reading))
        cli_warn("the trace holds no events in that stretch of time");
    if (result == CLI_GO_ON && tables->tells_caveats)
        tell_caveats(&filling);
    flp_pairs_free(&filling.caveats);
    return result;
}
