/* Buffers on the move. A push is an output of one element, and then a call into the next. */
#include "gstreamer/hooks.h"
#include "gstreamer/outlet.h"
#include "gstreamer/output.h"
#include "gstreamer/pool.h"
#include "gstreamer/probe.h"
#include "gstreamer/sink.h"
#include "gstreamer/stream.h"
#include "gstreamer/turns.h"

/* Properties can change while a pipeline runs, and are too slow to read for every buffer. */
#define REVIEW_INTERVAL MILLISECONDS(1000)

/* ---- Leaving ---- */

static flp_item queue_emit(const struct output *output)
{
    struct port *inlet = element_inlet_numbered(output->outlet->element, output->outlet->number);
    flp_item item = 0;
    if (inlet)
        atomic_store_explicit(&output->outlet->out.drains, inlet->in.stream, memory_order_relaxed);
    return inlet && stream_pop(inlet, output->frame, &item) ? item : flp_born(0);
}

static flp_item emit(struct output *output)
{
    const struct element *element = output->outlet->element;
    switch (element->traits.role) {
    case ROLE_FILTER:
        return element->cuts_frames ? source_emit_cut(output) : filter_emit(output);
    case ROLE_QUEUE:
        return queue_emit(output);
    case ROLE_MIXER:
    case ROLE_MUXER:
    case ROLE_BATCHER:
        return join_emit(output);
    default:
        return source_emit(output);
    }
}

/* A buffer on its way from a real pad to the next, perhaps through ghost pads. */
struct transfer {
    struct frame *frame;
    GstBuffer *buffer; /* NULL for a list */
    enum content content;
    flp_item item;
    struct port *origin;
    struct port *target; /* a reference, or NULL */
};

static void relay(struct call *outer, struct transfer *transfer)
{
    if (!outer || outer->cargo != CARGO_BUFFER || outer->record != CALL_PASSING)
        return;
    transfer->item = outer->item;
    transfer->origin = outer->origin;
    outer->passed_on = true;
}

/* Needs the lock. */
static void read_frame(const struct port *outlet, GstMiniObject *data, struct transfer *transfer)
{
    if (transfer->buffer)
        frame_from_buffer(transfer->frame, transfer->buffer, &outlet->out.segment);
    else
        frame_from_list(transfer->frame, GST_BUFFER_LIST_CAST(data), &outlet->out.segment);
    transfer->content = outlet->out.content;
}

static void leave_element(struct thread *thread, GstPad *pad, GstMiniObject *data, int64_t now,
                          struct transfer *transfer)
{
    struct port *outlet = transfer->origin;
    struct element *element = outlet->element;
    struct call *outer = thread_top(thread);
    GstElement *parent = GST_PAD_PARENT(pad);
    struct output output = {
        .thread = thread,
        .outlet = outlet,
        .call = outer && outer->inlet && outer->inlet->element == element ? outer : NULL,
        .buffer = transfer->buffer,
        .frame = transfer->frame,
        .now = now,
        .clock = parent && outlet->out.live ? element_running_time(parent) : NO_TIME,
        .sink_pads = parent && element->traits.role == ROLE_MIXER ? parent->numsinkpads : 0,
        .from_pool = pool_is_bounded(outlet, transfer->buffer),
        .own_thread = !outer,
        .gap_known = !outer && thread->runner == runner_of(pad),
        .freshest_at = NO_TIME,
    };
    element_lock(element);
    read_frame(outlet, data, transfer);
    if (element->traits.role == ROLE_GHOST)
        relay(outer, transfer);
    else if (transfer->content != CONTENT_CONTROL)
        transfer->item = emit(&output);
    transfer->target = outlet->out.target ? port_ref(outlet->out.target) : NULL;
    if (G_UNLIKELY(pad->offset || outlet->out.peer_offset))
        frame_shift(transfer->frame, pad->offset + outlet->out.peer_offset);
    element_unlock(element);
}

/* ---- Entering ---- */

