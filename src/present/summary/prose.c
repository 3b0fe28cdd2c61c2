/* The sentences of a summary: the verdict that opens it and the health that closes it. */
#include "analysis/summary/verdict.h"
#include "base/units.h"
#include "present/caveats.h"
#include "present/summary/summary.h"

/* Below this share of its thread's work, a stage is only the largest of several. */
#define DOMINANT_SHARE 0.8
#define SETBACK_IN_INTERVALS 10
#define MAX_NAMED 3

/* "takes 20.1 ms a call and ", with what else of the stage's fills its thread. */
static void describe_cost(char *text, size_t size, const struct flp_summary *summary)
{
    const struct flp_verdict *verdict = &summary->verdict;
    const struct flp_stage_row *row = flp_summary_stage(summary, verdict->stage);
    *text = '\0';
    if (!row || row->self.mean == FLP_UNKNOWN)
        return;
    char besides[64] = "";
    if (row->close_ns > row->self_ns / 2)
        snprintf(besides, sizeof besides, " and %s to drain,",
                 flp_show_ns(flp_figure(row->close_ns)).text);
    else if (row->timed_calls == row->calls && verdict->stage_ns / 2 > row->self_ns)
        snprintf(besides, sizeof besides, ", waits far longer for a device or the like,");
    snprintf(text, size, "takes %s a call%s and ", flp_show_ns(row->self.mean).text, besides);
}

static void say_limited(struct flp_page *page, const struct flp_summary *summary, const char *stage)
{
    const struct flp_verdict *verdict = &summary->verdict;
    const struct flp_shown busy = flp_show_percent(verdict->thread_busy);
    char per_call[160];
    describe_cost(per_call, sizeof per_call, summary);
    if (isnan(verdict->thread_busy))
        flp_page_say(page, FLP_BOLD, "`%s` limits the pipeline.", stage);
    else if (verdict->track == 0)
        flp_page_say(page, FLP_BOLD, "`%s` limits the pipeline: it %sis occupied %s of the time.",
                     stage, per_call, busy.text);
    else if (verdict->stage_busy >= DOMINANT_SHARE * verdict->thread_busy)
        flp_page_say(page, FLP_BOLD, "`%s` limits the pipeline: it %skeeps its thread %s busy.",
                     stage, per_call, busy.text);
    else
        flp_page_say(page, FLP_BOLD,
                     "`%s` limits the pipeline most: it %sfills %s of a thread that is %s busy.",
                     stage, per_call, flp_show_percent(verdict->stage_busy).text, busy.text);
}

static void say_unlimited(struct flp_page *page, const struct flp_verdict *verdict,
                          const char *stage)
{
    const char *opening = verdict->kind == FLP_VERDICT_KEEPS_UP ? "The pipeline keeps up"
                          : verdict->falling_behind
                              ? "The pipeline falls behind, but no recorded stage limits it"
                              : "No recorded stage limits the pipeline";
    if (isnan(verdict->thread_busy))
        flp_page_say(page, FLP_BOLD, "%s.", opening);
    else if (verdict->track == 0)
        flp_page_say(page, FLP_BOLD, "%s: `%s` is occupied %s of the time.", opening, stage,
                     flp_show_percent(verdict->thread_busy).text);
    else if (verdict->kind == FLP_VERDICT_KEEPS_UP)
        flp_page_say(page, FLP_BOLD,
                     "%s: its busiest thread is %s busy, mostly in `%s`, and has %sx headroom.",
                     opening, flp_show_percent(verdict->thread_busy).text, stage,
                     flp_show_number(1 / verdict->thread_busy).text);
    else
        flp_page_say(page, FLP_BOLD, "%s: the busiest thread is %s busy, mostly in `%s`.", opening,
                     flp_show_percent(verdict->thread_busy).text, stage);
}

