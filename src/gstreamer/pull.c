/* Pull mode: bytes that a demuxer or parser fetches on demand. They take time, but are no items. */
#include "gstreamer/hooks.h"
#include "gstreamer/thread.h"

void pull_begin(GstPad *pad, int64_t now)
{
    struct thread *thread = thread_get();
    const flp_stage puller = port_of(pad)->element->stage;
    thread_end_stretch(thread, now);
    if (thread->depth == 0 && thread->runner == runner_of(pad) && puller)
        flp_worked(puller, 0, (uint64_t)(now - thread->since));

    g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
    struct call *call = thread_open_call(thread, pad, CARGO_PULL, now);
    call->inlet = peer ? port_ref(port_of(peer)) : NULL;
    call->meters_gap = false;
    if (call->inlet && call->inlet->element->stage) {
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