static void review(struct port *inlet, int64_t now)
{
    struct element *element = inlet->element;
    inlet->in.review_at = now + REVIEW_INTERVAL;
    g_autoptr(GObject) owner = g_weak_ref_get(&element->owner);
    if (owner && element->traits.role == ROLE_FILTER) {
        inlet->in.syncs = traits_number(owner, "sync") != 0;
        inlet->in.sleep_ns = MICROSECONDS((uint32_t)traits_number(owner, "sleep-time"));
    }
    if (element->threaded)
        stream_declare(inlet);
}

static void note_link(struct port *origin, struct port *inlet, int64_t now)
{
    const flp_stage from = origin->element->stage, to = inlet->element->stage;
    if (G_UNLIKELY(now >= inlet->in.review_at || inlet->in.from != from)) {
        inlet->in.from = from;
        review(inlet, now);
    }
    if (origin->element->traits.role == ROLE_QUEUE && origin->out.reaches != to)
        stream_set_consumer(origin, to);
}

static void admit(struct call *call, const struct transfer *transfer, bool queued, int64_t now)
{
    struct port *inlet = call->inlet;
    element_lock(inlet->element);
    inlet->in.content = transfer->content;
    if (G_UNLIKELY(inlet->element->traits.may_unbatch))
        deepstream_read_batch(transfer->buffer, &inlet->in.batch);
    call->serial = inlet_admit(inlet, transfer->frame, call->item, queued, now);
    element_unlock(inlet->element);
}

static void enter_stream(struct thread *thread, const struct transfer *transfer, bool probed,
                         int64_t now)
{
    struct call *call = thread_top(thread);
    const flp_stream stream = stream_of(call->inlet);
    if (call->pooled)
        pool_note_stream(call->address, stream, now);
    const bool sends_later = probed && probe_has_stage(call->inlet);
    admit(call, transfer, !sends_later, now);
    if (probed)
        probe_enter(thread, sends_later, now);
    else
        thread_begin_wait(thread, stream, now);
}

static void enter_stage(struct thread *thread, const struct transfer *transfer, int64_t now)
{
    struct call *call = thread_top(thread);
    const struct port *inlet = call->inlet;
    const struct element *element = inlet->element;
    if (element->traits.role == ROLE_SINK)
        sink_enter(thread, transfer->frame, now);
    else
        admit(call, transfer, false, now);
    if (G_UNLIKELY(inlet->in.syncs))
        call->sleep = (struct sleep){ true, FLP_WAIT_CLOCK, element->stage, inlet->in.sleep_ns };
    else if (G_UNLIKELY(element->traits.many_inputs))
        call->sleep = waiting_for(FLP_WAIT_JOIN, element->stage);
    call->in_turn |= element->traits.takes_turns;
    thread_begin_span(thread, FLP_SPAN_PROCESS, now);
}

/* The gap before an outlet's next push needs the CPU clock, unless it is all work or all idle. */
static bool may_sleep(const struct port *outlet)
{
    const struct traits *traits = &outlet->element->traits;
    if (traits->role == ROLE_SOURCE)
        return traits->fed || outlet->out.live || outlet->element->fills_pool;
    return traits->role != ROLE_QUEUE;
}

static flp_place place_of(const struct port *outlet)
{
    return outlet->element->stage ? outlet->element->stage : outlet->out.drains;
}

/* An element is done with its input when it pushes or returns. */
static void leave_pooled(struct call *call, int64_t now)
{
    if (call && call->pooled) {
        pool_note_seen(call->address, now);
        call->pooled = false;
    }
}