static void say_profile(struct flp_page *page, const struct flp_summary *summary,
                        const struct flp_view *view)
{
    const struct flp_stage_row *top = &summary->stages.at[0];
    if (top->timed_calls == 0 && top->self_ns == 0) {
        flp_page_say(page, FLP_BOLD, "The input counts the calls of %s stage%s, but times none.",
                     flp_show_count(summary->stages.count).text, flp_plural(summary->stages.count));
        return;
    }
    flp_page_say(page, FLP_BOLD, "Most time goes to `%s`: %s in %s call%s, %s of all self time.",
                 flp_view_label(view, top->stage), flp_show_ns(flp_figure(top->self_ns)).text,
                 flp_show_count(top->calls).text, flp_plural(top->calls),
                 flp_show_percent(summary->verdict.stage_busy).text);
    flp_page_say(page, FLP_DIM,
                 "The input does not tell waiting from work, so no bottleneck is named.");
}

static bool had_setback(const struct flp_source_row *row)
{
    return !row->falls_behind && row->lag.p50 != FLP_UNKNOWN &&
           (double)(row->lag.max - row->lag.p50) * row->fps > SETBACK_IN_INTERVALS * FLP_SECOND;
}

static void say_worst_setback(struct flp_page *page, const struct flp_summary *summary,
                              const struct flp_view *view)
{
    const struct flp_source_row *worst = NULL;
    for (size_t i = 0; i < summary->sources.count; i++) {
        const struct flp_source_row *row = &summary->sources.at[i];
        if (had_setback(row) && (!worst || row->lag.max > worst->lag.max))
            worst = row;
    }
    if (worst)
        flp_page_say(page, FLP_WARNING, "For a while `%s` was up to %s behind its schedule.",
                     flp_view_label(view, worst->source), flp_show_ns(worst->lag.max).text);
}

static void say_lag(struct flp_page *page, const struct flp_summary *summary,
                    const struct flp_view *view)
{
    size_t lagging = 0;
    for (size_t i = 0; i < summary->sources.count; i++) {
        const struct flp_source_row *row = &summary->sources.at[i];
        if (row->falls_behind && ++lagging <= MAX_NAMED)
            flp_page_say(page, FLP_WARNING, "`%s` has fallen %s behind its schedule, at %s fps.",
                         flp_view_label(view, row->source), flp_show_ns(row->lag_gained_ns).text,
                         flp_show_number(row->fps).text);
    }
    if (lagging > MAX_NAMED)
        flp_page_say(page, FLP_WARNING, "In all, %zu sources are behind.", lagging);
    if (lagging == 0)
        say_worst_setback(page, summary, view);
}

/* Any other source fills the queues as a matter of course. */
static bool is_on_schedule(const struct flp_summary *summary, uint32_t source)
{
    const struct flp_source_row *row = flp_summary_source(summary, source);
    return row && flp_source_is_paced(row);
}

static void say_silences(struct flp_page *page, const struct flp_summary *summary,
                         const struct flp_view *view)
{
    size_t silent = 0;
    for (size_t i = 0; i < summary->sources.count; i++) {
        const struct flp_source_row *row = &summary->sources.at[i];
        if ((!row->silent_ns && !row->outage_ns) || ++silent > MAX_NAMED)
            continue;
        if (row->silent_ns)
            flp_page_say(page, FLP_WARNING, "`%s` gave nothing in the last %s.",
                         flp_view_label(view, row->source), flp_show_ns(row->silent_ns).text);
        else
            flp_page_say(page, FLP_WARNING, "`%s` gave nothing for %s, and then went on.",
                         flp_view_label(view, row->source), flp_show_ns(row->outage_ns).text);
    }
    if (silent > MAX_NAMED)
        flp_page_say(page, FLP_WARNING, "In all, %zu sources fell silent.", silent);
}

