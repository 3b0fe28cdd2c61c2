/* Pull mode: bytes that a demuxer or parser fetches on demand. They take time, but are no items. */
#include "gstreamer/hooks.h"
#include "gstreamer/thread.h"

/* No item will show this link, so it is declared as a stream, named for the pad that gives. */
static void declare_link(struct port *outlet, flp_stage puller)
{
    const struct element *giver = outlet->element;
    const struct flp_stream_opts opts = {
        .size = sizeof opts, .scope = giver->scope, .from = giver->stage, .to = puller
    };
    g_autofree char *name = g_strjoin(".", giver->name, outlet->name, NULL);
    outlet->out.puller = puller;
    flp_declare_stream(name, &opts);
}

/* The stage that a pull is for, whatever ghost pads it has come through. */
static flp_stage stage_pulling(const struct thread *thread, GstPad *pad)
{
    const struct element *element = port_of(pad)->element;
    const struct call *outer = thread_top(thread);
    return element->traits.role == ROLE_GHOST && outer ? outer->caller : element->stage;
}

void pull_begin(GstPad *pad, int64_t now)
{
    struct thread *thread = thread_get();
    const flp_stage puller = stage_pulling(thread, pad);
    thread_end_stretch(thread, now);
    if (thread->depth == 0 && thread->runner == runner_of(pad) && puller)
        flp_worked(puller, 0, (uint64_t)(now - thread->since));

    g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
    struct call *call = thread_open_call(thread, pad, CARGO_PULL, now);
    call->inlet = peer ? port_ref(port_of(peer)) : NULL;
    call->caller = puller;
    call->meters_gap = false;
    if (call->inlet && call->inlet->element->stage) {
        if (call->inlet->out.puller != puller)
            declare_link(call->inlet, puller);
        thread_begin_span(thread, FLP_SPAN_PROCESS, now);
        return;
    }
    if (call->inlet && call->inlet->element->traits.role == ROLE_QUEUE)
        call->sleep = waiting_for(FLP_WAIT_EMPTY, 0);
    thread_start_stretch(thread, now);
}

void pull_end(GstPad *pad, GstFlowReturn flow, int64_t now)
{
    struct call *call = thread_returning(pad, CARGO_PULL);
    if (!call)
        return;
    thread_end_stretch(this_thread, now);
    if (call->record == CALL_SPAN)
        element_note_call(call->inlet->element, call->self_ns);
    thread_close_call(this_thread, flow, now);
}
