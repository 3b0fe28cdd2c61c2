#include "gstreamer/probe.h"

/* Far more CPU time than it takes to queue a buffer. */
#define NOTABLE_WORK MICROSECONDS(250)

void probe_enter(struct thread *thread, bool has_stage, int64_t now)
{
    struct call *call = thread_top(thread);
    struct inlet *in = &call->inlet->in;
    in->probing = call->serial;
    if (!call->sleep.is_waiting)
        call->sleep = waiting_for(FLP_WAIT_FULL, in->stream);
    call->record = has_stage ? CALL_PROBE : CALL_BARE;
    if (has_stage)
        flp_begin(in->probe, call->item);
    thread_start_stretch(thread, now);
}

static flp_stage declare_probe(const struct element *element)
{
    g_autofree char *name = g_strconcat(element->name, ".probe", NULL);
    struct flp_stage_opts opts = element_stage_opts(element);
    opts.type = "pad probe";
    return flp_declare_stage(name, &opts);
}

/* Unless the consumer has taken the input already, it is in the stream from now on. */
static void send_late(const struct call *call)
{
    struct port *inlet = call->inlet;
    element_lock(inlet->element);
    struct input *input = backlog_by_serial(&inlet->in.backlog, call->serial);
    if (input && !input->used) {
        input->arrived += call->self_ns;
        input->queued = true;
        flp_send(inlet->in.stream, input->item);
    }
    element_unlock(inlet->element);
}

void probe_leave(const struct call *call)
{
    struct port *inlet = call->inlet;
    inlet->in.probing = 0;
    if (call->record == CALL_PROBE) {
        send_late(call);
    } else if (call->self_ns >= NOTABLE_WORK && !call->app_asked) {
        inlet->in.probe = declare_probe(inlet->element);
        flp_worked(inlet->in.probe, 0, (uint64_t)call->self_ns);
    }
}
