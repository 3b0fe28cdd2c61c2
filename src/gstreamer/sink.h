/* Where frames arrive, and how much of a sink's time was waiting. */
#ifndef FLP_GSTREAMER_SINK_H
#define FLP_GSTREAMER_SINK_H

#include "gstreamer/thread.h"

/* Both act on the thread's innermost call, a push of a buffer into a sink. sink_enter() comes
 * before its span begins, and sink_leave() ends its last stretch and its item. */
void sink_enter(struct thread *thread, const struct frame *frame, int64_t now);
void sink_leave(struct thread *thread, GstFlowReturn flow, int64_t now);

#endif