static void say_growth(struct flp_page *page, const struct flp_summary *summary,
                       const struct flp_view *view)
{
    for (size_t i = 0; summary->verdict.falling_behind && i < summary->paths.count; i++) {
        const struct flp_path_row *row = &summary->paths.at[i];
        if (!row->latency_grows || !is_on_schedule(summary, row->source))
            continue;
        flp_page_say(page, FLP_WARNING,
                     "A backlog builds up between `%s` and `%s`: latency grows to %s.",
                     flp_view_label(view, row->source), flp_view_label(view, row->sink),
                     flp_show_ns(row->latency.max).text);
        return;
    }
}

void flp_stall_print(struct flp_page *page, const struct flp_summary *summary,
                     const struct flp_view *view)
{
    if (summary->verdict.kind == FLP_VERDICT_STALLED)
        flp_page_say(page, FLP_BOLD,
                     "The pipeline has stalled: `%s` is %s into one call as the trace ends. The "
                     "figures are of the time before.",
                     flp_view_label(view, summary->verdict.stage),
                     flp_show_ns(summary->health.spans.stuck_ns).text);
}

static void say_overload_drops(struct flp_page *page, const struct flp_summary *summary,
                               const struct flp_view *view)
{
    const struct flp_drop_row *most = NULL;
    uint64_t others = 0;
    for (size_t i = 0; i < summary->drops.count; i++) {
        const struct flp_drop_row *row = &summary->drops.at[i];
        if (!flp_drop_is_overload(row->reason))
            continue;
        others = most ? flp_add_saturating(others, row->items) : 0;
        most = most ? most : row;
    }
    if (!most)
        return;
    char besides[96] = "";
    if (others)
        snprintf(besides, sizeof besides, "; overload cost %s more", flp_show_count(others).text);
    flp_page_say(page, FLP_WARNING, "`%s` dropped %s item%s %s%s.",
                 flp_view_label(view, most->where), flp_show_count(most->items).text,
                 flp_plural(most->items),
                 most->reason == FLP_DROP_LATE ? "for being late" : "for want of room", besides);
}

/* With a branch for each camera, mending the bottleneck would mend only one of them. */
static void say_other_limits(struct flp_page *page, const struct flp_summary *summary,
                             const struct flp_view *view)
{
    const struct flp_verdict *verdict = &summary->verdict;
    const struct flp_thread_row *next = NULL;
    size_t others = 0;
    for (size_t i = 0; verdict->falling_behind && i < summary->threads.count; i++) {
        const struct flp_thread_row *thread = &summary->threads.at[i];
        if (!thread->handles_items || thread->top_stage == verdict->stage ||
            thread->top_stage_ns < verdict->stage_ns / 2 || !flp_is_saturated(thread))
            continue;
        others += next != NULL;
        next = next ? next : thread;
    }
    if (next && others)
        flp_page_say(page, FLP_PLAIN, "`%s` has no time to spare either, nor %s %zu more thread%s.",
                     flp_view_label(view, next->top_stage), others == 1 ? "has" : "have", others,
                     flp_plural(others));
    else if (next)
        flp_page_say(page, FLP_PLAIN, "`%s` has no time to spare either.",
                     flp_view_label(view, next->top_stage));
}

void flp_verdict_print(struct flp_page *page, const struct flp_summary *summary,
                       const struct flp_view *view)
{
    const struct flp_verdict *verdict = &summary->verdict;
    if (verdict->kind == FLP_VERDICT_STALLED)
        flp_stall_print(page, summary, view);
    else if (verdict->kind == FLP_VERDICT_PROFILE)
        say_profile(page, summary, view);
    else if (verdict->kind == FLP_VERDICT_LIMITED)
        say_limited(page, summary, flp_view_label(view, verdict->stage));
    else if (verdict->kind != FLP_VERDICT_NO_WORK)
        say_unlimited(page, verdict, flp_view_label(view, verdict->stage));
    else
        flp_page_say(page, FLP_BOLD, "%s",
                     summary->events  ? "No span was recorded, so no stage can be judged."
                     : view->windowed ? "The trace holds no events in that stretch of time."
                                      : "The trace holds no events.");
    if (verdict->kind == FLP_VERDICT_LIMITED)
        say_other_limits(page, summary, view);
    if (verdict->dissent > 0)
        flp_page_say(
            page, FLP_PLAIN,
            "Runs differ: that does not hold for %s of them. `--where` and `--run` pick some.",
            flp_show_percent(verdict->dissent).text);
    say_lag(page, summary, view);
    say_silences(page, summary, view);
    say_growth(page, summary, view);
    say_overload_drops(page, summary, view);
}

