#include "cli/input/traces.h"

#include "cli/common/budget.h"
#include "cli/common/guess.h"
#include "cli/common/progress.h"
#include "cli/input/picker.h"
#include "model/fork.h"
#include "model/tee.h"

#include <stdlib.h>

/* It points into itself. */
struct reading {
    struct cli_files files;
    struct cli_picker picker;
    bool has_plain; /* a file that was not merged has been read */
};

int cli_traces_init(struct cli_traces *traces)
{
    *traces = (struct cli_traces){ .to = FLP_TIME_LIMIT };
    traces->view.catalog = &traces->catalog;
    struct flp_error err;
    return cli_require(flp_catalog_init(&traces->catalog, &err), &err);
}

static enum cli_value_kind unless_lacked(const struct cli_command *command,
                                         enum cli_common_flags flags, enum cli_value_kind kind)
{
    return command->lacks & flags ? CLI_LACKED : kind;
}

int cli_traces_parse(struct cli_traces *traces, const struct cli_command *command,
                     const struct cli_option *own_options, char **argv)
{
    const struct cli_option common[] = {
        { "json", 0, unless_lacked(command, CLI_JSON_FLAG, CLI_SWITCH), &traces->json, NULL,
          "print one JSON object" },
        { "all", 0, unless_lacked(command, CLI_ROWS_FLAG, CLI_SWITCH), &traces->view.every_row,
          NULL, "print every row of long tables" },
        { "stage", 0, unless_lacked(command, CLI_NAME_FLAGS, CLI_WORDS), &traces->stages, "NAME",
          "show only this stage; may repeat" },
        { "source", 0, unless_lacked(command, CLI_NAME_FLAGS, CLI_WORDS), &traces->sources, "NAME",
          "show only this source; may repeat" },
        { "from", 0, unless_lacked(command, CLI_STRETCH_FLAGS, CLI_DURATION), &traces->from, "TIME",
          "skip the start of the trace, as in 2.5s" },
        { "to-time", 0, unless_lacked(command, CLI_STRETCH_FLAGS, CLI_DURATION), &traces->to,
          "TIME", "stop this long after its start" },
        { "where", 0, CLI_WORDS, &traces->selection.where, "KEY=VALUE",
          "of separate runs, take those with this metadata; may repeat" },
        { "run", 0, CLI_TEXT, &traces->selection.run, "NAME",
          "of a merged file, take only this run, by name or number" },
        cli_format_option(&traces->format),
        CLI_BUDGET_OPTIONS,
        { 0 },
    };
    const struct cli_syntax syntax = { command, own_options, common, false };
    int result = cli_traces_init(traces);
    if (result == CLI_GO_ON)
        result = cli_parse(&syntax, argv, &traces->paths);
    if (result == CLI_GO_ON && traces->paths.count == 0 && !command->counts_its_files)
        return cli_fail("%s needs a file, as in `flowprof %s run.flowprof`", command->name,
                        command->name);
    if (result == CLI_GO_ON && traces->from >= traces->to)
        return cli_fail("--from must be earlier than --to-time");
    return result == CLI_GO_ON ? cli_selection_check(&traces->selection) : result;
}

static int read_input(struct reading *reading, struct flp_input *in)
{
    const bool is_merged = flp_merged_recognizes(in);
    if (is_merged ? reading->has_plain : reading->picker.is_used)
        return cli_fail_for_mixing(in->path);
    if (is_merged)
        return cli_picker_read_merged(&reading->picker, in);
    if (cli_selection_is_set(reading->picker.runs.selection))
        return cli_fail("%s is not a merged file, so it has no runs to pick from", in->path);
    reading->has_plain = true;
    return cli_files_take(&reading->files, in);
}

static int read_file(struct reading *reading, const char *path)
{
    struct flp_input in;
    int result = cli_open_trace(&in, path);
    if (result == CLI_GO_ON)
        result = read_input(reading, &in);
    flp_input_close(&in);
    return result;
}

static int read_paths(struct reading *reading, const struct cli_traces *traces)
{
    if (traces->digests && traces->selection.where.count && !traces->selection.run)
        return cli_picker_read_all(&reading->picker);
    struct flp_paths files = { 0 };
    int result = cli_list_files(&files, &traces->paths, reading->files.importer);
    for (size_t i = 0; result == CLI_GO_ON && i < files.count; i++)
        result = read_file(reading, files.at[i]);
    flp_paths_free(&files);
    return result;
}

