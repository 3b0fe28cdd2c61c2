/* A packet arises wherever an item passes from one call to another. */
#include "formats/mediapipe/log.h"

#include <math.h>
#include <stdlib.h>

/* The index of one more element, which is zeroed; 0 after a failure. */
#define ADD(log, array)                                                                            \
    ((log)->array.count < INT32_MAX && flp_array_reserve(&(log)->array, (log)->array.count + 1)    \
         ? (uint32_t)(log)->array.count++                                                          \
         : ((log)->failed = true, 0U))

static uint32_t add_entry(struct mp_log *log, const struct flp_event *event, uint32_t stage,
                          uint32_t type)
{
    const uint32_t id = ADD(log, entries);
    log->entries.at[id] = (struct mp_entry){
        .start = event->time,
        .finish = FLP_UNKNOWN,
        .born = FLP_UNKNOWN,
        .timestamp = MP_UNSET,
        .stage = stage,
        .track = event->track,
        .type = (uint8_t)type,
        .is_the_graphs = mp_is_call(type) ? mp_has_type(log, stage, MP_GRAPH_INPUT) : stage == 0,
    };
    log->stages.at[stage].has_entries |= !log->entries.at[id].is_the_graphs;
    return log->described.entry = id;
}

static void make_finish_only(struct mp_entry *entry)
{
    entry->finish = entry->start;
    entry->start = FLP_UNKNOWN;
}

/* The call that the event happens in, or 0. */
static uint32_t current_call(const struct mp_log *log, const struct flp_event *event)
{
    const struct mp_log_track *track = &log->tracks.at[event->track];
    const struct flp_span *open = flp_activity_top(&track->activity);
    return track->latest_at == event->time ? track->latest : open ? (uint32_t)open->item : 0;
}

static void make_current(struct mp_log *log, const struct flp_event *event, uint32_t call)
{
    log->tracks.at[event->track].latest = call;
    log->tracks.at[event->track].latest_at = event->time;
}

/* ---- Items ---- */

/* An item that is new is a stray. The pointer lasts until the next call. */
static struct mp_log_item *item_of(struct mp_log *log, flp_item id, int64_t time)
{
    struct flp_map_entry *entry = flp_map_insert(&log->live_items, id ? id : UINT64_MAX);
    log->failed |= !entry;
    if (entry && !entry->index) {
        const uint32_t index = ADD(log, items);
        log->items.at[index] =
            (struct mp_log_item){ .timestamp = (time - log->origin) / FLP_US, .is_stray = true };
        entry->index = index;
    }
    return &log->items.at[entry ? entry->index : 0];
}

static void end_item(struct mp_log *log, flp_item id)
{
    struct flp_map_entry *entry = flp_map_find(&log->live_items, id ? id : UINT64_MAX);
    if (entry)
        flp_map_remove(&log->live_items, entry);
}

/* Timestamps must rise along a stream, as they are all that tells its packets apart. */
static uint32_t add_packet(struct mp_log *log, uint32_t sender_id, uint32_t model_stream,
                           int64_t timestamp)
{
    struct mp_entry *sender = &log->entries.at[sender_id];
    const uint32_t producer =
        sender_id ? sender->stage : log->catalog->names.at[model_stream].traits.from;
    const uint32_t stream = flp_mp_log_stream(log, model_stream, producer), id = ADD(log, packets);
    const uint32_t last_id = log->streams.at[stream].last_packet;
    const struct mp_packet *last = &log->packets.at[last_id];
    if (sender->has_timestamp)
        timestamp = sender->timestamp;
    else if (last_id && timestamp <= last->timestamp && last->timestamp < INT64_MAX)
        timestamp = last->timestamp + (!sender_id || last->sender != sender_id);
    log->packets.at[id] = (struct mp_packet){ timestamp, sender_id, stream, 0 };
    log->streams.at[stream].last_packet = id;
    if (sender_id) {
        *(sender->last_output ? &log->packets.at[sender->last_output].next
                              : &sender->first_output) = id;
        sender->last_output = id;
    }
    return id;
}

static void add_input(struct mp_log *log, uint32_t call, struct mp_log_item *item, uint32_t packet)
{
    struct mp_entry *entry = &log->entries.at[call];
    const uint32_t edge =
        flp_mp_log_edge(log, log->packets.at[packet].stream, entry->stage, item->stream);
    item->input = ADD(log, inputs);
    log->inputs.at[item->input] = (struct mp_input){ packet, 0, edge };
    *(entry->last_input ? &log->inputs.at[entry->last_input].next : &entry->first_input) =
        item->input;
    entry->last_input = item->input;
}

