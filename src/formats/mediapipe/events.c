/* Calls as spans, and what the scheduler logged as instants and counters. */
#include "formats/mediapipe/teller.h"

#include <inttypes.h>
#include <stdio.h>

/* 0 after a failure, which the teller keeps. */
static uint32_t declare(struct mp_teller *teller, struct flp_declaration declaration)
{
    uint32_t id = 0;
    if (teller->status == FLP_OK)
        teller->status = flp_catalog_declare(teller->catalog, &declaration, &id, teller->err);
    return id;
}

static uint32_t declare_key(struct mp_teller *teller, const char *name)
{
    return declare(teller, (struct flp_declaration){ .kind = FLP_NAME_KEY,
                                                     .name = flp_bytes_of(name),
                                                     .scope = flp_bytes_of(MP_KEY_SCOPE) });
}

/* A name that belongs to the mark's node, and has the mark's type. */
static uint32_t declare_for(struct mp_teller *teller, const struct mp_mark *mark, uint32_t kind,
                            struct flp_bytes stem, const char *suffix)
{
    const struct mp_graph *graph = &teller->run->graph;
    struct flp_buffer name = { 0 };
    flp_put_bytes(&name, stem);
    flp_put_bytes(&name, flp_bytes_of(suffix));
    teller->events.failed |= name.failed;
    const uint32_t owner =
        mark->edge ? graph->edges.at[mark->edge].id : graph->nodes.at[mark->node].stage;
    const uint32_t id =
        declare(teller, (struct flp_declaration){ kind,
                                                  flp_buffer_bytes(&name),
                                                  flp_symbol_text(&graph->node_names, mark->node),
                                                  flp_bytes_of(flp_mp_type_name(mark->type)),
                                                  { .from = owner } });
    flp_buffer_free(&name);
    return id;
}

static uint32_t declare_type(struct mp_teller *teller, const struct mp_mark *mark, uint32_t kind,
                             const char *suffix)
{
    return declare_for(teller, mark, kind, flp_bytes_of(flp_mp_type_name(mark->type)), suffix);
}

/* Moves to the mark's time and thread. NULL if the thread is not known. */
static struct mp_thread *go_to(struct mp_teller *teller, const struct mp_mark *mark)
{
    teller->now = mark->time;
    teller->track = 0;
    if (mark->is_folded && teller->run->has_threads)
        return NULL;
    struct mp_thread *thread =
        flp_keyed_get(&teller->threads, flp_map_pair(0, (uint32_t)mark->thread));
    teller->events.failed |= !thread;
    if (thread && !thread->track && teller->status == FLP_OK) {
        char name[32];
        snprintf(name, sizeof name, MP_THREAD_PREFIX "%" PRId32, mark->thread);
        thread->busy_until = INT64_MIN;
        teller->status = flp_catalog_set_track(teller->catalog, &thread->track, 0, 0,
                                               flp_bytes_of(name), flp_bytes_of(""), teller->err);
    }
    teller->track = thread ? thread->track : 0;
    return thread;
}

static void describe(struct mp_teller *teller, const struct mp_mark *mark)
{
    if (mark->timestamp != MP_UNSET || mp_is_call(mark->type))
        mp_tell_attribute(teller, teller->keys.timestamp, mark->timestamp);
    if (mark->is_folded)
        mp_tell_attribute(teller, teller->keys.folded, 1);
}

static void tell_counter(struct mp_teller *teller, uint32_t key, double value)
{
    mp_tell(teller, (struct flp_event){ .kind = FLP_EVENT_COUNTER,
                                        .subject = key,
                                        .value = flp_real_to_bits(value) });
}

static void tell_note(struct mp_teller *teller, const struct mp_mark *mark)
{
    (void)go_to(teller, mark);
    if (mark->edge && mark->queue_length >= 0) {
        const struct flp_bytes stream =
            flp_symbol_text(&teller->run->graph.stream_names, mark->stream);
        tell_counter(teller, declare_for(teller, mark, FLP_NAME_KEY, stream, " queue"),
                     (double)mark->queue_length);
    } else {
        const char *suffix = mark->is_finish ? MP_END_SUFFIX : "";
        mp_tell(teller,
                (struct flp_event){ .kind = FLP_EVENT_INSTANT,
                                    .subject = declare_type(teller, mark, FLP_NAME_KEY, suffix) });
    }
    describe(teller, mark);
    if (mark->type == MP_READY_FOR_PROCESS)
        mp_tell(teller,
                (struct flp_event){ .kind = FLP_EVENT_READY,
                                    .subject = teller->run->graph.nodes.at[mark->node].stage });
    if (mark->type == MP_THROTTLED || mark->type == MP_UNTHROTTLED)
        tell_counter(teller, declare_key(teller, "throttled"), mark->type == MP_THROTTLED);
}

/* Work that a node hands to a device, or times by itself. */
static void tell_task(struct mp_teller *teller, const struct mp_call *call)
{
    const struct mp_mark *marks = teller->run->marks.at, *start = &marks[call->start];
    if (!call->start || !call->finish) {
        for (uint32_t id = call->start ? call->start : call->finish; id; id = marks[id].next)
            tell_note(teller, &marks[id]);
        return;
    }
    (void)go_to(teller, start);
    mp_tell(teller, (struct flp_event){ .kind = FLP_EVENT_ASYNC_BEGIN,
                                        .subject = declare_type(teller, start, FLP_NAME_STAGE, ""),
                                        .value = start->call });
    describe(teller, start);
    teller->now = marks[call->finish].time;
    mp_tell(teller, (struct flp_event){ .kind = FLP_EVENT_ASYNC_END, .value = start->call });
}

