#include "gstreamer/sink.h"

#include "gstreamer/stream.h"

#include <gst/base/base.h>

/* A shorter call has not waited, so the sink need not be asked. */
#define SHORTEST_WAIT MICROSECONDS(20)

/* How many frames an appsink remembers for an application that has never taken one. */
#define UNCLAIMED_LIMIT 64

/* The frame arrives at an appsink like at any other. A copy of its item stays behind, for an
 * application that carries on with it. */
static void offer_to_app(struct call *call, const struct frame *frame, int64_t now)
{
    struct port *inlet = call->inlet;
    element_lock(inlet->element);
    const bool claimed = inlet->in.has_fed && inlet->in.stream;
    if (!claimed && inlet->in.backlog.count >= UNCLAIMED_LIMIT)
        inlet_release(inlet, backlog_at(&inlet->in.backlog, 0));
    const flp_item copy = flp_derive(&call->item, 1);
    call->offered = claimed ? copy : 0;
    inlet_admit(inlet, frame, copy, claimed, now);
    element_unlock(inlet->element);
}

void sink_enter(struct thread *thread, const struct frame *frame, int64_t now)
{
    struct call *call = thread_top(thread);
    const struct element *sink = call->inlet->element;
    call->sync_time = frame->decode;
    if (sink->traits.faces_app)
        offer_to_app(call, frame, now);
    /* An audio sink is paced by the room in its device's ring buffer. */
    if (sink->traits.plays_audio)
        call->sleep = waiting_for(FLP_WAIT_CLOCK, sink->stage);
}

/* No hook sees the wait for the clock, but its end is known: the time since then is rendering. */
static int64_t time_since_due(struct element *element, int64_t running_time)
{
    if (running_time == NO_TIME)
        return NO_TIME;
    g_autoptr(GObject) owner = g_weak_ref_get(&element->owner);
    if (!GST_IS_BASE_SINK(owner) || !gst_base_sink_get_sync(GST_BASE_SINK(owner)))
        return NO_TIME;
    GstBaseSink *sink = GST_BASE_SINK(owner);
    const int64_t now = element_running_time(GST_ELEMENT(sink));
    if (now == NO_TIME)
        return NO_TIME;
    const uint64_t due = (uint64_t)running_time + gst_base_sink_get_latency(sink) +
                         (uint64_t)gst_base_sink_get_ts_offset(sink) -
                         gst_base_sink_get_render_delay(sink);
    return MAX((int64_t)((uint64_t)now - due), 0);
}

static int64_t note_wait(enum flp_wait_reason reason, flp_place on, int64_t ns)
{
    if (ns <= 0)
        return 0;
    flp_waited(reason, on, (uint64_t)ns);
    return ns;
}

/* Returns how much of the stretch was waiting. */
static int64_t describe_waits(struct thread *thread, GstFlowReturn flow, int64_t now)
{
    const struct call *call = thread_top(thread);
    struct element *sink = call->inlet->element;
    const int64_t length = now - thread->since;
    if (flow == GST_FLOW_FLUSHING) /* only a wait can be interrupted */
        return note_wait(FLP_WAIT_PAUSED, sink->stage, length);
    int64_t waited = note_wait(FLP_WAIT_PAUSED, sink->stage, sink->resumed_at - thread->since);
    const int64_t rendering = time_since_due(sink, call->sync_time);
    if (rendering == NO_TIME)
        return waited;
    /* Even for a late frame, since a wait of no length tells that the sink keeps time. */
    const int64_t early = MAX(length - waited - MIN(rendering, length), 0);
    flp_waited(FLP_WAIT_CLOCK, sink->stage, (uint64_t)early);
    return waited + early;
}

void sink_end_stretch(struct thread *thread, GstFlowReturn flow, int64_t now)
{
    struct call *call = thread_top(thread);
    const int64_t length = now - thread->since;
    if (!call->sleep.is_waiting && length > SHORTEST_WAIT) {
        int64_t waited = describe_waits(thread, flow, now);
        /* An appsink whose frames the application takes elsewhere blocks like a queue. */
        if (call->inlet->in.stream && !call->app_asked)
            waited += note_wait(FLP_WAIT_FULL, call->inlet->in.stream, length - waited);
        call->self_ns -= waited;
    }
    thread_end_stretch(thread, now);
}

void sink_leave(struct thread *thread, GstFlowReturn flow, int64_t now)
{
    const struct call *call = thread_top(thread);
    const flp_stage sink = call->inlet->element->stage;
    sink_end_stretch(thread, flow, now);
    if (!call->item)
        return;
    if (call->late)
        flp_drop(sink, call->item, FLP_DROP_LATE);
    else if (flow < GST_FLOW_OK)
        flp_drop(sink, call->item, drop_reason_of(flow));
    else
        flp_done(sink, call->item);
}