/* An item that a later call has had, such as one nested in this, does not come back as a packet. */
static void take(struct mp_log *log, uint32_t call, struct mp_log_item *item)
{
    if (!call || call == item->holder || (call < item->holder && !item->packet))
        return;
    item->input = 0;
    if (!item->packet && item->holder &&
        log->entries.at[item->holder].stage != log->entries.at[call].stage) {
        item->stream = 0;
        item->packet = add_packet(log, item->holder, 0, item->timestamp);
    }
    if (item->packet)
        add_input(log, call, item, item->packet);
    item->holder = call;
    item->packet = 0;
}

static void take_sending(struct mp_log *log, const struct flp_event *event)
{
    struct mp_log_item *item = item_of(log, event->item, event->time);
    if (flp_event_sends_notice(event)) { /* a timestamp bound, which MediaPipe does not log */
        *item = (struct mp_log_item){ .timestamp = item->timestamp };
        return;
    }
    take(log, current_call(log, event), item);
    item->is_stray = false;
    item->input = 0;
    item->stream = event->subject;
    log->described.packet = item->packet =
        add_packet(log, item->holder, event->subject, item->timestamp);
}

/* Inputs are listed in the order of their receipt, even if the call began on one of them. */
static void take_receipt(struct mp_log *log, const struct flp_event *event)
{
    struct mp_log_item *item = item_of(log, event->item, event->time);
    const uint32_t call = current_call(log, event);
    if (item->is_stray) {
        const struct mp_entry *taker = &log->entries.at[call];
        *item = (struct mp_log_item){ .timestamp = item->timestamp, .stream = event->subject };
        log->described.packet = item->packet = add_packet(log, 0, event->subject, item->timestamp);
        if (taker->has_timestamp)
            log->packets.at[item->packet].timestamp = taker->timestamp;
    } else if (call && call == item->holder && item->input) {
        const uint32_t packet = log->inputs.at[item->input].packet;
        log->inputs.at[item->input].packet = 0;
        add_input(log, call, item, packet);
    }
    take(log, call, item);
}

/* The child of several parents goes on from the one that was worked on last. */
static void take_derivation(struct mp_log *log, const struct flp_event *event)
{
    struct mp_log_item *found = item_of(log, event->value, event->time);
    take(log, current_call(log, event), found);
    struct mp_log_item parent = *found;
    struct mp_log_item *child = item_of(log, event->item, event->time);
    parent.input = 0;
    if (child->is_stray || parent.holder >= child->holder)
        *child = parent;
}

/* A birth outside its source's calls gets a record with no start, as a MediaPipe source has. */
static void take_birth(struct mp_log *log, const struct flp_event *event)
{
    uint32_t call = current_call(log, event);
    if (log->entries.at[call].stage != event->subject)
        call = log->tracks.at[event->track].latest;
    const struct mp_entry *entry = &log->entries.at[call];
    if (event->subject && (entry->stage != event->subject || entry->born != FLP_UNKNOWN ||
                           entry->type != MP_PROCESS)) {
        call = add_entry(log, event, event->subject, MP_PROCESS);
        make_finish_only(&log->entries.at[call]);
        make_current(log, event, call);
    }
    if (event->subject)
        log->entries.at[call].born = event->time;
    log->last_birth = FLP_MAX(log->last_birth + 1, (event->time - log->origin) / FLP_US);
    *item_of(log, event->item, event->time) =
        (struct mp_log_item){ .timestamp = log->last_birth, .holder = call };
}

/* An arrival outside its sink's calls gets a record with no finish, as a MediaPipe sink has. */
static void take_arrival(struct mp_log *log, const struct flp_event *event)
{
    struct mp_log_item *item = item_of(log, event->item, event->time);
    uint32_t call = current_call(log, event);
    const bool is_there = !item->packet && log->entries.at[item->holder].stage == event->subject;
    if (!event->subject || is_there || mp_has_type(log, event->subject, MP_GRAPH_OUTPUT))
        return;
    if (log->entries.at[call].stage != event->subject || call < item->holder)
        call = add_entry(log, event, event->subject, MP_PROCESS);
    take(log, call, item);
}

/* ---- Calls ---- */

