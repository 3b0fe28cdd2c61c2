/* Turns the sorted rows into the model's events: spans into beginnings and ends, and flows into
 * items. A span stays open for the points at its end, unless its thread begins another then. */
#include "base/heap.h"
#include "formats/trace_event/outlet.h"

#include <stdlib.h>

struct frame {
    uint32_t row;
    uint32_t hops; /* whose items it sends on as it ends; a list by `next_waiting` */
};

struct lane {
    FLP_ARRAY(struct frame) open;
    uint32_t hops; /* that bind to the next span; a list, too */
    int64_t last;  /* when it is last heard of; known only if some span is never closed */
};

struct replay {
    struct flp_te_run *run;
    const struct flp_spans *rows;
    struct lane *lanes;      /* by thread */
    struct flp_heap endings; /* rows, by when they end */
    struct flp_te_outlet outlet;
};

static void expect_end(struct replay *replay, uint32_t row, int64_t time)
{
    if (!flp_heap_push(&replay->endings, time, row))
        flp_te_outlet_out_of_memory(&replay->outlet);
}

/* An item or an asynchronous span is known by its first row. */
static uint64_t id_of(uint32_t row)
{
    return (uint64_t)row + 1;
}

static void emit_move(struct replay *replay, enum flp_event_kind kind, const struct flp_te_hop *hop,
                      int64_t time, uint32_t thread)
{
    const uint32_t flow = replay->rows->name[hop->first];
    const uint32_t place =
        kind == FLP_EVENT_BORN
            ? flp_te_name(&replay->outlet, flow, FLP_TE_AS_SOURCE)
            : flp_te_stream(&replay->outlet, flow, kind == FLP_EVENT_SENT ? hop->to : thread);
    flp_te_emit(&replay->outlet, kind, time, thread, place)->item = id_of(hop->item);
}

static void send_if_held(struct replay *replay, struct flp_te_hop *hop, int64_t time)
{
    if (hop->held_on != FLP_TE_NONE)
        emit_move(replay, FLP_EVENT_SENT, hop, time, hop->held_on);
    hop->held_on = FLP_TE_NONE;
}

static void put_on_list(struct replay *replay, uint32_t *list, struct flp_te_hop *hop)
{
    hop->next_waiting = *list;
    *list = (uint32_t)(hop - replay->run->hops.at);
}

static struct frame *innermost(const struct lane *lane)
{
    return lane->open.count ? &lane->open.at[lane->open.count - 1] : NULL;
}

/* An item leaves when the hop's span ends, or when it turns up at its next hop. A start in the
 * middle of a span marks the very sending. */
static void hold(struct replay *replay, struct flp_te_hop *hop, int64_t time, uint32_t thread)
{
    hop->held_on = thread;
    struct frame *frame = innermost(&replay->lanes[thread]);
    if (frame && frame->row == hop->span && (hop->previous != FLP_TE_NONE || hop->is_anchored))
        put_on_list(replay, &frame->hops, hop);
    else
        send_if_held(replay, hop, time);
}

/* The flow's item is at this hop now. */
static void visit(struct replay *replay, struct flp_te_hop *hop, int64_t time, uint32_t thread)
{
    const bool is_first = hop->previous == FLP_TE_NONE;
    if (!is_first)
        send_if_held(replay, &replay->run->hops.at[hop->previous], time);
    emit_move(replay, is_first ? FLP_EVENT_BORN : FLP_EVENT_RECEIVED, hop, time, thread);
    if (hop->is_last) {
        const uint32_t sink = flp_te_name(&replay->outlet, hop->sink, FLP_TE_AS_STAGE);
        flp_te_emit(&replay->outlet, FLP_EVENT_DONE, time, thread, sink)->item = id_of(hop->item);
        return;
    }
    for (struct flp_te_hop *copy = hop; copy->branch != FLP_TE_NONE;) {
        copy = &replay->run->hops.at[copy->branch];
        struct flp_event *event = flp_te_emit(&replay->outlet, FLP_EVENT_DERIVED, time, thread, 0);
        event->item = id_of(copy->item);
        event->value = id_of(hop->item);
        hold(replay, copy, time, thread);
    }
    hold(replay, hop, time, thread);
}

