/* Knows which frames a buffer was made from by another way than the tracer: a GstMeta that the
 * elements themselves carry along. */
#ifndef FLP_TESTS_GSTREAMER_ORACLE_H
#define FLP_TESTS_GSTREAMER_ORACLE_H

#include <gst/gst.h>

/* Prints a JSON line for each buffer that reaches a sink, with the sink's name and the tracer's
 * item. With `stamps` it also lists the items that the buffer's sources gave birth to. */
void oracle_watch(GstBin *pipeline, gboolean stamps);

#endif
