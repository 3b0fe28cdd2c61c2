/* What each track was doing in the recent past, and who takes from each stream. */
#ifndef FLP_ANALYSIS_SUMMARY_TIMELINE_H
#define FLP_ANALYSIS_SUMMARY_TIMELINE_H

#include "model/activity.h"

/* A slice, as it is kept: it starts where the one before it ends. */
struct flp_moment {
    int64_t end;
    flp_item item;
    uint32_t stage, on;
    uint16_t depth;
    uint8_t doing; /* enum flp_doing */
    uint8_t reason;
};

struct flp_timeline {
    FLP_ARRAY(struct flp_moment) moments;
    size_t hint; /* where the last search ended; the next is seldom far off */
};

struct flp_taker {
    uint32_t track, stage; /* 0 while unknown */
};

/* A zeroed one is empty. */
struct flp_timelines {
    FLP_ARRAY(struct flp_timeline) tracks;
    FLP_ARRAY(struct flp_timeline) stages; /* on any thread; empty unless some stage is pooled */
    FLP_ARRAY(struct flp_taker) takers;    /* by stream: its latest */
    size_t moment_count;
    int64_t known_from;
};

static FLP_ALWAYS_INLINE struct flp_moment flp_moment_of(const struct flp_slice *slice)
{
    return (struct flp_moment){
        .end = slice->end,
        .item = slice->item,
        .stage = slice->stage,
        .on = slice->on,
        .depth = (uint16_t)slice->depth,
        .doing = (uint8_t)slice->doing,
        .reason = slice->reason <= FLP_WAIT_LOCK ? (uint8_t)slice->reason : FLP_WAIT_OTHER,
    };
}

/* `tracks` must cover the track. Fails only for want of memory. Inline, so that the caller's slice
 * can stay in registers. */
static FLP_ALWAYS_INLINE bool flp_timelines_add(struct flp_timelines *timelines, uint32_t track,
                                                const struct flp_slice *slice)
{
    struct flp_timeline *timeline = &timelines->tracks.at[track];
    const size_t count = timeline->moments.count;
    if (!flp_array_reserve(&timeline->moments, count + 2))
        return false;
    struct flp_moment *next = timeline->moments.at + count;
    if (FLP_UNLIKELY(count > 0 && next[-1].end >= slice->end))
        return true;                               /* a change of `offloaded` has covered it */
    if (count == 0 || next[-1].end < slice->start) /* a thread not yet heard from is idle */
        *next++ = (struct flp_moment){ .end = slice->start, .doing = FLP_IDLE };
    *next++ = flp_moment_of(slice);
    timeline->moments.count = (size_t)(next - timeline->moments.at);
    timelines->moment_count += timeline->moments.count - count;
    return true;
}

/* The moment that holds `time`, which is not before `known_from`. Past the last one it is what
 * the track is doing `now`, with no end. */
struct flp_moment flp_timelines_at(struct flp_timelines *timelines, uint32_t track, int64_t time,
                                   const struct flp_activity *now);

/* The same two for a stage, which `stages` must cover. It is working, waiting for its inputs, or
 * idle; what is known of it already stands. */
bool flp_timelines_note_stage(struct flp_timelines *timelines, uint32_t stage, enum flp_doing doing,
                              int64_t start, int64_t end);
struct flp_moment flp_timelines_of_stage(struct flp_timelines *timelines, uint32_t stage,
                                         int64_t time);

/* Forgets what ended by `time`. */
void flp_timelines_trim(struct flp_timelines *timelines, int64_t time);

/* Forgets everything, so that time may start again from anywhere. */
void flp_timelines_clear(struct flp_timelines *timelines);

void flp_timelines_free(struct flp_timelines *timelines);

#endif
