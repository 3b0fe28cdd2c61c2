/* `flowprof why` on an execution trace. */
#include "analysis/figures.h"
#include "present/job/critical_path.h"
#include "present/text/table.h"

/* Unless every row is asked for. */
#define MAX_ROWS 12
#define MAX_RANKS_NAMED 4

enum place { HOST, DEVICE, NETWORK, NOWHERE, PLACES };

static const struct {
    enum place place;
    const char *meaning;
} kinds[FLP_STINT_KINDS] = {
    [FLP_STINT_OPERATOR] = { HOST, "host, in operators" },
    [FLP_STINT_RUNTIME] = { HOST, "host, calling the device" },
    [FLP_STINT_BETWEEN] = { HOST, "host, between operators" },
    [FLP_STINT_KERNEL] = { DEVICE, "device, computing" },
    [FLP_STINT_MEMORY] = { DEVICE, "copying or filling memory" },
    [FLP_STINT_TRANSFER] = { NETWORK, "transfer between ranks" },
    [FLP_STINT_EXCHANGE] = { NETWORK, "transfer, or waiting for a rank" },
    [FLP_STINT_HANDOFF] = { DEVICE, "starting work, or waking after it" },
    [FLP_STINT_UNKNOWN] = { NOWHERE, "not shown by the trace" },
};

const char *flp_stint_kind_meaning(uint32_t kind)
{
    return kinds[kind].meaning;
}

static int64_t time_in(const int64_t by_kind[FLP_STINT_KINDS], enum place place)
{
    int64_t ns = 0;
    for (size_t kind = 0; kind < FLP_STINT_KINDS; kind++)
        ns += kinds[kind].place == place ? by_kind[kind] : 0;
    return ns;
}

static struct flp_shown share_of(const struct flp_critical_path *path, int64_t ns)
{
    return flp_show_percent(flp_ratio((uint64_t)ns, (uint64_t)path->ns));
}

/* The index of the next largest value above zero after `previous`, which starts as SIZE_MAX. */
static size_t next_largest(const int64_t *values, size_t count, size_t previous)
{
    size_t next = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        const bool follows = previous == SIZE_MAX || values[i] < values[previous] ||
                             (values[i] == values[previous] && i > previous);
        if (follows && values[i] > (next == SIZE_MAX ? 0 : values[next]))
            next = i;
    }
    return next;
}

static void say_ranks(struct flp_page *page, const struct flp_critical_path *path)
{
    const struct flp_job *job = path->world->job;
    char listed[MAX_RANKS_NAMED * 40 + 1] = "";
    size_t used = 0, rank = next_largest(path->by_rank, job->ranks.count, SIZE_MAX);
    for (size_t i = 0; i < MAX_RANKS_NAMED && rank != SIZE_MAX; i++) {
        used +=
            (size_t)snprintf(listed + used, sizeof listed - used, "%srank %u (%.5s)", i ? ", " : "",
                             job->ranks.at[rank], share_of(path, path->by_rank[rank]).text);
        rank = next_largest(path->by_rank, job->ranks.count, rank);
    }
    flp_page_say(page, FLP_PLAIN, "It runs through %s%s.", listed,
                 rank == SIZE_MAX ? "" : " and others");
}

void flp_critical_path_say_verdict(struct flp_page *page, const struct flp_critical_path *path)
{
    static const char *const phrases[PLACES] = { "on the host", "on the device", "in communication",
                                                 "where the trace does not show why" };
    if (path->ns == 0) {
        flp_page_say(page, FLP_BOLD, "%s, so there is no critical path.",
                     path->steps.count || path->world->job->times == FLP_TIMES_NONE
                         ? "Nothing in the trace has a known length"
                         : "No whole step or node is left to explain");
        return;
    }
    int64_t by_place[PLACES];
    for (size_t place = 0; place < PLACES; place++)
        by_place[place] = time_in(path->by_kind, (enum place)place);
    const size_t most = next_largest(by_place, PLACES, SIZE_MAX) % PLACES;
    flp_page_say(page, FLP_BOLD, "The critical path of %s takes %s, and %s of it is spent %s.",
                 path->steps.count > 1     ? "the mean step"
                 : path->steps.at[0].stage ? "the step"
                                           : "the whole trace",
                 flp_show_ns(flp_critical_path_mean(path, path->ns)).text,
                 share_of(path, by_place[most]).text, phrases[most]);
    if (path->world->job->ranks.count > 1)
        say_ranks(page, path);
}

