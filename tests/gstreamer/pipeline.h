/* Runs pipelines for the test programs. Any failure ends the program with a message. */
#ifndef FLP_TESTS_GSTREAMER_PIPELINE_H
#define FLP_TESTS_GSTREAMER_PIPELINE_H

#include <gst/gst.h>

GstElement *pipeline_parse(const char *description);

/* Valid while the pipeline is. */
GstElement *pipeline_element(GstElement *pipeline, const char *name);

/* Returns once the state is reached. */
void pipeline_set_state(GstElement *pipeline, GstState state);
void pipeline_await_eos(GstElement *pipeline);
void pipeline_free(GstElement *pipeline);

#endif
