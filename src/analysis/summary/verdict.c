#include "analysis/summary/verdict.h"

/* Shares of a thread's time. The more other evidence of overload, the less busy it need be, since
 * hand-offs and unmarked code take time that no span shows. */
#define BUSY_WITH_NO_EVIDENCE 0.95
#define BUSY_IF_UNPACED 0.75
#define BUSY_IF_OVERLOADED 0.50
#define NOTABLE_WAIT 0.05

#define NOTABLE_PART_OF_RUN 0.25
#define NOTABLE_WORK 0.1 /* beside the busiest thread's */
#define NOTABLE_LOSS 0.02
#define NOTABLE_DRIFT 0.02
#define NOTABLE_DRIFT_IN_INTERVALS 2
#define SILENCE_IN_INTERVALS 10
#define SHORTEST_STALL_NS (500 * FLP_MS)
#define LONGEST_SHUTDOWN_NS (5 * FLP_SECOND)

/* What the threads that make up the pipeline have in common. */
struct evidence {
    const struct flp_summary *summary;
    uint64_t run_ns; /* the life of the longest-lived thread that does notable work */
    bool paced, sink_paced;
    const struct flp_thread_row *most_blocked; /* NULL if none is notably so */
};

bool flp_drifts(const struct flp_trend *trend, const struct flp_rate *items)
{
    const double slope = flp_trend_slope(trend);
    return slope > NOTABLE_DRIFT && slope * (double)items->intervals > NOTABLE_DRIFT_IN_INTERVALS;
}

/* A stall late in the run tilts the trend, even if the source then caught up. */
bool flp_falls_behind(const struct flp_trend *lag, const struct flp_rate *births,
                      uint64_t gained_ns)
{
    return flp_drifts(lag, births) && (double)gained_ns * flp_rate_per_second(births) > FLP_SECOND;
}

static bool misses_many_items(int64_t ns, const struct flp_rate *births)
{
    return (double)ns > SILENCE_IN_INTERVALS * flp_ratio(births->ns, births->intervals);
}

bool flp_is_outage(int64_t ns, const struct flp_rate *births)
{
    return ns >= SHORTEST_STALL_NS && misses_many_items(ns, births);
}

/* Sources that are stopped together may end a little apart. */
bool flp_is_silence(int64_t ns, const struct flp_rate *births, int64_t duration_ns)
{
    return misses_many_items(ns, births) &&
           (ns > LONGEST_SHUTDOWN_NS || (double)ns > NOTABLE_PART_OF_RUN * (double)duration_ns);
}

bool flp_is_saturated(const struct flp_thread_row *thread)
{
    return thread->top_stage_ns && flp_thread_share(thread, FLP_USE_BUSY) >= BUSY_WITH_NO_EVIDENCE;
}

/* Where items flow, a thread that touches none is not part of the pipeline. Nor is one that only
 * sets up, unless others take its place, as a thread for each job does. */
static bool is_in_pipeline(const struct evidence *evidence, const struct flp_thread_row *thread)
{
    return (thread->handles_items || evidence->summary->paths.count == 0) &&
           (double)thread->kin_ns >= NOTABLE_PART_OF_RUN * (double)evidence->run_ns;
}

static bool is_held_up(const struct flp_thread_row *thread)
{
    return flp_thread_share(thread, FLP_USE_BLOCKED) >= NOTABLE_WAIT;
}

static uint64_t length_of_run(const struct flp_summary *summary)
{
    uint64_t ns = 0;
    for (size_t i = 0; i < summary->threads.count; i++) {
        const struct flp_thread_row *thread = &summary->threads.at[i];
        if ((double)thread->ns[FLP_USE_BUSY] >=
            NOTABLE_WORK * (double)summary->threads.at[0].ns[FLP_USE_BUSY])
            ns = FLP_MAX(ns, flp_thread_life(thread));
    }
    return ns;
}

static struct evidence gather(const struct flp_summary *summary)
{
    struct evidence evidence = { .summary = summary, .run_ns = length_of_run(summary) };
    for (size_t i = 0; i < summary->sources.count; i++)
        evidence.paced |= flp_source_is_paced(&summary->sources.at[i]);
    for (size_t i = 0; i < summary->threads.count; i++) {
        const struct flp_thread_row *thread = &summary->threads.at[i],
                                    *most = evidence.most_blocked;
        if (!is_in_pipeline(&evidence, thread))
            continue;
        const bool is_paced = flp_thread_share(thread, FLP_USE_PACED) >= NOTABLE_WAIT;
        evidence.paced |= is_paced;
        evidence.sink_paced |= is_paced && !thread->gives_birth;
        if (is_held_up(thread) &&
            (!most || thread->ns[FLP_USE_BLOCKED] > most->ns[FLP_USE_BLOCKED]))
            evidence.most_blocked = thread;
    }
    return evidence;
}

