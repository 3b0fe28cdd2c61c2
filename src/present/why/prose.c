/* The sentences that lead an explanation. */
#include "base/units.h"
#include "present/summary/summary.h"
#include "present/why/why.h"

#define MAX_NAMES_LISTED 3
#define MAX_SENTENCES_OF_A_KIND 3
#define NOTABLE_SHARE 0.05
/* The slowest 1% get a sentence of their own once they take this many times as long. */
#define NOTABLE_TAIL 1.5

struct flp_phrase flp_phrase_of_cause(const struct flp_view *view, struct flp_cause cause)
{
    static const char *const frames[][2] = {
        [FLP_CAUSE_WORK] = { "being processed by `", "`" },
        [FLP_CAUSE_QUEUE] = { "waiting for `", "`" },
        [FLP_CAUSE_HOLD] = { "held inside `", "`" },
        [FLP_CAUSE_PACE] = { "waiting for `", "` to keep time" },
        [FLP_CAUSE_WAKE] = { "waiting for `", "` to wake" },
    };
    struct flp_phrase phrase = { "where the recording does not show why" };
    if (cause.kind == FLP_CAUSE_UNKNOWN)
        return phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s%.1000s%s%s%.1000s%s", frames[cause.kind][0],
             flp_view_label(view, cause.stage), frames[cause.kind][1],
             cause.awaited ? ", which waits for `" : "", flp_view_label_or(view, cause.awaited, ""),
             cause.awaited ? "`" : "");
    return phrase;
}

static struct flp_phrase phrase_of_row(const struct flp_view *view, const struct flp_cause_row *row)
{
    const bool mostly_one = row->awaited.count && row->awaited.at[0].ns * 2 > row->total_ns;
    return flp_phrase_of_cause(
        view, (struct flp_cause){ row->kind, row->stage, mostly_one ? row->awaited.at[0].id : 0 });
}

struct flp_phrase flp_phrase_of_split(const struct flp_view *view, const char *opening,
                                      const struct flp_split *split, uint64_t total_ns)
{
    size_t count = 0;
    while (count < split->count && flp_ratio(split->at[count].ns, total_ns) >= NOTABLE_SHARE)
        count++;
    const size_t listed = FLP_MIN(count, MAX_NAMES_LISTED);
    struct flp_phrase phrase = { "" };
    size_t used = 0;
    for (size_t i = 0; i < listed; i++)
        used += (size_t)snprintf(phrase.text + used, sizeof phrase.text - used, "%s%.600s",
                                 i == 0 ? opening : flp_list_joint(i, count),
                                 flp_view_label(view, split->at[i].id));
    if (count > listed)
        snprintf(phrase.text + used, sizeof phrase.text - used, " and %zu more", count - listed);
    return phrase;
}

static struct flp_shown share_in(const struct flp_why_path *path, const struct flp_cause_row *row,
                                 enum flp_group group)
{
    return flp_show_percent((double)row->mean_ns[group] / (double)path->mean_ns[group]);
}

static void say_main_cause(struct flp_page *page, const struct flp_why_path *path,
                           const struct flp_view *view)
{
    const struct flp_cause_row *row = flp_main_cause(path, FLP_GROUP_ALL);
    const char *source = flp_view_label(view, path->source);
    if (!row)
        flp_page_say(page, FLP_BOLD, "%s's items reach %s at once.", source,
                     flp_view_label(view, path->sink));
    else
        flp_page_say(page, FLP_BOLD, "%s of %s's %s is spent %s%s.%s",
                     share_in(path, row, FLP_GROUP_ALL).text, source,
                     flp_show_ns(path->mean_ns[FLP_GROUP_ALL]).text, phrase_of_row(view, row).text,
                     flp_phrase_of_split(view, ", in ", &row->streams, row->total_ns).text,
                     row->kind == FLP_CAUSE_PACE ? " That is on purpose, and no bottleneck." : "");
}

static int64_t tail_excess(const int64_t mean_ns[FLP_GROUPS])
{
    return mean_ns[FLP_GROUP_TAIL] - mean_ns[FLP_GROUP_TYPICAL];
}

static void say_tail(struct flp_page *page, const struct flp_why_path *path,
                     const struct flp_view *view)
{
    const struct flp_cause_row *worst = NULL;
    for (size_t i = 0; i < path->causes.count; i++)
        if (!worst || tail_excess(path->causes.at[i].mean_ns) > tail_excess(worst->mean_ns))
            worst = &path->causes.at[i];
    if (worst && (double)path->mean_ns[FLP_GROUP_TAIL] >
                     NOTABLE_TAIL * (double)path->mean_ns[FLP_GROUP_TYPICAL])
        flp_page_say(
            page, FLP_PLAIN, "Its slowest 1%% take %s against a typical %s, with %s more spent %s.",
            flp_show_ns(path->mean_ns[FLP_GROUP_TAIL]).text,
            flp_show_ns(path->mean_ns[FLP_GROUP_TYPICAL]).text,
            flp_show_ns(tail_excess(worst->mean_ns)).text, phrase_of_row(view, worst).text);
}

