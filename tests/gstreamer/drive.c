/* drive PIPELINE STEP...: a gst-launch that follows a script, has the stand-ins and is built with
 * the same sanitizers as the tracer. The steps are in `steps` below. */
#include "oracle.h"
#include "pipeline.h"
#include "standins.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define POOL_BUFFER_BYTES (320 * 240 * 4)

static void watch(GstElement *pipeline, const char *mode)
{
    oracle_watch(GST_BIN(pipeline), g_str_equal(mode, "stamps"));
}

static void go_to(GstElement *pipeline, const char *state)
{
    pipeline_set_state(pipeline, g_str_equal(state, "playing")  ? GST_STATE_PLAYING
                                 : g_str_equal(state, "paused") ? GST_STATE_PAUSED
                                                                : GST_STATE_NULL);
}

static void sleep_ms(G_GNUC_UNUSED GstElement *pipeline, const char *ms)
{
    g_usleep(strtoul(ms, NULL, 10) * 1000);
}

static void seek_ms(GstElement *pipeline, const char *ms)
{
    const gint64 position = strtol(ms, NULL, 10) * GST_MSECOND;
    if (!gst_element_seek_simple(pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, position))
        g_error("the seek failed");
}

static void set_property(GstElement *pipeline, const char *assignment)
{
    g_auto(GStrv) parts = g_strsplit_set(assignment, ".=", 3);
    gst_util_set_object_arg(G_OBJECT(pipeline_element(pipeline, parts[0])), parts[1], parts[2]);
}

static void shift_ms(GstElement *pipeline, const char *assignment)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(pipeline_element(pipeline, parts[0]), "src");
    gst_pad_set_offset(pad, strtol(parts[1], NULL, 10) * GST_MSECOND);
}

static void select_pad(GstElement *pipeline, const char *assignment)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    GstElement *selector = pipeline_element(pipeline, parts[0]);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(selector, parts[1]);
    g_object_set(selector, "active-pad", pad, NULL);
}

static GstPadProbeReturn keep_blocked(G_GNUC_UNUSED GstPad *pad,
                                      G_GNUC_UNUSED GstPadProbeInfo *info,
                                      G_GNUC_UNUSED gpointer data)
{
    return GST_PAD_PROBE_OK;
}

static void block_ms(GstElement *pipeline, const char *assignment)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(pipeline_element(pipeline, parts[0]), "src");
    const gulong probe =
        gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BLOCK_DOWNSTREAM, keep_blocked, NULL, NULL);
    sleep_ms(pipeline, parts[1]);
    gst_pad_remove_probe(pad, probe);
}

static GstPadProbeReturn offer_pool(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer most)
{
    if (GST_QUERY_TYPE(info->data) != GST_QUERY_ALLOCATION)
        return GST_PAD_PROBE_OK;
    g_autoptr(GstBufferPool) pool = gst_buffer_pool_new();
    gst_query_add_allocation_pool(info->data, pool, POOL_BUFFER_BYTES, 0, *(guint *)most);
    return GST_PAD_PROBE_HANDLED;
}

static void bound_pool(GstElement *pipeline, const char *assignment)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    g_autoptr(GstPad) pad = gst_element_get_static_pad(pipeline_element(pipeline, parts[0]), "src");
    guint *most = g_new(guint, 1);
    *most = (guint)strtoul(parts[1], NULL, 10);
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer_pool, most, g_free);
}

static void await_eos(GstElement *pipeline, const char *how)
{
    if (g_str_equal(how, "send"))
        gst_element_send_event(pipeline, gst_event_new_eos());
    pipeline_await_eos(pipeline);
}

/* Leaves at once, so that whatever has not ended by now stays in flight. */
static void quit(G_GNUC_UNUSED GstElement *pipeline, G_GNUC_UNUSED const char *nothing)
{
    g_usleep(50000); /* a sink posts its EOS before the push has returned */
    fflush(stdout);
    _Exit(EXIT_SUCCESS);
}

static void terminate(G_GNUC_UNUSED GstElement *pipeline, G_GNUC_UNUSED const char *nothing)
{
    raise(SIGTERM);
}

static const struct {
    const char *prefix;
    void (*run)(GstElement *pipeline, const char *argument);
} steps[] = {
    { "watch:", watch },       /* arrivals | stamps */
    { "state:", go_to },       /* playing | paused | null */
    { "sleep:", sleep_ms },    /* MS */
    { "seek:", seek_ms },      /* MS */
    { "set:", set_property },  /* ELEMENT.PROPERTY=VALUE */
    { "shift:", shift_ms },    /* ELEMENT=MS */
    { "select:", select_pad }, /* ELEMENT=PAD */
    { "block:", block_ms },    /* ELEMENT=MS */
    { "pool:", bound_pool },   /* ELEMENT=BUFFERS */
    { "eos:", await_eos },     /* await | send */
    { "quit", quit },          { "terminate", terminate },
};

static void run_step(GstElement *pipeline, const char *step)
{
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (g_str_has_prefix(step, steps[i].prefix)) {
            steps[i].run(pipeline, step + strlen(steps[i].prefix));
            return;
        }
    }
    g_error("unknown step %s", step);
}

int main(int argc, char **argv)
{
    gst_init(NULL, NULL);
    gst_element_register(NULL, "standinmux", GST_RANK_NONE, standin_mux_get_type());
    gst_element_register(NULL, "standininfer", GST_RANK_NONE, standin_infer_get_type());
    gst_element_register(NULL, "standindemux", GST_RANK_NONE, standin_demux_get_type());
    gst_element_register(NULL, "standincamera", GST_RANK_NONE, standin_camera_get_type());
    GstElement *pipeline = pipeline_parse(argc > 1 ? argv[1] : "");
    for (int i = 2; i < argc; i++)
        run_step(pipeline, argv[i]);
    pipeline_free(pipeline);
    return EXIT_SUCCESS;
}