/* Behind a sink that keeps time, a growing backlog is harmless read-ahead. */
static bool is_falling_behind(const struct evidence *evidence)
{
    const struct flp_summary *summary = evidence->summary;
    uint64_t born = 0, lost = 0;
    bool drifts = false;
    for (size_t i = 0; i < summary->sources.count; i++) {
        drifts |= summary->sources.at[i].falls_behind;
        born += summary->sources.at[i].items;
    }
    for (size_t i = 0; i < summary->paths.count; i++)
        drifts |= summary->paths.at[i].latency_grows && !evidence->sink_paced;
    for (size_t i = 0; i < summary->drops.count; i++) {
        const struct flp_drop_row *drop = &summary->drops.at[i];
        lost += flp_drop_is_overload(drop->reason) ? drop->items : 0;
    }
    return drifts || (double)lost > NOTABLE_LOSS * (double)born;
}

/* A thread that lives for one call is always busy, which tells nothing while the sources keep their
 * pace. Such threads count as one if they come in turn; if they overlap, they set no limit. */
static double busy_share(const struct evidence *evidence, const struct flp_thread_row *thread,
                         bool overloaded)
{
    const double busy = flp_thread_share(thread, FLP_USE_BUSY);
    const struct flp_summary *summary = evidence->summary;
    if (!evidence->paced || overloaded ||
        (double)flp_thread_life(thread) >= NOTABLE_PART_OF_RUN * (double)summary->duration_ns)
        return busy;
    const struct flp_stage_row *stage = flp_summary_stage(summary, thread->top_stage);
    if (!stage || stage->calls < 2 || flp_figure(thread->top_stage_ns) > stage->self.max)
        return busy;
    const double occupied = flp_ratio(thread->kin_ns, (uint64_t)summary->duration_ns);
    return occupied > 1 ? 0 : busy * occupied;
}

/* Rows come busiest first, so among saturated threads the one with the most work wins. */
static void weigh_threads(const struct evidence *evidence, bool overloaded,
                          struct flp_verdict *verdict, uint64_t *busy_ns)
{
    for (size_t i = 0; i < evidence->summary->threads.count; i++) {
        const struct flp_thread_row *thread = &evidence->summary->threads.at[i];
        const double busy = busy_share(evidence, thread, overloaded);
        if (!thread->top_stage_ns || !is_in_pipeline(evidence, thread) ||
            verdict->thread_busy >= FLP_MIN(busy, BUSY_WITH_NO_EVIDENCE))
            continue;
        verdict->stage = thread->top_stage;
        verdict->track = thread->track;
        verdict->thread_busy = busy;
        verdict->stage_busy = fmin(flp_ratio(thread->top_stage_ns, thread->active_ns), busy);
        verdict->stage_ns = thread->top_stage_ns;
        *busy_ns = thread->ns[FLP_USE_BUSY];
    }
}

static void blame_whole_stage(struct flp_verdict *verdict, uint32_t stage, double occupied)
{
    verdict->stage = stage;
    verdict->track = 0;
    verdict->stage_ns = 0;
    verdict->thread_busy = verdict->stage_busy = fmin(occupied, 1);
}

/* One that takes a request at a time is as good as a thread. One that takes several can be always
 * occupied and have room, so it counts only when no thread explains an overload. */
static void weigh_async_stages(const struct flp_summary *summary, bool overloaded,
                               struct flp_verdict *verdict)
{
    const bool unexplained = overloaded && !(verdict->thread_busy >= BUSY_IF_UNPACED);
    const bool has_items = summary->paths.count > 0 || summary->threads.count == 0;
    for (size_t i = 0; i < summary->stages.count; i++) {
        const struct flp_stage_row *row = &summary->stages.at[i];
        const double occupied = flp_ratio(row->async_ns, (uint64_t)summary->duration_ns);
        const bool counts = (row->async_most_open == 1 && has_items) ||
                            (unexplained && occupied >= BUSY_IF_UNPACED);
        if (counts && row->calls > 1 && occupied > 0 &&
            !(verdict->thread_busy >= FLP_MIN(occupied, BUSY_WITH_NO_EVIDENCE)))
            blame_whole_stage(verdict, row->stage, occupied);
    }
}