static void say_deadline(struct flp_page *page, const struct flp_why *why,
                         const struct flp_view *view)
{
    const struct flp_why_path *worst = NULL;
    uint64_t items = 0, missed = 0;
    for (size_t i = 0; i < why->paths.count; i++) {
        const struct flp_why_path *path = &why->paths.at[i];
        if (!flp_view_shows_source(view, path->source))
            continue;
        items += path->items;
        missed += path->missed;
        worst = path->missed > (worst ? worst->missed : 0) ? path : worst;
    }
    const struct flp_cause_row *row = worst ? flp_main_cause(worst, FLP_GROUP_MISSED) : NULL;
    if (!row)
        flp_page_say(page, FLP_BOLD, "None of the %s arrivals missed the %s deadline.",
                     flp_show_count(items).text, flp_show_ns(why->deadline).text);
    else
        flp_page_say(page, FLP_BOLD,
                     "%s of %s arrivals (%s) missed the %s deadline. Those from %s spent %s of "
                     "their time %s.",
                     flp_show_count(missed).text, flp_show_count(items).text,
                     flp_show_percent(flp_ratio(missed, items)).text,
                     flp_show_ns(why->deadline).text, flp_view_label(view, worst->source),
                     share_in(worst, row, FLP_GROUP_MISSED).text, phrase_of_row(view, row).text);
}

static void say_lag(struct flp_page *page, const struct flp_why *why,
                    const struct flp_source_row *source, const struct flp_view *view)
{
    for (size_t i = 0; i < why->paths.count; i++) {
        const struct flp_why_path *path = &why->paths.at[i];
        const struct flp_cause_row *row =
            path->source == source->source ? flp_main_cause(path, FLP_GROUP_LAG) : NULL;
        if (!row)
            continue;
        flp_page_say(page, FLP_WARNING,
                     "%s falls behind its schedule, by up to %s, which no latency shows: %s of "
                     "that lag is spent %s.",
                     flp_view_label(view, path->source), flp_show_ns(source->lag.max).text,
                     share_in(path, row, FLP_GROUP_LAG).text, phrase_of_row(view, row).text);
        return;
    }
}

static void say_lags(struct flp_page *page, const struct flp_why *why, const struct flp_view *view)
{
    for (size_t i = 0, said = 0; i < why->summary.sources.count && said < MAX_SENTENCES_OF_A_KIND;
         i++) {
        const struct flp_source_row *source = &why->summary.sources.at[i];
        if (source->falls_behind && flp_view_shows_source(view, source->source)) {
            say_lag(page, why, source, view);
            said++;
        }
    }
}

static void say_throttles(struct flp_page *page, const struct flp_why *why,
                          const struct flp_view *view)
{
    for (size_t i = 0, said = 0; i < why->throttles.count && said < MAX_SENTENCES_OF_A_KIND; i++) {
        const struct flp_throttle_row *row = &why->throttles.at[i];
        if (!flp_view_shows_source(view, row->source))
            continue;
        flp_page_say(page, FLP_WARNING,
                     "`%s` also throttles the branch to %s: it keeps %s full, which blocks the "
                     "thread that both "
                     "branches share %s of the time.",
                     flp_view_label(view, row->stage), flp_view_label(view, row->sink),
                     flp_view_label(view, row->stream), flp_show_percent(row->blocked).text);
        said++;
    }
}

static void say_repeats(struct flp_page *page, const struct flp_why *why,
                        const struct flp_view *view)
{
    for (size_t i = 0, said = 0; i < why->repeats.count && said < MAX_SENTENCES_OF_A_KIND; i++) {
        const struct flp_repeat_row *row = &why->repeats.at[i];
        if (!flp_view_shows_source(view, row->source) || !row->starved)
            continue;
        flp_page_say(page, FLP_WARNING,
                     "%s starves `%s`, which had to repeat an old item of it in %s of %s outputs.",
                     flp_view_label(view, row->source),
                     flp_view_label_or(view, row->stage, "a join"),
                     flp_show_count(row->repeats).text, flp_show_count(row->uses).text);
        said++;
    }
}

/* The one with most latency that is not on purpose. */
static const struct flp_why_path *worst_path(const struct flp_why *why, const struct flp_view *view)
{
    const struct flp_why_path *worst = NULL;
    for (size_t i = 0; i < why->paths.count; i++) {
        const struct flp_why_path *path = &why->paths.at[i];
        if (path->items && flp_view_shows_source(view, path->source) &&
            (!worst || flp_unpaced_latency(path) > flp_unpaced_latency(worst)))
            worst = path;
    }
    return worst;
}

static void say_nothing_is_explained(struct flp_page *page, const struct flp_why *why)
{
    bool is_saturated = false;
    for (size_t i = 0; i < why->paths.count; i++)
        is_saturated |= why->paths.at[i].is_saturated;
    if (is_saturated)
        flp_page_say(page, FLP_BOLD, "With these weights the causes of latency are unknown.");
    else
        flp_page_say(
            page, FLP_BOLD,
            "No item was followed from a source to a sink, so there is no latency to explain. "
            "`flowprof summary` shows the stages.");
}

void flp_why_print_lead(struct flp_page *page, const struct flp_why *why,
                        const struct flp_view *view)
{
    flp_stall_print(page, &why->summary, view);
    const struct flp_why_path *worst = worst_path(why, view);
    if (!worst) {
        say_nothing_is_explained(page, why);
        return;
    }
    if (why->deadline)
        say_deadline(page, why, view);
    say_main_cause(page, worst, view);
    say_tail(page, worst, view);
    say_lags(page, why, view);
    say_throttles(page, why, view);
    say_repeats(page, why, view);
}
