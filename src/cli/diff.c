/* `flowprof diff`: what changed between two sets of runs. */
#include "present/html/diff.h"
#include "analysis/diff/differ.h"
#include "base/pattern.h"
#include "cli/common/guess.h"
#include "cli/common/output.h"
#include "cli/input/runs.h"
#include "cli/input/traces.h"
#include "present/html/document.h"

struct request {
    struct cli_traces traces;
    struct cli_words rule_texts;
    struct cli_selection selections[FLP_SIDES];
    bool markdown, html;
    const char *output;
    FLP_ARRAY(struct flp_diff_rule) rules;
};

struct side_reader {
    struct cli_runs runs;
    struct flp_differ *differ;
    enum flp_side side;
};

static int take_run(struct cli_runs *self, const struct cli_digested_run *run)
{
    const struct side_reader *reader = (struct side_reader *)self;
    struct flp_error err;
    return cli_require(flp_differ_add(reader->differ, reader->side, run->run, run->catalog,
                                      run->digest, run->damaged, &err),
                       &err);
}

static int read_side(struct request *request, struct flp_differ *differ, enum flp_side side)
{
    struct cli_traces *traces = &request->traces;
    const char *path = traces->paths.at[side];
    struct side_reader reader = { .runs = { .take = take_run,
                                            .request.with_causes = true,
                                            .selection = &request->selections[side],
                                            .leaves_out_repeats = true,
                                            .reading = cli_traces_reading(traces) },
                                  .differ = differ,
                                  .side = side };
    const int result = cli_runs_read(&reader.runs, &(struct cli_input){ path, 1 }, 1);
    traces->view.damaged |= reader.runs.damaged;
    return result == CLI_GO_ON && reader.runs.taken == 0
               ? cli_selection_fail(reader.runs.selection, path, reader.runs.seen)
               : result;
}

static int refuse_rule(const struct flp_diff_rule *rule, const struct flp_catalog *catalog)
{
    if (!*rule->name)
        return cli_fail("--fail-if `%s`: these runs have no such figure; where no items flow, name "
                        "a stage, as in 'mean(STAGE)>+10%%', or use 'step>+5%%' or "
                        "'duration>+10%%'",
                        rule->text);
    struct cli_guess guess = { .typed = rule->name };
    for (size_t id = 1; id < catalog->names.count; id++)
        if (!flp_name_answers_to(&catalog->names.at[id], rule->name))
            cli_guess_offer(&guess, catalog->names.at[id].name);
    return cli_fail("--fail-if `%s`: nothing called `%s` has a figure of %s%s", rule->text,
                    rule->name, flp_diff_measure_name(rule->measure),
                    cli_guess_text(&guess, "", "; `flowprof diff --all` lists the figures"));
}

/* Fails only for want of memory. */
static bool write_diff(const struct request *request, const struct flp_diff *diff, FILE *out)
{
    const struct cli_traces *traces = &request->traces;
    struct flp_page page = request->html ? flp_html_page(out)
                           : request->markdown
                               ? (struct flp_page){ out, SIZE_MAX, .is_markdown = true }
                               : flp_page_for(out);
    if (traces->json)
        flp_diff_write_json(out, diff, &traces->view);
    else if (request->html)
        flp_diff_write_html(&page, diff, &traces->view, traces->paths.at);
    else
        flp_diff_print(&page, diff, &traces->view);
    return !page.failed;
}

static int show(const struct request *request, const struct flp_diff *diff)
{
    struct cli_output output = { 0 };
    struct flp_error err;
    enum flp_status status = cli_output_open(&output, request->output, &err);
    if (status == FLP_OK)
        status = write_diff(request, diff, output.stream) ? cli_output_commit(&output, &err)
                                                          : flp_fail_memory(&err);
    cli_output_discard(&output);
    if (status != FLP_OK)
        return cli_fail("%s", err.message);
    return diff->has_failed ? CLI_FAULT : cli_traces_exit_code(&request->traces);
}

static int conclude(const struct request *request, struct flp_differ *differ)
{
    for (size_t i = 0; i < request->rules.count; i++) {
        const struct flp_diff_rule *rule = &request->rules.at[i];
        if (!flp_differ_knows(differ, rule))
            return refuse_rule(rule, differ->catalog);
        /* What a rule names may be new, but a baseline with no path at all would pass anything. */
        if (!*rule->name && !flp_differ_has_baseline(differ, rule))
            return cli_fail("--fail-if `%s`: %s has no such figure to compare with; see what "
                            "`flowprof summary` says of it",
                            rule->text, request->traces.paths.at[FLP_OLD]);
    }
    struct flp_diff diff;
    struct flp_error err;
    enum flp_status status = flp_differ_finish(differ, &diff, &err);
    if (status == FLP_OK)
        status = flp_differ_check(differ, request->rules.at, request->rules.count, &diff, &err);
    const int result = status == FLP_OK ? show(request, &diff) : cli_fail("%s", err.message);
    flp_diff_free(&diff);
    return result;
}

