/* A GStreamer program that does work of its own on each of five frames. */
#include <flowprof/gstreamer.h>

static GstPadProbeReturn draw(GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
    (void)pad;
    (void)unused;
    flp_begin(flp_declare_stage("overlay", NULL), flp_gst_item(GST_PAD_PROBE_INFO_BUFFER(info)));
    g_usleep(2000);
    flp_end();
    return GST_PAD_PROBE_OK;
}

int main(void)
{
    gst_init(NULL, NULL);
    g_autoptr(GstElement) pipeline =
        gst_parse_launch("fakesrc num-buffers=5 ! identity name=filter ! fakesink", NULL);
    g_autoptr(GstElement) filter = gst_bin_get_by_name(GST_BIN(pipeline), "filter");
    g_autoptr(GstPad) pad = gst_element_get_static_pad(filter, "src");
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, draw, NULL, NULL);
    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    gst_element_set_state(pipeline, GST_STATE_NULL);
    return GST_MESSAGE_TYPE(end) != GST_MESSAGE_EOS;
}
