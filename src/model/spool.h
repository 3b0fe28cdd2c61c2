/* Events held back in the order in which they came, packed to about ten bytes each. */
#ifndef FLP_MODEL_SPOOL_H
#define FLP_MODEL_SPOOL_H

#include "model/event.h"

/* A zeroed one is empty; flp_buffer_free() releases its bytes. */
struct flp_spool {
    struct flp_buffer bytes;
    int64_t time; /* of the latest */
};

/* Copies the event and its data. Fails only for want of memory. */
bool flp_spool_add(struct flp_spool *spool, const struct flp_event *event);

/* Steps `event`, which is zeroed at first, to the next in a cursor over a spool's bytes. */
bool flp_spool_next(struct flp_cursor *cursor, struct flp_event *event);

#endif
