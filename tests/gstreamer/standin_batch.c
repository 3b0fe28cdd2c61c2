/* DeepStream's batch metadata, laid out by byte offsets so that it checks the tracer's structs. */
#include "standins.h"

#include <string.h>

#define PUT(block, offset, type, value) memcpy((block) + (offset), &(type){ value }, sizeof(type))

struct batch_meta {
    GstMeta meta;
    guint8 nvidia[40]; /* from offset 16 */
    guint8 *batch;
    GList *frame_metas;
    GArray *frames;
};

static gboolean meta_init(GstMeta *meta, G_GNUC_UNUSED gpointer params,
                          G_GNUC_UNUSED GstBuffer *buffer)
{
    memset(meta + 1, 0, sizeof(struct batch_meta) - sizeof *meta);
    return TRUE;
}

static void meta_free(GstMeta *base, G_GNUC_UNUSED GstBuffer *buffer)
{
    struct batch_meta *meta = (struct batch_meta *)base;
    for (guint i = 0; i < meta->frames->len; i++)
        gst_buffer_unref(g_array_index(meta->frames, struct standin_frame, i).buffer);
    g_array_unref(meta->frames);
    g_list_free_full(meta->frame_metas, g_free);
    g_free(meta->batch);
}

static gpointer register_meta(G_GNUC_UNUSED gpointer data)
{
    static const char *tags[] = { "nvdsmeta", NULL };
    const GType api = gst_meta_api_type_register("StandinMetaAPI", tags);
    return (gpointer)gst_meta_register(api, "StandinMeta", sizeof(struct batch_meta), meta_init,
                                       meta_free, NULL);
}

static const GstMetaInfo *meta_info(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, register_meta, NULL);
}

GstBuffer *standin_batch_new(const struct standin_frame *frames, guint count, guint surfaces,
                             guint miscount)
{
    GstBuffer *buffer = gst_buffer_new_allocate(NULL, 64, NULL);
    struct batch_meta *meta = (struct batch_meta *)gst_buffer_add_meta(buffer, meta_info(), NULL);
    meta->frames = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *frames), frames, count);
    meta->batch = g_malloc0(256);
    for (guint i = 0; i < count * surfaces; i++) {
        guint8 *frame = g_malloc0(256);
        PUT(frame, 0, void *, meta->batch);
        PUT(frame, 8, int, 2);
        PUT(frame, 40, guint, frames[i / surfaces].pad);
        PUT(frame, 44, guint, i);
        PUT(frame, 56, guint64, GST_BUFFER_PTS(frames[i / surfaces].buffer));
        meta->frame_metas = g_list_append(meta->frame_metas, frame);
    }
    PUT(meta->batch, 8, int, 1);
    PUT(meta->batch, 40, guint, 16);
    PUT(meta->batch, 44, guint, count * surfaces + miscount);
    PUT(meta->batch, 96, void *, meta->frame_metas);
    PUT((guint8 *)meta, 16, void *, meta->batch);
    PUT((guint8 *)meta, 32, int, 4097);
    return buffer;
}

const struct standin_frame *standin_batch_frame(GstBuffer *batch, guint index)
{
    const struct batch_meta *meta = (void *)gst_buffer_get_meta(batch, meta_info()->api);
    return index < meta->frames->len ? &g_array_index(meta->frames, struct standin_frame, index)
                                     : NULL;
}

static void add_template(GstElementClass *klass, const char *name, GstPadDirection direction)
{
    const GstPadPresence presence = strchr(name, '%') ? GST_PAD_REQUEST : GST_PAD_ALWAYS;
    gst_element_class_add_pad_template(
        klass, gst_pad_template_new(name, direction, presence, GST_CAPS_ANY));
}

void standin_describe(GstElementClass *klass, const char *sink_name, const char *source_name)
{
    gst_element_class_set_static_metadata(klass, "Stand-in", "Generic", "For tests", "flowprof");
    add_template(klass, sink_name, GST_PAD_SINK);
    add_template(klass, source_name, GST_PAD_SRC);
}
