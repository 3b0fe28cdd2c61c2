/* Goes through a trace's calls in order, and links what they and `cuda_sync` events record. */
#include "formats/pytorch/streams.h"

#include "base/row_sort.h"

#define MAX_FRONTIER 16 /* waits in a row on one stream that are followed */
#define MAX_STILL_BUSY 64

/* An index, or FLP_PT_NONE for want of memory. A `cuda_sync` event names a stream by its number
 * alone, which CUDA keeps unique in a process. */
static uint32_t stream_at(struct flp_pt_device *device, uint32_t pid, uint32_t tid)
{
    const size_t known = device->streams.count;
    struct flp_pt_stream *stream =
        flp_keyed_get(&device->streams, flp_map_pair(device->has_syncs ? 0 : pid, tid));
    if (!flp_pt_got(device->run, stream))
        return FLP_PT_NONE;
    if (device->streams.count > known)
        *stream = (struct flp_pt_stream){ .last = FLP_PT_NONE, .last_serial = FLP_UNKNOWN };
    return (uint32_t)(stream - device->streams.at);
}

static const struct flp_te_thread *thread_of(const struct flp_pt_run *run, uint32_t row)
{
    return &run->te.threads.at[flp_pt_track(run, row)];
}

/* NULL for want of memory. */
static struct flp_pt_caller *caller_of(struct flp_pt_device *device, uint32_t row)
{
    const size_t known = device->callers.count;
    struct flp_pt_caller *caller =
        flp_keyed_get(&device->callers, (uint64_t)flp_pt_track(device->run, row) + 1);
    if (flp_pt_got(device->run, caller) && device->callers.count > known)
        *caller =
            (struct flp_pt_caller){ FLP_PT_NONE, FLP_PT_NONE, FLP_PT_NONE, FLP_PT_NONE, INT64_MIN };
    return caller;
}

/* What must be done for a stream to have got as far as the call `serial`: its last work before
 * that, and whatever it was told to wait for since. Gives the count. */
static size_t frontier(const struct flp_pt_stream *stream, int64_t serial,
                       uint32_t rows[MAX_FRONTIER])
{
    size_t end = 0, count = 0;
    for (size_t high = stream->entries.count; end < high;) {
        const size_t middle = end + (high - end) / 2;
        if (stream->entries.at[middle].serial < serial)
            end = middle + 1;
        else
            high = middle;
    }
    for (bool is_whole = false; !is_whole && end > 0 && count < MAX_FRONTIER;) {
        rows[count++] = stream->entries.at[--end].row;
        is_whole = stream->entries.at[end].is_own;
    }
    return count;
}

static void enter(struct flp_pt_device *device, uint32_t index, struct flp_pt_entry entry)
{
    struct flp_pt_stream *stream = &device->streams.at[index];
    if (device->has_syncs)
        flp_pt_append(device->run, &stream->entries, entry);
    if (!entry.is_own)
        return;
    device->issued++;
    stream->last = entry.row;
    stream->last_serial = entry.serial;
    if (!stream->is_listed)
        flp_pt_append(device->run, &device->busy, index);
    stream->is_listed = true;
}

/* A copy to or from pageable memory blocks as well: until it is done, or has been staged. */
static void await_copy(struct flp_pt_device *device, uint32_t call, uint32_t row, uint32_t before)
{
    struct flp_pt_run *run = device->run;
    const unsigned kind = FLP_LINK_AWAIT | FLP_LINK_INFERRED;
    if (flp_pt_meaning_of(run, call) != FLP_PT_BLOCKING_COPY &&
        flp_pt_meaning_of(run, row) != FLP_PT_PAGEABLE_COPY)
        return;
    if (flp_pt_category_of(run, call) == FLP_PT_CALL && !flp_pt_follow(run, call, row, kind) &&
        before != FLP_PT_NONE && flp_pt_end(run, before) > flp_pt_start(run, call))
        flp_pt_follow(run, call, before, kind);
}

