/* Packets as items. A packet is shared by all its consumers and an item is not, so each consumer
 * gets an item of its own, which has the number of its input mark. A timestamp bound is an item
 * too. */
#include "formats/mediapipe/teller.h"

static void tell_item(struct mp_teller *teller, uint32_t kind, uint32_t subject, flp_item item)
{
    mp_tell(teller, (struct flp_event){ .kind = kind, .subject = subject, .item = item });
}

static void release(struct mp_teller *teller, flp_item item)
{
    if (item)
        tell_item(teller, FLP_EVENT_RELEASED, 0, item);
}

static flp_item derive(struct mp_teller *teller, flp_item child, flp_item parent)
{
    mp_tell(teller,
            (struct flp_event){ .kind = FLP_EVENT_DERIVED, .item = child, .value = parent });
    return child;
}

static void join(struct mp_teller *teller, flp_item child, flp_item parent, uint32_t index)
{
    mp_tell(teller,
            (struct flp_event){
                .kind = FLP_EVENT_JOINED, .item = child, .value = parent, .detail = index });
    release(teller, parent);
}

static void tell_timestamp(struct mp_teller *teller, const struct mp_mark *mark)
{
    if (mark->packet_timestamp != mark->timestamp)
        mp_tell_attribute(teller, teller->keys.packet_timestamp, mark->packet_timestamp);
}

/* The item of a call that has joined its inputs. Those of bounds follow, and then the spare ones.
 */
static flp_item joint_item(const struct mp_run *run, const struct mp_call *call)
{
    return run->marks.count + (size_t)(call - run->calls.at);
}

static flp_item bound_item(const struct mp_run *run, uint32_t bound)
{
    return run->marks.count + run->calls.count + bound;
}

/* A join passes on no birth that came round by a back edge, even if that is its only input. */
static bool needs_join(const struct mp_run *run, const struct mp_call *call)
{
    const struct mp_mark *first = &run->marks.at[call->start];
    return first->next || call->bound_count || run->graph.edges.at[first->edge].is_back_edge;
}

/* The input mark whose packet came last, or 0. */
static uint32_t last_packet(const struct mp_run *run, const struct mp_call *call)
{
    uint32_t last = 0;
    int64_t latest = INT64_MIN;
    for (uint32_t id = call->start; id; id = run->marks.at[id].next) {
        const int64_t sent = mp_time_sent(run, &run->marks.at[id]);
        if (run->marks.at[id].edge && sent >= latest) {
            last = id;
            latest = sent;
        }
    }
    return last;
}

static flp_item work_item(const struct mp_run *run, const struct mp_call *call)
{
    const flp_item main = flp_mp_main_input(run, call);
    return main && needs_join(run, call) ? joint_item(run, call) : main;
}

flp_item flp_mp_main_input(const struct mp_run *run, const struct mp_call *call)
{
    flp_item main = last_packet(run, call);
    int64_t latest = mp_time_sent(run, &run->marks.at[main]);
    for (uint32_t id = call->first_bound; id < call->first_bound + call->bound_count; id++) {
        if (run->bounds.at[id].sent > latest) {
            main = bound_item(run, id);
            latest = run->bounds.at[id].sent;
        }
    }
    return main;
}

/* The last parent's journey explains a join, so that must be the input which it waited for. */
static void join_inputs(struct mp_teller *teller, const struct mp_call *call)
{
    const struct mp_run *run = teller->run;
    const flp_item main = flp_mp_main_input(run, call);
    uint32_t index = 0;
    for (uint32_t id = call->start; id; id = run->marks.at[id].next)
        if (run->marks.at[id].edge && id != main)
            join(teller, joint_item(run, call), id, index++);
    for (uint32_t id = call->first_bound; id < call->first_bound + call->bound_count; id++)
        if (bound_item(run, id) != main)
            join(teller, joint_item(run, call), bound_item(run, id), index++);
    join(teller, joint_item(run, call), main, index);
}

static bool reaches_sink(const struct mp_run *run, const struct mp_call *call)
{
    const struct mp_mark *first = &run->marks.at[call->start];
    const uint32_t edge = run->marks.at[last_packet(run, call)].edge;
    return !run->graph.nodes.at[first->node].passes_on && mp_is_frame(first) &&
           !run->graph.edges.at[edge].is_back_edge;
}

flp_item flp_mp_tell_inputs(struct mp_teller *teller, const struct mp_call *call)
{
    const struct mp_run *run = teller->run;
    const flp_item work = work_item(run, call);
    if (!work)
        return 0;
    for (uint32_t id = call->start; id; id = run->marks.at[id].next) {
        const struct mp_mark *input = &run->marks.at[id];
        if (!input->edge)
            continue;
        tell_item(teller, FLP_EVENT_RECEIVED, run->graph.edges.at[input->edge].id, id);
        if (!input->sender)
            tell_timestamp(teller, input);
    }
    for (uint32_t id = call->first_bound; id < call->first_bound + call->bound_count; id++)
        tell_item(teller, FLP_EVENT_RECEIVED, run->graph.edges.at[run->bounds.at[id].edge].id,
                  bound_item(run, id));
    if (needs_join(run, call))
        join_inputs(teller, call);
    if (!reaches_sink(run, call))
        return work;
    const bool has_outputs = run->marks.at[call->finish].stream != 0;
    const flp_item arriving = has_outputs ? derive(teller, ++teller->spare_items, work) : work;
    const uint32_t sink = run->graph.nodes.at[run->marks.at[call->start].node].stage;
    tell_item(teller, FLP_EVENT_DONE, sink, arriving);
    return has_outputs ? work : 0;
}

