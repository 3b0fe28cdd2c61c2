/* Inlets as streams: those of queues, and of elements that work on a thread of their own. */
#ifndef FLP_GSTREAMER_STREAM_H
#define FLP_GSTREAMER_STREAM_H

#include "gstreamer/inlet.h"

/* Declares the inlet's stream with today's ends and bounds. Call it without the lock. */
void stream_declare(struct port *inlet);

/* The same, but only the first time. */
flp_stream stream_of(struct port *inlet);

/* Notes that what leaves the queue or appsrc through `outlet` goes to `stage`. Without the lock. */
void stream_set_consumer(struct port *outlet, flp_stage stage);

/* Receives the input that leaves a first-in, first-out stream as `frame`, and ends those that it
 * has overtaken. False if it was not seen to enter. Needs the lock. */
bool stream_pop(struct port *inlet, const struct frame *frame, flp_item *item);

#endif
