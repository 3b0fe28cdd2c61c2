/* What each track was doing in the recent past, and who takes from each stream. */
#ifndef FLP_ANALYSIS_TIMELINE_H
#define FLP_ANALYSIS_TIMELINE_H

#include "analysis/activity.h"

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
    FLP_ARRAY(struct flp_taker) takers; /* by stream: its latest */
    size_t moment_count;
    int64_t known_from;
};

/* `tracks` must cover the track. Fails only for want of memory. */
bool flp_timelines_add(struct flp_timelines *timelines, uint32_t track,
                       const struct flp_slice *slice);

/* The moment that holds `time`, which is not before `known_from`. Past the last one it is what
 * the track is doing `now`, with no end. */
struct flp_moment flp_timelines_at(struct flp_timelines *timelines, uint32_t track, int64_t time,
                                   const struct flp_activity *now);

/* Forgets what ended by `time`. */
void flp_timelines_trim(struct flp_timelines *timelines, int64_t time);

/* Forgets everything, so that time may start again from anywhere. */
void flp_timelines_clear(struct flp_timelines *timelines);

void flp_timelines_free(struct flp_timelines *timelines);

#endif
