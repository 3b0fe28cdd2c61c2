#include "gstreamer/deepstream.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define BATCH_META_TYPE 4097
#define LARGEST_BATCH 4096

/* The leading fields of NVIDIA's NvDsMeta, NvDsBatchMeta and NvDsFrameMeta. */
struct nvds_meta {
    GstMeta meta;
    const struct nvds_batch *data;
    void *user_data;
    int type;
};

struct nvds_base {
    const struct nvds_batch *batch;
    int type;
    void *context, *copy, *release;
};

struct nvds_batch {
    struct nvds_base base;
    unsigned capacity, count;
    void *pools[6];
    const GList *frames;
};

struct nvds_frame {
    struct nvds_base base;
    unsigned pad, batch_id;
    int number;
    uint64_t pts;
};

#if GLIB_SIZEOF_VOID_P == 8
_Static_assert(offsetof(struct nvds_meta, type) == 32, "NvDsMeta.meta_type");
_Static_assert(offsetof(struct nvds_batch, frames) == 96, "NvDsBatchMeta.frame_meta_list");
_Static_assert(offsetof(struct nvds_frame, pts) == 56, "NvDsFrameMeta.buf_pts");
#endif

static GQuark nvidia_tag;

void deepstream_init(void)
{
    nvidia_tag = g_quark_from_static_string("nvdsmeta");
}

static const struct nvds_meta *find_batch_meta(GstBuffer *buffer)
{
    gpointer state = NULL;
    for (const GstMeta *meta; (meta = gst_buffer_iterate_meta(buffer, &state));) {
        const struct nvds_meta *nvds = (const struct nvds_meta *)meta;
        if (meta->info->size >= sizeof *nvds &&
            gst_meta_api_type_has_tag(meta->info->api, nvidia_tag) && nvds->type == BATCH_META_TYPE)
            return nvds;
    }
    return NULL;
}

/* A frame with several surfaces is listed once for each. */
static bool is_further_surface(const struct batch *batch, const struct nvds_frame *frame)
{
    const struct batch_frame *last = batch->count ? &batch->frames[batch->count - 1] : NULL;
    return last && last->pad == frame->pad && last->pts == frame->pts &&
           GST_CLOCK_TIME_IS_VALID(frame->pts);
}

static bool read_frames(const struct nvds_batch *meta, struct batch *batch)
{
    if (!meta || meta->count > meta->capacity || meta->capacity > LARGEST_BATCH)
        return false;
    if (batch->capacity < meta->count) {
        batch->capacity = meta->count;
        batch->frames = g_renew(struct batch_frame, batch->frames, batch->capacity);
    }
    const GList *link = meta->frames;
    for (unsigned i = 0; i < meta->count; i++, link = link->next) {
        const struct nvds_frame *frame = link ? link->data : NULL;
        if (!frame || (frame->base.batch && frame->base.batch != meta))
            return false;
        if (!is_further_surface(batch, frame))
            batch->frames[batch->count++] = (struct batch_frame){ frame->pad, frame->pts };
    }
    return link == NULL;
}

enum batch_status deepstream_read_batch(GstBuffer *buffer, struct batch *batch)
{
    const struct nvds_meta *meta = buffer ? find_batch_meta(buffer) : NULL;
    batch->count = 0;
    if (!meta)
        return BATCH_ABSENT;
    if (read_frames(meta->data, batch))
        return BATCH_READ;
    batch->count = 0;
    return BATCH_UNSOUND;
}

int64_t deepstream_part(const struct batch *batch, int64_t pad, GstClockTime pts)
{
    for (size_t i = 0; i < batch->count; i++)
        if (batch->frames[i].pad == pad && batch->frames[i].pts == pts)
            return (int64_t)i;
    return -1;
}

/* "/models/cars.onnx_b4_fp16.engine" is "cars". */
static char *stem_of_property(GstObject *element, const char *property)
{
    const GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), property);
    g_autofree char *path = NULL;
    if (spec && spec->value_type == G_TYPE_STRING && (spec->flags & G_PARAM_READABLE))
        g_object_get(element, property, &path, NULL);
    if (!path)
        return NULL;
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    const size_t length = strcspn(file, ".");
    return length ? g_strndup(file, length) : NULL;
}

char *deepstream_model_name(GstObject *element)
{
    if (!g_object_class_find_property(G_OBJECT_GET_CLASS(element), "unique-id"))
        return NULL;
    char *name = stem_of_property(element, "model-engine-file");
    return name ? name : stem_of_property(element, "config-file-path");
}