static void take_hop(struct replay *replay, uint32_t row)
{
    const struct flp_spans *rows = replay->rows;
    struct flp_te_hop *hop = &replay->run->hops.at[rows->data[row]];
    if (hop->span != FLP_TE_NONE && rows->start[hop->span] > rows->start[row])
        put_on_list(replay, &replay->lanes[rows->track[row]].hops, hop);
    else
        visit(replay, hop, rows->start[row], rows->track[row]);
}

/* Ends the thread's spans that last no longer than until `time`. */
static void end_spans(struct replay *replay, uint32_t thread, int64_t time)
{
    const struct flp_spans *rows = replay->rows;
    struct lane *lane = &replay->lanes[thread];
    for (struct frame *frame; (frame = innermost(lane)) && rows->end[frame->row] <= time;) {
        const int64_t end = rows->end[frame->row];
        for (uint32_t i = frame->hops; i != FLP_TE_NONE; i = replay->run->hops.at[i].next_waiting)
            send_if_held(replay, &replay->run->hops.at[i], end);
        if (rows->kind[frame->row] == FLP_TE_GAP)
            flp_te_emit(&replay->outlet, FLP_EVENT_GAP_END, end, thread, 0)->value =
                rows->data[frame->row];
        else if (rows->kind[frame->row] == FLP_TE_WAIT)
            flp_te_emit(&replay->outlet, FLP_EVENT_RESUME, end, thread, 0);
        else
            flp_te_emit(&replay->outlet, FLP_EVENT_END, end, thread, 0);
        lane->open.count--;
    }
}

/* A span that is never closed tells nothing of the time after its thread's last event: processes
 * stop tracing at different moments. */
static void cut_off(struct replay *replay, uint32_t thread, int64_t time)
{
    end_spans(replay, thread, time);
    if (replay->lanes[thread].open.count)
        flp_te_emit(&replay->outlet, FLP_EVENT_TRACK_END, time, thread, 0);
    replay->lanes[thread].open.count = 0;
}

static void end_all_before(struct replay *replay, int64_t time)
{
    const struct flp_spans *rows = replay->rows;
    while (replay->endings.count && replay->endings.at[0].key < time) {
        const struct flp_heap_entry ending = flp_heap_pop(&replay->endings);
        const uint32_t thread = rows->track[ending.index];
        if (rows->kind[ending.index] & FLP_SPAN_DETACHED)
            flp_te_emit(&replay->outlet, FLP_EVENT_ASYNC_END, ending.key, thread, 0)->value =
                id_of(ending.index);
        else if (rows->end[ending.index] == FLP_SPAN_UNENDED)
            cut_off(replay, thread, ending.key);
        else
            end_spans(replay, thread, ending.key);
    }
}

static void open_frame(struct replay *replay, uint32_t row)
{
    const uint32_t thread = replay->rows->track[row];
    end_spans(replay, thread, replay->rows->start[row]);
    struct frame *frame = flp_array_push(&replay->lanes[thread].open);
    if (frame)
        *frame = (struct frame){ row, FLP_TE_NONE };
    else
        flp_te_outlet_out_of_memory(&replay->outlet);
    const int64_t end = replay->rows->end[row];
    expect_end(replay, row, end == FLP_SPAN_UNENDED ? replay->lanes[thread].last : end);
}

/* Emits the event that opens a span or is an instant, and then the row's attributes. */
static FLP_ALWAYS_INLINE void emit_named(struct replay *replay, uint32_t row,
                                         enum flp_event_kind kind, enum flp_te_use use,
                                         uint32_t detail)
{
    const struct flp_spans *rows = replay->rows;
    const uint32_t name = flp_te_name(&replay->outlet, rows->name[row], use);
    struct flp_event *event =
        flp_te_emit(&replay->outlet, kind, rows->start[row], rows->track[row], name);
    event->detail = detail;
    event->value = kind == FLP_EVENT_ASYNC_BEGIN ? id_of(row) : 0;
    if (replay->run->describe)
        replay->run->describe(&replay->outlet, row);
    else if (rows->data[row])
        flp_te_emit_attributes(&replay->outlet, row);
}

static void begin_span(struct replay *replay, uint32_t row, enum flp_span_kind kind)
{
    const struct flp_spans *rows = replay->rows;
    struct lane *lane = &replay->lanes[rows->track[row]];
    open_frame(replay, row);
    emit_named(replay, row, FLP_EVENT_BEGIN, FLP_TE_AS_STAGE, kind);
    while (lane->hops != FLP_TE_NONE) {
        struct flp_te_hop *hop = &replay->run->hops.at[lane->hops];
        lane->hops = hop->next_waiting;
        visit(replay, hop, rows->start[row], rows->track[row]);
    }
}

