/* What the tracer does at each of GStreamer's hooks while something records. All run on the
 * thread that the hook reports; `now` is the hook's timestamp. */
#ifndef FLP_GSTREAMER_HOOKS_H
#define FLP_GSTREAMER_HOOKS_H

#include <gst/gst.h>

#include <stdint.h>

/* `data` is a buffer or a buffer list. */
void push_begin(GstPad *pad, GstMiniObject *data, int64_t now);
void push_end(GstPad *pad, GstFlowReturn flow, int64_t now);

void pull_begin(GstPad *pad, int64_t now);
void pull_end(GstPad *pad, GstFlowReturn flow, int64_t now);

void event_begin(GstPad *pad, GstEvent *event, int64_t now);
void event_end(GstPad *pad, int64_t now);

void query_begin(GstPad *pad, int64_t now);
void query_end(GstPad *pad, int64_t now);

void qos_posted(GstElement *element, GstMessage *message);
void element_resumed(GstElement *element, int64_t now);
void element_stopped(GstElement *element);
void pad_removed(GstPad *pad);

#endif
