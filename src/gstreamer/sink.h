/* Where frames arrive, and how much of a sink's time was waiting. */
#ifndef FLP_GSTREAMER_SINK_H
#define FLP_GSTREAMER_SINK_H

#include "gstreamer/thread.h"

/* These act on the thread's innermost call, a push of a buffer into a sink. */

/* Before its span begins. */
void sink_enter(struct thread *thread, const struct frame *frame, int64_t now);

/* As thread_end_stretch(), for the waits that only a sink has. */
void sink_end_stretch(struct thread *thread, GstFlowReturn flow, int64_t now);

/* Ends its last stretch and its item. */
void sink_leave(struct thread *thread, GstFlowReturn flow, int64_t now);

#endif
