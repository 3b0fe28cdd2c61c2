/* The summary of a trace, as plain data. Stages, streams and tracks are ids in its catalog. */
#ifndef FLP_ANALYSIS_SUMMARY_SUMMARY_H
#define FLP_ANALYSIS_SUMMARY_SUMMARY_H

#include "analysis/figures.h"
#include "analysis/summary/lineage.h"
#include "analysis/summary/usage.h"

struct flp_stage_row {
    uint32_t stage;
    uint64_t calls, total_ns, self_ns;
    uint64_t open_ns, close_ns;
    uint64_t async_ns; /* how long it had any asynchronous span open */
    uint64_t async_most_open;
    uint64_t timed_calls; /* those of known length, which `self` describes */
    struct flp_spread self;
    bool from_histogram; /* the calls, their time and its mean are from the input's own histogram */
    bool is_pooled;      /* see FLP_NAME_POOLED */
    bool open_is_unknown, close_is_unknown;
};

/* False if the stage had calls, and nothing tells how long any of them took. */
static inline bool flp_stage_time_is_known(const struct flp_stage_row *row)
{
    return row->from_histogram || row->timed_calls || !row->calls;
}

/* A latency as the input's own histogram has it. */
struct flp_latency_row {
    uint32_t stage, stream;
    uint32_t measure; /* enum flp_measure */
    uint64_t samples, total_ns;
};

struct flp_source_row {
    uint32_t source;
    uint64_t items;
    double fps;
    struct flp_spread lag;
    int64_t lag_gained_ns; /* from its least lag to its last */
    bool falls_behind;
    int64_t silent_ns; /* if it is paced and stopped well before the run did; otherwise 0 */
    int64_t outage_ns; /* if it is paced, left out many items in a row and went on; otherwise 0 */
    struct flp_fates fates;
};

/* Its items have due times. */
static inline bool flp_source_is_paced(const struct flp_source_row *row)
{
    return row->lag.max != FLP_UNKNOWN;
}

struct flp_path_row {
    uint32_t source, sink;
    uint64_t items;
    double fps;
    struct flp_spread latency;
    bool latency_grows;
};

struct flp_drop_row {
    uint32_t where, reason;
    uint64_t items;
};

struct flp_thread_row {
    uint32_t track;
    uint64_t ns[FLP_USES];
    uint64_t active_ns; /* all of the above but the time paused */
    uint32_t top_stage; /* the one that occupied it longest, or 0 */
    uint64_t top_stage_ns;
    uint32_t top_stream; /* the one that blocked it longest, or 0 */
    uint64_t top_stream_ns;
    uint64_t kin_ns; /* the lives of the threads with that top stage, except far longer ones */
    bool handles_items, gives_birth;
};

static inline double flp_thread_share(const struct flp_thread_row *thread, enum flp_use use)
{
    return flp_ratio(thread->ns[use], thread->active_ns);
}

static inline uint64_t flp_thread_life(const struct flp_thread_row *thread)
{
    return thread->active_ns + thread->ns[FLP_USE_PAUSED];
}

static inline uint64_t flp_active_ns(const uint64_t ns[FLP_USES])
{
    uint64_t sum = 0;
    for (int use = 0; use < FLP_USES; use++)
        sum = flp_add_saturating(sum, use == FLP_USE_PAUSED ? 0 : ns[use]);
    return sum;
}

struct flp_counter_row {
    uint32_t key;
    uint64_t samples;
    double min, max, last, sum;
};

/* The native format stores these numbers. */
enum flp_verdict_kind {
    FLP_VERDICT_NO_WORK,  /* no stage recorded any */
    FLP_VERDICT_LIMITED,  /* `stage` is the bottleneck */
    FLP_VERDICT_STALLED,  /* the trace ends with `stage` stuck in a call */
    FLP_VERDICT_PROFILE,  /* work cannot be told from waiting; `stage` has most self time */
    FLP_VERDICT_KEEPS_UP, /* paced, and on schedule */
    FLP_VERDICT_ELSEWHERE /* neither paced nor limited by anything recorded */
};
#define FLP_VERDICT_KINDS (FLP_VERDICT_ELSEWHERE + 1)

struct flp_verdict {
    enum flp_verdict_kind kind;
    uint32_t stage, track;          /* the busiest of each; no track if the stage is judged whole */
    double thread_busy, stage_busy; /* shares of that thread's time */
    uint64_t stage_ns;              /* how long the stage occupied that thread */
    bool falling_behind;            /* lag or latency grows, or items are lost to overload */
    double dissent; /* the share of merged runs, by weight, that have another verdict */
};

static inline bool flp_verdict_has_bottleneck(const struct flp_verdict *verdict)
{
    return verdict->kind == FLP_VERDICT_LIMITED || verdict->kind == FLP_VERDICT_STALLED;
}

struct flp_health {
    uint64_t lost_events, gaps;
    bool gap_open;                 /* the trace ends inside a gap, so `lost_events` is too low */
    uint64_t untraced_items;       /* born at a stage that is no source */
    uint64_t orphans;              /* arrivals whose birth is not in the trace */
    uint64_t forgotten_items;      /* see lineage.h */
    uint64_t births_not_inherited; /* the same */
    struct flp_span_faults spans;
};

/* Stages come by self time, threads by busy time and drops by number, most first. Sources and
 * paths come by name. */
struct flp_summary {
    uint64_t weight; /* of all its runs */
    uint64_t events, spans;
    int64_t duration_ns; /* from the first span, wait or item to the last */
    int64_t end;         /* that last one's time */
    struct flp_verdict verdict;
    struct flp_health health;
    FLP_ARRAY(struct flp_stage_row) stages;
    FLP_ARRAY(struct flp_latency_row) latencies; /* by stage, measure and stream */
    FLP_ARRAY(struct flp_source_row) sources;
    FLP_ARRAY(struct flp_path_row) paths;
    FLP_ARRAY(struct flp_drop_row) drops;
    FLP_ARRAY(struct flp_thread_row) threads;
    FLP_ARRAY(struct flp_counter_row) counters;
};

/* NULL if it has no row. */
const struct flp_stage_row *flp_summary_stage(const struct flp_summary *summary, uint32_t stage);
const struct flp_source_row *flp_summary_source(const struct flp_summary *summary, uint32_t source);

/* FLP_UNKNOWN if there were calls, but no event says when. */
static inline int64_t flp_summary_duration(const struct flp_summary *summary)
{
    const bool is_untimed = summary->stages.count && !summary->spans && !summary->duration_ns;
    return is_untimed ? FLP_UNKNOWN : summary->duration_ns;
}

void flp_summary_free(struct flp_summary *summary);

#endif
