/* Where the time went: by stage and by thread. One half of a summary. */
#ifndef FLP_ANALYSIS_SUMMARY_USAGE_H
#define FLP_ANALYSIS_SUMMARY_USAGE_H

#include "analysis/summary/async.h"
#include "analysis/summary/blocks.h"
#include "analysis/summary/timeline.h"
#include "base/histogram.h"
#include "base/keyed.h"

/* How a thread's time divides. Waiting for a device or a disk occupies it as work does. Setting up
 * counts as paused: it says nothing of what the thread can keep up with. */
enum flp_use {
    FLP_USE_BUSY,
    FLP_USE_BLOCKED,
    FLP_USE_PACED,
    FLP_USE_IDLE,
    FLP_USE_PAUSED,
    FLP_USES
};

struct flp_stage_usage {
    struct flp_histogram self; /* of its calls */
    uint64_t total_ns, open_ns, close_ns;
    uint64_t untimed[FLP_SPAN_CLOSE + 1]; /* spans of unknown length, by kind */
    uint32_t recent_track; /* with `recent_share`, saves a lookup on nearly every span */
    size_t recent_share;
    struct flp_occupancy async;
};

struct flp_track_usage {
    struct flp_activity activity;
    uint64_t era;
    uint64_t ns[FLP_USES];
    uint64_t async_open; /* of those that it began */
    size_t next_share;   /* a guess, which saves a lookup where threads share stages */
    int64_t ended;       /* 0 until it does */
    bool handles_items, gives_birth;
};

/* How long one stage occupied one thread, or one stream blocked it. */
struct flp_share {
    uint32_t track, place;
    uint64_t busy_ns, blocked_ns;
};

struct flp_span_faults {
    uint64_t unfinished, stray_ends, too_deep;
    uint32_t stuck_stage; /* of the unfinished span that went longest with no sign of life */
    int64_t stuck_ns;
};

struct flp_usage {
    FLP_ARRAY(struct flp_stage_usage) stages; /* by catalog id */
    FLP_ARRAY(struct flp_track_usage) tracks; /* by catalog id */
    FLP_KEYED(struct flp_share) shares;
    struct flp_map async_spans; /* see async.h */
    uint64_t spans;
    struct flp_span_faults faults;
    uint64_t era; /* counts breaks, so that each track catches up when it is next heard from */
    int64_t era_start;
    struct flp_timelines *timelines; /* gets every slice, if it is not NULL */
    struct flp_blocks *blocks;       /* gets every call, likewise */
    struct flp_span last_retold;     /* of the latest FLP_EVENT_WORKED */
};

/* Tells a zeroed one when the trace began. */
void flp_usage_start(struct flp_usage *usage, int64_t time);

/* Takes events up to and including the first that is no boundary of a span or a wait, and no node
 * or link. Returns how many; 0 for want of memory. The arrays must cover the events' ids. */
size_t flp_usage_take(struct flp_usage *usage, const struct flp_event *events, size_t count);

/* The open span that occupies a track, and in which it may be stuck; or NULL. */
const struct flp_span *flp_usage_span_in_hand(const struct flp_activity *activity);

/* Counts what is still open at `time`. */
void flp_usage_finish(struct flp_usage *usage, int64_t time);

void flp_usage_free(struct flp_usage *usage);

#endif
