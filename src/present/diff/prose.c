/* The sentences of a diff. */
#include "analysis/why/cause.h"
#include "present/diff/diff.h"

#include <math.h>

#define TOO_SMALL_TO_SHOW 0.0005
#define MAX_LISTED 8 /* of a rule's checks, or of the paths that come and go */

struct clause {
    char text[1024];
};

#define CLAUSE(clause, ...) snprintf((clause).text, sizeof(clause).text, __VA_ARGS__)

static struct clause figure_name(const struct flp_view *view, struct flp_facet facet,
                                 enum flp_diff_measure measure)
{
    struct clause clause;
    const char *name = flp_view_label(view, facet.name), *what = flp_diff_measure_name(measure);
    if (facet.kind == FLP_FACET_RUN)
        CLAUSE(clause, measure == FLP_DIFF_DROPS  ? "the share of items dropped"
                       : measure == FLP_DIFF_STEP ? "the step time"
                                                  : "the duration");
    else if (facet.kind == FLP_FACET_PATH)
        CLAUSE(clause, "the %s%s from `%.300s` to `%.300s`",
               measure == FLP_DIFF_FPS ? "frame rate" : what,
               measure == FLP_DIFF_FPS ? "" : " latency", name, flp_view_label(view, facet.other));
    else if (facet.kind == FLP_FACET_SOURCE)
        CLAUSE(clause, "the share of items from `%.300s` dropped", name);
    else if (measure == FLP_DIFF_DROPS)
        CLAUSE(clause, "the share of items dropped at `%.300s`", name);
    else
        CLAUSE(clause, "the %s time per call of `%.300s`", what, name);
    return clause;
}

static struct clause story_of(const struct flp_view *view, struct flp_facet facet,
                              enum flp_diff_measure measure, const struct flp_shift *shift)
{
    struct clause clause;
    const struct clause name = figure_name(view, facet, measure);
    const struct flp_shown from = flp_show_measure(measure, shift->value[FLP_OLD]);
    const struct flp_shown to = flp_show_measure(measure, shift->value[FLP_NEW]);
    if (shift->verdict == FLP_SHIFT_NONE)
        CLAUSE(clause, "%.700s is missing from the %s runs", name.text,
               flp_side_name(isnan(shift->value[FLP_NEW]) ? FLP_NEW : FLP_OLD));
    else if (fabs(shift->relative.estimate) < TOO_SMALL_TO_SHOW &&
             !flp_shift_is_certain(shift->verdict))
        CLAUSE(clause, "%.700s stayed at %s%s", name.text,
               shift->absolute.estimate == 0 ? "" : "about ", to.text);
    else
        CLAUSE(clause, "%.700s %s from %s to %s (%s; %s)", name.text,
               shift->absolute.estimate > 0 ? "rose" : "fell", from.text, to.text,
               flp_show_shift(measure, shift).text,
               isnan(shift->absolute.low) ? "noise unknown" : flp_show_bounds(measure, shift).text);
    return clause;
}

static const struct flp_diff_row *first_path_gone(const struct flp_diff *diff)
{
    const struct flp_diff_rows *paths = &diff->rows[FLP_FACET_PATH];
    for (size_t i = 0; i < paths->count; i++)
        if (!paths->at[i].runs[FLP_NEW])
            return &paths->at[i];
    return NULL;
}

static size_t count_certain(const struct flp_diff_rows *rows)
{
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        count += flp_shift_is_certain(rows->at[i].verdict);
    return count;
}

static const struct flp_shift *step_shift(const struct flp_diff *diff)
{
    return &diff->rows[FLP_FACET_RUN].at->shifts[FLP_DIFF_STEP];
}

/* It is what a job is judged by, so it is told even where it is not the verdict. */
static void say_step(struct flp_page *page, const struct flp_diff *diff,
                     const struct flp_view *view)
{
    if (step_shift(diff)->verdict != FLP_SHIFT_CANNOT_TELL)
        return;
    flp_page_say(
        page, FLP_PLAIN, "As measured, %s.",
        story_of(view, diff->rows[FLP_FACET_RUN].at->facet, FLP_DIFF_STEP, step_shift(diff)).text);
}

