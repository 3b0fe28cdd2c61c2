#include "oracle.h"

#include <flowprof/gstreamer.h>

#include <gst/base/base.h>

#include <stdio.h>

struct stamp {
    GstMeta meta;
    flp_item born;
};

static const GstMetaInfo *stamp_info;

static struct stamp *next_stamp(GstBuffer *buffer, gpointer *state)
{
    return (struct stamp *)gst_buffer_iterate_meta_filtered(buffer, state, stamp_info->api);
}

static void add_stamp(GstBuffer *buffer, flp_item born)
{
    gpointer state = NULL;
    for (const struct stamp *stamp; (stamp = next_stamp(buffer, &state));)
        if (stamp->born == born)
            return;
    ((struct stamp *)gst_buffer_add_meta(buffer, stamp_info, NULL))->born = born;
}

static gboolean init_stamp(G_GNUC_UNUSED GstMeta *meta, G_GNUC_UNUSED gpointer params,
                           G_GNUC_UNUSED GstBuffer *buffer)
{
    return TRUE;
}

static gboolean copy_stamp(GstBuffer *to, GstMeta *meta, G_GNUC_UNUSED GstBuffer *from,
                           G_GNUC_UNUSED GQuark type, G_GNUC_UNUSED gpointer data)
{
    add_stamp(to, ((struct stamp *)meta)->born);
    return TRUE;
}

static GstBuffer *writable_buffer(GstPadProbeInfo *info)
{
    info->data = gst_buffer_make_writable(info->data);
    return info->data;
}

static GstPadProbeReturn on_birth(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info,
                                  G_GNUC_UNUSED gpointer data)
{
    const flp_item born = flp_gst_item(info->data);
    add_stamp(writable_buffer(info), born);
    return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn on_arrival(GstPad *pad, GstPadProbeInfo *info, G_GNUC_UNUSED gpointer data)
{
    GstBuffer *buffer = GST_IS_BUFFER(info->data) ? info->data : gst_buffer_list_get(info->data, 0);
    g_autoptr(GString) stamps = g_string_new(NULL);
    gpointer state = NULL;
    for (const struct stamp *stamp; (stamp = next_stamp(buffer, &state));)
        g_string_append_printf(stamps, "%s%" G_GUINT64_FORMAT, stamps->len ? "," : "", stamp->born);
    printf("{\"sink\":\"%s\",\"item\":%" G_GUINT64_FORMAT ",\"stamps\":[%s]}\n",
           GST_ELEMENT_NAME(GST_PAD_PARENT(pad)), flp_gst_item(buffer), stamps->str);
    return GST_PAD_PROBE_OK;
}

/* ---- A compositor carries no metas, but from GStreamer 1.18 says which inputs it chose. ---- */

#if GST_CHECK_VERSION(1, 18, 0)
static gboolean note_choice(GstElement *mixer, GstPad *pad, gpointer chosen)
{
    g_autoptr(GstSample) sample =
        gst_aggregator_peek_next_sample(GST_AGGREGATOR(mixer), GST_AGGREGATOR_PAD(pad));
    gpointer state = NULL;
    const struct stamp *stamp = sample ? next_stamp(gst_sample_get_buffer(sample), &state) : NULL;
    if (stamp)
        g_array_append_val(chosen, stamp->born);
    return TRUE;
}

static void on_chosen(GArray *chosen, G_GNUC_UNUSED GstSegment *segment, G_GNUC_UNUSED guint64 pts,
                      G_GNUC_UNUSED guint64 dts, G_GNUC_UNUSED guint64 duration,
                      G_GNUC_UNUSED GstStructure *info, GstElement *mixer)
{
    g_array_set_size(chosen, 0);
    gst_element_foreach_sink_pad(mixer, note_choice, chosen);
}

static GstPadProbeReturn on_mixed(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
    const GArray *chosen = data;
    for (guint i = 0; i < chosen->len; i++)
        add_stamp(writable_buffer(info), g_array_index(chosen, flp_item, i));
    return GST_PAD_PROBE_OK;
}

static void watch_mixer(GstElement *mixer)
{
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(flp_item));
    g_object_set(mixer, "emit-signals", TRUE, NULL);
    g_signal_connect_swapped(mixer, "samples-selected", G_CALLBACK(on_chosen), chosen);
    gst_pad_add_probe(GST_AGGREGATOR_SRC_PAD(mixer), GST_PAD_PROBE_TYPE_BUFFER, on_mixed, chosen,
                      (GDestroyNotify)g_array_unref);
}
#endif

static void watch_element(const GValue *value, gpointer stamps)
{
    GstElement *element = g_value_get_object(value);
    if (GST_IS_BASE_SINK(element))
        gst_pad_add_probe(GST_BASE_SINK_PAD(element),
                          GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST, on_arrival,
                          NULL, NULL);
    if (!*(gboolean *)stamps)
        return;
    if (GST_IS_BASE_SRC(element))
        gst_pad_add_probe(GST_BASE_SRC_PAD(element), GST_PAD_PROBE_TYPE_BUFFER, on_birth, NULL,
                          NULL);
#if GST_CHECK_VERSION(1, 18, 0)
    if (g_str_equal(G_OBJECT_TYPE_NAME(element), "GstCompositor"))
        watch_mixer(element);
#endif
}

void oracle_watch(GstBin *pipeline, gboolean stamps)
{
    static const char *tags[] = { NULL };
    if (!stamp_info)
        stamp_info = gst_meta_register(gst_meta_api_type_register("StampAPI", tags), "Stamp",
                                       sizeof(struct stamp), init_stamp, NULL, copy_stamp);
    g_autoptr(GstIterator) elements = gst_bin_iterate_recurse(pipeline);
    gst_iterator_foreach(elements, watch_element, &stamps);
}
