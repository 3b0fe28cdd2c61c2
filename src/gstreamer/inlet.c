#include "gstreamer/inlet.h"

/* Until then a buffer that was crowded out may also have been taken, and not yet pushed. */
#define SURELY_LEAKED MILLISECONDS(500)

enum flp_drop_reason drop_reason_of(GstFlowReturn flow)
{
    if (flow == GST_FLOW_FLUSHING)
        return FLP_DROP_FLUSH;
    return flow >= GST_FLOW_EOS ? FLP_DROP_FILTER : FLP_DROP_ERROR;
}

/* A leak shows when a later buffer leaves the queue, but none does while the consumer hangs. */
static void discard_leaked(struct port *inlet, uint64_t capacity, int64_t now)
{
    struct backlog *backlog = &inlet->in.backlog;
    while (backlog->count > capacity + 1 &&
           now - backlog_at(backlog, capacity + 1)->arrived > SURELY_LEAKED)
        inlet_discard(inlet, backlog_at(backlog, 0), FLP_DROP_OVERFLOW);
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
    const uint64_t keeps_newest = inlet->in.keeps_newest;
    if (G_UNLIKELY(keeps_newest))
        discard_leaked(inlet, keeps_newest, now);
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