static void take_work(struct flp_pt_device *device, uint32_t row)
{
    struct flp_pt_run *run = device->run;
    const uint32_t call = run->nodes.at[row].parent;
    const uint32_t index = stream_at(device, thread_of(run, row)->pid, thread_of(run, row)->tid);
    struct flp_pt_caller *caller = call == FLP_PT_NONE ? NULL : caller_of(device, call);
    if (run->failed)
        return;
    uint32_t awaited[MAX_FRONTIER];
    for (size_t i = frontier(&device->streams.at[index], INT64_MAX, awaited); i-- > 0;)
        if (flp_pt_track(run, awaited[i]) != flp_pt_track(run, row))
            flp_pt_follow(run, row, awaited[i], FLP_LINK_ORDER);
    flp_pt_infer_order(device, caller, index, row);
    if (caller && flp_pt_category_of(run, row) == FLP_PT_COPY)
        await_copy(device, call, row, device->streams.at[index].last);
    enter(device, index, (struct flp_pt_entry){ run->serials.at[row], row, true });
}

/* `pid` is the symbol of the device, or 0 if that is not recorded. */
static void await_device(struct flp_pt_device *device, uint32_t call, uint32_t pid)
{
    struct flp_pt_run *run = device->run;
    size_t kept = 0;
    for (size_t i = 0; i < device->busy.count; i++) {
        struct flp_pt_stream *stream = &device->streams.at[device->busy.at[i]];
        const bool is_done =
            (!pid || thread_of(run, stream->last)->pid == pid) &&
            flp_pt_follow(run, call, stream->last, FLP_LINK_AWAIT | (pid ? 0 : FLP_LINK_INFERRED));
        if (is_done)
            flp_pt_retire(device, stream->last);
        stream->is_listed = !is_done && kept < MAX_STILL_BUSY;
        if (stream->is_listed)
            device->busy.at[kept++] = device->busy.at[i];
    }
    device->busy.count = kept;
    flp_pt_explain_await(device, call);
}

/* False if the event does not say what was waited for. */
static bool take_recorded_wait(struct flp_pt_device *device, uint32_t call,
                               const struct flp_pt_sync *sync)
{
    struct flp_pt_run *run = device->run;
    const enum flp_pt_meaning meaning = flp_pt_meaning_of(run, call);
    const uint32_t tid = meaning == FLP_PT_STREAM_SYNC ? sync->stream : sync->awaited_stream;
    const int64_t until = meaning == FLP_PT_STREAM_SYNC ? INT64_MAX : sync->awaited_record;
    if (!tid || until == FLP_UNKNOWN || (meaning == FLP_PT_STREAM_WAIT && !sync->stream))
        return false;
    const uint32_t awaited = stream_at(device, 0, tid);
    const uint32_t waiting =
        meaning == FLP_PT_STREAM_WAIT ? stream_at(device, 0, sync->stream) : FLP_PT_NONE;
    if (run->failed || awaited == waiting)
        return true;
    uint32_t rows[MAX_FRONTIER];
    for (size_t i = frontier(&device->streams.at[awaited], until, rows); i-- > 0;) {
        if (waiting == FLP_PT_NONE)
            flp_pt_follow(run, call, rows[i], FLP_LINK_AWAIT);
        else
            enter(device, waiting, (struct flp_pt_entry){ run->serials.at[call], rows[i], false });
        flp_pt_retire(device, rows[i]);
    }
    return true;
}