static void say_no_change(struct flp_page *page, const struct flp_diff *diff)
{
    const bool has_paths = diff->rows[FLP_FACET_PATH].count > 0;
    const char *what = has_paths                   ? "frame rate, latency or drops"
                       : step_shift(diff)->verdict ? "step time or any stage"
                                                   : "duration or any stage";
    if (diff->has_failed && diff->verdict == FLP_SHIFT_CANNOT_TELL)
        flp_page_say(page, FLP_BOLD,
                     "A rule failed. The tables weigh all figures at once, and there no change in "
                     "%s stands out from the noise.",
                     what);
    else if (diff->verdict == FLP_SHIFT_NONE)
        flp_page_say(page, FLP_BOLD, "Cannot tell: the two sides have no %s in common.",
                     has_paths ? "path" : "figure");
    else if (diff->verdict == FLP_SHIFT_SAME)
        flp_page_say(page, FLP_BOLD, "No change in %s, to within %s.", what,
                     flp_show_percent(FLP_DIFF_SAME_WITHIN).text);
    else
        flp_page_say(page, FLP_BOLD,
                     "Cannot tell: no change in %s stands out from the noise. More runs would "
                     "narrow the intervals.",
                     what);
}

static bool has_moved(const struct flp_diff_row *row)
{
    return row->facet.kind == FLP_FACET_PATH &&
           flp_shift_is_certain(row->shifts[FLP_DIFF_MEAN].verdict);
}

/* The headline's own, or where that is of drops or a rate alone, the one that matters most. */
static const struct flp_diff_row *path_to_explain(const struct flp_diff *diff)
{
    if (has_moved(diff->headline))
        return diff->headline;
    const struct flp_diff_rows *paths = &diff->rows[FLP_FACET_PATH];
    for (size_t i = 0; i < paths->count; i++)
        if (has_moved(&paths->at[i]))
            return &paths->at[i];
    return NULL;
}

static void say_main_cause(struct flp_page *page, const struct flp_diff *diff,
                           const struct flp_view *view)
{
    const struct flp_diff_row *path = path_to_explain(diff);
    const struct flp_cause_shift *cause = NULL;
    for (size_t i = 0; path && !cause && i < path->causes.count; i++)
        cause = path->causes.at[i].share > 0 ? &path->causes.at[i] : NULL;
    if (!cause)
        return;
    const struct clause name = figure_name(view, path->facet, FLP_DIFF_MEAN);
    flp_page_say(page, FLP_PLAIN, "%s%s moved by %s, and the main cause, with %s, is %s%s%s%s.",
                 path == diff->headline ? "The mean latency" : "Also, ",
                 path == diff->headline ? "" : name.text,
                 flp_show_step(FLP_DIFF_MEAN, path->shifts[FLP_DIFF_MEAN].absolute.estimate).text,
                 flp_show_step(FLP_DIFF_MEAN, cause->change_ns).text,
                 flp_cause_kind_name(cause->kind), cause->stage ? " at `" : "",
                 flp_view_label_or(view, cause->stage, ""), cause->stage ? "`" : "");
}

void flp_diff_say_verdict(struct flp_page *page, const struct flp_diff *diff,
                          const struct flp_view *view)
{
    const struct flp_diff_row *gone = first_path_gone(diff), *row = diff->headline;
    const size_t stages = count_certain(&diff->rows[FLP_FACET_STAGE]);
    if (gone)
        flp_page_say(page, FLP_BOLD, "The path from `%s` to `%s` is gone.",
                     flp_view_label(view, gone->facet.name),
                     flp_view_label(view, gone->facet.other));
    if (flp_shift_is_certain(diff->verdict)) {
        const enum flp_diff_measure measure = diff->headline_measure;
        flp_page_say(page, FLP_BOLD, "%s: %s.",
                     diff->verdict == FLP_SHIFT_WORSE ? "Worse" : "Better",
                     story_of(view, row->facet, measure, &row->shifts[measure]).text);
        say_main_cause(page, diff, view);
        say_step(page, diff, view);
        return;
    }
    if (!gone)
        say_no_change(page, diff);
    say_step(page, diff, view);
    if (stages)
        flp_page_say(page, FLP_PLAIN, "The time per call changed in %s stage%s.",
                     flp_show_count(stages).text, flp_plural(stages));
}

/* Says the checks of one rule that have its worst outcome. */
static void say_rule(struct flp_page *page, const struct flp_diff_check *checks, size_t count,
                     const struct flp_view *view)
{
    const struct flp_diff_rule *rule = checks->rule;
    enum flp_check_outcome worst = FLP_CHECK_PASSED;
    for (size_t i = 0; i < count; i++)
        worst = FLP_MAX(worst, checks[i].outcome);
    if (worst == FLP_CHECK_PASSED && count > 1) {
        flp_page_say(page, FLP_PLAIN, "Rule `%s` passed, for all %s figures.", rule->text,
                     flp_show_count(count).text);
        return;
    }
    const bool fails = worst >= FLP_CHECK_TRIPPED;
    const char *outcome = fails                       ? " failed"
                          : worst == FLP_CHECK_PASSED ? " passed"
                                                      : ": cannot tell";
    size_t seen = 0;
    for (const struct flp_diff_check *check = checks; check < checks + count; check++)
        if ((fails ? flp_check_fails(check) : check->outcome == worst) &&
            (seen++ < MAX_LISTED || view->every_row))
            flp_page_say(
                page, fails ? FLP_BOLD : FLP_PLAIN, "Rule `%s`%s; %s%s.", rule->text, outcome,
                story_of(view, check->facet, rule->measure, &check->shift).text,
                check->may_be_chance ? ", but that may be chance, given the number of checks" : "");
    if (seen > MAX_LISTED && !view->every_row)
        flp_page_say(page, FLP_DIM, "and %s more; --all lists them",
                     flp_show_count(seen - MAX_LISTED).text);
}