static void print_kinds(struct flp_page *page, const struct flp_critical_path *path)
{
    static const struct flp_table_column columns[] = {
        { "part", FLP_TEXT }, { "mean", 0 }, { "share", 0 }, { "which is", FLP_TEXT | FLP_OPTIONAL }
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t kind = SIZE_MAX;
         (kind = next_largest(path->by_kind, FLP_STINT_KINDS, kind)) != SIZE_MAX;) {
        flp_table_text(&table, "%s", flp_stint_kind_name((uint32_t)kind));
        flp_table_ns(&table, flp_critical_path_mean(path, path->by_kind[kind]));
        flp_table_figure(&table, share_of(path, path->by_kind[kind]));
        flp_table_text(&table, "%s", kinds[kind].meaning);
    }
    flp_table_print(&table);
}

static void print_causes(struct flp_page *page, const struct flp_critical_path *path,
                         const struct flp_view *view)
{
    static const struct flp_table_column columns[] = { { "part", 0 },
                                                       { "mean", 0 },
                                                       { "share", 0 },
                                                       { "longest", FLP_OPTIONAL },
                                                       { "stage", FLP_TEXT } };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < path->causes.count; i++) {
        const struct flp_path_cause *cause = &path->causes.at[i];
        if ((!cause->stage && cause->kind != FLP_STINT_BETWEEN) ||
            !flp_view_shows_stage(view, cause->stage) ||
            !flp_table_admits(&table, flp_view_rows(view, MAX_ROWS)))
            continue;
        flp_table_text(&table, "%s", flp_stint_kind_name(cause->kind));
        flp_table_ns(&table, flp_critical_path_mean(path, cause->ns));
        flp_table_figure(&table, share_of(path, cause->ns));
        flp_table_ns(&table, cause->longest_ns);
        flp_table_text(&table, "%s",
                       flp_view_label_or(view, cause->stage, "(in no operator or range)"));
    }
    flp_table_print(&table);
}

static void print_steps(struct flp_page *page, const struct flp_critical_path *path,
                        const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "step", FLP_TEXT }, { "ends on rank", FLP_OPTIONAL }, { "time", 0 },    { "host", 0 },
        { "device", 0 },      { "communication", 0 },           { "unknown", 0 },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < path->steps.count; i++) {
        if (!flp_table_admits(&table, flp_view_rows(view, MAX_ROWS)))
            continue;
        const struct flp_step_path *step = &path->steps.at[i];
        flp_table_text(&table, "%s", flp_view_label(view, step->stage));
        flp_table_text(&table, "%u", path->world->job->ranks.at[step->rank]);
        flp_table_ns(&table, step->ns);
        for (size_t place = 0; place < PLACES; place++)
            flp_table_ns(&table, time_in(step->by_kind, (enum place)place));
    }
    flp_table_print(&table);
}

/* Unless every row is asked for, stints on one rank and in one place are a row, named by the
 * longest. */
static void print_stints(struct flp_page *page, const struct flp_critical_path *path,
                         const struct flp_step_path *step, const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "at", 0 }, { "for", 0 }, { "rank", 0 }, { "part", 0 }, { "stage", FLP_TEXT }
    };
    struct flp_table table = FLP_TABLE(page, columns);
    int64_t at = 0;
    for (const struct flp_stint *stint = step->stints.at, *end = stint + step->stints.count;
         stint < end;) {
        const struct flp_stint *first = stint++, *longest = first;
        int64_t ns = first->ns;
        for (; !view->every_row && stint < end && stint->rank == first->rank &&
               kinds[stint->kind].place == kinds[first->kind].place;
             stint++) {
            ns += stint->ns;
            longest = stint->ns > longest->ns ? stint : longest;
        }
        flp_table_ns(&table, at);
        flp_table_ns(&table, ns);
        flp_table_text(&table, "%u", path->world->job->ranks.at[first->rank]);
        flp_table_text(&table, "%s", flp_stint_kind_name(longest->kind));
        flp_table_text(&table, "%s%s", flp_view_label_or(view, longest->stage, ""),
                       stint - first == 1 ? ""
                       : longest->stage   ? " and more"
                                          : "(several)");
        at += ns;
    }
    flp_table_print(&table);
}

void flp_critical_path_print_tables(struct flp_page *page, const struct flp_critical_path *path,
                                    const struct flp_view *view)
{
    print_kinds(page, path);
    print_causes(page, path, view);
    if (path->steps.count > 1)
        print_steps(page, path, view);
}

void flp_critical_path_print(struct flp_page *page, const struct flp_critical_path *path,
                             const struct flp_view *view)
{
    flp_critical_path_say_verdict(page, path);
    if (path->ns > 0)
        flp_critical_path_print_tables(page, path, view);
    for (size_t i = 0; i < path->steps.count; i++)
        if (path->steps.at[i].stints.count)
            print_stints(page, path, &path->steps.at[i], view);
    flp_page_gap(page);
    struct flp_caveats caveats = { .page = page };
    flp_caveats_of_input(&caveats, view);
    flp_caveats_of_world(&caveats, path->world);
}