/* `event` is the row of its `cuda_sync` event, or FLP_PT_NONE. */
static void take_call(struct flp_pt_device *device, uint32_t call, uint32_t event)
{
    struct flp_pt_run *run = device->run;
    const enum flp_pt_meaning meaning = flp_pt_meaning_of(run, call);
    if (meaning < FLP_PT_DEVICE_SYNC)
        flp_pt_explain_slow_call(device, call);
    if (meaning < FLP_PT_EVENT_RECORD || meaning == FLP_PT_BLOCKING_COPY)
        return;
    struct flp_pt_caller *caller = caller_of(device, call);
    const struct flp_map_entry *sync = flp_map_find(&run->syncs.index, (uint64_t)event + 1);
    if (!caller)
        return;
    if (meaning == FLP_PT_EVENT_RECORD)
        caller->recorded = flp_pt_last_on(device, caller->stream);
    else if (meaning == FLP_PT_DEVICE_SYNC)
        await_device(device, call, sync ? thread_of(run, event)->pid : 0);
    else if (sync && take_recorded_wait(device, call, &run->syncs.at[sync->index]))
        return;
    else if (meaning == FLP_PT_STREAM_WAIT)
        flp_pt_infer_wait(device, caller, call);
    else
        flp_pt_infer_await(device, caller, call);
}

static uint32_t sync_event_of(const struct flp_pt_run *run, const struct flp_pt_trace *trace,
                              size_t at)
{
    if (at + 1 == trace->issued.count)
        return FLP_PT_NONE;
    const uint32_t call = trace->issued.at[at], next = trace->issued.at[at + 1];
    return flp_pt_category_of(run, next) == FLP_PT_SYNC &&
                   run->serials.at[next] == run->serials.at[call]
               ? next
               : FLP_PT_NONE;
}

/* Takes the `wait` operators that start by `time`. `*next` is an index into the trace's nodes. */
static void take_waits(struct flp_pt_device *device, const struct flp_pt_trace *trace, size_t *next,
                       int64_t time)
{
    struct flp_pt_run *run = device->run;
    for (; *next < trace->nodes.count && flp_pt_start(run, trace->nodes.at[*next]) <= time;
         ++*next) {
        const uint32_t row = trace->nodes.at[*next];
        if (flp_pt_meaning_of(run, row) != FLP_PT_PARAMETERS ||
            !flp_pt_talk(run, row)->terms.is_wait)
            continue;
        struct flp_pt_caller *caller = caller_of(device, row);
        if (caller)
            flp_pt_infer_wait(device, caller, row);
    }
}

static void survey(struct flp_pt_device *device, const struct flp_pt_trace *trace)
{
    struct flp_pt_run *run = device->run;
    for (size_t i = 0; i < trace->issued.count; i++) {
        const uint32_t row = trace->issued.at[i];
        device->has_syncs |= flp_pt_category_of(run, row) == FLP_PT_SYNC;
        device->has_wait_calls |= flp_pt_meaning_of(run, row) == FLP_PT_STREAM_WAIT;
        if (flp_pt_is_on_device(flp_pt_category_of(run, row)))
            flp_pt_append(run, &device->by_end, row);
    }
    flp_pt_got(run, flp_sort_rows(device->by_end.at, device->by_end.count, run->te.rows.end));
}

void flp_pt_link_streams(struct flp_pt_run *run, const struct flp_pt_trace *trace)
{
    struct flp_pt_device device = { .run = run, .unexplained_wait = FLP_UNKNOWN };
    survey(&device, trace);
    size_t next_wait = run->talks.count ? 0 : trace->nodes.count;
    for (size_t i = 0; !run->failed && i < trace->issued.count; i++) {
        const uint32_t row = trace->issued.at[i];
        const struct flp_pt_node *node = &run->nodes.at[row];
        const uint32_t call = flp_pt_category_of(run, row) == FLP_PT_CALL ? row : node->parent;
        if (call != FLP_PT_NONE && run->serials.at[row] != FLP_UNKNOWN)
            take_waits(&device, trace, &next_wait, flp_pt_start(run, call));
        if (flp_pt_category_of(run, row) == FLP_PT_CALL)
            take_call(&device, row, sync_event_of(run, trace, i));
        else if (flp_pt_category_of(run, row) != FLP_PT_SYNC)
            take_work(&device, row);
    }
    for (size_t i = 0; i < device.streams.count; i++)
        free(device.streams.at[i].entries.at);
    flp_keyed_free(&device.streams);
    flp_keyed_free(&device.callers);
    free(device.busy.at);
    free(device.by_end.at);
}
