/* The sentences of a summary: the verdict that opens it and the health that closes it. */
#include "model/features.h"
#include "present/summary.h"
#include "present/units.h"

/* Below this share of its thread's work, a stage is only the largest of several. */
#define DOMINANT_SHARE 0.8
#define MAX_LAGGING_SOURCES_NAMED 3

static void say_limited(struct flp_page *page, const struct flp_summary *summary, const char *stage)
{
    const struct flp_verdict *verdict = &summary->verdict;
    const struct flp_stage_row *row = flp_summary_stage(summary, verdict->stage);
    const struct flp_shown busy = flp_show_percent(verdict->thread_busy);
    char per_call[64] = "";
    if (row && row->calls)
        snprintf(per_call, sizeof per_call, "takes %s a call and ",
                 flp_show_ns(row->self.mean).text);
    if (verdict->track == 0)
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
    if (verdict->track == 0)
        flp_page_say(page, FLP_BOLD, "%s.", opening);
    else if (verdict->kind == FLP_VERDICT_KEEPS_UP)
        flp_page_say(page, FLP_BOLD,
                     "%s: its busiest thread is %s busy, mostly in `%s`, and has %sx headroom.",
                     opening, flp_show_percent(verdict->thread_busy).text, stage,
                     flp_show_number(1 / verdict->thread_busy).text);
    else
        flp_page_say(page, FLP_BOLD, "%s: the busiest thread is %s busy, mostly in `%s`.", opening,
                     flp_show_percent(verdict->thread_busy).text, stage);
}

static void say_lag(struct flp_page *page, const struct flp_summary *summary,
                    const struct flp_view *view)
{
    size_t lagging = 0;
    for (size_t i = 0; i < summary->sources.count; i++) {
        const struct flp_source_row *row = &summary->sources.at[i];
        if (row->falls_behind && ++lagging <= MAX_LAGGING_SOURCES_NAMED)
            flp_page_say(page, FLP_WARNING, "`%s` has fallen %s behind its schedule, at %s fps.",
                         flp_view_label(view, row->source), flp_show_ns(row->lag_gained_ns).text,
                         flp_show_number(row->fps).text);
    }
    if (lagging > MAX_LAGGING_SOURCES_NAMED)
        flp_page_say(page, FLP_WARNING, "In all, %zu sources are behind.", lagging);
}

static void say_overload_drops(struct flp_page *page, const struct flp_summary *summary,
                               const struct flp_view *view)
{
    for (size_t i = 0; i < summary->drops.count; i++) {
        const struct flp_drop_row *row = &summary->drops.at[i];
        if (row->reason != FLP_DROP_OVERFLOW && row->reason != FLP_DROP_LATE)
            continue;
        flp_page_say(page, FLP_WARNING, "`%s` dropped %s item%s %s.",
                     flp_view_label(view, row->where), flp_show_count(row->items).text,
                     flp_plural(row->items),
                     row->reason == FLP_DROP_LATE ? "for being late" : "for want of room");
        return;
    }
}

void flp_verdict_print(struct flp_page *page, const struct flp_summary *summary,
                       const struct flp_view *view)
{
    const struct flp_verdict *verdict = &summary->verdict;
    if (verdict->kind == FLP_VERDICT_LIMITED)
        say_limited(page, summary, flp_view_label(view, verdict->stage));
    else if (verdict->kind != FLP_VERDICT_NO_WORK)
        say_unlimited(page, verdict, flp_view_label(view, verdict->stage));
    else
        flp_page_say(page, FLP_BOLD, "%s",
                     summary->events ? "No span was recorded, so no stage can be judged."
                                     : "The trace holds no events.");
    say_lag(page, summary, view);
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

void flp_health_print(struct flp_page *page, const struct flp_summary *summary,
                      const struct flp_view *view)
{
    const struct flp_health *health = &summary->health;
    const bool whole = !health->lost_events && !health->gap_open && !view->damaged;
    flp_page_gap(page);
    flp_page_say(page, FLP_DIM, "%s span%s on %s thread%s over %s%s.",
                 flp_show_count(summary->spans).text, flp_plural(summary->spans),
                 flp_show_count(summary->threads.count).text, flp_plural(summary->threads.count),
                 flp_show_ns(summary->duration_ns).text, whole ? "; no event was lost" : "");
    say_losses(page, health);
    if (view->damaged)
        flp_page_say(page, FLP_WARNING,
                     "The input is damaged or cut short: this is what could be read.");
    if (health->spans.unfinished)
        flp_page_say(page, FLP_WARNING, "%s span%s never ended; `%s` had been running for %s.",
                     flp_show_count(health->spans.unfinished).text,
                     flp_plural(health->spans.unfinished),
                     flp_view_label(view, health->spans.longest_unfinished),
                     flp_show_ns(health->spans.longest_unfinished_ns).text);
    warn_of(page, health->spans.stray_ends, "end", "had no span to close.");
    warn_of(page, health->spans.too_deep, "span",
            "lay too deep to count; is an flp_end() missing?");
    warn_of(page, health->untraced_items, "item",
            "could not be traced to a source, and joined no path.");
    warn_of(page, health->orphans, "item", "arrived with no birth on record, and joined no path.");
    warn_of(page, health->forgotten_items, "item",
            "stayed in flight past the limit; is an flp_done() missing?");
    const char *refused = flp_catalog_metadata(view->catalog, FLP_FEATURE_NAMES_REFUSED);
    if (refused)
        flp_page_say(page, FLP_WARNING,
                     "The table of names was full for %s declarations, which count as `%s`.",
                     refused, flp_view_label(view, 0));
}
