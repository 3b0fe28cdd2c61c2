#include "analysis/verdict.h"

/* Shares of a thread's time. The more other evidence of overload, the less busy it need be, since
 * hand-offs and unmarked code take time that no span shows. */
#define BUSY_WITH_NO_EVIDENCE 0.95
#define BUSY_IF_UNPACED 0.75
#define BUSY_IF_OVERLOADED 0.50
#define NOTABLE_WAIT 0.05

/* A thread that lived for less of the run than this, such as one that sets up, limits nothing. */
#define LASTING_THREAD 0.25
#define NOTABLE_LOSS 0.02
#define NOTABLE_LAG_IN_INTERVALS 2
#define NOTABLE_LAG_IN_RUN 0.02

bool flp_falls_behind(int64_t lag_gained_ns, const struct flp_rate *births)
{
    const double gained = (double)lag_gained_ns;
    return gained > NOTABLE_LAG_IN_INTERVALS * flp_ratio(births->ns, births->intervals) &&
           gained > NOTABLE_LAG_IN_RUN * (double)births->ns;
}

static bool is_falling_behind(const struct flp_summary *summary)
{
    uint64_t born = 0, lost = 0;
    for (size_t i = 0; i < summary->sources.count; i++) {
        if (summary->sources.at[i].falls_behind)
            return true;
        born += summary->sources.at[i].items;
    }
    for (size_t i = 0; i < summary->drops.count; i++) {
        const struct flp_drop_row *drop = &summary->drops.at[i];
        lost +=
            drop->reason == FLP_DROP_OVERFLOW || drop->reason == FLP_DROP_LATE ? drop->items : 0;
    }
    return (double)lost > NOTABLE_LOSS * (double)born;
}

static bool any_thread_is(const struct flp_summary *summary, enum flp_use use)
{
    for (size_t i = 0; i < summary->threads.count; i++)
        if (flp_ratio(summary->threads.at[i].ns[use], (uint64_t)summary->duration_ns) >=
            NOTABLE_WAIT)
            return true;
    return false;
}

static bool is_paced(const struct flp_summary *summary)
{
    for (size_t i = 0; i < summary->sources.count; i++)
        if (summary->sources.at[i].lag.max != FLP_UNKNOWN)
            return true;
    return any_thread_is(summary, FLP_USE_PACED);
}

static double busy_share(const struct flp_thread_row *thread)
{
    return flp_ratio(thread->ns[FLP_USE_BUSY], thread->active_ns);
}

/* Where items flow, a thread that touches none of them is not part of the pipeline. */
static bool could_limit(const struct flp_summary *summary, const struct flp_thread_row *thread)
{
    const uint64_t lifetime = thread->active_ns + thread->ns[FLP_USE_PAUSED];
    return thread->top_stage_ns && (thread->handles_items || summary->paths.count == 0) &&
           (double)lifetime >= LASTING_THREAD * (double)summary->duration_ns;
}

/* Rows come busiest first, so among saturated threads the one with the most work wins. */
static const struct flp_thread_row *busiest_thread(const struct flp_summary *summary)
{
    const struct flp_thread_row *busiest = NULL;
    for (size_t i = 0; i < summary->threads.count; i++) {
        const struct flp_thread_row *thread = &summary->threads.at[i];
        if (!could_limit(summary, thread))
            continue;
        if (!busiest || (busy_share(busiest) < BUSY_WITH_NO_EVIDENCE &&
                         busy_share(thread) > busy_share(busiest)))
            busiest = thread;
    }
    return busiest;
}

static const struct flp_stage_row *busiest_async_stage(const struct flp_summary *summary)
{
    const struct flp_stage_row *busiest = NULL;
    for (size_t i = 0; i < summary->stages.count; i++)
        if (summary->stages.at[i].async_ns > (busiest ? busiest->async_ns : 0))
            busiest = &summary->stages.at[i];
    return busiest;
}

/* Always having a request open proves nothing of a stage that takes several at once. So it counts
 * only when something is overloaded and no thread explains it. */
static void weigh_async_stages(const struct flp_summary *summary, struct flp_verdict *verdict)
{
    const struct flp_stage_row *stage = busiest_async_stage(summary);
    const double occupied = stage ? flp_ratio(stage->async_ns, (uint64_t)summary->duration_ns) : 0;
    if (!stage || !(occupied >= BUSY_IF_UNPACED) || verdict->thread_busy >= BUSY_IF_UNPACED)
        return;
    *verdict = (struct flp_verdict){ FLP_VERDICT_LIMITED,    stage->stage, 0, occupied, occupied,
                                     verdict->falling_behind };
}

struct flp_verdict flp_verdict_of(const struct flp_summary *summary)
{
    struct flp_verdict verdict = { .thread_busy = NAN,
                                   .stage_busy = NAN,
                                   .falling_behind = is_falling_behind(summary) };
    const bool paced = is_paced(summary);
    /* Behind a sink that keeps time, full queues are harmless read-ahead. */
    const bool overloaded =
        verdict.falling_behind || (!paced && any_thread_is(summary, FLP_USE_BLOCKED));
    if (summary->stages.count)
        verdict.kind = paced && !overloaded ? FLP_VERDICT_KEEPS_UP : FLP_VERDICT_ELSEWHERE;

    const struct flp_thread_row *thread = busiest_thread(summary);
    if (thread) {
        verdict.stage = thread->top_stage;
        verdict.track = thread->track;
        verdict.thread_busy = busy_share(thread);
        verdict.stage_busy = flp_ratio(thread->top_stage_ns, thread->active_ns);
        const double enough = overloaded ? BUSY_IF_OVERLOADED
                              : paced    ? BUSY_WITH_NO_EVIDENCE
                                         : BUSY_IF_UNPACED;
        if (verdict.thread_busy >= enough)
            verdict.kind = FLP_VERDICT_LIMITED;
    }
    if (overloaded)
        weigh_async_stages(summary, &verdict);
    return verdict;
}
