/* A GStreamer tracer that does nothing: it shows what GStreamer charges for having hooks at all. */
#include <gst/gst.h>
#include <stdio.h>

#define PACKAGE "flowprof"

static void do_nothing(void)
{
}

static void init_tracer(GTypeInstance *instance, gpointer class)
{
    (void)class;
    gst_tracing_register_hook(GST_TRACER(instance), "pad-push-pre", do_nothing);
    gst_tracing_register_hook(GST_TRACER(instance), "pad-push-post", do_nothing);
    puts("empty_hooks 1"); /* GStreamer would run on in silence without the tracer */
}

static gboolean init_plugin(GstPlugin *plugin)
{
    const GType type =
        g_type_register_static_simple(GST_TYPE_TRACER, "BenchEmptyHooks", sizeof(GstTracerClass),
                                      NULL, sizeof(GstTracer), init_tracer, 0);
    return gst_tracer_register(plugin, "emptyhooks", type);
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, emptyhooks, "Hooks that do nothing",
                  init_plugin, "1", "MIT/X11", PACKAGE, PACKAGE)