void push_begin(GstPad *pad, GstMiniObject *data, int64_t now)
{
    struct thread *thread = thread_get();
    struct port *outlet = port_of(pad);
    outlet_refresh(outlet, pad);
    thread_end_stretch(thread, now);
    struct frame frame;
    struct transfer transfer = {
        .frame = &frame,
        .buffer = GST_IS_BUFFER(data) ? GST_BUFFER_CAST(data) : NULL,
        .origin = outlet,
    };
    leave_element(thread, pad, data, now, &transfer);
    leave_pooled(thread_top(thread), now);

    struct call *call = thread_open_call(thread, pad, CARGO_BUFFER, now);
    call->in_turn = thread->depth > 1 && call[-1].in_turn;
    call->inlet = transfer.target;
    call->origin = transfer.origin;
    call->item = transfer.item;
    call->address = data;
    call->caller = place_of(transfer.origin);
    call->pooled = transfer.buffer && transfer.buffer->pool;
    if (call->pooled)
        pool_note_seen(data, POOL_IN_USE);
    if (thread->depth == 1) {
        call->meters_gap = may_sleep(outlet);
        call->samples_gap = outlet->element->stage && element_is_slow(outlet->element);
    }
    if (G_UNLIKELY(GST_PAD_IS_BLOCKED(pad)))
        call->sleep = waiting_for(FLP_WAIT_PAUSED, call->caller);

    const struct element *next = call->inlet ? call->inlet->element : NULL;
    if (!next || next->traits.role == ROLE_GHOST || transfer.content == CONTENT_CONTROL) {
        thread_start_stretch(thread, now);
        return;
    }
    note_link(transfer.origin, call->inlet, now);
    if (next->threaded && !next->cuts_frames)
        enter_stream(thread, &transfer, pad->num_probes > 0 || outlet->out.peer_probed, now);
    else
        enter_stage(thread, &transfer, now);
}

/* ---- Returning ---- */

/* Other elements may be keeping the buffer, and report a failure from further down. */
static bool was_refused(const struct port *inlet, GstFlowReturn flow)
{
    if (flow >= GST_FLOW_OK || flow == GST_FLOW_FLUSHING)
        return flow == GST_FLOW_FLUSHING;
    const bool multiqueue = inlet->number >= 0; /* which feeds even a pad that is not linked */
    return inlet->element->traits.role == ROLE_QUEUE &&
           !(multiqueue && flow == GST_FLOW_NOT_LINKED);
}

/* Ends the input if the call's outcome already shows its fate. */
static void settle_input(const struct call *call, GstFlowReturn flow)
{
    struct port *inlet = call->inlet;
    struct element *element = inlet->element;
    if (!was_refused(inlet, flow) && !element->traits.prompt && !element->cuts_frames)
        return;
    element_lock(element);
    struct input *input = backlog_by_serial(&inlet->in.backlog, call->serial);
    if (element->cuts_frames)
        inlet_consume_all(inlet);
    else if (input)
        inlet_discard(inlet, input, drop_reason_of(flow));
    element_unlock(element);
}

static void end_undelivered(const struct call *call, GstFlowReturn flow)
{
    /* A probe may have linked the pad after the hook ran, and the buffer gone on unseen. */
    if (!call->inlet && flow == GST_FLOW_OK)
        flp_release(call->item);
    else
        flp_drop(call->caller, call->item, drop_reason_of(flow));
}

void push_end(GstPad *pad, GstFlowReturn flow, int64_t now)
{
    struct call *call = thread_returning(pad, CARGO_BUFFER);
    if (!call)
        return;
    struct thread *thread = this_thread;
    struct element *element = call->record == CALL_SPAN ? call->inlet->element : NULL;
    /* An element shows that it has a thread only with its first output, maybe during this call. */
    if (G_UNLIKELY(element && element->threaded && !element->cuts_frames))
        call->sleep = waiting_for(FLP_WAIT_FULL, stream_of(call->inlet));

    if (element && element->traits.role == ROLE_SINK)
        sink_leave(thread, flow, now);
    else
        thread_end_stretch(thread, now);
    if (call->record == CALL_BARE || call->record == CALL_PROBE)
        probe_leave(call);
    if (call->serial)
        settle_input(call, flow);
    else if (call->record == CALL_PASSING && call->item && !call->passed_on)
        end_undelivered(call, flow);
    leave_pooled(call, now);
    if (element)
        element_note_call(element, call->self_ns);
    if (G_UNLIKELY(call->in_turn))
        turns_leave(thread, now);
    thread_close_call(thread, flow, now);
}
