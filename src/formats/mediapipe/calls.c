/* Puts the marks of all files in time order, pairs them into calls, and follows the packets. */
#include "formats/mediapipe/run.h"

/* A call with no finish, and the first thing that its thread logged afterwards. */
struct watch {
    uint32_t call;
    int64_t next_seen;
};

struct finder {
    struct mp_run *run;
    struct mp_index latest_call; /* by node, type and timestamp */
    struct mp_index outputs;     /* by stream and timestamp */
    struct mp_index keepers;     /* by node and timestamp: calls that took a packet and gave none */
    FLP_KEYED(struct watch) watches; /* by thread */
};

static int by_time(const void *left, const void *right)
{
    const struct mp_mark *a = left, *b = right;
    return a->time != b->time ? FLP_COMPARE(a->time, b->time) : FLP_COMPARE(a->order, b->order);
}

/* The marks at one end of a call have the same time and thread. */
static bool belongs_to(const struct mp_run *run, const struct mp_mark *mark,
                       const struct mp_call *call)
{
    const struct mp_mark *start = &run->marks.at[call->start];
    const struct mp_mark *finish = &run->marks.at[call->finish];
    if (call->finish)
        return mark->is_finish && finish->time == mark->time && finish->thread == mark->thread;
    if (!call->start)
        return false;
    if (!mark->is_finish)
        return start->time == mark->time && start->thread == mark->thread;
    return start->record == mark->record ||
           (mp_is_call(mark->type) && (start->thread == mark->thread || start->is_folded));
}

static bool add_to_call(struct finder *finder, uint32_t id)
{
    struct mp_run *run = finder->run;
    struct mp_mark *mark = &run->marks.at[id];
    const struct flp_bytes key = MP_TUPLE(mark->node, mark->type, mark->timestamp);
    mark->call = flp_mp_index_get(&finder->latest_call, key);
    if (!belongs_to(run, mark, &run->calls.at[mark->call])) {
        mark->call = (uint32_t)run->calls.count;
        if (!flp_array_cover(&run->calls, mark->call) ||
            !flp_mp_index_set(&finder->latest_call, key, mark->call))
            return false;
        run->calls.at[mark->call].left_by = FLP_UNKNOWN;
    }
    struct mp_call *call = &run->calls.at[mark->call];
    uint32_t *last = mark->is_finish ? &call->last_finish : &call->last_start;
    *(*last ? &run->marks.at[*last].next : mark->is_finish ? &call->finish : &call->start) = id;
    *last = id;
    if (!mark->is_finish)
        return true;
    call->handed_on = mark->time;
    call->is_split = call->start && run->marks.at[call->start].record != mark->record;
    return !mark->stream ||
           flp_mp_index_set(&finder->outputs, MP_TUPLE(mark->stream, mark->packet_timestamp), id);
}

static bool is_readiness(uint32_t type)
{
    return type >= MP_NOT_READY && type <= MP_READY_FOR_CLOSE;
}

static bool is_from_scheduler(uint32_t type)
{
    return (type >= MP_NOT_READY && type <= MP_UNTHROTTLED) || type == MP_PACKET_QUEUED;
}

/* A call that hands nothing on has no finish. But as it ends, its thread asks whether the node is
 * ready again, which shows that the thread was in the call until it was first heard from. */
static bool watch_thread(struct finder *finder, const struct mp_mark *mark)
{
    struct mp_run *run = finder->run;
    if (mark->is_folded && run->has_threads)
        return true;
    struct watch *watch = flp_keyed_get(&finder->watches, flp_map_pair(0, (uint32_t)mark->thread));
    if (!watch)
        return false;
    if (mp_is_call(mark->type)) {
        *watch = (struct watch){ mark->is_finish ? 0 : mark->call, FLP_UNKNOWN };
    } else if (watch->call && is_from_scheduler(mark->type)) {
        struct mp_call *call = &run->calls.at[watch->call];
        if (watch->next_seen == FLP_UNKNOWN)
            watch->next_seen = mark->time;
        if (is_readiness(mark->type) && mark->node == run->marks.at[call->start].node) {
            call->left_by = watch->next_seen;
            watch->call = 0;
        }
    }
    return true;
}

static void find_sender(struct finder *finder, uint32_t id)
{
    struct mp_run *run = finder->run;
    struct mp_mark *input = &run->marks.at[id];
    struct mp_mark *output = &run->marks.at[flp_mp_index_get(
        &finder->outputs, MP_TUPLE(input->stream, input->packet_timestamp))];
    if (!input->edge || !output->call || output->call >= input->call)
        return;
    input->sender = output->call;
    input->next_taker = output->first_taker;
    output->first_taker = id;
    struct mp_call *sender = &run->calls.at[output->call];
    sender->handed_on = FLP_MIN(sender->handed_on, input->time);
}

static bool takes_forward_input(const struct mp_run *run, const struct mp_call *call)
{
    for (uint32_t id = call->start; id; id = run->marks.at[id].next)
        if (run->marks.at[id].edge && !run->graph.edges.at[run->marks.at[id].edge].is_back_edge)
            return true;
    return false;
}

/* A flow limiter takes a frame in one call, and lets it out under the same timestamp in another. */
static bool find_held(struct finder *finder, uint32_t id)
{
    struct mp_run *run = finder->run;
    struct mp_call *call = &run->calls.at[id];
    const struct mp_mark *input = &run->marks.at[call->start],
                         *output = &run->marks.at[call->finish];
    if (!call->finish)
        return input->type != MP_PROCESS || !takes_forward_input(run, call) ||
               flp_mp_index_set(&finder->keepers, MP_TUPLE(input->node, input->timestamp), id);
    const uint32_t keeper =
        flp_mp_index_get(&finder->keepers, MP_TUPLE(output->node, output->packet_timestamp));
    if (keeper && output->stream && !run->calls.at[keeper].is_held &&
        run->graph.nodes.at[output->node].passes_on) {
        call->held = keeper;
        run->calls.at[keeper].is_held = true;
    }
    return true;
}

bool flp_mp_find_calls(struct mp_run *run)
{
    struct finder finder = { .run = run };
    bool ok = true;
    flp_sort(run->marks.at + 1, run->marks.count - 1, sizeof *run->marks.at, by_time);
    for (size_t id = 2; id < run->marks.count; id++)
        run->has_threads |= run->marks.at[id].thread != run->marks.at[1].thread;
    for (uint32_t id = 1; ok && id < run->marks.count; id++)
        ok = (is_from_scheduler(run->marks.at[id].type) || add_to_call(&finder, id)) &&
             watch_thread(&finder, &run->marks.at[id]);
    for (uint32_t id = 1; ok && id < run->marks.count; id++)
        if (run->marks.at[id].call && !run->marks.at[id].is_finish)
            find_sender(&finder, id);
    for (uint32_t id = 1; ok && id < run->calls.count; id++)
        ok = find_held(&finder, id);
    ok = ok && flp_mp_find_bounds(run, &finder.latest_call);
    for (size_t i = 0; i < finder.watches.count; i++) {
        struct mp_call *call = &run->calls.at[finder.watches.at[i].call];
        call->is_running = !call->finish && finder.watches.at[i].next_seen == FLP_UNKNOWN;
    }
    flp_mp_index_free(&finder.latest_call);
    flp_mp_index_free(&finder.outputs);
    flp_mp_index_free(&finder.keepers);
    flp_keyed_free(&finder.watches);
    return ok;
}
