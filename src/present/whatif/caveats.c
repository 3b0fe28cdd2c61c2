/* Why a forecast may be wrong. */
#include "present/whatif/whatif.h"

/* Only a program that calls the API can take such advice. */
static const char *api_advice(const struct flp_view *view, const char *advice)
{
    return flp_catalog_is_from_api(view->catalog) ? advice : "";
}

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
    if (doubts->few_items)
        flp_caveat(caveats,
                   "No path has more than %s item%s, which is too few to show a steady rate.",
                   flp_show_count(doubts->few_items).text, flp_plural(doubts->few_items));
    if (doubts->lost_events)
        flp_caveat(caveats,
                   "Events were lost, and the work in the gaps is missing from the prediction.");
    if (doubts->untimed_calls)
        flp_caveat(caveats, "%s call%s no recorded length, and cannot be sped up.",
                   flp_show_count(doubts->untimed_calls).text,
                   doubts->untimed_calls == 1 ? " has" : "s have");
    if (!whatif->world && flp_catalog_is_profile(whatif->view->catalog))
        flp_caveat(
            caveats,
            "This format marks no waiting, so any that lies inside a span is taken for work.");
    if (doubts->is_stuck)
        flp_caveat(caveats, "The simulated pipeline got stuck, or kept items going round a loop.");
}

static void tell_of_cores(struct flp_caveats *caveats, const struct flp_doubts *doubts,
                          const struct flp_view *view)
{
    if (doubts->was_saturated || doubts->would_saturate)
        flp_caveat(
            caveats,
            "The CPU %s saturated. Latency then depends on where the kernel puts each thread, "
            "and may be much higher than this; the rate may be somewhat lower.",
            !doubts->would_saturate ? "was"
            : doubts->was_saturated ? "is"
                                    : "would be");
    if (doubts->has_rivals)
        flp_caveat(caveats,
                   "The threads waited for cores that something unrecorded was using, such as "
                   "another program or a codec's helper threads. That is taken to stay the same.");
    if (doubts->has_coarse_cpu_time)
        flp_caveat(
            caveats, "CPU time is known only for whole threads%s.",
            api_advice(view, "; flp_sample_cpu() around the long spans would tell it for each"));
    if (doubts->lacks_cpu_time)
        flp_caveat(caveats,
                   "The trace does not tell the CPU time or the number of cores, so every thread "
                   "is taken to have a core of its own.");
}

static void tell_of_stages(struct flp_caveats *caveats, const struct flp_doubts *doubts,
                           const struct flp_view *view)
{
    const struct {
        uint32_t stage;
        const char *rest;
    } sentences[] = {
        { doubts->batching_stage,
          "works on batches of several sizes. They keep their sizes, although a timeout would cut "
          "them differently after the change." },
        { doubts->filling_stage,
          "repeats old inputs where it lacks new ones. It is taken to repeat as often, although "
          "fewer drops before it would spare it that work." },
        { doubts->timing_dropper, "drops items, perhaps for being late. Those drops are kept as "
                                  "recorded, although the change may add or remove some." },
        { doubts->rate_dropper, "drops items to keep a rate. It is taken to drop the same share, "
                                "so the rate after it may be wrong." },
        { doubts->pacing_stage,
          "sets the pace, and keeps its recorded clock whatever the source's new rate." },
        { doubts->late_stage, "keeps time, but its items came too late to show its clock. The "
                              "prediction may outrun it." },
        { doubts->offloaded_stage, "works asynchronously. Its requests keep their lengths, "
                                   "whatever the load on its device." },
        { doubts->looping_stage,
          "has requests that return to the thread that made them. That thread is taken to keep its "
          "recorded order of starts and returns, which hides most of what a change would do." },
        { doubts->ticking_source,
          "has a thread that waits for a clock, and is taken to wait until the same moments. If it "
          "waits for the next tick, as of a display, the change may make it catch another." },
        { doubts->asleep_stage,
          "spends most of its time off the CPU. If it waits there for a GPU or for helper threads "
          "that its copies would share, they will be slower than this." },
        { doubts->asleep_source, "spends most of its time off the CPU. If it waits there for its "
                                 "next item, as for a camera, it cannot be sped up." },
        { doubts->crowded_stage,
          "has threads queueing at its lock, which is taken to serve them in order. An unfair one "
          "gives a lower median latency and a higher p99." },
        { doubts->outrun_source, "gives fewer items a second than would arrive. That rate lasts "
                                 "only while a backlog drains." },
        { doubts->bundled_source, "has copies that meet in a join. The work from there on is taken "
                                  "to stay the same, however many inputs it has." },
    };
    for (size_t i = 0; i < FLP_COUNT(sentences); i++)
        if (sentences[i].stage)
            flp_caveat(caveats, "`%.500s` %s", flp_view_label(view, sentences[i].stage),
                       sentences[i].rest);
}

