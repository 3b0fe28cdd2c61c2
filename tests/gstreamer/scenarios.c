/* scenarios NAME: applications that do more with a pipeline than run it. */
#include "pipeline.h"

#include <flowprof/collect.h>
#include <flowprof/gstreamer.h>

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#define VIDEO "video/x-raw,format=I420,width=64,height=48,framerate=50/1"
#define CAMERA "videotestsrc name=camera is-live=true num-buffers=30 ! " VIDEO
#define WORK_US 5000

static void work_on(flp_item item)
{
    flp_begin(flp_declare_stage("postprocess", NULL), item);
    g_usleep(WORK_US);
    flp_end();
}

static void run_to_end(GstElement *pipeline)
{
    pipeline_set_state(pipeline, GST_STATE_PLAYING);
    pipeline_await_eos(pipeline);
    pipeline_free(pipeline);
}

static void add_probe(GstElement *element, const char *pad_name, GstPadProbeCallback callback)
{
    g_autoptr(GstPad) pad = gst_element_get_static_pad(element, pad_name);
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, callback, NULL, NULL);
}

static GstPadProbeReturn work_in_span(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                      G_GNUC_UNUSED gpointer data)
{
    work_on(flp_gst_item(info->data));
    return GST_PAD_PROBE_OK;
}

static void probe_with_span(void)
{
    GstElement *pipeline = pipeline_parse(CAMERA " ! identity name=probed ! queue ! fakesink");
    add_probe(pipeline_element(pipeline, "probed"), "src", work_in_span);
    run_to_end(pipeline);
}

static gint64 thread_cpu_us(void)
{
    struct timespec cpu;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    return cpu.tv_sec * G_USEC_PER_SEC + cpu.tv_nsec / 1000;
}

static GstPadProbeReturn compute(G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstPadProbeInfo *info,
                                 G_GNUC_UNUSED gpointer data)
{
    for (const gint64 end = thread_cpu_us() + WORK_US; thread_cpu_us() < end;)
        continue;
    return GST_PAD_PROBE_OK;
}

static void probe_without_span(void)
{
    GstElement *pipeline =
        pipeline_parse(CAMERA " ! identity name=probed ! queue name=q ! fakesink");
    add_probe(pipeline_element(pipeline, "q"), "sink", compute);
    run_to_end(pipeline);
}

static GstPadProbeReturn require_writable(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                          G_GNUC_UNUSED gpointer data)
{
    if (!gst_buffer_is_writable(info->data) || gst_buffer_iterate_meta(info->data, &(void *){ 0 }))
        g_error("a buffer was kept or changed");
    return GST_PAD_PROBE_OK;
}

static void untouched(void)
{
    GstElement *pipeline =
        pipeline_parse("fakesrc num-buffers=100 ! identity ! queue ! fakesink name=end");
    add_probe(pipeline_element(pipeline, "end"), "sink", require_writable);
    run_to_end(pipeline);
}

static void render(G_GNUC_UNUSED GstElement *sink, G_GNUC_UNUSED GstBuffer *buffer,
                   G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED gpointer data)
{
    g_usleep(WORK_US);
}

static void slow_render(void)
{
    GstElement *pipeline = pipeline_parse("videotestsrc num-buffers=30 ! " VIDEO
                                          " ! fakesink name=end sync=true signal-handoffs=true");
    g_signal_connect(pipeline_element(pipeline, "end"), "handoff", G_CALLBACK(render), NULL);
    run_to_end(pipeline);
}

static GstFlowReturn on_new_sample(GstElement *appsink, G_GNUC_UNUSED gpointer data)
{
    g_autoptr(GstSample) sample = NULL;
    g_signal_emit_by_name(appsink, "pull-sample", &sample);
    const flp_item item = flp_gst_take(appsink, gst_sample_get_buffer(sample));
    work_on(item);
    flp_done(flp_declare_stage("results", NULL), item);
    return GST_FLOW_OK;
}

static void sample_callback(void)
{
    GstElement *pipeline = pipeline_parse("videotestsrc name=camera num-buffers=30 ! " VIDEO
                                          " ! appsink name=out sync=true emit-signals=true");
    g_signal_connect(pipeline_element(pipeline, "out"), "new-sample", G_CALLBACK(on_new_sample),
                     NULL);
    run_to_end(pipeline);
}

/* Frames leave one pipeline, are worked on by this thread and enter another as new buffers. */
static void bridge(void)
{
    GstElement *first = pipeline_parse("videotestsrc name=camera num-buffers=100 ! " VIDEO
                                       " ! appsink name=out sync=false max-buffers=2");
    GstElement *second =
        pipeline_parse("appsrc name=in format=time caps=" VIDEO " block=true max-bytes=9000000"
                       " ! fakesink name=end sync=false async=false");
    GstElement *out = pipeline_element(first, "out"), *in = pipeline_element(second, "in");
    pipeline_set_state(second, GST_STATE_PLAYING);
    pipeline_set_state(first, GST_STATE_PLAYING);
    GstFlowReturn flow;
    for (;;) {
        g_autoptr(GstSample) sample = NULL;
        g_signal_emit_by_name(out, "pull-sample", &sample);
        if (!sample)
            break;
        const flp_item item = flp_gst_take(out, gst_sample_get_buffer(sample));
        work_on(item);
        g_autoptr(GstBuffer) result = gst_buffer_copy_deep(gst_sample_get_buffer(sample));
        flp_gst_give(in, result, item);
        g_signal_emit_by_name(in, "push-buffer", result, &flow);
    }
    g_signal_emit_by_name(in, "end-of-stream", &flow);
    pipeline_await_eos(second);
    pipeline_free(first);
    pipeline_free(second);
}