void flp_diff_say_checks(struct flp_page *page, const struct flp_diff *diff,
                         const struct flp_view *view)
{
    const struct flp_diff_check *checks = diff->checks.at;
    for (size_t first = 0, end = 0; first < diff->checks.count; first = end) {
        while (end < diff->checks.count && checks[end].rule == checks[first].rule)
            end++;
        say_rule(page, checks + first, end - first, view);
    }
}

static void caveats_of_side(struct flp_caveats *caveats, const struct flp_diff_side *side,
                            const char *name)
{
    if (side->damaged_runs)
        flp_caveat(caveats,
                   "The input of %s %s run%s is damaged or cut short: this is what could be read.",
                   flp_show_count(side->damaged_runs).text, name, flp_plural(side->damaged_runs));
    if (side->lossy_runs)
        flp_caveat(caveats,
                   "Events were lost in %s %s run%s (%s counted); the figures leave them out.",
                   flp_show_count(side->lossy_runs).text, name, flp_plural(side->lossy_runs),
                   flp_show_count(side->lost_events).text);
    for (size_t i = 0; i < side->caveats.count; i++)
        flp_caveat(caveats, "On the %s side: %s", name, side->caveats.at[i].value);
}

static void caveats_of_rare_paths(struct flp_caveats *caveats, const struct flp_diff *diff,
                                  int side, const struct flp_view *view)
{
    const struct flp_diff_rows *paths = &diff->rows[FLP_FACET_PATH];
    for (size_t i = 0, said = 0; i < paths->count && said < MAX_LISTED; i++) {
        const struct flp_diff_row *path = &paths->at[i];
        if (!path->runs[side] || path->runs[side] == diff->sides[side].runs)
            continue;
        said++;
        flp_caveat(caveats, "The path from `%s` to `%s` is in only %s of the %s %s runs.",
                   flp_view_label(view, path->facet.name), flp_view_label(view, path->facet.other),
                   flp_show_count(path->runs[side]).text,
                   flp_show_count(diff->sides[side].runs).text, flp_side_name(side));
    }
}

static void caveats_of_silences(struct flp_caveats *caveats, const struct flp_diff *diff, int side,
                                const struct flp_view *view)
{
    const struct flp_diff_rows *paths = &diff->rows[FLP_FACET_PATH];
    for (size_t i = 0, said = 0; i < paths->count && said < MAX_LISTED; i++) {
        const struct flp_diff_row *path = &paths->at[i];
        const size_t runs = path->silent_runs[side];
        if (!runs)
            continue;
        said++;
        flp_caveat(caveats,
                   "`%s` fell silent before the end of %s %s run%s. While other paced sources went "
                   "on, that lowers its frame rate at `%s`.",
                   flp_view_label(view, path->facet.name), flp_show_count(runs).text,
                   flp_side_name(side), flp_plural(runs), flp_view_label(view, path->facet.other));
    }
}

void flp_caveats_of_diff(struct flp_caveats *caveats, const struct flp_diff *diff,
                         const struct flp_view *view)
{
    if (flp_diff_is_of_single_runs(diff))
        flp_caveat(caveats,
                   "With one run a side, noise between runs is unknown: the intervals come from "
                   "resampling blocks of frames, and two runs of the same program may differ by "
                   "more. Give each side a folder of five runs.");
    if (diff->clash)
        flp_caveat(caveats, "These runs do not compare well, as %s.", diff->clash);
    for (int side = 0; side < FLP_SIDES; side++) {
        if (diff->sides[side].runs == 1 && !flp_diff_is_of_single_runs(diff))
            flp_caveat(caveats, "The one %s run is taken to be as noisy as the %s runs are.",
                       flp_side_name(side), flp_side_name(!side));
        caveats_of_side(caveats, &diff->sides[side], flp_side_name(side));
        caveats_of_rare_paths(caveats, diff, side, view);
        caveats_of_silences(caveats, diff, side, view);
    }
}
