/* Runs a GStreamer pipeline to its end, and reports the CPU time of that alone. Usage: PIPELINE
 * The main thread sleeps meanwhile, so the time is that of the streaming threads. */
#include "program.h"

#include <gst/gst.h>

static gboolean play_to_end(GstElement *pipeline)
{
    if (gst_element_set_state(pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
        return FALSE;
    g_autoptr(GstMessage) last = gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    return GST_MESSAGE_TYPE(last) == GST_MESSAGE_EOS;
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);
    g_autoptr(GError) error = NULL;
    g_autoptr(GstElement) pipeline = gst_parse_launch(argc == 2 ? argv[1] : "", &error);
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        return 2;
    }
    const int64_t start = flp_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    const gboolean finished = play_to_end(pipeline);
    bench_report("thread_ns", flp_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start);
    gst_element_set_state(pipeline, GST_STATE_NULL);
    return finished ? 0 : 1;
}
