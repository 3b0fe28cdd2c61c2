#include "gstreamer/outlet.h"

#include "gstreamer/rtp.h"

#include <gst/base/base.h>

/* Events can be stored on a pad and sent later without any hook, so ask the pad. */
static GstSegment segment_of(GstPad *pad)
{
    GstSegment segment = { .format = GST_FORMAT_UNDEFINED };
    g_autoptr(GstEvent) event = gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0);
    if (event)
        gst_event_copy_segment(event, &segment);
    return segment;
}

static enum content content_of(const GstStructure *format, const GstSegment *segment)
{
    if (!format)
        return CONTENT_PIECES;
    const char *media = gst_structure_get_name(format);
    if (g_str_has_suffix(media, "rtcp"))
        return CONTENT_CONTROL;
    gboolean container = FALSE;
    gst_structure_get_boolean(format, "systemstream", &container);
    const bool visual = g_str_has_prefix(media, "video/") || g_str_has_prefix(media, "image/");
    return visual && !container && segment->format == GST_FORMAT_TIME ? CONTENT_PICTURES
                                                                      : CONTENT_PIECES;
}

static void read_stream_state(struct port *outlet, GstPad *pad)
{
    struct element *element = outlet->element;
    g_autoptr(GstElement) owner = gst_pad_get_parent_element(pad);
    g_autoptr(GstPad) input = owner ? gst_element_get_static_pad(owner, "sink") : NULL;
    const bool pulls = input && GST_PAD_MODE(input) == GST_PAD_MODE_PULL;
    if (input && element->traits.role == ROLE_FILTER)
        element->cuts_frames =
            pulls || element->traits.demuxes ||
            (element->traits.parses && segment_of(input).format == GST_FORMAT_BYTES);
    outlet->out.live = GST_IS_BASE_SRC(owner) && gst_base_src_is_live(GST_BASE_SRC(owner));

    const GstSegment segment = segment_of(pad);
    g_autoptr(GstStructure) format = traits_format_of(pad);
    element_lock(element);
    if (!gst_segment_is_equal(&outlet->out.segment, &segment))
        outlet->out.least_delay = outlet->out.time_shift = NO_TIME;
    outlet->out.segment = segment;
    outlet->out.content = element->keeps_house ? CONTENT_CONTROL : content_of(format, &segment);
    outlet->out.rtp_rate = rtp_picture_rate(format);
    outlet->out.pulls = pulls;
    element_unlock(element);
}

static void find_target(struct port *outlet, GstPad *pad)
{
    g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
    struct port *target = peer ? port_ref(port_of(peer)) : NULL;
    const int64_t offset = peer ? gst_pad_get_offset(peer) : 0;
    outlet->out.peer_probed = peer && peer->num_probes > 0;
    element_lock(outlet->element);
    struct port *previous = outlet->out.target;
    outlet->out.target = target;
    outlet->out.peer = peer;
    outlet->out.peer_offset = offset;
    element_unlock(outlet->element);
    port_unref(previous);
}

void outlet_refresh(struct port *outlet, GstPad *pad)
{
    if (G_LIKELY(!outlet->out.stale && outlet->out.peer == GST_PAD_PEER(pad)))
        return;
    outlet->out.stale = false;
    outlet->out.pool.address = NULL;
    read_stream_state(outlet, pad);
    find_target(outlet, pad);
}
