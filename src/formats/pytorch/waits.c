/* Infers what streams and blocking calls waited for, where the trace has the calls but not their
 * arguments. ProcessGroupNCCL's protocol gives the links that a replay needs even if they did not
 * bind, and the times give any other that did. */
#include "base/row_sort.h"
#include "formats/pytorch/streams.h"

#define ORDER (FLP_LINK_ORDER | FLP_LINK_INFERRED)
#define AWAIT (FLP_LINK_AWAIT | FLP_LINK_INFERRED)

/* Before a kernel starts or a call returns; it needs no cause. */
#define USUAL_DELAY (10 * FLP_US)
/* From the end of one stream's work to the start of another's. */
#define MAX_HANDOVER (100 * FLP_US)
#define MAX_CANDIDATES 16
#define LONG_QUEUE 512 /* CUDA's holds 1,024 commands, and not all of them are work */

static void drop_pending(struct flp_pt_device *device, size_t at)
{
    device->pending_count--;
    memmove(device->pending + at, device->pending + at + 1,
            (device->pending_count - at) * sizeof *device->pending);
}

void flp_pt_retire(struct flp_pt_device *device, uint32_t row)
{
    const struct flp_pt_run *run = device->run;
    for (size_t at = device->pending_count; at-- > 0;) {
        const uint32_t other = device->pending[at].row;
        if (flp_pt_track(run, other) == flp_pt_track(run, row) &&
            flp_pt_start(run, other) <= flp_pt_start(run, row))
            drop_pending(device, at);
    }
}

/* A wait is for the exchange with its sequence number. If there are no numbers, one that follows an
 * exchange at once is for that, and any other for the oldest. */
static struct flp_pt_pending *exchange_awaited(struct flp_pt_device *device, int64_t sequence,
                                               uint32_t just_issued)
{
    struct flp_pt_pending *oldest = NULL;
    for (size_t at = device->pending_count; at-- > 0;) {
        struct flp_pt_pending *pending = &device->pending[at];
        const int64_t own = flp_pt_talk(device->run, pending->row)->terms.sequence;
        if (pending->waiter != FLP_PT_NONE)
            continue;
        if (sequence == FLP_UNKNOWN || own == FLP_UNKNOWN) {
            if (pending->row == just_issued)
                return pending;
            oldest = pending;
        } else if (own == sequence) {
            return pending;
        }
    }
    return oldest;
}

void flp_pt_infer_wait(struct flp_pt_device *device, struct flp_pt_caller *caller, uint32_t row)
{
    struct flp_pt_run *run = device->run;
    struct flp_pt_pending *awaited = NULL;
    if (flp_pt_category_of(run, row) != FLP_PT_CALL) {
        caller->in_wait_until = flp_pt_end(run, row);
        if (!device->has_syncs)
            awaited = exchange_awaited(device, flp_pt_talk(run, row)->terms.sequence,
                                       caller->just_issued);
    } else {
        device->unexplained_wait = run->serials.at[row];
        /* A future is waited for with no operator around the call. */
        if (!device->has_syncs && flp_pt_start(run, row) > caller->in_wait_until &&
            !flp_pt_is_communication(flp_pt_meaning_of(run, run->nodes.at[row].parent)))
            awaited = exchange_awaited(device, FLP_UNKNOWN, FLP_PT_NONE);
    }
    if (awaited)
        awaited->waiter = flp_pt_track(run, row);
}

/* Links `row` to the exchanges that its thread has said it waits for. */
static void honour_waits(struct flp_pt_device *device, uint32_t track, uint32_t row, unsigned kind)
{
    for (size_t at = device->pending_count; at-- > 0;) {
        const struct flp_pt_pending pending = device->pending[at];
        if (pending.waiter != track)
            continue;
        device->pending[at].waiter = FLP_PT_NONE;
        if (flp_pt_track(device->run, pending.row) == flp_pt_track(device->run, row) ||
            flp_pt_follow(device->run, row, pending.row, kind))
            drop_pending(device, at);
    }
}

/* The latest end that the links of this kind already make `row` wait for, or `time`. */
static int64_t explained_until(const struct flp_pt_run *run, uint32_t row, unsigned kind,
                               int64_t time)
{
    for (uint32_t at = run->nodes.at[row].first_link; at; at = run->links.at[at].next)
        if ((run->links.at[at].kind | FLP_LINK_INFERRED) == kind)
            time = FLP_MAX(time, flp_pt_end(run, run->links.at[at].row));
    return time;
}

static size_t count_ended_by(const struct flp_pt_device *device, int64_t time)
{
    return flp_count_rows_up_to(device->by_end.at, device->by_end.count, device->run->te.rows.end,
                                time);
}

