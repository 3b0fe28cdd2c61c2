/* The sentences that lead `flowprof ranks`. */
#include "analysis/figures.h"
#include "base/units.h"
#include "present/job/ranks.h"

/* A straggler's idle device is worth a sentence from this share of its span. */
#define NOTABLE_IDLE 0.1

/* At most ten ranks can be stragglers. */
struct listing {
    char text[512];
    size_t used;
};

static void list(struct listing *listing, size_t index, size_t count, struct flp_shown item)
{
    const char *joint = index == 0 ? "" : index + 1 == count ? " and " : ", ";
    const size_t room = sizeof listing->text - listing->used;
    const size_t length =
        (size_t)snprintf(listing->text + listing->used, room, "%s%s", joint, item.text);
    listing->used += FLP_MIN(length, room - 1);
}

static struct flp_shown share_of(int64_t part, int64_t whole)
{
    return flp_show_percent(flp_ratio((uint64_t)part, (uint64_t)whole));
}

static void say_why_late(struct flp_page *page, const struct flp_rank_row *row)
{
    const struct flp_breakdown *figures = &row->figures;
    if (figures->idle_host_ns != FLP_UNKNOWN &&
        (double)figures->idle_host_ns > NOTABLE_IDLE * (double)figures->span_ns)
        flp_page_say(
            page, FLP_PLAIN,
            "Rank %u's device is idle for %s of its %s, waiting for its host to launch work.",
            row->rank, flp_show_ns(figures->idle_host_ns).text, flp_show_ns(figures->span_ns).text);
}

static void say_stragglers(struct flp_page *page, const struct flp_ranks *ranks)
{
    const size_t count = ranks->stragglers.count;
    struct listing names = { 0 }, times = { 0 };
    uint64_t caused = 0;
    for (size_t i = 0; i < count; i++) {
        const struct flp_rank_row *row = &ranks->ranks.at[ranks->stragglers.at[i]];
        struct flp_shown name;
        snprintf(name.text, sizeof name.text, "%u", row->rank);
        list(&names, i, count, name);
        list(&times, i, count, flp_show_ns(flp_wait_caused(&row->figures)));
        caused = flp_add_saturating(caused, (uint64_t)flp_wait_caused(&row->figures));
    }
    flp_page_say(page, FLP_BOLD,
                 "Rank%s %s hold%s the others up, causing %s (%s) of the %s that ranks spend "
                 "waiting for each other.",
                 flp_plural(count), names.text, count == 1 ? "s" : "",
                 share_of(flp_figure(caused), ranks->wait_ns).text, times.text,
                 flp_show_ns(ranks->wait_ns).text);
    for (size_t i = 0; i < count && ranks->world->job->times == FLP_TIMES_RECORDED; i++)
        say_why_late(page, &ranks->ranks.at[ranks->stragglers.at[i]]);
}

const struct flp_rank_row *flp_longest_rank(const struct flp_ranks *ranks)
{
    const struct flp_rank_row *longest = NULL;
    for (size_t i = 0; i < ranks->ranks.count; i++)
        if (ranks->ranks.at[i].figures.span_ns > (longest ? longest->figures.span_ns : 0))
            longest = &ranks->ranks.at[i];
    return longest;
}

static void say_breakdown(struct flp_page *page, enum flp_style style,
                          const struct flp_rank_row *row)
{
    const struct flp_breakdown *figures = &row->figures;
    const bool host_is_late = figures->idle_host_ns > figures->idle_ns / 2;
    char communicates[64] = "";
    if (figures->comm_ns > 0)
        snprintf(communicates, sizeof communicates, ", only communicates for %s,",
                 share_of(figures->exposed_comm_ns, figures->span_ns).text);
    flp_page_say(page, style, "Rank %u's %s computes for %s of its %s%s and is %s for %s%s.",
                 row->rank, row->on_device ? "device" : "host",
                 share_of(figures->compute_ns, figures->span_ns).text,
                 flp_show_ns(figures->span_ns).text, communicates,
                 row->on_device ? "idle" : "outside any operator",
                 share_of(figures->idle_ns, figures->span_ns).text,
                 host_is_late ? ", mostly waiting for its host to launch work" : "");
}

struct range {
    int64_t low, high;
};

static void widen(struct range *range, int64_t ns)
{
    range->low = FLP_MIN(range->low, ns);
    range->high = FLP_MAX(range->high, ns);
}

static struct listing show_range(struct range range)
{
    const struct flp_shown low = flp_show_ns(range.low), high = flp_show_ns(range.high);
    struct listing shown = { 0 };
    const bool is_one = strcmp(low.text, high.text) == 0;
    snprintf(shown.text, sizeof shown.text, "%s%s%s", low.text, is_one ? "" : " to ",
             is_one ? "" : high.text);
    return shown;
}

static void say_transfer(struct flp_page *page, const struct flp_ranks *ranks)
{
    struct range transfer = { INT64_MAX, 0 }, total = transfer;
    for (size_t i = 0; i < ranks->ranks.count; i++) {
        const struct flp_breakdown *figures = &ranks->ranks.at[i].figures;
        if (figures->transfer_ns == FLP_UNKNOWN)
            continue;
        widen(&transfer, figures->transfer_ns);
        widen(&total, flp_figure((uint64_t)figures->transfer_ns + (uint64_t)figures->wait_ns));
    }
    uint64_t compared = 0;
    for (size_t i = 0; i < ranks->traffic.count; i++)
        compared += ranks->traffic.at[i].compared;
    flp_page_say(page, FLP_PLAIN,
                 "Of the %s that a rank spends in the %s exchange%s, %s is transfer.",
                 show_range(total).text, flp_show_count(compared).text, flp_plural(compared),
                 show_range(transfer).text);
}

void flp_ranks_say_verdict(struct flp_page *page, const struct flp_ranks *ranks)
{
    const struct flp_rank_row *longest = flp_longest_rank(ranks);
    if (ranks->stragglers.count) {
        say_stragglers(page, ranks);
    } else if (!longest) {
        flp_page_say(page, FLP_BOLD, "Nothing %s has a known length%s.",
                     ranks->world->job->times == FLP_TIMES_NONE ? "in the trace" : "here",
                     ranks->meetings.count ? ", so the exchanges can only be counted" : "");
    } else if (ranks->wait_ns != FLP_UNKNOWN) {
        flp_page_say(page, FLP_BOLD, "No one rank %sholds the others up; they wait %s in all.",
                     ranks->world->doubts.missing_ranks ? "of those in the trace " : "",
                     flp_show_ns(ranks->wait_ns).text);
        say_breakdown(page, FLP_PLAIN, longest);
    } else {
        say_breakdown(page, FLP_BOLD, longest);
    }
    if (ranks->wait_ns != FLP_UNKNOWN)
        say_transfer(page, ranks);
}

void flp_caveats_of_ranks(struct flp_caveats *caveats, const struct flp_ranks *ranks)
{
    if (ranks->host_exchanges)
        flp_caveat(caveats,
                   "A rank's figures describe its device, so its communication leaves out the %s "
                   "exchange%s that ran on a host.",
                   flp_show_count(ranks->host_exchanges).text, flp_plural(ranks->host_exchanges));
}
