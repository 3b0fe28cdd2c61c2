/* As nvstreamdemux: pushes each frame of a batch on src_N, as a new buffer with the timestamp that
 * the frame had before the muxer. */
#include "standins.h"

typedef GstElement StandinDemux;
typedef GstElementClass StandinDemuxClass;

G_DEFINE_TYPE(StandinDemux, standin_demux, GST_TYPE_ELEMENT)

static GstFlowReturn chain(G_GNUC_UNUSED GstPad *pad, GstObject *parent, GstBuffer *batch)
{
    const struct standin_frame *frame = NULL;
    for (guint i = 0; (frame = standin_batch_frame(batch, i)); i++) {
        g_autofree char *name = g_strdup_printf("src_%u", frame->pad);
        g_autoptr(GstPad) source = gst_element_get_static_pad(GST_ELEMENT(parent), name);
        if (source)
            gst_pad_push(source, gst_buffer_copy_deep(frame->buffer));
    }
    gst_buffer_unref(batch);
    return GST_FLOW_OK;
}

static GstPad *request_pad(GstElement *demux, GstPadTemplate *pattern, const char *name,
                           G_GNUC_UNUSED const GstCaps *caps)
{
    GstPad *pad = gst_pad_new_from_template(pattern, name);
    gst_element_add_pad(demux, pad);
    return pad;
}

static void standin_demux_class_init(StandinDemuxClass *klass)
{
    standin_describe(klass, "sink", "src_%u");
    klass->request_new_pad = request_pad;
}

static void standin_demux_init(StandinDemux *demux)
{
    GstPad *sink = gst_pad_new("sink", GST_PAD_SINK);
    gst_pad_set_chain_function(sink, chain);
    gst_element_add_pad(demux, sink);
}