static void send(struct mp_teller *teller, const struct mp_mark *output, uint32_t stream,
                 flp_item item, flp_item parent)
{
    if (parent)
        (void)derive(teller, item, parent);
    tell_item(teller, FLP_EVENT_SENT, stream, item);
    tell_timestamp(teller, output);
}

static void send_out_of_graph(struct mp_teller *teller, const struct mp_mark *output,
                              flp_item parent)
{
    const struct mp_stream *stream = &teller->run->graph.streams.at[output->stream];
    const flp_item item = ++teller->spare_items;
    send(teller, output, stream->exit, item, parent);
    tell_item(teller, FLP_EVENT_RECEIVED, stream->exit, item);
    if (stream->sink && mp_is_frame(output))
        tell_item(teller, FLP_EVENT_DONE, stream->sink, item);
    else
        release(teller, item);
}

static void send_packet(struct mp_teller *teller, uint32_t id, flp_item parent)
{
    const struct mp_run *run = teller->run;
    const struct mp_edge *edges = run->graph.edges.at;
    const struct mp_mark *output = &run->marks.at[id];
    for (uint32_t taker = output->first_taker; taker; taker = run->marks.at[taker].next_taker) {
        send(teller, output, edges[run->marks.at[taker].edge].id, taker, parent);
        teller->taken_from.at[run->marks.at[taker].edge] = id;
    }
    /* One item is enough to show that the packet is still in some queue. */
    uint32_t edge = run->graph.streams.at[output->stream].first_edge;
    while (edge && teller->taken_from.at[edge] == id)
        edge = edges[edge].next;
    if (edge)
        send(teller, output, edges[edge].id, ++teller->spare_items, parent);
    if (run->graph.streams.at[output->stream].exit)
        send_out_of_graph(teller, output, parent);
}

static void send_bound(struct mp_teller *teller, uint32_t id, flp_item parent)
{
    const struct mp_run *run = teller->run;
    const struct mp_bound *bound = &run->bounds.at[id];
    const int64_t now = teller->now;
    const flp_item item = derive(teller, bound_item(run, id), parent);
    teller->now = bound->sent;
    mp_tell(teller, (struct flp_event){ .kind = FLP_EVENT_SENT,
                                        .subject = run->graph.edges.at[bound->edge].id,
                                        .item = item,
                                        .detail = FLP_CARGO_NOTICE });
    teller->now = now;
}

static flp_item bear(struct mp_teller *teller, uint32_t source)
{
    tell_item(teller, FLP_EVENT_BORN, source, ++teller->spare_items);
    return teller->spare_items;
}

/* What the outputs are made from: the packet that was held for them, the inputs, or nothing. */
static flp_item parent_of_outputs(struct mp_teller *teller, const struct mp_call *call,
                                  flp_item work)
{
    const struct mp_run *run = teller->run;
    const struct mp_mark *first = &run->marks.at[call->finish];
    if (call->held) {
        release(teller, work);
        return work_item(run, &run->calls.at[call->held]);
    }
    const struct mp_node *node = &run->graph.nodes.at[first->node];
    return work || !first->stream || !mp_is_frame(first) ? work : bear(teller, node->stage);
}

void flp_mp_tell_outputs(struct mp_teller *teller, const struct mp_call *call, flp_item work)
{
    const flp_item parent = parent_of_outputs(teller, call, work);
    for (uint32_t id = call->finish; id; id = teller->run->marks.at[id].next)
        if (teller->run->marks.at[id].stream)
            send_packet(teller, id, parent);
    for (uint32_t id = call->first_bound_sent; id; id = teller->run->bounds.at[id].next_of_sender)
        send_bound(teller, id, parent);
    if (!call->is_held && !call->is_running)
        release(teller, parent);
}

void flp_mp_tell_feeding(struct mp_teller *teller, const struct mp_call *call)
{
    const struct mp_run *run = teller->run;
    for (uint32_t id = call->finish; id; id = run->marks.at[id].next) {
        const struct mp_mark *output = &run->marks.at[id];
        if (!output->stream)
            continue;
        const uint32_t source = run->graph.streams.at[output->stream].source;
        const flp_item parent = bear(teller, source);
        mp_tell_attribute(teller, teller->keys.timestamp, output->timestamp);
        if (id != call->finish)
            mp_tell_attribute(teller, teller->keys.folded, 1);
        send_packet(teller, id, parent);
        release(teller, parent);
    }
}
