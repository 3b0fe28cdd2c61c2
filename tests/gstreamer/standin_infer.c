/* As nvinfer: queues a few buffers, and on a thread of its own waits for a device and pushes the
 * same buffers on. */
#include "standins.h"

#define QUEUE_LENGTH 3

enum { PROPERTY_SLEEP_TIME = 1, PROPERTY_UNIQUE_ID, PROPERTY_ENGINE };

typedef struct {
    GstElement element;
    GstPad *source;
    GThread *thread;
    guint sleep_time;
    char engine[256];
    GMutex lock;
    GCond changed;
    GQueue work; /* of buffers, and last the EOS */
} StandinInfer;
typedef GstElementClass StandinInferClass;

G_DEFINE_TYPE(StandinInfer, standin_infer, GST_TYPE_ELEMENT)

static void enqueue(StandinInfer *infer, gpointer data)
{
    g_mutex_lock(&infer->lock);
    while (infer->work.length >= QUEUE_LENGTH)
        g_cond_wait(&infer->changed, &infer->lock);
    g_queue_push_tail(&infer->work, data);
    g_cond_broadcast(&infer->changed);
    g_mutex_unlock(&infer->lock);
}

static gpointer dequeue(StandinInfer *infer)
{
    g_mutex_lock(&infer->lock);
    while (infer->work.length == 0)
        g_cond_wait(&infer->changed, &infer->lock);
    gpointer data = g_queue_pop_head(&infer->work);
    g_cond_broadcast(&infer->changed);
    g_mutex_unlock(&infer->lock);
    return data;
}

static gpointer run(gpointer data)
{
    StandinInfer *infer = data;
    gpointer next = dequeue(infer);
    for (; GST_IS_BUFFER(next); next = dequeue(infer)) {
        g_usleep(infer->sleep_time);
        gst_pad_push(infer->source, next);
    }
    gst_pad_push_event(infer->source, next);
    return NULL;
}

static GstFlowReturn chain(G_GNUC_UNUSED GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
    enqueue((StandinInfer *)parent, buffer);
    return GST_FLOW_OK;
}

static gboolean handle_event(GstPad *pad, GstObject *parent, GstEvent *event)
{
    if (GST_EVENT_TYPE(event) != GST_EVENT_EOS)
        return gst_pad_event_default(pad, parent, event);
    enqueue((StandinInfer *)parent, event);
    return TRUE;
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change)
{
    StandinInfer *infer = (StandinInfer *)element;
    if (change == GST_STATE_CHANGE_READY_TO_PAUSED)
        infer->thread = g_thread_new("infer", run, infer);
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY)
        g_thread_join(infer->thread);
    return GST_ELEMENT_CLASS(standin_infer_parent_class)->change_state(element, change);
}

static void set_property(GObject *object, guint id, const GValue *value,
                         G_GNUC_UNUSED GParamSpec *spec)
{
    StandinInfer *infer = (StandinInfer *)object;
    if (id == PROPERTY_SLEEP_TIME)
        infer->sleep_time = g_value_get_uint(value);
    if (id == PROPERTY_ENGINE)
        g_strlcpy(infer->engine, g_value_get_string(value), sizeof infer->engine);
}

static void get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value,
                         G_GNUC_UNUSED GParamSpec *spec)
{
    g_value_set_string(value, ((StandinInfer *)object)->engine);
}

static void standin_infer_class_init(StandinInferClass *klass)
{
    GObjectClass *object = G_OBJECT_CLASS(klass);
    standin_describe(klass, "sink", "src");
    klass->change_state = change_state;
    object->set_property = set_property;
    object->get_property = get_property;
    g_object_class_install_property(
        object, PROPERTY_SLEEP_TIME,
        g_param_spec_uint("sleep-time", NULL, NULL, 0, G_MAXINT, 0, G_PARAM_WRITABLE));
    g_object_class_install_property(
        object, PROPERTY_UNIQUE_ID,
        g_param_spec_uint("unique-id", NULL, NULL, 0, G_MAXINT, 0, G_PARAM_WRITABLE));
    g_object_class_install_property(
        object, PROPERTY_ENGINE,
        g_param_spec_string("model-engine-file", NULL, NULL, NULL, G_PARAM_READWRITE));
}

static void standin_infer_init(StandinInfer *infer)
{
    GstPad *sink = gst_pad_new("sink", GST_PAD_SINK);
    gst_pad_set_chain_function(sink, chain);
    gst_pad_set_event_function(sink, handle_event);
    gst_element_add_pad(GST_ELEMENT(infer), sink);
    infer->source = gst_pad_new("src", GST_PAD_SRC);
    gst_element_add_pad(GST_ELEMENT(infer), infer->source);
}
