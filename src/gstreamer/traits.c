#include "gstreamer/traits.h"

#include <gst/base/base.h>

#include <string.h>

static const char *const queues[] = { "queue", "queue2", "multiqueue", "ts-queue", NULL };

/* Nothing in their classes says that these never keep a buffer. */
static const char *const prompt_elements[] = {
    "capsfilter",      "clocksync",          "concat", "funnel", "identity", "input-selector",
    "output-selector", "streamsynchronizer", "tee",    "valve",  NULL,
};

const char *traits_type_name(GstObject *owner)
{
    GstElementFactory *factory =
        GST_IS_ELEMENT(owner) ? gst_element_get_factory(GST_ELEMENT(owner)) : NULL;
    return factory ? GST_OBJECT_NAME(factory) : G_OBJECT_TYPE_NAME(owner);
}

GstStructure *traits_format_of(GstPad *pad)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    return caps && gst_caps_get_size(caps) > 0 ? gst_structure_copy(gst_caps_get_structure(caps, 0))
                                               : NULL;
}

bool traits_class_has(GstElement *element, const char *words)
{
    const char *klass = gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS);
    return klass && strstr(klass, words);
}

uint64_t traits_number(gpointer object, const char *property)
{
    const GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(object), property);
    if (!spec || !(spec->flags & G_PARAM_READABLE) ||
        !g_value_type_transformable(spec->value_type, G_TYPE_UINT64))
        return 0;
    GValue value = G_VALUE_INIT;
    g_value_init(&value, G_TYPE_UINT64);
    g_object_get_property(object, property, &value);
    return g_value_get_uint64(&value);
}

/* The pads that an element has or can be given. */
struct pad_census {
    unsigned sources, sinks;
    bool any_number_of_sources, any_number_of_sinks;
};

static struct pad_census count_pads(GstElement *element)
{
    struct pad_census census = { 0 };
    for (const GList *link = gst_element_get_pad_template_list(element); link; link = link->next) {
        const GstPadTemplate *pattern = link->data;
        const bool numbered = strchr(pattern->name_template, '%') != NULL;
        if (pattern->direction == GST_PAD_SRC) {
            census.sources++;
            census.any_number_of_sources |= numbered;
        } else {
            census.sinks++;
            census.any_number_of_sinks |= numbered;
        }
    }
    GST_OBJECT_LOCK(element);
    census.sources = MAX(census.sources, element->numsrcpads);
    census.sinks = MAX(census.sinks, element->numsinkpads);
    GST_OBJECT_UNLOCK(element);
    return census;
}

static bool descends_from(GstElement *element, const char *type_name)
{
    const GType type = g_type_from_name(type_name);
    return type && g_type_is_a(G_OBJECT_TYPE(element), type);
}

static enum role role_of(GstElement *element, const char *type, struct pad_census pads)
{
    if (g_strv_contains(queues, type))
        return ROLE_QUEUE;
    if (pads.sinks == 0)
        return ROLE_SOURCE;
    if (pads.sources == 0)
        return ROLE_SINK;
    if (strcmp(type, "nvstreammux") == 0)
        return ROLE_BATCHER;
    if (traits_class_has(element, "Muxer"))
        return ROLE_MUXER;
    if (GST_IS_AGGREGATOR(element) ||
        (pads.any_number_of_sinks && !g_strv_contains(prompt_elements, type)))
        return ROLE_MIXER;
    return ROLE_FILTER;
}

static struct traits traits_of_element(GstElement *element)
{
    const char *type = traits_type_name(GST_OBJECT(element));
    const struct pad_census pads = count_pads(element);
    const bool codec = traits_class_has(element, "Encoder") || traits_class_has(element, "Decoder");
    const bool network = traits_class_has(element, "Filter/Network");
    const bool sets_rate = strcmp(type, "videorate") == 0;
    const bool prompt = g_strv_contains(prompt_elements, type);
    const bool many_outputs = pads.sources > 1 || pads.any_number_of_sources;
    return (struct traits){
        .role = role_of(element, type, pads),
        .skips = sets_rate ? FLP_DROP_RATE : FLP_DROP_FILTER,
        .prompt = prompt,
        .reorders = network || (codec && traits_class_has(element, "Video")),
        .retimes = network || sets_rate,
        .assembles = traits_class_has(element, "Depayloader"),
        .demuxes = traits_class_has(element, "Demuxer"),
        .parses = traits_class_has(element, "Parser"),
        .delays = network,
        .many_inputs = pads.sinks > 1 || pads.any_number_of_sinks,
        .many_outputs = many_outputs,
        .takes_turns = strcmp(type, "funnel") == 0,
        .may_unbatch = many_outputs && !prompt,
        .aggregates = GST_IS_AGGREGATOR(element),
        .plays_audio = descends_from(element, "GstAudioBaseSink"),
        .faces_app = descends_from(element, "GstAppSink") || descends_from(element, "GstAppSrc"),
        .fed = !GST_IS_BASE_SRC(element) || descends_from(element, "GstAppSrc"),
    };
}

struct traits traits_of(GstObject *owner)
{
    if (GST_IS_ELEMENT(owner))
        return traits_of_element(GST_ELEMENT(owner));
    if (GST_IS_PROXY_PAD(owner))
        return (struct traits){ .role = ROLE_GHOST };
    return (struct traits){ .role = GST_PAD_IS_SRC(owner) ? ROLE_SOURCE : ROLE_SINK, .fed = true };
}