static int answer(struct request *request)
{
    struct flp_differ differ = { .catalog = &request->traces.catalog };
    int result = read_side(request, &differ, FLP_OLD);
    if (result == CLI_GO_ON)
        result = read_side(request, &differ, FLP_NEW);
    if (result == CLI_GO_ON)
        result = cli_traces_make_view(&request->traces);
    if (result == CLI_GO_ON)
        result = conclude(request, &differ);
    flp_differ_free(&differ);
    return result;
}

static int parse_rules(struct request *request)
{
    for (size_t i = 0; i < request->rule_texts.count; i++) {
        struct flp_diff_rule *rule = flp_array_push(&request->rules);
        struct flp_error err;
        if (!rule)
            return cli_fail_memory();
        if (flp_diff_rule_parse(rule, request->rule_texts.at[i], &err) != FLP_OK)
            return cli_fail("--fail-if %s", err.message);
    }
    return CLI_GO_ON;
}

/* --where and --run hold for both sides. */
static int complete_selection(struct cli_selection *side, const struct cli_selection *both)
{
    side->run = both->run;
    for (size_t i = 0; i < both->where.count; i++)
        if (!cli_words_add(&side->where, both->where.at[i]))
            return cli_fail_memory();
    return cli_selection_check(side);
}

static void follow_suffix(struct request *request)
{
    request->traces.json = flp_pattern_fits("*.json", request->output);
    request->markdown = flp_pattern_fits("*.md", request->output);
    request->html = flp_pattern_fits("*.htm?(l)", request->output);
}

static int check(struct request *request)
{
    const struct cli_traces *traces = &request->traces;
    if (traces->paths.count != FLP_SIDES)
        return cli_fail("diff needs two files or folders, the old and the new, and got %zu; put "
                        "each side's runs in a folder",
                        traces->paths.count);
    if (strcmp(traces->paths.at[FLP_OLD], "-") == 0 && strcmp(traces->paths.at[FLP_NEW], "-") == 0)
        return cli_fail("only one side can come from standard input");
    if (traces->json + request->markdown + request->html > 1)
        return cli_fail("give only one of --json, --markdown and --html");
    if (request->output && !traces->json && !request->markdown && !request->html)
        follow_suffix(request);
    if (cli_output_is_among(request->output, &traces->paths))
        return cli_fail_for_overwriting(request->output);
    int result = parse_rules(request);
    for (int side = 0; result == CLI_GO_ON && side < FLP_SIDES; side++)
        result = complete_selection(&request->selections[side], &traces->selection);
    return result;
}

static int run(const struct cli_command *self, char **argv)
{
    struct request request = { .output = "-" };
    const struct cli_option options[] = {
        { "fail-if", 0, CLI_WORDS, &request.rule_texts, "RULE",
          "exit with 1 on a change such as 'p99>+10%'; may repeat" },
        { "old-where", 0, CLI_WORDS, &request.selections[FLP_OLD].where, "KEY=VALUE",
          "as --where, for the old side alone" },
        { "new-where", 0, CLI_WORDS, &request.selections[FLP_NEW].where, "KEY=VALUE",
          "as --where, for the new side alone" },
        { "markdown", 0, CLI_SWITCH, &request.markdown, NULL, "print Markdown" },
        { "html", 0, CLI_SWITCH, &request.html, NULL, "print one page of HTML that opens offline" },
        { "output", 'o', CLI_TEXT, &request.output, "FILE",
          "write here; .json, .md and .html set the form" },
        { 0 },
    };
    int result = cli_traces_parse(&request.traces, self, options, argv);
    if (result == CLI_GO_ON)
        result = check(&request);
    if (result == CLI_GO_ON)
        result = answer(&request);
    for (int side = 0; side < FLP_SIDES; side++)
        free(request.selections[side].where.at);
    free(request.rule_texts.at);
    free(request.rules.at);
    cli_traces_free(&request.traces);
    return result;
}

static void explain_rules(void)
{
    puts("\nEach side is a file, a merged file or a folder of runs; five runs a side is a good "
         "start.\n"
         "A rule limits the change in fps, p50, p99, mean, drops, duration or step:\n"
         "  'p99>+10%'  'fps(cam2)<-5%'  'mean(decoder)>+2ms'  'drops>+1pp'  drops");
}

const struct cli_command cli_diff = {
    .name = "diff",
    .arguments = "[OPTION]... OLD NEW",
    .purpose = "Say what changed between two sets of runs, and how sure that is",
    .run = run,
    .counts_its_files = true,
    .print_more_help = explain_rules,
};