/* A pooled stage can be full while every thread that it hops between has room. */
static void weigh_pooled_stages(const struct flp_summary *summary, struct flp_verdict *verdict)
{
    for (size_t i = 0; i < summary->stages.count; i++) {
        const struct flp_stage_row *row = &summary->stages.at[i];
        const double occupied = flp_ratio(row->total_ns, (uint64_t)summary->duration_ns);
        if (row->is_pooled && occupied > 0 && !(verdict->stage_busy >= occupied) &&
            !(verdict->thread_busy >= occupied && occupied < BUSY_IF_UNPACED))
            blame_whole_stage(verdict, row->stage, occupied);
    }
}

/* Threads that take turns at a lock or a pool name a stage in their waits. Few of them are busy,
 * though an unfair lock may let one be. */
static void weigh_contention(const struct evidence *evidence, struct flp_verdict *verdict)
{
    const struct flp_summary *summary = evidence->summary;
    for (size_t i = 0; i < summary->threads.count; i++) {
        const struct flp_thread_row *thread = &summary->threads.at[i];
        if (!thread->top_stream || !is_held_up(thread) || !is_in_pipeline(evidence, thread))
            continue;
        const struct flp_stage_row *holder = flp_summary_stage(summary, thread->top_stream);
        const double occupied = holder ? flp_ratio(holder->total_ns, evidence->run_ns) : 0;
        if (holder && occupied > verdict->stage_busy &&
            occupied > fmin(verdict->thread_busy, BUSY_WITH_NO_EVIDENCE))
            blame_whole_stage(verdict, holder->stage, occupied);
    }
}

/* A call that was cut short by the end of the trace is no stall unless it was far out of line. */
static bool has_stalled(const struct flp_summary *summary)
{
    const struct flp_span_faults *spans = &summary->health.spans;
    const struct flp_stage_row *row = flp_summary_stage(summary, spans->stuck_stage);
    return spans->stuck_ns >= SHORTEST_STALL_NS && (!row || spans->stuck_ns / 2 > row->self.max);
}

struct flp_verdict flp_verdict_of(const struct flp_summary *summary)
{
    const struct evidence evidence = gather(summary);
    struct flp_verdict verdict = { .thread_busy = NAN,
                                   .stage_busy = NAN,
                                   .falling_behind = is_falling_behind(&evidence) };
    const bool pushed_back = !evidence.paced && evidence.most_blocked;
    const bool overloaded = verdict.falling_behind || pushed_back;
    uint64_t busy_ns = 0;
    weigh_threads(&evidence, overloaded, &verdict, &busy_ns);
    weigh_async_stages(summary, overloaded, &verdict);
    weigh_pooled_stages(summary, &verdict);
    if (overloaded)
        weigh_contention(&evidence, &verdict);

    const double enough = overloaded       ? BUSY_IF_OVERLOADED
                          : evidence.paced ? BUSY_WITH_NO_EVIDENCE
                                           : BUSY_IF_UNPACED;
    /* Work that accounts for the time that others were blocked is enough, however long the lulls.
     */
    const bool explains_blocking =
        pushed_back &&
        flp_thread_share(evidence.most_blocked, FLP_USE_BLOCKED) >= NOTABLE_PART_OF_RUN &&
        (double)busy_ns >= BUSY_IF_UNPACED * (double)evidence.most_blocked->ns[FLP_USE_BLOCKED];
    if (has_stalled(summary)) {
        verdict.kind = FLP_VERDICT_STALLED;
        blame_whole_stage(&verdict, summary->health.spans.stuck_stage, 1);
    } else if (verdict.thread_busy >= enough || explains_blocking) {
        verdict.kind = FLP_VERDICT_LIMITED;
    } else if (summary->stages.count) {
        verdict.kind = evidence.paced && !overloaded ? FLP_VERDICT_KEEPS_UP : FLP_VERDICT_ELSEWHERE;
    }
    return verdict;
}

struct flp_verdict flp_verdict_of_profile(const struct flp_summary *summary)
{
    struct flp_verdict verdict = { .thread_busy = NAN, .stage_busy = NAN };
    if (summary->stages.count == 0)
        return verdict;
    const struct flp_stage_row *top = &summary->stages.at[0];
    uint64_t all_ns = 0;
    for (size_t i = 0; i < summary->stages.count; i++)
        if (!summary->stages.at[i].async_most_open == !top->async_most_open)
            all_ns = flp_add_saturating(all_ns, summary->stages.at[i].self_ns);
    verdict.kind = FLP_VERDICT_PROFILE;
    verdict.stage = top->stage;
    verdict.stage_ns = top->self_ns;
    verdict.stage_busy = flp_ratio(top->self_ns, all_ns);
    return verdict;
}
