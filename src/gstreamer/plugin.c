/* The plugin and its tracer: connects GStreamer's hooks to hooks.h while something records. */
#include "gstreamer/app.h"
#include "gstreamer/attached.h"
#include "gstreamer/hooks.h"
#include "gstreamer/port.h"

#include <flowprof/gstreamer.h>

#define UNUSED G_GNUC_UNUSED

static void on_push(UNUSED GObject *tracer, GstClockTime now, GstPad *pad, GstMiniObject *data)
{
    if (recording_is_on())
        push_begin(pad, data, (int64_t)now);
    else if (G_UNLIKELY(!atomic_load_explicit(&recording_missed_pushes, memory_order_relaxed)))
        recording_missed_pushes = true;
}

static void on_pushed(UNUSED GObject *tracer, GstClockTime now, GstPad *pad, GstFlowReturn flow)
{
    if (recording_is_on())
        push_end(pad, flow, (int64_t)now);
}

static void on_pull(UNUSED GObject *tracer, GstClockTime now, GstPad *pad, UNUSED guint64 offset,
                    UNUSED guint size)
{
    if (recording_is_on())
        pull_begin(pad, (int64_t)now);
}

static void on_pulled(UNUSED GObject *tracer, GstClockTime now, GstPad *pad,
                      UNUSED GstBuffer *buffer, GstFlowReturn flow)
{
    if (recording_is_on())
        pull_end(pad, flow, (int64_t)now);
}

/* What an outlet has cached outlasts a recording, so it is marked stale at all times. */
static void mark_stale(GstPad *pad)
{
    struct port *outlet = port_peek(pad);
    if (outlet)
        outlet->out.stale = true;
}

static void on_event(UNUSED GObject *tracer, GstClockTime now, GstPad *pad, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS || GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT)
        mark_stale(pad);
    if (recording_is_on() && GST_PAD_IS_SRC(pad))
        event_begin(pad, event, (int64_t)now);
}

static void on_event_sent(UNUSED GObject *tracer, GstClockTime now, GstPad *pad,
                          UNUSED gboolean handled)
{
    if (recording_is_on())
        event_end(pad, (int64_t)now);
}

static void on_linked(UNUSED GObject *tracer, UNUSED GstClockTime now, GstPad *source,
                      UNUSED GstPad *sink, UNUSED GstPadLinkReturn result)
{
    mark_stale(source); /* the new peer may have the address of the old one */
}

static void on_unlinked(UNUSED GObject *tracer, UNUSED GstClockTime now, GstPad *source,
                        UNUSED GstPad *sink, UNUSED gboolean done)
{
    mark_stale(source);
}

static void on_query(UNUSED GObject *tracer, GstClockTime now, GstPad *pad, GstQuery *query)
{
    if (recording_is_on() && GST_QUERY_IS_SERIALIZED(query))
        query_begin(pad, (int64_t)now);
}

static void on_answered(UNUSED GObject *tracer, GstClockTime now, GstPad *pad, GstQuery *query,
                        UNUSED gboolean handled)
{
    if (recording_is_on() && GST_QUERY_IS_SERIALIZED(query))
        query_end(pad, (int64_t)now);
}

static void on_message(UNUSED GObject *tracer, UNUSED GstClockTime now, GstElement *element,
                       GstMessage *message)
{
    if (recording_is_on() && GST_MESSAGE_TYPE(message) == GST_MESSAGE_QOS &&
        GST_MESSAGE_SRC(message) == GST_OBJECT_CAST(element))
        qos_posted(element, message);
}

static void on_change(UNUSED GObject *tracer, GstClockTime now, GstElement *element,
                      GstStateChange change)
{
    app_note_hook_time((int64_t)now);
    if (recording_is_on() && change == GST_STATE_CHANGE_PAUSED_TO_PLAYING)
        element_resumed(element, (int64_t)now);
}

static void on_changed(UNUSED GObject *tracer, UNUSED GstClockTime now, GstElement *element,
                       GstStateChange change, UNUSED GstStateChangeReturn result)
{
    if (recording_is_on() && change == GST_STATE_CHANGE_PAUSED_TO_READY)
        element_stopped(element);
}

static void on_pad_removed(UNUSED GObject *tracer, UNUSED GstClockTime now,
                           UNUSED GstElement *element, GstPad *pad)
{
    if (recording_is_on())
        pad_removed(pad);
}

/* All exist in GStreamer 1.16. A name that it did not know would be called for every hook.
 * GStreamer looks each ref and unref up in a table of these, which with 15 of them is nearly full
 * and costs 100 ns more a push than with 16. */
static const struct {
    const char *name;
    GCallback callback;
} hooks[] = {
    { "pad-push-pre", G_CALLBACK(on_push) },
    { "pad-push-post", G_CALLBACK(on_pushed) },
    { "pad-push-list-pre", G_CALLBACK(on_push) },
    { "pad-push-list-post", G_CALLBACK(on_pushed) },
    { "pad-pull-range-pre", G_CALLBACK(on_pull) },
    { "pad-pull-range-post", G_CALLBACK(on_pulled) },
    { "pad-push-event-pre", G_CALLBACK(on_event) },
    { "pad-push-event-post", G_CALLBACK(on_event_sent) },
    { "pad-link-post", G_CALLBACK(on_linked) },
    { "pad-unlink-post", G_CALLBACK(on_unlinked) },
    { "pad-query-pre", G_CALLBACK(on_query) },
    { "pad-query-post", G_CALLBACK(on_answered) },
    { "element-post-message-pre", G_CALLBACK(on_message) },
    { "element-change-state-pre", G_CALLBACK(on_change) },
    { "element-change-state-post", G_CALLBACK(on_changed) },
    { "element-remove-pad", G_CALLBACK(on_pad_removed) },
};

/* Not in plugin_init(), which also runs in the registry's scanner. */
static void tracer_init(GTypeInstance *instance, UNUSED gpointer klass)
{
    /* GST_TRACERS may name it twice, and each push must count once. */
    static atomic_flag hooked = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&hooked))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
        gst_tracing_register_hook(GST_TRACER_CAST(instance), hooks[i].name, hooks[i].callback);
    g_autofree char *version = gst_version_string();
    flp_metadata("context.gstreamer", version);
}

static gboolean plugin_init(GstPlugin *plugin)
{
    const GType type =
        g_type_register_static_simple(GST_TYPE_TRACER, FLP_TRACER_TYPE, sizeof(GstTracerClass),
                                      NULL, sizeof(GstTracer), tracer_init, 0);
    attached_init();
    deepstream_init();
    app_publish(type);
    return gst_tracer_register(plugin, "flowprof", type);
}

/* GStreamer refuses a plugin that declares a newer version than its own. */
#define PACKAGE "flowprof"
GST_PLUGIN_DEFINE(1, 16, flowprof, "Follows each frame through a pipeline for flowprof",
                  plugin_init, FLOWPROF_VERSION, "MIT/X11", PACKAGE, "Unknown package origin")
