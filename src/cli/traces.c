#include "cli/traces.h"

#include "formats/registry.h"
#include "model/fork.h"
#include "model/window.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Skipped in a folder. A script may quote enough of a trace to pass for a broken one. */
#define NO_TRACES "@(.*|*.py|*.ipynb|*.sh|*.md)"

struct reading {
    struct cli_traces *traces;
    const struct flp_importer *importer; /* NULL to tell by content */
    struct flp_import import;
    size_t files;
};

static const struct flp_rule damage = {
    .name = "damage",
    .severity = FLP_FAULT,
    .title = "files that are damaged or cut short",
    .advice = "Other findings may follow from what is lost. `convert` keeps what can be read."
};

int cli_traces_init(struct cli_traces *traces)
{
    *traces = (struct cli_traces){ .to = FLP_TIME_LIMIT };
    traces->view.catalog = &traces->catalog;
    struct flp_error err;
    return flp_catalog_init(&traces->catalog, &err) == FLP_OK ? CLI_GO_ON
                                                              : cli_fail("%s", err.message);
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
        { "json", 0, unless_lacked(command, CLI_REPORT_FLAGS, CLI_SWITCH), &traces->json, NULL,
          "print one JSON object" },
        { "all", 0, unless_lacked(command, CLI_REPORT_FLAGS, CLI_SWITCH), &traces->view.every_row,
          NULL, "print every row of long tables" },
        { "stage", 0, unless_lacked(command, CLI_NAME_FLAGS, CLI_WORDS), &traces->stages, "NAME",
          "show only this stage; may repeat" },
        { "source", 0, unless_lacked(command, CLI_NAME_FLAGS, CLI_WORDS), &traces->sources, "NAME",
          "show only this source; may repeat" },
        { "from", 0, unless_lacked(command, CLI_STRETCH_FLAGS, CLI_DURATION), &traces->from, "TIME",
          "skip the start of the trace, as in 2.5s" },
        { "to-time", 0, unless_lacked(command, CLI_STRETCH_FLAGS, CLI_DURATION), &traces->to,
          "TIME", "stop this long after its start" },
        { "format", 0, CLI_TEXT, &traces->format, "NAME",
          "read as this format, whatever the content" },
        { 0 },
    };
    const struct cli_syntax syntax = { command, own_options ? own_options : common,
                                       own_options ? common : NULL, false };
    const int result = cli_parse(&syntax, argv, &traces->paths);
    if (result == CLI_GO_ON && traces->paths.count == 0)
        return cli_fail("%s needs a file, as in `flowprof %s run.flowprof`", command->name,
                        command->name);
    if (result == CLI_GO_ON && traces->from >= traces->to)
        return cli_fail("--from must be earlier than --to-time");
    return result;
}

static int find_importer(const char *name, const struct flp_importer **importer)
{
    struct cli_guess guess = { .typed = name };
    char known[200] = "";
    for (size_t i = 0; (*importer = flp_importer_at(i)); i++) {
        if (strcmp((*importer)->name, name) == 0)
            return CLI_GO_ON;
        cli_guess_offer(&guess, (*importer)->name);
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s",
                 i ? ", " : "; the formats are ", (*importer)->name);
    }
    return cli_fail("cannot read `%s`%s", name, cli_guess_text(&guess, "", known));
}

static enum flp_status import(struct reading *reading, struct flp_input *in, bool only_if_trace,
                              struct flp_error *err)
{
    const struct flp_importer *wanted = reading->importer;
    const bool is_settled = !only_if_trace || (wanted && wanted->recognizes(in));
    const struct flp_importer *importer = is_settled ? wanted : flp_importer_for(in);
    if (only_if_trace && (!importer || (wanted && importer != wanted)))
        return FLP_OK;
    reading->files++;
    reading->traces->compressed |= in->decompressor != NULL;
    return flp_import_file(&reading->import, in, importer, err);
}

