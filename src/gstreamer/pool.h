/* Waits for a free buffer, which no hook shows. Hardware elements have small pools, and one that
 * sleeps until a slow stage gives a buffer back would pass for as slow as that stage.
 *
 * The evidence is the buffer itself: an element cannot have begun to fill it while it was still in
 * use further down. */
#ifndef FLP_GSTREAMER_POOL_H
#define FLP_GSTREAMER_POOL_H

#include "gstreamer/port.h"

#define POOL_IN_USE INT64_MAX

struct pool_use {
    int64_t until;     /* POOL_IN_USE if it seems to be still */
    flp_stream stream; /* where it stayed longest, or 0 if its use was not seen */
};

/* Whether the buffer, which may be NULL, is from a pool that can run out. Without the lock. */
bool pool_is_bounded(struct port *outlet, GstBuffer *buffer);

/* The outlet's element has filled the buffer anew. Returns its previous use, and watches the next.
 * Needs the lock. */
struct pool_use pool_reuse(struct port *outlet, const void *buffer, int64_t now);

/* These ignore a buffer that is not being watched. */
void pool_note_seen(const void *buffer, int64_t until);
void pool_note_stream(const void *buffer, flp_stream stream, int64_t now);

#endif
