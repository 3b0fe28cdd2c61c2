#include "cli/input/picker.h"

static bool list_run(struct flp_provenance *provenance, const struct flp_run *run)
{
    struct flp_run *listed = flp_array_push(&provenance->runs);
    return listed && flp_run_copy(listed, run);
}

static int add_up(struct cli_runs *self, const struct cli_digested_run *taken)
{
    struct cli_picker *picker = FLP_CONTAINER(self, struct cli_picker, runs);
    struct flp_catalog *catalog = &picker->traces->catalog;
    struct flp_error err;
    if (!picker->pool && !(picker->pool = flp_pool_new(catalog)))
        return cli_fail_memory();
    if (picker->traces->provenance && !list_run(picker->traces->provenance, taken->run))
        return cli_fail_memory();
    catalog->format = flp_merged_carrier.name;
    return cli_require(flp_pool_add(picker->pool, taken->run, taken->catalog, taken->digest, &err),
                       &err);
}

static int fail_for_several(const struct flp_merged_reader *reader)
{
    return cli_fail(
        "%s: this needs one run, and not several; pick it with --run NAME or --run NUMBER, "
        "as `flowprof info` lists them",
        reader->in->path);
}

static int read_as_it_was(struct cli_picker *picker, struct flp_merged_reader *reader,
                          const struct flp_run *run)
{
    const struct cli_selection *selection = &picker->traces->selection;
    if (run->is_summary)
        return cli_fail(
            "%s holds only a summary of %s, and this needs its events; `summary`, `why` and "
            "`diff` do not",
            reader->in->path, run->name);
    if (picker->has_read_one || picker->pool ||
        (reader->count > 1 && !cli_selection_is_set(selection)))
        return fail_for_several(reader);
    picker->has_read_one = true;
    struct flp_error err;
    return cli_files_note(
        picker->files,
        flp_merged_read_run(reader, run, &picker->traces->catalog, picker->files->import.out, &err),
        &err);
}

static int visit(struct cli_merged_visitor *self, struct flp_merged_reader *reader,
                 struct flp_run *run)
{
    struct cli_picker *picker = FLP_CONTAINER(self, struct cli_picker, visitor);
    const struct cli_traces *traces = picker->traces;
    if (traces->selection.run)
        run->weight = 1;
    const bool is_alone =
        traces->selection.run || (reader->count == 1 && run->weight == 1 &&
                                  traces->paths.count == 1 && !cli_is_folder(traces->paths.at[0]));
    if (!traces->digests || (is_alone && !run->is_summary))
        return read_as_it_was(picker, reader, run);
    return picker->has_read_one ? fail_for_several(reader)
                                : cli_runs_take_merged(&picker->runs, reader, run, 1);
}

void cli_picker_init(struct cli_picker *picker, struct cli_traces *traces, struct cli_files *files)
{
    *picker = (struct cli_picker){
        .runs = { .take = add_up,
                  .selection = &traces->selection,
                  .reading = cli_traces_reading(traces) },
        .visitor = { .visit = visit, .selection = &traces->selection },
        .traces = traces,
        .files = files,
    };
    if (traces->digests)
        picker->runs.request = *traces->digests;
}

int cli_picker_read_merged(struct cli_picker *picker, struct flp_input *in)
{
    picker->is_used = true;
    return cli_merged_visit(&picker->visitor, in);
}

int cli_picker_read_all(struct cli_picker *picker)
{
    picker->is_used = true;
    return cli_traces_read_runs(picker->traces, &picker->runs);
}

static int finish(struct cli_picker *picker)
{
    struct cli_traces *traces = picker->traces;
    const size_t seen = picker->runs.seen + picker->visitor.seen;
    traces->view.damaged |= picker->runs.damaged || picker->visitor.damaged;
    traces->view.runs = picker->runs.taken;
    if (!picker->pool && !picker->has_read_one)
        return cli_selection_fail(
            &traces->selection, traces->paths.count > 1 ? "the input" : traces->paths.at[0],
            cli_selection_is_set(&traces->selection) && !traces->view.damaged ? seen : 0);
    struct flp_error err;
    return !picker->pool || flp_pool_finish(picker->pool, &err) == FLP_OK
               ? CLI_GO_ON
               : cli_fail("%s", err.message);
}

int cli_picker_end(struct cli_picker *picker, int result)
{
    if (result == CLI_GO_ON && picker->is_used)
        result = finish(picker);
    flp_pool_free(picker->pool);
    return result;
}