int cli_traces_read_runs(const struct cli_traces *traces, struct cli_runs *runs)
{
    struct cli_input *inputs = calloc(traces->paths.count, sizeof *inputs);
    if (!inputs)
        return cli_fail_memory();
    for (size_t i = 0; i < traces->paths.count; i++)
        inputs[i] = (struct cli_input){ traces->paths.at[i], 1 };
    const int result = cli_runs_read(runs, inputs, traces->paths.count);
    free(inputs);
    return result;
}

static int mark_named(const struct flp_view *view, const char *wanted, bool sources, bool *marks)
{
    struct cli_guess guess = { .typed = wanted };
    bool found = false;
    for (uint32_t id = 1; id < view->catalog->names.count; id++) {
        const struct flp_name *name = &view->catalog->names.at[id];
        if (name->kind != FLP_NAME_STAGE || (sources && !flp_catalog_is_source(view->catalog, id)))
            continue;
        if (flp_name_answers_to(name, wanted))
            found = marks[id] = true;
        cli_guess_offer(&guess, name->name);
    }
    return found ? CLI_GO_ON
                 : cli_fail("no %s is called `%s`%s", sources ? "source" : "stage", wanted,
                            cli_guess_text(&guess, "", "; `flowprof summary --all` lists them"));
}

static int select_names(const struct flp_view *view, const struct cli_words *names, bool sources,
                        bool **marks)
{
    if (names->count == 0)
        return CLI_GO_ON;
    *marks = calloc(view->catalog->names.count, sizeof **marks);
    int result = *marks ? CLI_GO_ON : cli_fail_memory();
    for (size_t i = 0; result == CLI_GO_ON && i < names->count; i++)
        result = mark_named(view, names->at[i], sources, *marks);
    return result;
}

int cli_traces_make_view(struct cli_traces *traces)
{
    struct flp_view *view = &traces->view;
    struct flp_error err;
    if (flp_labels_make(&view->labels, &traces->catalog, &err) != FLP_OK)
        return cli_fail("%s", err.message);
    const int result = select_names(view, &traces->stages, false, &view->stages);
    return result == CLI_GO_ON ? select_names(view, &traces->sources, true, &view->sources)
                               : result;
}

int cli_traces_read(struct cli_traces *traces, struct flp_consumer *consumer)
{
    const struct cli_reading asked = cli_traces_reading(traces);
    struct reading reading = { 0 };
    int result = cli_files_begin(&reading.files, &asked, &traces->catalog, consumer);
    reading.files.damage = traces->damage;
    struct flp_fork fork;
    struct flp_tee both;
    if (traces->for_executions) {
        flp_tee_init(&both, traces->for_executions, reading.files.import.out);
        flp_fork_init(&fork, &traces->catalog,
                      traces->shares_executions ? &both.consumer : traces->for_executions,
                      reading.files.import.out);
        reading.files.import.out = &fork.consumer;
    }
    cli_picker_init(&reading.picker, traces, &reading.files);
    if (result == CLI_GO_ON)
        result = read_paths(&reading, traces);
    result = cli_files_end(&reading.files, result);
    cli_progress_end();
    traces->view.windowed = !cli_reading_is_whole(&asked);
    traces->view.damaged = reading.files.damaged;
    traces->compressed = reading.files.compressed;
    result = cli_picker_end(&reading.picker, result);
    return result == CLI_GO_ON ? cli_traces_make_view(traces) : result;
}

int cli_traces_check_source(const struct cli_traces *traces, const char *name)
{
    bool *marks = NULL;
    const int result =
        select_names(&traces->view, &(struct cli_words){ &name, 1, 1 }, true, &marks);
    free(marks);
    return result;
}

int cli_traces_finish(const struct cli_traces *traces, const struct flp_page *page)
{
    return cli_finish_page(page, cli_traces_exit_code(traces));
}

void cli_traces_free(struct cli_traces *traces)
{
    free(traces->paths.at);
    free(traces->selection.where.at);
    free(traces->stages.at);
    free(traces->sources.at);
    free(traces->view.stages);
    free(traces->view.sources);
    flp_labels_free(&traces->view.labels);
    flp_catalog_free(&traces->catalog);
}

int cli_traces_run(const struct cli_command *command, char **argv,
                   int (*answer)(struct cli_traces *traces))
{
    struct cli_traces traces;
    int result = cli_traces_parse(&traces, command, NULL, argv);
    if (result == CLI_GO_ON)
        result = answer(&traces);
    cli_traces_free(&traces);
    return result;
}