static void count_in_flight(struct mp_log *log, uint32_t call, bool begins)
{
    if (log->entries.at[call].type != MP_PROCESS)
        return;
    struct mp_log_stage *stage = &log->stages.at[log->entries.at[call].stage];
    stage->in_flight = begins ? stage->in_flight + 1 : stage->in_flight - 1;
    stage->most_in_flight = FLP_MAX(stage->most_in_flight, stage->in_flight);
}

static uint32_t begin_call(struct mp_log *log, const struct flp_event *event)
{
    const struct flp_name *name = &log->catalog->names.at[event->subject];
    if (name->traits.from && mp_type_of(log, event->subject) < MP_EVENT_TYPES)
        return add_entry(log, event, name->traits.from, mp_type_of(log, event->subject));
    const uint32_t type = event->detail == FLP_SPAN_PROCESS ? MP_PROCESS
                          : event->detail == FLP_SPAN_OPEN  ? MP_OPEN
                                                            : MP_CLOSE;
    const uint32_t call = add_entry(log, event, event->subject, type);
    if (event->item)
        take(log, call, item_of(log, event->item, event->time));
    return call;
}

static void take_span_event(struct mp_log *log, const struct flp_event *event)
{
    struct mp_log_track *track = &log->tracks.at[event->track];
    struct flp_event marked = *event;
    const bool begins = event->kind == FLP_EVENT_BEGIN || event->kind == FLP_EVENT_WORKED;
    if (begins) {
        marked.item = track->latest = begin_call(log, event);
        count_in_flight(log, track->latest, true);
    }
    if (begins || event->kind == FLP_EVENT_END)
        track->latest_at = event->kind == FLP_EVENT_WORKED ? event->time : FLP_UNKNOWN;
    struct flp_activity_step step;
    log->failed |= !flp_activity_apply(&track->activity, &marked, &step);
    if (step.outcome != FLP_SPAN_CLOSED)
        return;
    track->latest = (uint32_t)step.closed.item;
    count_in_flight(log, track->latest, false);
    log->entries.at[track->latest].start = step.closed.start;
    log->entries.at[track->latest].finish = step.closed.start + (int64_t)step.closed.self_ns;
}

static void take_untimed(struct mp_log *log, const struct flp_event *event)
{
    const uint32_t call = begin_call(log, event);
    if (event->value == FLP_KNOWN_END)
        make_finish_only(&log->entries.at[call]);
    log->stages.at[event->subject].has_untimed_calls |= event->detail == FLP_SPAN_PROCESS;
    make_current(log, event, call);
}

static void begin_async(struct mp_log *log, const struct flp_event *event)
{
    const uint32_t call = begin_call(log, event);
    struct flp_map_entry *entry = flp_map_insert(&log->async_spans, event->value);
    log->failed |= !entry;
    if (entry)
        entry->index = call;
    count_in_flight(log, call, true);
    make_current(log, event, call);
}

static void end_async(struct mp_log *log, const struct flp_event *event)
{
    struct flp_map_entry *entry = flp_map_find(&log->async_spans, event->value);
    if (!entry)
        return;
    log->entries.at[entry->index].finish = event->time;
    count_in_flight(log, (uint32_t)entry->index, false);
    make_current(log, event, (uint32_t)entry->index);
    flp_map_remove(&log->async_spans, entry);
}

/* Only instants and counters that came from MediaPipe have a place in its records. */
static void take_note(struct mp_log *log, const struct flp_event *event)
{
    const struct flp_name *names = log->catalog->names.at, *key = &names[event->subject];
    const uint32_t type = mp_type_of(log, event->subject), owner = key->traits.from;
    if (type == MP_EVENT_TYPES)
        return;
    const bool in_stream = names[owner].kind == FLP_NAME_STREAM;
    const uint32_t id = add_entry(log, event, in_stream ? names[owner].traits.to : owner, type);
    struct mp_entry *entry = &log->entries.at[id];
    const double length = flp_real_from_bits(event->value);
    entry->stream = in_stream ? flp_mp_log_stream(log, owner, names[owner].traits.from) : 0;
    entry->queue_length =
        event->kind == FLP_EVENT_COUNTER && fabs(length) <= INT32_MAX ? (int64_t)length : -1;
    if (event->kind == FLP_EVENT_INSTANT && strstr(key->name, MP_END_SUFFIX))
        make_finish_only(entry);
}

