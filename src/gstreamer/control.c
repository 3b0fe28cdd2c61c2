/* Everything besides buffers that takes time or ends frames: events, queries, messages and
 * changes of state. */
#include "gstreamer/hooks.h"
#include "gstreamer/rtp.h"
#include "gstreamer/stream.h"
#include "gstreamer/thread.h"

/* ---- Events ---- */

/* What is left in an element after its last output will never come out. */
static void settle_leftovers(struct port *inlet)
{
    const struct traits *traits = &inlet->element->traits;
    /* A muxer loses nothing. And where no input was ever matched, they were used in some way that
     * cannot be followed: as subtitles, or for a download to a file. */
    const bool may_absorb = traits->many_inputs || traits->role != ROLE_FILTER;
    if (traits->role == ROLE_MUXER || (may_absorb && !inlet->in.has_fed))
        inlet_release_all(inlet);
    else
        inlet_discard_all(inlet, inlet->in.leaky ? FLP_DROP_OVERFLOW : traits->skips);
}

static void on_eos_leaving(struct port *outlet)
{
    struct element *element = outlet->element;
    const enum role role = element->traits.role;
    element_lock(element);
    for (size_t i = 0; i < element->inlets->len; i++) {
        struct port *inlet = element_inlet(element, i);
        if (role == ROLE_QUEUE ? inlet->number == outlet->number : inlet->in.ended)
            settle_leftovers(inlet);
    }
    rtp_finish(element);
    element_unlock(element);
}

static void on_event_entering(struct port *inlet, GstEventType type)
{
    element_lock(inlet->element);
    if (type == GST_EVENT_FLUSH_STOP)
        inlet_flush(inlet);
    if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START || type == GST_EVENT_EOS)
        inlet->in.ended = type == GST_EVENT_EOS;
    element_unlock(inlet->element);
}

/* These make an element set itself up, drain or wait. */
static bool takes_time(GstEventType type)
{
    return type == GST_EVENT_CAPS || type == GST_EVENT_EOS || type == GST_EVENT_GAP ||
           type == GST_EVENT_SEGMENT_DONE;
}

/* What a thread that sleeps over an event is waiting for. */
static struct sleep sleep_over_event(GstPad *pad, const struct port *inlet)
{
    const struct element *element = inlet ? inlet->element : NULL;
    if (!element || GST_PAD_IS_BLOCKED(pad))
        return waiting_for(FLP_WAIT_PAUSED, element ? element->stage : 0);
    if (element->threaded)
        return waiting_for(FLP_WAIT_FULL, inlet->in.stream);
    if (element->traits.role == ROLE_SINK || inlet->in.syncs)
        return waiting_for(FLP_WAIT_CLOCK, element->stage);
    if (element->traits.many_inputs)
        return waiting_for(FLP_WAIT_JOIN, element->stage);
    return (struct sleep){ .is_waiting = false };
}

void event_begin(GstPad *pad, GstEvent *event, int64_t now)
{
    const GstEventType type = GST_EVENT_TYPE(event);
    struct port *outlet = port_peek(pad);
    if (outlet && type == GST_EVENT_EOS)
        on_eos_leaving(outlet);

    g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
    struct port *inlet = peer ? port_of(peer) : NULL;
    const bool handled = inlet && takes_time(type) && inlet->element->traits.role != ROLE_GHOST &&
                         !inlet->element->keeps_house;
    struct thread *thread = thread_get();
    /* Outside any span the stretch runs on, to be told in one piece at the next push. */
    const bool cuts_stretch = handled || thread_has_time_to_tell(thread, now);
    if (cuts_stretch)
        thread_end_stretch(thread, now);
    struct call *call = thread_open_call(thread, pad, CARGO_EVENT, now);
    call->record = CALL_SILENT;
    call->inlet = inlet ? port_ref(inlet) : NULL;
    call->ends_stream =
        type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE || type == GST_EVENT_FLUSH_STOP;
    call->sleep = sleep_over_event(pad, inlet);
    if (inlet)
        on_event_entering(inlet, type);
    if (handled && inlet->element->threaded)
        thread_begin_wait(thread, stream_of(inlet), now);
    else if (handled)
        thread_begin_span(thread, type == GST_EVENT_CAPS ? FLP_SPAN_OPEN : FLP_SPAN_CLOSE, now);
    else if (cuts_stretch)
        thread_start_stretch(thread, now);
}

void event_end(GstPad *pad, int64_t now)
{
    if (!thread_returning(pad, CARGO_EVENT))
        return;
    thread_end_stretch(this_thread, now);
    thread_close_call(this_thread, GST_FLOW_OK, now);
}

/* ---- Serialized queries ----
 * One waits in a queue behind all the buffers. A probe can keep the post hook from running, so a
 * query opens no call, and its wait is described afterwards. */

void query_begin(GstPad *pad, int64_t now)
{
    struct thread *thread = thread_get();
    thread->queried = pad;
    thread->queried_at = now;
}

void query_end(GstPad *pad, int64_t now)
{
    struct thread *thread = thread_get();
    struct port *inlet = thread->queried == pad ? port_peek(pad) : NULL;
    const bool queued = inlet && inlet->element->threaded;
    thread->queried = NULL;
    if (queued) {
        thread_end_stretch(thread, thread->queried_at);
        flp_waited(FLP_WAIT_FULL, stream_of(inlet), (uint64_t)(now - thread->queried_at));
    }
    if (queued || thread->depth == 0)
        thread_start_stretch(thread, now);
}

/* ---- Messages and states ---- */

/* Dropping a late buffer looks like success, but for this message. */
void qos_posted(GstElement *element, GstMessage *message)
{
    struct call *call = thread_top(thread_get());
    if (!call || !call->inlet || call->inlet->element != element_peek(element))
        return;
    struct port *inlet = call->inlet;
    if (inlet->element->traits.role == ROLE_SINK)
        call->late = true;
    if (inlet->element->traits.role != ROLE_FILTER)
        return;
    struct frame dropped = { 0 };
    gst_message_parse_qos(message, NULL, NULL, NULL, &dropped.pts, NULL);
    element_lock(inlet->element);
    struct input *input = backlog_find(&inlet->in.backlog, frame_same_pts, &dropped);
    if (input)
        inlet_discard(inlet, input, FLP_DROP_LATE);
    element_unlock(inlet->element);
}

void element_resumed(GstElement *element, int64_t now)
{
    struct element *record = element_peek(element);
    if (record)
        record->resumed_at = now;
}

/* splitmuxsink restarts its muxer while a probe holds the next frame back, which then goes on. */
static void flush_delivered(struct port *inlet)
{
    struct backlog *backlog = &inlet->in.backlog;
    while (backlog->count > 0 && backlog_at(backlog, 0)->serial < inlet->in.probing)
        inlet_discard(inlet, backlog_at(backlog, 0), FLP_DROP_FLUSH);
    if (!inlet->in.probing)
        inlet_flush(inlet);
}

void element_stopped(GstElement *element)
{
    struct element *record = element_peek(element);
    if (!record)
        return;
    element_lock(record);
    for (size_t i = 0; i < record->inlets->len; i++)
        flush_delivered(element_inlet(record, i));
    rtp_finish(record);
    element_unlock(record);
}

/* The application may keep the pad for long, but a mixer no longer waits for it. */
void pad_removed(GstPad *pad)
{
    struct port *port = port_peek(pad);
    if (port)
        port_retire(port);
}