static void begin_detached(struct replay *replay, uint32_t row)
{
    const enum flp_te_kind kind = flp_te_kind_of(replay->run, row);
    if (kind == FLP_TE_WAIT || kind == FLP_TE_GAP)
        return; /* they are states of a thread, and mean nothing apart from it */
    emit_named(replay, row, FLP_EVENT_ASYNC_BEGIN,
               kind == FLP_TE_ASYNC ? FLP_TE_AS_ASYNC_STAGE : FLP_TE_AS_STAGE, 0);
    if (replay->rows->end[row] != FLP_SPAN_UNENDED)
        expect_end(replay, row, replay->rows->end[row]);
}

static void take_row(struct replay *replay, uint32_t row)
{
    struct flp_te_outlet *outlet = &replay->outlet;
    const struct flp_spans *rows = replay->rows;
    const int64_t time = rows->start[row];
    const uint32_t thread = rows->track[row];
    switch (rows->kind[row]) {
    case FLP_TE_NOTHING:
        break;
    case FLP_TE_SPAN:
        begin_span(replay, row, FLP_SPAN_PROCESS);
        break;
    case FLP_TE_OPENING:
        begin_span(replay, row, FLP_SPAN_OPEN);
        break;
    case FLP_TE_CLOSING:
        begin_span(replay, row, FLP_SPAN_CLOSE);
        break;
    case FLP_TE_WAIT:
        open_frame(replay, row);
        flp_te_emit(outlet, FLP_EVENT_WAIT, time, thread, 0)->detail = (uint32_t)rows->data[row];
        break;
    case FLP_TE_GAP:
        open_frame(replay, row);
        flp_te_emit(outlet, FLP_EVENT_GAP_BEGIN, time, thread, 0);
        break;
    case FLP_TE_END: /* inside another span it would be taken for the end of that */
        if (replay->lanes[thread].open.count == 0)
            flp_te_emit(outlet, FLP_EVENT_END, time, thread, 0);
        break;
    case FLP_TE_INSTANT:
        emit_named(replay, row, FLP_EVENT_INSTANT, FLP_TE_AS_KEY, 0);
        break;
    case FLP_TE_UNTIMED:
        emit_named(replay, row, FLP_EVENT_UNTIMED, FLP_TE_AS_STAGE, FLP_SPAN_PROCESS);
        break;
    case FLP_TE_COUNTER:
        flp_te_emit(outlet, FLP_EVENT_COUNTER, time, thread,
                    flp_te_counter(outlet, rows->name[row], thread))
            ->value = rows->data[row];
        break;
    case FLP_TE_HOP:
        take_hop(replay, row);
        break;
    default:
        begin_detached(replay, row);
        break;
    }
}

static void prepare_lanes(struct replay *replay)
{
    const struct flp_spans *rows = replay->rows;
    for (size_t i = 0; i < replay->run->threads.count; i++)
        replay->lanes[i] = (struct lane){ .hops = FLP_TE_NONE, .last = INT64_MIN };
    for (uint32_t row = 0; replay->run->oddities[FLP_TE_UNCLOSED] && row < rows->count; row++) {
        struct lane *lane = &replay->lanes[rows->track[row]];
        lane->last = FLP_MAX(lane->last, flp_spans_last_known(rows, row));
    }
}

enum flp_status flp_te_replay(struct flp_te_run *run, struct flp_consumer *out,
                              struct flp_error *err)
{
    struct replay replay = { .run = run, .rows = &run->rows };
    replay.lanes = calloc(run->threads.count + 1, sizeof *replay.lanes);
    if (!replay.lanes)
        return flp_fail_memory(err);
    prepare_lanes(&replay);
    flp_te_outlet_open(&replay.outlet, run, out, err);
    for (size_t i = 0; i < run->rows.count && replay.outlet.status == FLP_OK; i++) {
        const uint32_t row = run->rows.order[i];
        end_all_before(&replay, run->rows.start[row]);
        take_row(&replay, row);
    }
    end_all_before(&replay, FLP_SPAN_UNENDED);

    for (size_t i = 0; i < run->threads.count; i++)
        free(replay.lanes[i].open.at);
    free(replay.lanes);
    free(replay.endings.at);
    return flp_te_outlet_close(&replay.outlet);
}