static void take_attribute(struct mp_log *log, const struct flp_event *event)
{
    const struct flp_name *key = &log->catalog->names.at[event->subject];
    if (event->detail != FLP_VALUE_INT || strcmp(key->scope, MP_KEY_SCOPE) != 0)
        return;
    if (log->described.packet && strcmp(key->name, MP_KEY_PACKET_TIMESTAMP) == 0)
        log->packets.at[log->described.packet].timestamp = (int64_t)event->value;
    if (!log->described.entry)
        return;
    struct mp_entry *entry = &log->entries.at[log->described.entry];
    if (strcmp(key->name, MP_KEY_TIMESTAMP) == 0) {
        entry->timestamp = (int64_t)event->value;
        entry->has_timestamp = true;
    }
    entry->is_folded |= strcmp(key->name, MP_KEY_FOLDED) == 0;
    entry->is_split |= strcmp(key->name, MP_KEY_SPLIT) == 0;
}

static void take_item_event(struct mp_log *log, const struct flp_event *event)
{
    if (event->kind == FLP_EVENT_BORN)
        take_birth(log, event);
    else if (flp_event_is_derivation(event))
        take_derivation(log, event);
    else if (event->kind == FLP_EVENT_SENT)
        take_sending(log, event);
    else if (event->kind == FLP_EVENT_RECEIVED)
        take_receipt(log, event);
    else if (event->kind == FLP_EVENT_DONE)
        take_arrival(log, event);
    if (event->kind >= FLP_EVENT_DONE)
        end_item(log, event->item);
}

static void dispatch(struct mp_log *log, const struct flp_event *event)
{
    if (event->kind >= FLP_EVENT_BORN && event->kind <= FLP_EVENT_RELEASED) {
        if (event->item)
            take_item_event(log, event);
    } else if (event->kind == FLP_EVENT_ASYNC_BEGIN && event->value) {
        begin_async(log, event);
    } else if (event->kind == FLP_EVENT_ASYNC_END && event->value) {
        end_async(log, event);
    } else if (event->kind == FLP_EVENT_UNTIMED) {
        take_untimed(log, event);
    } else if (event->kind == FLP_EVENT_INSTANT || event->kind == FLP_EVENT_COUNTER) {
        take_note(log, event);
    } else if (event->kind == FLP_EVENT_BREAK) {
        log->era++;
        log->era_start = event->time;
    } else if (event->kind == FLP_EVENT_TRACK_END) {
        log->tracks.at[event->track].era = 0;
    } else {
        take_span_event(log, event);
    }
}

bool flp_mp_log_take(struct mp_log *log, const struct flp_event *event)
{
    if (!flp_array_cover(&log->stages, log->catalog->names.count - 1) ||
        !flp_array_cover(&log->tracks, event->track))
        return false;
    if (log->origin == FLP_UNKNOWN)
        log->origin = log->era_start = event->time;
    struct mp_log_track *track = &log->tracks.at[event->track];
    if (track->era != log->era) {
        flp_activity_interrupt(&track->activity, log->era_start);
        *track = (struct mp_log_track){ track->activity, log->era, 0, FLP_UNKNOWN };
    }
    if (event->kind == FLP_EVENT_ATTRIBUTE) {
        take_attribute(log, event);
    } else {
        log->described.entry = log->described.packet = 0;
        dispatch(log, event);
    }
    return !log->failed;
}

bool flp_mp_log_init(struct mp_log *log, const struct flp_catalog *catalog)
{
    *log = (struct mp_log){ .catalog = catalog, .origin = FLP_UNKNOWN, .era = 1, .last_birth = -1 };
    return flp_array_cover(&log->entries, 0) && flp_array_cover(&log->packets, 0) &&
           flp_array_cover(&log->inputs, 0) && flp_array_cover(&log->streams, 0) &&
           flp_array_cover(&log->edges, 0) && flp_array_cover(&log->items, 0);
}

void flp_mp_log_free(struct mp_log *log)
{
    for (size_t i = 0; i < log->tracks.count; i++)
        free(log->tracks.at[i].activity.open.at);
    void *const arrays[] = { log->entries.at, log->packets.at, log->inputs.at, log->streams.at,
                             log->edges.at,   log->stages.at,  log->tracks.at, log->items.at };
    for (size_t i = 0; i < FLP_COUNT(arrays); i++)
        free(arrays[i]);
    flp_symbols_free(&log->wanted_names);
    flp_symbols_free(&log->stream_names);
    flp_symbols_free(&log->stream_keys);
    flp_symbols_free(&log->edge_keys);
    flp_labels_free(&log->labels);
    flp_map_free(&log->live_items);
    flp_map_free(&log->async_spans);
}
