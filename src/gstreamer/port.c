#include "gstreamer/port.h"

#include "gstreamer/attached.h"

#include <gst/base/base.h>

#include <string.h>

static int64_t number_in(const char *name)
{
    const char *underscore = strrchr(name, '_');
    guint64 number = 0;
    if (!underscore || !g_ascii_string_to_unsigned(underscore + 1, 10, 0, G_MAXUINT, &number, NULL))
        return -1;
    return (int64_t)number;
}

static struct port *port_new(GstPad *pad)
{
    char *name = gst_pad_get_name(pad);
    struct port *port = g_new(struct port, 1);
    *port = (struct port){
        .references = 1,
        .element = element_of_pad(pad),
        .name = name ? name : g_strdup("pad"),
        .number = name ? number_in(name) : -1,
        .out = { .stale = true, .least_delay = NO_TIME, .time_shift = NO_TIME },
    };
    return port;
}

struct port *port_ref(struct port *port)
{
    atomic_fetch_add(&port->references, 1);
    return port;
}

/* Gives back the reference to the outlet's target, for the caller to drop. */
static struct port *port_free(struct port *port)
{
    struct port *target = port->out.target;
    backlog_clear(&port->in.backlog);
    element_unref(port->element);
    g_free(port->in.batch.frames);
    g_free(port->name);
    g_free(port);
    return target;
}

void port_unref(struct port *port)
{
    while (port && atomic_fetch_sub(&port->references, 1) == 1)
        port = port_free(port);
}

void port_retire(struct port *port)
{
    element_lock(port->element);
    inlet_flush(port);
    g_ptr_array_remove(port->element->inlets, port);
    element_unlock(port->element);
}

static void on_pad_destroyed(gpointer data)
{
    struct port *port = data;
    port_retire(port);
    port_unref(port);
}

static struct port *attach(GstPad *pad, enum attachment which, bool is_inlet)
{
    struct port *port = port_new(pad);
    element_lock(port->element);
    if (is_inlet)
        g_ptr_array_add(port->element->inlets, port);
    element_unlock(port->element);
    return attached_set(pad, which, port, on_pad_destroyed);
}

struct port *port_peek(GstPad *pad)
{
    return attached_get(pad, ATTACHED_PORT);
}

struct port *port_of(GstPad *pad)
{
    struct port *port = port_peek(pad);
    return G_LIKELY(port) ? port : attach(pad, ATTACHED_PORT, GST_PAD_IS_SINK(pad));
}

struct port *port_for_app(GstPad *pad)
{
    struct port *port = attached_get(pad, ATTACHED_APP_PORT);
    return port ? port : attach(pad, ATTACHED_APP_PORT, true);
}

/* Events can be stored on a pad and sent later without any hook, so ask the pad. */
static GstSegment segment_of(GstPad *pad)
{
    GstSegment segment = { .format = GST_FORMAT_UNDEFINED };
    g_autoptr(GstEvent) event = gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0);
    if (event)
        gst_event_copy_segment(event, &segment);
    return segment;
}

static enum content content_of(GstPad *pad, const GstSegment *segment)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    if (!caps || gst_caps_get_size(caps) == 0)
        return CONTENT_PIECES;
    const GstStructure *format = gst_caps_get_structure(caps, 0);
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
    const enum content content = content_of(pad, &segment);
    element_lock(element);
    if (!gst_segment_is_equal(&outlet->out.segment, &segment))
        outlet->out.least_delay = outlet->out.time_shift = NO_TIME;
    outlet->out.segment = segment;
    outlet->out.content = content;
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

enum flp_drop_reason drop_reason_of(GstFlowReturn flow)
{
    if (flow == GST_FLOW_FLUSHING)
        return FLP_DROP_FLUSH;
    return flow >= GST_FLOW_EOS ? FLP_DROP_FILTER : FLP_DROP_ERROR;
}

uint64_t inlet_admit(struct port *inlet, const struct frame *frame, flp_item item, bool queued,
                     int64_t now)
{
    struct backlog *backlog = &inlet->in.backlog;
    if (G_UNLIKELY(backlog->count == BACKLOG_LIMIT)) {
        if (inlet->in.leaky)
            inlet_discard(inlet, backlog_at(backlog, 0), FLP_DROP_OVERFLOW);
        else
            inlet_release(inlet, backlog_at(backlog, 0));
    }
    if (G_UNLIKELY(!inlet->in.has_input))
        inlet->in.seen_from = recording_missed_pushes ? frame->start : NO_TIME;
    inlet->in.has_input = true;
    struct input *input = backlog_add(backlog, frame, item, now);
    input->queued = queued;
    if (queued)
        flp_send(inlet->in.stream, item);
    return input->serial;
}

void inlet_release(struct port *inlet, struct input *input)
{
    flp_release(input->item);
    backlog_remove(&inlet->in.backlog, input);
}

void inlet_release_all(struct port *inlet)
{
    while (inlet->in.backlog.count > 0)
        inlet_release(inlet, backlog_at(&inlet->in.backlog, 0));
}

void inlet_discard(struct port *inlet, struct input *input, enum flp_drop_reason reason)
{
    /* What a decoder passes over that has no time is a header, not a frame. */
    const bool header = reason == FLP_DROP_FILTER && inlet->element->traits.reorders &&
                        input->frame.start == NO_TIME;
    if (input->used || header || !input->item) {
        inlet_release(inlet, input);
        return;
    }
    const flp_stage stage = inlet->element->stage;
    flp_drop(stage ? stage : inlet->in.stream, input->item, reason);
    backlog_remove(&inlet->in.backlog, input);
}

void inlet_discard_all(struct port *inlet, enum flp_drop_reason reason)
{
    while (inlet->in.backlog.count > 0)
        inlet_discard(inlet, backlog_at(&inlet->in.backlog, 0), reason);
}

void inlet_consume_all(struct port *inlet)
{
    while (inlet->in.backlog.count > 0) {
        struct input *input = backlog_at(&inlet->in.backlog, 0);
        flp_done(inlet->element->stage, input->item);
        backlog_remove(&inlet->in.backlog, input);
    }
}

void inlet_flush(struct port *inlet)
{
    if (inlet->element->traits.role == ROLE_SINK)
        inlet_release_all(inlet); /* copies of items that have arrived */
    else
        inlet_discard_all(inlet, FLP_DROP_FLUSH);
    backlog_clear(&inlet->in.backlog);
    inlet->in.seen_from = NO_TIME;
}
