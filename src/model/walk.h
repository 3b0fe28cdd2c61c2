/* Pairs the events of every track into spans, waits and gaps, exactly as the summary does, and
 * tells a writer of each. On one track they nest and come in time order. */
#ifndef FLP_MODEL_WALK_H
#define FLP_MODEL_WALK_H

#include "base/map.h"
#include "model/activity.h"

enum flp_stop_role {
    FLP_STOP_NONE,
    FLP_STOP_SPAN,
    FLP_STOP_ASYNC_SPAN,
    FLP_STOP_UNTIMED_SPAN, /* it is opened at the one end that is known, and never closed */
    /* The rest take no time, and are made by hops.h. */
    FLP_STOP_BIRTH,
    FLP_STOP_STREAM,
    FLP_STOP_ARRIVAL,
    FLP_STOP_DROP,
};

/* A span, or another place where an item can be. */
struct flp_stop {
    int64_t start;
    flp_item item;
    uint64_t serial; /* tells spans apart; 0 for the rest */
    uint64_t handle; /* with `lane`, the listener's to set */
    uint32_t lane;
    uint32_t role; /* enum flp_stop_role */
    uint32_t track, place;
    uint32_t source; /* where the item that is here was born, or 0; set by hops.h */
    uint32_t detail; /* a span's kind, or a drop's reason */
};

/* Embed it as the first member. Each fails only for want of memory. */
struct flp_walk_listener {
    /* `parent` is NULL for an outermost or asynchronous span. */
    bool (*opened)(struct flp_walk_listener *self, struct flp_stop *span,
                   const struct flp_stop *parent);
    /* `self_ns` is FLP_UNKNOWN if the span's end is not on record: it was still open at `end`. */
    bool (*closed)(struct flp_walk_listener *self, const struct flp_stop *span, int64_t end,
                   int64_t self_ns);
    /* `within` is the innermost open span, or NULL. */
    bool (*waited)(struct flp_walk_listener *self, uint32_t track, const struct flp_slice *wait,
                   const struct flp_stop *within);
    /* `lost` may be FLP_UNKNOWN. May be NULL. */
    bool (*gap)(struct flp_walk_listener *self, uint32_t track, int64_t start, int64_t end,
                int64_t lost);
};

struct flp_walk_track {
    struct flp_activity activity;
    FLP_ARRAY(struct flp_stop) open; /* beside the activity's */
    struct flp_stop closed;          /* the latest span to end */
    bool just_retold;                /* that was told afterwards, and nothing has begun since */
    bool in_gap;                     /* since the activity's cursor */
    bool awake;                      /* it has had an event since the last break */
};

/* Zero all but the listener. */
struct flp_walk {
    struct flp_walk_listener *listener;
    FLP_ARRAY(struct flp_walk_track) tracks;
    FLP_ARRAY(uint32_t) awake;
    struct flp_map had_gaps;    /* the tracks that may be in one */
    struct flp_map async_spans; /* id to struct flp_stop */
    struct flp_stop opened;     /* by the latest event; its role is FLP_STOP_NONE otherwise */
    uint64_t serial;
    int64_t origin, last_break, now;
    bool started;
};

/* Notes a watermark. */
void flp_walk_reach(struct flp_walk *walk, int64_t time);

/* These two fail only for want of memory. The second closes what is still open. */
bool flp_walk_take(struct flp_walk *walk, const struct flp_event *event);
bool flp_walk_finish(struct flp_walk *walk);

void flp_walk_free(struct flp_walk *walk);

static inline const struct flp_stop *flp_walk_innermost(const struct flp_walk_track *track)
{
    return track->open.count ? &track->open.at[track->open.count - 1] : NULL;
}

/* The span in which the track's latest event happened, or NULL. */
static inline const struct flp_stop *flp_walk_working(const struct flp_walk_track *track)
{
    return track->just_retold ? &track->closed : flp_walk_innermost(track);
}

#endif