static void tell_opening(struct mp_teller *teller, const struct mp_call *call, uint32_t kind,
                         uint64_t value)
{
    static const uint32_t span_kinds[] = {
        [MP_OPEN] = FLP_SPAN_OPEN, [MP_PROCESS] = FLP_SPAN_PROCESS, [MP_CLOSE] = FLP_SPAN_CLOSE
    };
    const struct mp_run *run = teller->run;
    const struct mp_mark *first = mp_first_mark(run, call);
    mp_tell(teller, (struct flp_event){ .kind = kind,
                                        .subject = run->graph.nodes.at[first->node].stage,
                                        .item = flp_mp_main_input(run, call),
                                        .value = value,
                                        .detail = span_kinds[first->type] });
    describe(teller, first);
    if (call->is_split)
        mp_tell_attribute(teller, teller->keys.split, 1);
}

/* Where the thread is known to have stayed in the call, it waits on the stage: that occupies it as
 * work does, and puts no length into the stage's figures. */
static void tell_untimed_call(struct mp_teller *teller, const struct mp_call *call)
{
    const struct mp_run *run = teller->run;
    const struct mp_mark *first = mp_first_mark(run, call);
    struct mp_thread *thread = go_to(teller, first);
    tell_opening(teller, call, FLP_EVENT_UNTIMED, call->start ? FLP_KNOWN_START : FLP_KNOWN_END);
    flp_mp_tell_outputs(teller, call, flp_mp_tell_inputs(teller, call));
    if (!thread || call->left_by <= teller->now || thread->busy_until > teller->now)
        return;
    mp_tell(teller, (struct flp_event){ .kind = FLP_EVENT_WAIT,
                                        .subject = run->graph.nodes.at[first->node].stage,
                                        .detail = FLP_WAIT_OTHER });
    teller->now = thread->busy_until = call->left_by;
    mp_tell(teller, (struct flp_event){ .kind = FLP_EVENT_RESUME });
}

/* Calls on one thread never nest. One that seems to, or has no known thread, is asynchronous. */
static void tell_timed_call(struct mp_teller *teller, const struct mp_call *call)
{
    const struct mp_mark *start = &teller->run->marks.at[call->start];
    const int64_t finish = teller->run->marks.at[call->finish].time;
    struct mp_thread *thread = go_to(teller, start);
    const bool is_async = !thread || thread->busy_until > start->time;
    if (is_async && start->type != MP_PROCESS) { /* such a span would count as a call */
        tell_untimed_call(teller, call);
        return;
    }
    const struct flp_event end = { .kind = is_async ? FLP_EVENT_ASYNC_END : FLP_EVENT_END,
                                   .value = is_async ? start->call : 0 };
    tell_opening(teller, call, is_async ? FLP_EVENT_ASYNC_BEGIN : FLP_EVENT_BEGIN, end.value);
    const flp_item work = flp_mp_tell_inputs(teller, call);
    const bool ends_first = is_async && call->handed_on == finish;
    teller->now = call->handed_on;
    if (ends_first)
        mp_tell(teller, end);
    flp_mp_tell_outputs(teller, call, work);
    teller->now = finish;
    if (!ends_first)
        mp_tell(teller, end);
    if (!is_async)
        thread->busy_until = finish;
}

/* A call is told whole at its first mark. The list then sorts by time and keeps this order among
 * equals, so a cause comes before its effect. */
static void tell_mark(struct mp_teller *teller, uint32_t id)
{
    const struct mp_mark *mark = &teller->run->marks.at[id];
    const struct mp_call *call = &teller->run->calls.at[mark->call];
    if (!mark->call) {
        tell_note(teller, mark);
    } else if (mark != mp_first_mark(teller->run, call)) {
        return;
    } else if (!mp_is_call(mark->type)) {
        tell_task(teller, call);
    } else if (!mark->node) {
        (void)go_to(teller, mark);
        teller->now = call->handed_on;
        flp_mp_tell_feeding(teller, call);
    } else if (call->start && call->finish) {
        tell_timed_call(teller, call);
    } else {
        tell_untimed_call(teller, call);
    }
}

enum flp_status flp_mp_tell(const struct mp_run *run, struct flp_catalog *catalog,
                            struct flp_consumer *out, struct flp_error *err)
{
    struct mp_teller teller = { .run = run,
                                .catalog = catalog,
                                .spare_items =
                                    run->marks.count + run->calls.count + run->bounds.count,
                                .err = err };
    if (!flp_array_cover(&teller.taken_from, run->graph.edges.count))
        return flp_fail_memory(err);
    teller.keys.timestamp = declare_key(&teller, MP_KEY_TIMESTAMP);
    teller.keys.packet_timestamp = declare_key(&teller, MP_KEY_PACKET_TIMESTAMP);
    teller.keys.folded = declare_key(&teller, MP_KEY_FOLDED);
    teller.keys.split = declare_key(&teller, MP_KEY_SPLIT);
    for (uint32_t id = 1; teller.status == FLP_OK && id < run->marks.count; id++)
        tell_mark(&teller, id);
    if (teller.status == FLP_OK)
        teller.status = flp_event_list_replay(&teller.events, out, err);
    flp_event_list_free(&teller.events);
    flp_keyed_free(&teller.threads);
    free(teller.taken_from.at);
    return teller.status;
}
