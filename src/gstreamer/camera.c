#include "gstreamer/camera.h"

/* Over TCP, rtspsrc pushes from pads that have no parent, and only their peers lead to it. */
static GstObject *element_at(GstPad *pad)
{
    GstObject *parent = gst_pad_get_parent(pad);
    g_autoptr(GstPad) peer = parent ? NULL : gst_pad_get_peer(pad);
    return peer ? gst_pad_get_parent(peer) : parent;
}

static bool is_camera(GstObject *object)
{
    return GST_IS_BIN(object) && traits_class_has(GST_ELEMENT(object), "Source/Network");
}

GstObject *camera_around(GstPad *pad)
{
    GstObject *object = element_at(pad);
    while (object && !is_camera(object)) {
        GstObject *outer = gst_object_get_parent(object);
        gst_object_unref(object);
        object = outer;
    }
    return object;
}

bool camera_keeps_house_with(GstObject *owner, enum role role)
{
    return role == ROLE_SINK || g_str_equal(traits_type_name(owner), "fakesrc");
}

const char *camera_medium_of(GstPad *pad)
{
    g_autoptr(GstStructure) format = traits_format_of(pad);
    if (format && g_str_has_suffix(gst_structure_get_name(format), "rtcp"))
        return "rtcp";
    const char *medium = format ? gst_structure_get_string(format, "media") : NULL;
    return medium && !g_str_equal(medium, "video") ? g_intern_string(medium) : NULL;
}