/* The work that was issued before `row` and was the last to end between the two times. */
static uint32_t last_to_end(const struct flp_pt_device *device, uint32_t row, int64_t after,
                            int64_t until)
{
    const struct flp_pt_run *run = device->run;
    size_t end = count_ended_by(device, until);
    for (int seen = 0; end > 0 && seen < MAX_CANDIDATES; seen++) {
        const uint32_t other = device->by_end.at[--end];
        if (flp_pt_end(run, other) <= after)
            break;
        if (run->serials.at[other] < run->serials.at[row] &&
            flp_pt_track(run, other) != flp_pt_track(run, row))
            return other;
    }
    return FLP_PT_NONE;
}

/* A cause must account for most of the delay. */
static uint32_t cause_of_delay(const struct flp_pt_device *device, uint32_t row, int64_t ready,
                               int64_t time, int64_t max_lag)
{
    const int64_t delay = time - ready;
    return delay > USUAL_DELAY ? last_to_end(device, row, time - FLP_MIN(delay / 2, max_lag), time)
                               : FLP_PT_NONE;
}

static void explain_start(struct flp_pt_device *device, const struct flp_pt_stream *stream,
                          uint32_t row)
{
    struct flp_pt_run *run = device->run;
    const uint32_t call = run->nodes.at[row].parent;
    if ((device->has_wait_calls && device->unexplained_wait <= stream->last_serial) ||
        (call == FLP_PT_NONE && stream->last == FLP_PT_NONE))
        return;
    int64_t ready =
        stream->last == FLP_PT_NONE ? -FLP_TE_TIME_LIMIT : flp_pt_end(run, stream->last);
    if (call != FLP_PT_NONE) /* which may last until long after the start */
        ready = FLP_MAX(ready, flp_pt_end(run, call) <= flp_pt_start(run, row)
                                   ? flp_pt_end(run, call)
                                   : flp_pt_start(run, call));
    ready = explained_until(run, row, ORDER, ready);
    const uint32_t cause = cause_of_delay(device, row, ready, flp_pt_start(run, row), MAX_HANDOVER);
    if (flp_pt_follow(run, row, cause, ORDER))
        flp_pt_retire(device, cause);
}

void flp_pt_explain_await(struct flp_pt_device *device, uint32_t call)
{
    struct flp_pt_run *run = device->run;
    const int64_t ready = explained_until(run, call, AWAIT, flp_pt_start(run, call));
    const uint32_t cause = cause_of_delay(device, call, ready, flp_pt_end(run, call), INT64_MAX);
    if (flp_pt_follow(run, call, cause, AWAIT))
        flp_pt_retire(device, cause);
}

void flp_pt_explain_slow_call(struct flp_pt_device *device, uint32_t call)
{
    const int64_t start = flp_pt_start(device->run, call);
    if (flp_pt_end(device->run, call) - start > 2 * USUAL_DELAY &&
        device->issued >= count_ended_by(device, start) + LONG_QUEUE)
        flp_pt_explain_await(device, call);
}

/* NCCL's stream first waits for all that the compute stream has been given. */
static void take_exchange(struct flp_pt_device *device, struct flp_pt_caller *caller,
                          uint32_t stream, uint32_t row)
{
    const uint32_t compute =
        caller->compute_stream != FLP_PT_NONE ? caller->compute_stream : caller->stream;
    if (device->has_syncs || compute == stream)
        return;
    flp_pt_follow(device->run, row, flp_pt_last_on(device, compute), ORDER);
    if (device->run->nodes.at[row].role != FLP_NODE_EXCHANGE)
        return;
    if (device->pending_count == FLP_PT_MAX_PENDING)
        drop_pending(device, 0);
    device->pending[device->pending_count++] = (struct flp_pt_pending){ row, FLP_PT_NONE };
    caller->just_issued = row;
}

void flp_pt_infer_order(struct flp_pt_device *device, struct flp_pt_caller *caller, uint32_t stream,
                        uint32_t row)
{
    struct flp_pt_run *run = device->run;
    const struct flp_pt_node *node = &run->nodes.at[row];
    if (caller &&
        (node->role == FLP_NODE_EXCHANGE ||
         flp_pt_meaning_of(run, run->nodes.at[node->parent].parent) == FLP_PT_NCCL_LAUNCH)) {
        take_exchange(device, caller, stream, row);
    } else if (caller) {
        honour_waits(device, flp_pt_track(run, node->parent), row, ORDER);
        caller->just_issued = FLP_PT_NONE;
        caller->stream = stream;
        if (flp_pt_category_of(run, row) == FLP_PT_KERNEL)
            caller->compute_stream = stream;
    }
    explain_start(device, &device->streams.at[stream], row);
}

void flp_pt_infer_await(struct flp_pt_device *device, const struct flp_pt_caller *caller,
                        uint32_t call)
{
    struct flp_pt_run *run = device->run;
    if (flp_pt_meaning_of(run, call) == FLP_PT_STREAM_SYNC) {
        flp_pt_follow(run, call, flp_pt_last_on(device, caller->stream), AWAIT);
        honour_waits(device, flp_pt_track(run, call), call, AWAIT);
    } else {
        flp_pt_follow(run, call, caller->recorded, AWAIT);
    }
    flp_pt_explain_await(device, call);
}
