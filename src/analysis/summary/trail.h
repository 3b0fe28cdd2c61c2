/* Where an item has been since its birth: a list of legs, newest first. An item that is derived
 * from another shares the legs that came before. */
#ifndef FLP_ANALYSIS_SUMMARY_TRAIL_H
#define FLP_ANALYSIS_SUMMARY_TRAIL_H

#include "model/event.h"

#include <stdbool.h>

/* A longer one is given up, so that an item which circles for ever cannot use up the memory. */
#define FLP_MAX_TRAIL_LEGS 4096

enum flp_leg_kind {
    FLP_LEG_ON_TRACK, /* with a thread: in a span, between spans, or left inside a stage */
    FLP_LEG_IN_STREAM,
    FLP_LEG_ASYNC, /* in an asynchronous span */
};

/* A leg lasts until the next one starts. */
struct flp_leg {
    struct flp_leg *previous;
    int64_t start;
    int64_t complete; /* with `awaited`: when the join had all its inputs */
    flp_item alias;   /* the item that the track's spans name while they work on this one */
    uint32_t track;   /* where the leg starts: at the end of a stream, that is its consumer */
    uint32_t stage;   /* 0 if the item has yet to reach one since its stream */
    uint32_t stream;  /* that it is in, or has just left */
    uint32_t awaited; /* after a join or a muxer: the source, or the back edge, that it had to wait
                         for */
    uint32_t users;
    uint16_t depth; /* of the track's open spans at the start */
    uint16_t number;
    uint8_t kind;  /* enum flp_leg_kind */
    bool attended; /* its thread had not turned to another item since the previous leg */
};

/* A zeroed one is empty. */
struct flp_leg_pool {
    struct flp_leg *spare;
};

/* Puts a copy of `leg` at the head of `*trail`, which may be NULL. A trail that has grown too long
 * becomes NULL. Fails only for want of memory. */
bool flp_trail_extend(struct flp_leg_pool *pool, struct flp_leg **trail, const struct flp_leg *leg);

static inline struct flp_leg *flp_trail_share(struct flp_leg *trail)
{
    if (trail)
        trail->users++;
    return trail;
}

void flp_trail_release(struct flp_leg_pool *pool, struct flp_leg *trail);

/* After every trail has been released. */
void flp_leg_pool_free(struct flp_leg_pool *pool);

#endif
