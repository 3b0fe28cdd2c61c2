/* Why a forecast may be wrong. */
#include "present/whatif.h"

static void tell_of_input(struct flp_caveats *caveats, const struct flp_whatif *whatif)
{
    const struct flp_forecast *forecast = whatif->forecast;
    const struct flp_doubts *doubts = &forecast->doubts;
    if (forecast->replay_error.is_notable && !whatif->world)
        flp_caveat(
            caveats,
            "The replay is off by up to %s in rate and %s in median latency, so the recording "
            "depends on something that the simulation does not know. Do not rely on the "
            "prediction.",
            flp_show_change(forecast->replay_error.fps).text,
            flp_show_change(forecast->replay_error.latency).text);
    if (forecast->recorded.paths.count == 0)
        flp_caveat(caveats, "%s",
                   whatif->world
                       ? "No step or node has a known length, so there is nothing to predict."
                       : "No item goes from a source to a sink, so threads do not wait for each "
                         "other, and only the duration is predicted.");
    if (doubts->lost_events)
        flp_caveat(caveats,
                   "Events were lost, and the work in the gaps is missing from the prediction.");
    if (doubts->untimed_calls)
        flp_caveat(caveats, "%s call%s no recorded length, and cannot be sped up.",
                   flp_show_count(doubts->untimed_calls).text,
                   doubts->untimed_calls == 1 ? " has" : "s have");
    if (!whatif->world && flp_catalog_metadata(whatif->view->catalog, FLP_FEATURE_WAITS))
        flp_caveat(
            caveats,
            "This format marks no waiting, so any that lies inside a span is taken for work.");
    if (doubts->is_stuck)
        flp_caveat(caveats, "The simulated pipeline got stuck, or kept items going round a loop.");
}

static void tell_of_cores(struct flp_caveats *caveats, const struct flp_doubts *doubts)
{
    if (doubts->was_saturated || doubts->would_saturate)
        flp_caveat(
            caveats,
            "The CPU %s saturated. Latency then depends on where the kernel puts each thread, "
            "and differs from run to run; the rate is more certain.",
            !doubts->would_saturate ? "was"
            : doubts->was_saturated ? "is"
                                    : "would be");
    if (doubts->has_rivals)
        flp_caveat(caveats,
                   "The threads waited for cores that something unrecorded was using, such as "
                   "another program or a codec's helper threads. That is taken to stay the same.");
    if (doubts->has_coarse_cpu_time)
        flp_caveat(caveats,
                   "CPU time is known only for whole threads; flp_sample_cpu() around the long "
                   "spans would tell it for each.");
    if (doubts->lacks_cpu_time)
        flp_caveat(caveats,
                   "The trace does not tell the CPU time or the number of cores, so every thread "
                   "is taken to have a core of its own.");
}

static void tell_of_stages(struct flp_caveats *caveats, const struct flp_doubts *doubts,
                           const struct flp_view *view)
{
    if (doubts->contention > 0)
        flp_caveat(
            caveats,
            "Waits for locks and buffer pools, %s as long as all work, are kept as recorded.",
            flp_show_percent(doubts->contention).text);
    if (doubts->late_dropper)
        flp_caveat(caveats,
                   "`%.500s` drops late items. Those drops are kept as recorded, although the "
                   "change may add or remove some.",
                   flp_view_label(view, doubts->late_dropper));
    if (doubts->offloaded_stage)
        flp_caveat(caveats,
                   "`%.500s` works asynchronously. Its requests keep their lengths, whatever the "
                   "load on its device.",
                   flp_view_label(view, doubts->offloaded_stage));
    if (doubts->asleep_stage)
        flp_caveat(
            caveats,
            "`%.500s` spends most of its time off the CPU. If it waits there for a GPU or for "
            "helper threads that its copies would share, they will be slower than this.",
            flp_view_label(view, doubts->asleep_stage));
    if (doubts->undated_source)
        flp_caveat(
            caveats,
            "`%.500s` keeps time but gives no due times, so where it fell behind its schedule "
            "is unknown; flp_born_due() tells it.",
            flp_view_label(view, doubts->undated_source));
    if (doubts->bundled_source)
        flp_caveat(
            caveats,
            "The copies of `%.500s` meet in a join. The work from there on is taken to stay the "
            "same, however many inputs it has.",
            flp_view_label(view, doubts->bundled_source));
    if (doubts->swollen_stream)
        flp_caveat(
            caveats,
            "`%.500s` would hold %s items, more than it ever did, and its bound is not known. "
            "If it has a lower one, give that with --capacity.",
            flp_view_label(view, doubts->swollen_stream), flp_show_count(doubts->swollen_to).text);
}

static void tell_of_job(struct flp_caveats *caveats, const struct flp_whatif *whatif)
{
    const struct flp_forecast *forecast = whatif->forecast;
    const struct flp_doubts *doubts = &forecast->doubts;
    if (forecast->replay_error.is_notable)
        flp_caveat(
            caveats, "The replay is off by %s%s",
            flp_show_change(1 / (1 + forecast->replay_error.fps) - 1).text,
            whatif->world->job->times == FLP_TIMES_SCHEDULED
                ? ": it makes the ranks wait for each other, which their own schedules do not."
                : ", so the trace lacks some dependency. Do not rely on the prediction.");
    flp_caveats_of_world(caveats, whatif->world);
    if (doubts->unmet_exchanges)
        flp_caveat(
            caveats,
            "%s exchange%s could not be compared across ranks, and keep%s the recorded length, "
            "with any waiting in it.",
            flp_show_count(doubts->unmet_exchanges).text, flp_plural(doubts->unmet_exchanges),
            doubts->unmet_exchanges == 1 ? "s" : "");
    if (doubts->broken_links)
        flp_caveat(caveats,
                   "Dependencies form cycles, so %s of them had to be left out; `flowprof check` "
                   "prints the cycles.",
                   flp_show_count(doubts->broken_links).text);
}

void flp_caveats_of_whatif(struct flp_caveats *caveats, const struct flp_whatif *whatif)
{
    tell_of_input(caveats, whatif);
    if (whatif->world)
        tell_of_job(caveats, whatif);
    flp_caveats_of_input(caveats, whatif->view);
    tell_of_cores(caveats, &whatif->forecast->doubts);
    tell_of_stages(caveats, &whatif->forecast->doubts, whatif->view);
}