static void tell_of_waits(struct flp_caveats *caveats, const struct flp_doubts *doubts,
                          const struct flp_view *view)
{
    if (doubts->idle_stage)
        flp_caveat(caveats,
                   "The thread of `%.500s` spends %s of the run outside any span or marked wait. "
                   "That time is kept as recorded, which is wrong if it waits for room, for "
                   "another thread or for a schedule%s.",
                   flp_view_label(view, doubts->idle_stage),
                   flp_show_percent(doubts->idle_share).text,
                   api_advice(view, "; flp_wait() and flp_born_due() tell which"));
    if (doubts->starved_stage)
        flp_caveat(
            caveats,
            "`%.500s` seems to wait for its input inside its spans. That is taken for work%s.",
            flp_view_label(view, doubts->starved_stage),
            api_advice(view, "; flp_wait() would tell them apart"));
    if (doubts->undated_source)
        flp_caveat(caveats,
                   "`%.500s` keeps time but gives no due times, so its schedule is taken to be the "
                   "times at which it woke%s.",
                   flp_view_label(view, doubts->undated_source),
                   api_advice(view, "; flp_born_due() tells the real one"));
    if (doubts->contention > 0)
        flp_caveat(
            caveats,
            "Waits for locks and buffer pools, %s as long as all work, are kept as recorded.",
            flp_show_percent(doubts->contention).text);
}

static void tell_of_swelling(struct flp_caveats *caveats, const struct flp_doubts *doubts,
                             const struct flp_view *view)
{
    const struct flp_name *place = &view->catalog->names.at[doubts->swollen_place];
    const char *label = flp_view_label(view, doubts->swollen_place);
    const struct flp_shown items = flp_show_count(doubts->swollen_to);
    if (place->kind != FLP_NAME_STREAM)
        flp_caveat(caveats,
                   "Up to %s items would wait for `%.500s`, in a queue that is taken to have no "
                   "bound%s.",
                   items.text, label,
                   api_advice(view, "; flp_declare_stream() tells the real one"));
    else
        flp_caveat(caveats,
                   "`%.500s` would hold %s items, more than it ever did, and %s. If it holds "
                   "fewer, give that with --capacity.",
                   label, items.text,
                   place->traits.capacity_bytes
                       ? "the trace does not tell how many fit in its limit of bytes"
                       : "its bound is not known");
}

static void tell_of_job(struct flp_caveats *caveats, const struct flp_whatif *whatif)
{
    const struct flp_forecast *forecast = whatif->forecast;
    const struct flp_doubts *doubts = &forecast->doubts;
    if (forecast->replay_error.is_notable)
        flp_caveat(
            caveats, "The replay is off by %s%s",
            flp_show_change(flp_discrepancy_in_time(&forecast->replay_error)).text,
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
    if (doubts->unknown_share > 0)
        flp_caveat(caveats,
                   "For %s of the critical path the trace does not show what was waited for. That "
                   "time is kept as recorded, so a gain may be larger than this.",
                   flp_show_percent(doubts->unknown_share).text);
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
    tell_of_cores(caveats, &whatif->forecast->doubts, whatif->view);
    tell_of_waits(caveats, &whatif->forecast->doubts, whatif->view);
    tell_of_stages(caveats, &whatif->forecast->doubts, whatif->view);
    if (whatif->forecast->doubts.swollen_place)
        tell_of_swelling(caveats, &whatif->forecast->doubts, whatif->view);
}
