#include "pipeline.h"

#include <stdlib.h>

#define PATIENCE (60 * GST_SECOND)

G_GNUC_NORETURN static void fail(const char *what, const char *detail)
{
    g_printerr("%s: %s\n", what, detail);
    _Exit(EXIT_FAILURE);
}

GstElement *pipeline_parse(const char *description)
{
    GError *error = NULL;
    GstElement *pipeline = gst_parse_launch(description, &error);
    if (error)
        fail("bad pipeline", error->message);
    return gst_object_ref_sink(pipeline);
}

GstElement *pipeline_element(GstElement *pipeline, const char *name)
{
    GstElement *element = gst_bin_get_by_name(GST_BIN(pipeline), name);
    if (!element)
        fail("no such element", name);
    gst_object_unref(element);
    return element;
}

void pipeline_set_state(GstElement *pipeline, GstState state)
{
    gst_element_set_state(pipeline, state);
    if (gst_element_get_state(pipeline, NULL, NULL, PATIENCE) == GST_STATE_CHANGE_FAILURE)
        pipeline_await_eos(pipeline); /* which finds the error */
}

void pipeline_await_eos(GstElement *pipeline)
{
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    g_autoptr(GstMessage) message =
        gst_bus_timed_pop_filtered(bus, PATIENCE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    if (!message)
        fail(GST_ELEMENT_NAME(pipeline), "never ended");
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
        char *detail = NULL;
        gst_message_parse_error(message, NULL, &detail);
        fail(GST_MESSAGE_SRC_NAME(message), detail);
    }
}

void pipeline_free(GstElement *pipeline)
{
    pipeline_set_state(pipeline, GST_STATE_NULL);
    gst_object_unref(pipeline);
}
