/* As nvstreammux: takes frames on sink_N, and from a thread of its own pushes a new buffer
 * when every pad has one or time runs out. */
#include "standins.h"

#include <stdlib.h>
#include <string.h>

#define MOST_PADS 8
#define TIMEOUT (50 * G_TIME_SPAN_MILLISECOND)

enum { SURFACES = 1, MISCOUNT };

typedef struct {
    GstElement element;
    GstPad *source;
    GThread *thread;
    guint surfaces, miscount;
    GMutex lock;
    GCond changed;
    GstBuffer *waiting[MOST_PADS];
    guint filled, open_pads;
} StandinMux;
typedef GstElementClass StandinMuxClass;

G_DEFINE_TYPE(StandinMux, standin_mux, GST_TYPE_ELEMENT)

static GstFlowReturn chain(GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
    StandinMux *mux = (StandinMux *)parent;
    GstBuffer **slot = &mux->waiting[strtoul(strchr(GST_PAD_NAME(pad), '_') + 1, NULL, 10)];
    g_mutex_lock(&mux->lock);
    while (*slot)
        g_cond_wait(&mux->changed, &mux->lock);
    *slot = buffer;
    mux->filled++;
    g_cond_broadcast(&mux->changed);
    g_mutex_unlock(&mux->lock);
    return GST_FLOW_OK;
}

static gboolean handle_event(G_GNUC_UNUSED GstPad *pad, GstObject *parent, GstEvent *event)
{
    StandinMux *mux = (StandinMux *)parent;
    g_mutex_lock(&mux->lock);
    mux->open_pads -= GST_EVENT_TYPE(event) == GST_EVENT_EOS;
    g_cond_broadcast(&mux->changed);
    g_mutex_unlock(&mux->lock);
    gst_event_unref(event);
    return TRUE;
}

/* NULL once every input has ended. */
static GstBuffer *form_batch(StandinMux *mux)
{
    g_mutex_lock(&mux->lock);
    while (mux->filled == 0 && mux->open_pads > 0)
        g_cond_wait(&mux->changed, &mux->lock);
    const gint64 deadline = g_get_monotonic_time() + TIMEOUT;
    while (mux->filled < mux->open_pads && g_cond_wait_until(&mux->changed, &mux->lock, deadline))
        continue;
    struct standin_frame frames[MOST_PADS];
    guint count = 0;
    for (guint pad = MOST_PADS; pad-- > 0;) /* so that a frame's place is not its pad's number */
        if (mux->waiting[pad])
            frames[count++] = (struct standin_frame){ pad, g_steal_pointer(&mux->waiting[pad]) };
    mux->filled = 0;
    g_cond_broadcast(&mux->changed);
    g_mutex_unlock(&mux->lock);
    return count ? standin_batch_new(frames, count, mux->surfaces, mux->miscount) : NULL;
}

static gpointer run(gpointer data)
{
    StandinMux *mux = data;
    g_autoptr(GstCaps) caps = gst_caps_new_empty_simple("video/x-raw");
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(mux->source, gst_event_new_stream_start("batches"));
    gst_pad_push_event(mux->source, gst_event_new_caps(caps));
    gst_pad_push_event(mux->source, gst_event_new_segment(&segment));
    for (GstBuffer *batch; (batch = form_batch(mux));) {
        GST_BUFFER_PTS(batch) = GST_BUFFER_PTS(standin_batch_frame(batch, 0)->buffer);
        gst_pad_push(mux->source, batch);
    }
    gst_pad_push_event(mux->source, gst_event_new_eos());
    return NULL;
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change)
{
    StandinMux *mux = (StandinMux *)element;
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY)
        g_thread_join(mux->thread);
    const GstStateChangeReturn result =
        GST_ELEMENT_CLASS(standin_mux_parent_class)->change_state(element, change);
    if (change == GST_STATE_CHANGE_READY_TO_PAUSED)
        mux->thread = g_thread_new("mux", run, mux);
    return result;
}

static GstPad *request_pad(GstElement *element, GstPadTemplate *pattern, const char *name,
                           G_GNUC_UNUSED const GstCaps *caps)
{
    GstPad *pad = gst_pad_new_from_template(pattern, name);
    gst_pad_set_chain_function(pad, chain);
    gst_pad_set_event_function(pad, handle_event);
    gst_element_add_pad(element, pad);
    ((StandinMux *)element)->open_pads++;
    return pad;
}

static void set_property(GObject *object, guint id, const GValue *value,
                         G_GNUC_UNUSED GParamSpec *spec)
{
    StandinMux *mux = (StandinMux *)object;
    *(id == SURFACES ? &mux->surfaces : &mux->miscount) = g_value_get_uint(value);
}

static void standin_mux_class_init(StandinMuxClass *klass)
{
    standin_describe(klass, "sink_%u", "src");
    klass->request_new_pad = request_pad;
    klass->change_state = change_state;
    G_OBJECT_CLASS(klass)->set_property = set_property;
    g_object_class_install_property(
        G_OBJECT_CLASS(klass), SURFACES,
        g_param_spec_uint("surfaces", NULL, NULL, 1, 4, 1, G_PARAM_WRITABLE | G_PARAM_CONSTRUCT));
    g_object_class_install_property(
        G_OBJECT_CLASS(klass), MISCOUNT,
        g_param_spec_uint("miscount", NULL, NULL, 0, G_MAXINT, 0, G_PARAM_WRITABLE));
}

static void standin_mux_init(StandinMux *mux)
{
    mux->source = gst_pad_new("src", GST_PAD_SRC);
    gst_element_add_pad(GST_ELEMENT(mux), mux->source);
}
