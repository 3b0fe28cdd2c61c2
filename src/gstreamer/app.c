#include "gstreamer/app.h"

#include "gstreamer/sink.h"
#include "gstreamer/stream.h"
#include "gstreamer/thread.h"

#include <flowprof/gstreamer.h>

/* Hooks count time from a start that GStreamer keeps to itself. */
static _Atomic int64_t hook_time_start = INT64_MAX;

void app_note_hook_time(int64_t now)
{
    const int64_t start = (int64_t)gst_util_get_timestamp() - now;
    if (start < hook_time_start)
        hook_time_start = start;
}

/* The application is about to begin a span, and a wait cannot be described across one. */
static void make_way_for_app(struct thread *thread)
{
    struct call *call = thread_top(thread);
    if (!call || call->cargo != CARGO_BUFFER)
        return;
    call->app_asked = true;
    /* Inside a wait for the stream, a span only borrows the item and does not receive it. */
    if (call->record == CALL_BARE)
        flp_wait(FLP_WAIT_FULL, call->inlet->in.stream);
    const int64_t now = (int64_t)gst_util_get_timestamp() - hook_time_start;
    if (call->record != CALL_SPAN || now < thread->since)
        return;
    if (call->inlet->element->traits.role == ROLE_SINK)
        sink_end_stretch(thread, GST_FLOW_OK, now);
    else
        thread_end_stretch(thread, now);
    thread_start_stretch(thread, now);
}

/* Work in front of an appsink delays the copy that the application will carry on with. */
static flp_item item_of(const struct call *call)
{
    if (call->passed_on)
        return 0;
    return call->offered ? call->offered : call->item;
}

flp_item flp_tracer_item(GstBuffer *buffer)
{
    if (!recording_is_on())
        return 0;
    struct thread *thread = thread_get();
    make_way_for_app(thread);
    const struct call *innermost = NULL;
    for (size_t i = thread->depth; i-- > 0;) {
        const struct call *call = &thread->calls[i];
        if (call->cargo != CARGO_BUFFER)
            continue;
        if (call->address == buffer)
            return item_of(call);
        if (!innermost)
            innermost = call;
    }
    /* A copy of what is being pushed, or a buffer of a list. */
    return innermost ? item_of(innermost) : 0;
}

/* The element's one pad, if it is an appsink or appsrc in that `role`. */
static GstPad *pad_facing_app(GstElement *element, GstBuffer *buffer, enum role role)
{
    if (!recording_is_on() || !GST_IS_ELEMENT(element) || !GST_IS_BUFFER(buffer))
        return NULL;
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, role == ROLE_SINK ? "sink" : "src");
    const struct traits *traits = pad ? &port_of(pad)->element->traits : NULL;
    return traits && traits->faces_app && traits->role == role ? g_steal_pointer(&pad) : NULL;
}

flp_item flp_tracer_take(GstElement *appsink, GstBuffer *buffer)
{
    g_autoptr(GstPad) pad = pad_facing_app(appsink, buffer, ROLE_SINK);
    if (!pad)
        return 0;
    struct port *inlet = port_of(pad);
    struct thread *thread = thread_get();
    const struct call *call = thread_top(thread);
    /* In a callback on the streaming thread, the frame was never queued. */
    if (!call || call->inlet != inlet)
        stream_of(inlet);
    make_way_for_app(thread);

    struct frame frame;
    frame_from_buffer(&frame, buffer, NULL);
    flp_item item = 0;
    element_lock(inlet->element);
    stream_pop(inlet, &frame, &item);
    element_unlock(inlet->element);
    return item;
}

void flp_tracer_give(GstElement *appsrc, GstBuffer *buffer, flp_item item)
{
    g_autoptr(GstPad) pad = item ? pad_facing_app(appsrc, buffer, ROLE_SOURCE) : NULL;
    if (!pad) {
        flp_release(item);
        return;
    }
    struct port *inlet = port_for_app(pad);
    stream_of(inlet);
    struct frame frame;
    frame_from_buffer(&frame, buffer, NULL);
    element_lock(inlet->element);
    inlet_admit(inlet, &frame, item, true, 0);
    element_unlock(inlet->element);
}

void app_publish(GType tracer)
{
    static struct flp_tracer_calls calls = { flp_tracer_item, flp_tracer_take, flp_tracer_give };
    g_type_set_qdata(tracer, g_quark_from_static_string(FLP_TRACER_CALLS), &calls);
}