static int read_file(struct reading *reading, const char *path, bool only_if_trace)
{
    struct flp_input in;
    struct flp_error err;
    enum flp_status status = flp_input_open(&in, path, &err);
    if (status == FLP_OK)
        status = import(reading, &in, only_if_trace, &err);
    flp_input_close(&in);
    if (status == FLP_ERR_DAMAGED && reading->traces->damage)
        flp_findings_add(reading->traces->damage, &damage, 1, FLP_WHOLE_TRACE, "%s", err.message);
    else if (status != FLP_OK)
        cli_warn("%s", err.message);
    reading->traces->view.damaged |= status == FLP_ERR_DAMAGED;
    return status == FLP_OK || status == FLP_ERR_DAMAGED ? CLI_GO_ON : CLI_FAILED;
}

static int read_folder_entry(struct reading *reading, const char *folder, const char *name)
{
    char *path;
    if (asprintf(&path, "%s/%s", folder, name) < 0)
        return cli_fail("out of memory");
    struct stat file;
    const bool is_file = fnmatch(NO_TRACES, name, FNM_EXTMATCH) != 0 && stat(path, &file) == 0 &&
                         S_ISREG(file.st_mode);
    const int result = is_file ? read_file(reading, path, true) : CLI_GO_ON;
    free(path);
    return result;
}

static int read_folder(struct reading *reading, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return cli_fail("%s: cannot list: %m", folder);
    const size_t files_before = reading->files;
    int result = CLI_GO_ON;
    for (int i = 0; i < count; i++) {
        if (result == CLI_GO_ON)
            result = read_folder_entry(reading, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (result == CLI_GO_ON && reading->files == files_before)
        return cli_fail("%s: the folder holds no trace", folder);
    return result;
}

static int read_path(struct reading *reading, const char *path)
{
    struct stat file;
    const bool is_folder =
        strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
    return is_folder ? read_folder(reading, path) : read_file(reading, path, false);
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
    int result = *marks ? CLI_GO_ON : cli_fail("out of memory");
    for (size_t i = 0; result == CLI_GO_ON && i < names->count; i++)
        result = mark_named(view, names->at[i], sources, *marks);
    return result;
}

static int make_view(struct cli_traces *traces)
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
    struct flp_window window;
    flp_window_init(&window, traces->from, traces->to, consumer);
    const bool is_whole = traces->from == 0 && traces->to == FLP_TIME_LIMIT;
    traces->view.windowed = traces->catalog.is_excerpt = !is_whole;
    struct reading reading = { .traces = traces,
                               .import = { .catalog = &traces->catalog,
                                           .out = is_whole ? consumer : &window.consumer } };
    struct flp_fork fork;
    if (traces->for_executions) {
        flp_fork_init(&fork, &traces->catalog, traces->for_executions, reading.import.out);
        reading.import.out = &fork.consumer;
    }
    int result = traces->format ? find_importer(traces->format, &reading.importer) : CLI_GO_ON;
    for (size_t i = 0; result == CLI_GO_ON && i < traces->paths.count; i++)
        result = read_path(&reading, traces->paths.at[i]);
    struct flp_error err;
    if (result == CLI_GO_ON && flp_import_finish(&reading.import, &err) != FLP_OK)
        result = cli_fail("%s", err.message);
    flp_import_free(&reading.import);
    return result == CLI_GO_ON ? make_view(traces) : result;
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
    return cli_finish_page(page, traces->view.damaged ? CLI_DAMAGED : CLI_DONE);
}

void cli_traces_free(struct cli_traces *traces)
{
    free(traces->paths.at);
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
    int result = cli_traces_init(&traces);
    if (result == CLI_GO_ON)
        result = cli_traces_parse(&traces, command, NULL, argv);
    if (result == CLI_GO_ON)
        result = answer(&traces);
    cli_traces_free(&traces);
    return result;
}
