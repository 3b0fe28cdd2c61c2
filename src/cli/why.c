/* `flowprof why`: the causes of latency, for each path or for single items. */
#include "present/why/why.h"
#include "analysis/digest/restore.h"
#include "cli/why_job.h"

#include <ctype.h>

#define MAX_SLOWEST 100000

struct question {
    const char *item;
    char *item_source;
    uint64_t slowest;
    int64_t deadline; /* negative if there is none */
    struct flp_why_request request;
    struct flp_digest_request of_runs;
    struct cli_job_question of_job;
};

static int parse_item(struct question *question)
{
    const char *colon = strrchr(question->item, ':');
    const char *digits = colon ? colon + 1 : question->item;
    char *end;
    errno = 0;
    question->request.item_number = strtoull(digits, &end, 10);
    if (!isdigit((unsigned char)*digits) || *end || errno)
        return cli_fail("--item needs SOURCE:NUMBER or an id, not `%s`; --slowest lists some",
                        question->item);
    question->item_source =
        colon ? strndup(question->item, (size_t)(colon - question->item)) : NULL;
    question->request.item_source = question->item_source;
    question->request.wants_item = true;
    return colon && !question->item_source ? cli_fail_memory() : CLI_GO_ON;
}

static int make_request(struct question *question)
{
    if (question->item && question->slowest)
        return cli_fail("give either --item or --slowest");
    if (question->slowest > MAX_SLOWEST)
        return cli_fail("--slowest lists at most %d items", MAX_SLOWEST);
    if (question->deadline == 0)
        return cli_fail("--deadline must be above zero");
    question->request.deadline = FLP_MAX(question->deadline, 0);
    question->request.slowest = question->slowest;
    question->of_runs = (struct flp_digest_request){ true, question->request.deadline };
    return question->item ? parse_item(question) : CLI_GO_ON;
}

static bool pick_from(struct flp_journey_picks *picks, const struct flp_journey_list *list,
                      const struct flp_view *view)
{
    if (!flp_array_reserve(picks, picks->count + list->count))
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (flp_view_shows_source(view, list->at[i].source))
            picks->at[picks->count++] = list->at[i];
    return true;
}

static int pick(const struct question *question, const struct flp_why *why,
                const struct flp_view *view, struct flp_journey_picks *picks)
{
    bool ok = pick_from(picks, &why->wanted, view);
    for (size_t i = 0; ok && i < why->paths.count; i++)
        ok = pick_from(picks, &why->paths.at[i].slowest, view);
    if (!ok)
        return cli_fail_memory();
    flp_array_sort(picks, flp_journey_compare);
    if (question->slowest)
        picks->count = FLP_MIN(picks->count, question->slowest);
    if (question->item && picks->count == 0)
        return cli_fail(
            "no item `%s` was followed to a sink or a drop; --slowest lists some that were",
            question->item);
    return CLI_GO_ON;
}

static void print(struct flp_page *page, const struct question *question, const struct flp_why *why,
                  const struct flp_journey_picks *picks, const struct flp_view *view)
{
    if (picks->count == 0)
        flp_why_print(page, why, view);
    else if (question->slowest)
        flp_slowest_print(page, picks, view);
    for (size_t i = 0; question->item && i < picks->count; i++)
        flp_waterfall_print(page, &picks->at[i], view);
}

static int show(const struct cli_traces *traces, const struct question *question,
                const struct flp_why *why)
{
    struct flp_journey_picks picks = { 0 };
    struct flp_page page = flp_page_for(stdout);
    int result =
        question->item_source ? cli_traces_check_source(traces, question->item_source) : CLI_GO_ON;
    if (result == CLI_GO_ON)
        result = pick(question, why, &traces->view, &picks);
    if (result == CLI_GO_ON && traces->json)
        flp_why_write_json(stdout, why, &picks, &traces->view);
    else if (result == CLI_GO_ON)
        print(&page, question, why, &picks, &traces->view);
    free(picks.at);
    return result == CLI_GO_ON ? cli_traces_finish(traces, &page) : result;
}

static int explain_items(const struct cli_traces *traces, const struct question *question,
                         struct flp_explainer *explainer)
{
    if (question->of_job.step || question->of_job.rank || question->of_job.stints)
        return cli_fail("--step, --rank and --path are for PyTorch and Chakra traces");
    const struct flp_catalog *catalog = &traces->catalog;
    if (traces->view.runs && flp_catalog_is_execution(catalog))
        return cli_fail("a training job's steps are explained from its events, one run at a time; "
                        "pick one that has them with --run");
    struct flp_why why = { 0 };
    struct flp_error err;
    const enum flp_status status =
        traces->view.runs
            ? flp_why_of_digest(&why, &catalog->digest, catalog, question->request.deadline, &err)
            : flp_explainer_finish(explainer, &why, &err);
    const int result =
        status == FLP_OK ? show(traces, question, &why) : cli_fail("%s", err.message);
    flp_why_free(&why);
    return result;
}

static int explain_steps(const struct cli_traces *traces, const struct question *question,
                         const struct cli_job *job)
{
    if (question->item || question->slowest || question->request.deadline || traces->sources.count)
        return cli_fail("this trace has steps, which --step picks, and no items for --item, "
                        "--slowest, --deadline or --source");
    return cli_why_job(traces, job, &question->of_job);
}

static int answer(struct cli_traces *traces, const struct question *question)
{
    struct flp_explainer explainer;
    struct cli_job job;
    flp_explainer_init(&explainer, &traces->catalog, &question->request);
    traces->digests = question->item || question->slowest ? NULL : &question->of_runs;
    int result = cli_job_read(&job, traces, &explainer.consumer);
    if (result == CLI_GO_ON)
        result = job.is_present ? explain_steps(traces, question, &job)
                                : explain_items(traces, question, &explainer);
    cli_job_free(&job);
    flp_explainer_free(&explainer);
    return result;
}

static int run(const struct cli_command *self, char **argv)
{
    struct question question = { .deadline = -1 };
    const struct cli_option options[] = {
        { "slowest", 0, CLI_COUNT, &question.slowest, "N", "list the N slowest items" },
        { "item", 0, CLI_TEXT, &question.item, "ID", "draw one item's journey, as in cam2:17" },
        { "deadline", 0, CLI_DURATION, &question.deadline, "TIME",
          "count and explain the items later than this" },
        { "step", 0, CLI_TEXT, &question.of_job.step, "NAME",
          "of a training job, explain only this step, as in 3" },
        { "rank", 0, CLI_TEXT, &question.of_job.rank, "N",
          "end its steps on this rank, not on the last to finish" },
        { "path", 0, CLI_SWITCH, &question.of_job.stints, NULL, "list its critical path in order" },
        { 0 },
    };
    struct cli_traces traces;
    int result = cli_traces_parse(&traces, self, options, argv);
    if (result == CLI_GO_ON)
        result = make_request(&question);
    if (result == CLI_GO_ON)
        result = answer(&traces, &question);
    free(question.item_source);
    cli_traces_free(&traces);
    return result;
}

const struct cli_command cli_why = {
    .name = "why",
    .arguments = "[OPTION]... FILE...",
    .purpose = "Say why items were late, or what a training step waited for",
    .run = run,
};