static void warn_of(struct flp_page *page, uint64_t count, const char *thing, const char *rest)
{
    if (count)
        flp_page_say(page, FLP_WARNING, "%s %s%s %s", flp_show_count(count).text, thing,
                     flp_plural(count), rest);
}

static void say_losses(struct flp_page *page, const struct flp_health *health)
{
    if (health->lost_events || health->gap_open)
        flp_page_say(
            page, FLP_WARNING,
            "%s%s event%s lost in %s gap%s, when the pool was full. Counts and totals leave "
            "them out; a larger `record --pool` makes more room.",
            health->gap_open ? "More than " : "", flp_show_count(health->lost_events).text,
            health->lost_events == 1 ? " was" : "s were", flp_show_count(health->gaps).text,
            flp_plural(health->gaps));
}

static void say_runs(struct flp_page *page, const struct flp_summary *summary,
                     const struct flp_view *view)
{
    if (summary->weight > view->runs)
        flp_page_say(page, FLP_DIM, "The sum of %s run%s, weighted to count as %s.",
                     flp_show_count(view->runs).text, flp_plural(view->runs),
                     flp_show_count(summary->weight).text);
    else if (view->runs > 1)
        flp_page_say(page, FLP_DIM, "The sum of %s runs.", flp_show_count(view->runs).text);
}

void flp_health_print(struct flp_page *page, const struct flp_summary *summary,
                      const struct flp_view *view)
{
    const struct flp_health *health = &summary->health;
    const bool whole =
        flp_view_lost_events(view, health->lost_events) == 0 && !health->gap_open && !view->damaged;
    flp_page_gap(page);
    if (view->runs)
        say_runs(page, summary, view);
    if (flp_summary_duration(summary) != FLP_UNKNOWN)
        flp_page_say(page, FLP_DIM, "%s span%s on %s thread%s over %s%s.",
                     flp_show_count(summary->spans).text, flp_plural(summary->spans),
                     flp_show_count(summary->threads.count).text,
                     flp_plural(summary->threads.count), flp_show_ns(summary->duration_ns).text,
                     whole ? "; no event was lost" : "");
    say_losses(page, health);
    flp_caveats_of_input(&(struct flp_caveats){ .page = page }, view);
    warn_of(page, health->spans.unfinished, "span", "never ended, and counted as no call.");
    warn_of(page, health->spans.stray_ends, "end", "had no span to close.");
    warn_of(page, health->spans.too_deep, "span",
            "lay too deep to count; is an flp_end() missing?");
    warn_of(page, health->untraced_items, "item",
            "could not be traced to a source, and joined no path.");
    warn_of(page, health->orphans, "item", "arrived with no birth on record, and joined no path.");
    warn_of(page, health->forgotten_items, "item",
            "stayed in flight past the limit; is an flp_done() missing?");
    warn_of(page, health->births_not_inherited, "birth",
            "lay beyond the limit for one batch, and joined no path.");
    const char *refused = flp_catalog_metadata(view->catalog, FLP_FEATURE_NAMES_REFUSED);
    if (refused)
        flp_page_say(page, FLP_WARNING,
                     "The table of names was full for %s declarations, which count as `%s`.",
                     refused, flp_view_label(view, 0));
}