/* The sink holds one frame until the pipeline plays, and the appsrc two. */
static void leaky_appsrc(void)
{
    GstElement *pipeline = pipeline_parse("appsrc name=in format=time max-buffers=2 "
                                          "leaky-type=downstream ! fakesink name=end");
    GstElement *in = pipeline_element(pipeline, "in");
    const flp_stage camera = flp_declare_source("camera", NULL);
    gst_element_set_state(pipeline, GST_STATE_PAUSED);
    GstFlowReturn flow;
    for (GstClockTime pts = 0; pts < 10; pts++) {
        g_autoptr(GstBuffer) frame = gst_buffer_new_allocate(NULL, 64, NULL);
        GST_BUFFER_PTS(frame) = pts;
        flp_gst_give(in, frame, flp_born(camera));
        g_signal_emit_by_name(in, "push-buffer", frame, &flow);
    }
    g_signal_emit_by_name(in, "end-of-stream", &flow);
    run_to_end(pipeline);
}

static void namesakes(void)
{
    GstElement *first = pipeline_parse(CAMERA " ! fakesink name=end");
    GstElement *second = pipeline_parse(CAMERA " ! fakesink name=end");
    pipeline_set_state(first, GST_STATE_PLAYING);
    run_to_end(second);
    run_to_end(first);
}

static void add_and_remove_branch(GstElement *pipeline)
{
    GstElement *tee = pipeline_element(pipeline, "fork");
    GstElement *branch = gst_parse_bin_from_description(
        "queue name=q ! identity name=step ! fakesink name=end async=false", TRUE, NULL);
    gst_element_set_name(branch, "branch");
    gst_bin_add(GST_BIN(pipeline), branch);
    gst_element_set_state(branch, GST_STATE_PLAYING);
    gst_element_link(tee, branch);
    g_usleep(2000);

    g_autoptr(GstPad) entry = gst_element_get_static_pad(branch, "sink");
    g_autoptr(GstPad) feed = gst_pad_get_peer(entry);
    gst_element_release_request_pad(tee, feed);
    gst_element_set_state(branch, GST_STATE_NULL);
    gst_bin_remove(GST_BIN(pipeline), branch);
}

/* Prints by how many bytes the heap grew over 400 branches, once it was warm. */
static void churn(void)
{
    GstElement *pipeline = pipeline_parse("fakesrc name=camera ! identity sleep-time=300 ! "
                                          "tee name=fork allow-not-linked=true ! fakesink");
    pipeline_set_state(pipeline, GST_STATE_PLAYING);
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
    gst_bus_set_flushing(bus, TRUE);
    for (int i = 0; i < 100; i++)
        add_and_remove_branch(pipeline);
    const size_t before = mallinfo2().uordblks;
    for (int i = 0; i < 400; i++)
        add_and_remove_branch(pipeline);
    printf("%lld\n", (long long)mallinfo2().uordblks - (long long)before);
    pipeline_free(pipeline);
}

static void record_for_a_while(const char *path)
{
    struct flp_collection *recording;
    struct flp_error err;
    if (flp_collect_start(&recording, path, NULL, &err) != FLP_OK)
        g_error("%s", err.message);
    g_usleep(500000);
    if (flp_collect_stop(recording, &err) != FLP_OK)
        g_error("%s", err.message);
}

/* Each recording begins and ends inside calls and with frames queued. */
static void attach_twice(void)
{
    GstElement *pipeline =
        pipeline_parse("videotestsrc name=camera ! " VIDEO " ! queue max-size-buffers=4 ! "
                       "identity name=slow sleep-time=10000 ! jpegenc ! fakesink name=end");
    pipeline_set_state(pipeline, GST_STATE_PLAYING);
    record_for_a_while("first.flowprof");
    g_usleep(200000);
    record_for_a_while("second.flowprof");
    pipeline_free(pipeline);
}

static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {
    { "probe-with-span", probe_with_span },
    { "probe-without-span", probe_without_span },
    { "untouched", untouched },
    { "slow-render", slow_render },
    { "sample-callback", sample_callback },
    { "bridge", bridge },
    { "leaky-appsrc", leaky_appsrc },
    { "namesakes", namesakes },
    { "churn", churn },
    { "attach-twice", attach_twice },
};

int main(int argc, char **argv)
{
    gst_init(NULL, NULL);
    for (size_t i = 0; argc == 2 && i < G_N_ELEMENTS(scenarios); i++) {
        if (g_str_equal(argv[1], scenarios[i].name)) {
            scenarios[i].run();
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
