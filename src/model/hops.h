/* Follows each item from stop to stop, across streams, forks and joins. It remembers only where the
 * items in flight were last seen. */
#ifndef FLP_MODEL_HOPS_H
#define FLP_MODEL_HOPS_H

#include "model/catalog.h"
#include "model/walk.h"

/* Zero all but the first five. The functions fail only for want of memory. */
struct flp_hops {
    const struct flp_catalog *catalog;
    bool (*hopped)(void *context, const struct flp_stop *from, const struct flp_stop *to);
    /* Announces a drop, a stream that is stopped at, or a birth or an arrival that is in no span,
     * before its hops. May be NULL. */
    bool (*marked)(void *context, struct flp_stop *point);
    void *context;
    bool stops_at_streams; /* otherwise a hop leads across them */

    struct flp_map items;
    size_t stops_held;
    uint64_t moves, oldest_move;
};

/* Takes the event that `walk` has just taken. */
bool flp_hops_take(struct flp_hops *hops, const struct flp_walk *walk,
                   const struct flp_event *event);

/* Where the item was last seen, or NULL. After a join, that of the first parent. */
const struct flp_stop *flp_hops_last_stop(const struct flp_hops *hops, flp_item id);

void flp_hops_free(struct flp_hops *hops);

#endif
