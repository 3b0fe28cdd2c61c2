/* A funnel lets one thread at a time through itself and all that follows. The others sleep in it,
 * but wait for whatever takes longest in a turn: a stage's work, a full stream or a sink's clock.
 */
#ifndef FLP_GSTREAMER_TURNS_H
#define FLP_GSTREAMER_TURNS_H

#include "gstreamer/thread.h"

/* What a call that has just woken was waiting for: in a funnel, what held up the latest turn. */
struct sleep turns_explain(const struct call *call);

/* As the thread's innermost call returns, if that is `in_turn`. */
void turns_leave(struct thread *thread, int64_t now);

#endif
