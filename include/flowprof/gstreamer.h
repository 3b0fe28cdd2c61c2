/* Puts an application's own work on the path of a GStreamer frame.
 *
 * These calls find the tracer at run time, so there is nothing more to link than libflowprof.
 * Without the tracer, or while nothing records, items are 0. Buffers are not changed or kept.
 *
 * Threads: any, concurrently. */
#ifndef FLOWPROF_GSTREAMER_H
#define FLOWPROF_GSTREAMER_H

#include <flowprof/flowprof.h>

#include <gst/gst.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In a pad probe or another callback on the streaming thread: the item that `buffer` is. It stays
 * the tracer's, so use it for spans until the callback returns, and do not end it. */
static inline flp_item flp_gst_item(GstBuffer *buffer);

/* The item of a buffer that was pulled from `appsink`; ask once, and in the order of pulling. It
 * is now the caller's, to end or to pass to flp_gst_give(). */
static inline flp_item flp_gst_take(GstElement *appsink, GstBuffer *buffer);

/* `buffer`, which is about to be pushed to `appsrc`, carries on as `item` instead of being born
 * there. The item is the tracer's from now on. */
static inline void flp_gst_give(GstElement *appsrc, GstBuffer *buffer, flp_item item);

/* ---- The bodies ----
 * The plugin, libgstflowprof.so, exports these three for bindings that load it by its path. */

FLP_API flp_item flp_tracer_item(GstBuffer *buffer);
FLP_API flp_item flp_tracer_take(GstElement *appsink, GstBuffer *buffer);
FLP_API void flp_tracer_give(GstElement *appsrc, GstBuffer *buffer, flp_item item);

/* The struct never changes: a later release would offer another, under a new name. */
#define FLP_TRACER_TYPE "FlowprofTracer"
#define FLP_TRACER_CALLS "flowprof-calls-1"

struct flp_tracer_calls {
    flp_item (*item)(GstBuffer *buffer);
    flp_item (*take)(GstElement *appsink, GstBuffer *buffer);
    void (*give)(GstElement *appsrc, GstBuffer *buffer, flp_item item);
};

static inline const struct flp_tracer_calls *flp_tracer_find(void)
{
    const GType type = flp_recording() ? g_type_from_name(FLP_TRACER_TYPE) : 0;
    if (!type)
        return FLP_NULL;
    const void *calls = g_type_get_qdata(type, g_quark_try_string(FLP_TRACER_CALLS));
    return FLP_CAST(const struct flp_tracer_calls *, calls);
}

static inline flp_item flp_gst_item(GstBuffer *buffer)
{
    const struct flp_tracer_calls *tracer = flp_tracer_find();
    return tracer ? tracer->item(buffer) : 0;
}

static inline flp_item flp_gst_take(GstElement *appsink, GstBuffer *buffer)
{
    const struct flp_tracer_calls *tracer = flp_tracer_find();
    return tracer ? tracer->take(appsink, buffer) : 0;
}

static inline void flp_gst_give(GstElement *appsrc, GstBuffer *buffer, flp_item item)
{
    const struct flp_tracer_calls *tracer = flp_tracer_find();
    if (tracer)
        tracer->give(appsrc, buffer, item);
    else
        flp_release(item);
}

#ifdef __cplusplus
}
#endif

#endif
