/* Follows each item from actor to actor, and names it as its holder would. */
#include "analysis/whatif/scribe.h"

#include <stdlib.h>

/* A due time that is further off was read from some other clock. */
#define MAX_LAG_NS (FLP_SECOND * 24 * 3600)

/* A birth that lags by this much more than the best was late, whatever it waited for. */
#define MAX_JITTER_NS (2 * FLP_MS)

static struct flp_noted_item *find_item(const struct flp_scribe *scribe, flp_item id)
{
    const struct flp_map_entry *entry = id ? flp_map_find(&scribe->item_index, id) : NULL;
    return entry ? &scribe->items.at[entry->index] : NULL;
}

static void forget_item(struct flp_scribe *scribe, flp_item id)
{
    struct flp_map_entry *entry = flp_map_find(&scribe->item_index, id);
    if (!entry)
        return;
    struct flp_noted_item *item = &scribe->items.at[entry->index];
    if (item->channel != FLP_NO_INDEX)
        scribe->channels.at[item->channel].queued--;
    item->channel = scribe->free_item;
    scribe->free_item = (uint32_t)entry->index;
    flp_map_remove(&scribe->item_index, entry);
}

static void acquire(const struct flp_pen *pen, struct flp_noted_item *item, uint32_t lane)
{
    item->holder = pen->index;
    item->lane = lane;
    item->ordinal = pen->notes->lanes.at[lane].arrivals++;
    item->first_turn = item->last_turn = flp_pen_turn(pen);
    item->last_op = (uint32_t)pen->actor->ops.count - 1;
    item->last_ref = lane << FLP_REF_AGE_BITS;
    item->channel = FLP_NO_INDEX;
    item->ready = pen->now;
}

/* For the op that has just been written. */
static void make_item(const struct flp_pen *pen, flp_item id, int64_t beat)
{
    struct flp_scribe *scribe = pen->scribe;
    forget_item(scribe, id);
    const bool reuses = scribe->free_item != FLP_NO_INDEX;
    const size_t index = reuses ? scribe->free_item : scribe->items.count;
    struct flp_map_entry *entry =
        flp_array_cover(&scribe->items, index) ? flp_map_insert(&scribe->item_index, id) : NULL;
    scribe->failed |= !entry;
    if (!entry)
        return;
    if (reuses)
        scribe->free_item = scribe->items.at[index].channel;
    entry->index = index;
    scribe->items.at[index].beat = beat;
    acquire(pen, &scribe->items.at[index], 0);
}

static uint32_t channel_for(struct flp_scribe *scribe, uint64_t key, uint32_t stream)
{
    struct flp_map_entry *entry = flp_map_insert(&scribe->channel_index, key);
    const size_t next = scribe->channels.count;
    if (entry && entry->index == 0 && flp_array_reserve(&scribe->script.channels, next + 1) &&
        flp_array_cover(&scribe->channels, next)) {
        scribe->script.channels.at[scribe->script.channels.count++].stream = stream;
        scribe->channels.at[next].first_beat = FLP_UNKNOWN;
        entry->index = next + 1;
    }
    scribe->failed |= !entry || entry->index == 0;
    return scribe->failed ? FLP_NO_INDEX : (uint32_t)entry->index - 1;
}

/* 0 for want of memory, or beyond the limit. */
static uint32_t lane_for(const struct flp_pen *pen, uint32_t channel)
{
    struct flp_map_entry *entry =
        flp_map_insert(&pen->scribe->lane_index, flp_map_pair(pen->index, channel));
    const size_t next = pen->actor->lanes.count;
    if (!entry || entry->index || next == FLP_MAX_LANES) {
        pen->scribe->failed |= !entry;
        return entry ? (uint32_t)entry->index : 0;
    }
    if (!flp_array_cover(&pen->notes->lanes, next) || !flp_array_cover(&pen->actor->lanes, next)) {
        pen->scribe->failed = true;
        return 0;
    }
    pen->actor->lanes.at[next] = (struct flp_input_lane){ channel, 1, FLP_UNKNOWN, 0 };
    entry->index = next;
    return (uint32_t)next;
}

static void note_output(struct flp_scribe *scribe, uint32_t sender, uint32_t channel)
{
    struct flp_actor *actor = &scribe->script.actors.at[sender];
    const uint64_t key = flp_map_pair(sender, channel);
    if (flp_map_find(&scribe->output_index, key))
        return;
    uint32_t *slot =
        flp_map_insert(&scribe->output_index, key) ? flp_array_push(&actor->outputs) : NULL;
    scribe->failed |= !slot;
    if (slot)
        *slot = channel;
}

/* Inputs share a turn only if they come by several lanes and nothing went out between them. */
static void turn_to_input(const struct flp_pen *pen)
{
    const bool is_taken = pen->actor->turns.at[flp_pen_turn(pen)].inputs > 0;
    if (flp_pen_turn(pen) == 0 ||
        (is_taken && (pen->notes->has_output || pen->actor->lanes.count <= 2)))
        flp_pen_open_turn(pen);
}

/* The op by which the item left its holder, which is made up if it never sent it. */
static struct flp_op *sending_of(struct flp_scribe *scribe, const struct flp_noted_item *item,
                                 uint32_t channel)
{
    if (item->channel != FLP_NO_INDEX)
        return &scribe->script.actors.at[item->holder].ops.at[item->last_op];
    struct flp_noted_actor *holder = &scribe->actors.at[item->holder];
    struct flp_insertion *insertion = flp_array_push(&holder->insertions);
    scribe->failed |= !insertion;
    if (!insertion)
        return NULL;
    note_output(scribe, item->holder, channel);
    *insertion = (struct flp_insertion){
        item->last_op,
        (uint32_t)holder->insertions.count,
        { .kind = FLP_OP_SEND, .subject = channel, .item = item->last_ref }
    };
    return &insertion->op;
}

static void leave_channel(struct flp_noted_channel *channel, int64_t now)
{
    if (channel->has_overflowed)
        channel->overflow_depth = FLP_MAX(channel->overflow_depth, channel->queued);
    channel->has_overflowed = false;
    channel->last_take = now;
    channel->queued--;
}

static void count_input(const struct flp_pen *pen, uint32_t lane)
{
    struct flp_turn *turn = &pen->actor->turns.at[flp_pen_turn(pen)];
    if (pen->notes->lanes.at[lane].last_turn != flp_pen_turn(pen))
        turn->lanes += flp_lane_mark(lane);
    pen->notes->lanes.at[lane].last_turn = flp_pen_turn(pen);
    if (!turn->gathers)
        turn->fired = pen->now;
    turn->inputs++;
}

/* Threads that run one stage share the channel that nobody declared. */
static void take(const struct flp_pen *pen, struct flp_noted_item *item, uint32_t stage)
{
    struct flp_scribe *scribe = pen->scribe;
    const uint64_t undeclared = stage ? flp_map_pair(1, stage) : flp_map_pair(2, pen->index);
    const uint32_t channel =
        item->channel != FLP_NO_INDEX ? item->channel : channel_for(scribe, undeclared, 0);
    const uint32_t lane = channel == FLP_NO_INDEX ? 0 : lane_for(pen, channel);
    if (lane == 0)
        return;
    flp_pen_await(pen, channel, item->ready);
    turn_to_input(pen);
    struct flp_op *send = scribe->failed ? NULL : sending_of(scribe, item, channel);
    if (!send)
        return;
    send->ns = pen->index;
    send->turn = flp_pen_turn(pen);
    send->detail = FLP_TAKEN;
    if (item->channel != FLP_NO_INDEX)
        leave_channel(&scribe->channels.at[channel], pen->now);
    count_input(pen, lane);
    flp_pen_write(pen,
                  (struct flp_op){ .kind = FLP_OP_TAKE,
                                   .subject = lane,
                                   .ns = item->beat == FLP_UNKNOWN ? FLP_MIN(item->ready, pen->now)
                                                                   : item->beat });
    pen->notes->beat = item->beat;
    acquire(pen, item, lane);
}

void flp_pen_expect(const struct flp_pen *pen, flp_item id)
{
    const struct flp_noted_item *item = find_item(pen->scribe, id);
    if (!item || item->channel == FLP_NO_INDEX || !lane_for(pen, item->channel))
        return;
    flp_pen_await(pen, item->channel, item->ready);
    turn_to_input(pen);
}

/* The counts are differences from turn to turn, until the end. */
static void hold_until_now(const struct flp_pen *pen, struct flp_noted_item *item)
{
    struct flp_turn *turns = pen->actor->turns.at;
    const uint32_t now = flp_pen_turn(pen);
    turns[item->last_turn + 1].held++;
    turns[item->last_turn + 1].held_since += item->first_turn;
    turns[now + 1].held--;
    turns[now + 1].held_since -= item->first_turn;
    item->last_turn = now;
}

static flp_ref ref_of(const struct flp_pen *pen, const struct flp_noted_item *item)
{
    const uint32_t age = pen->notes->lanes.at[item->lane].arrivals - 1 - item->ordinal;
    if (age >> FLP_REF_AGE_BITS)
        return FLP_NO_REF;
    struct flp_input_lane *lane = &pen->actor->lanes.at[item->lane];
    lane->depth = FLP_MAX(lane->depth, age + 1);
    return item->lane << FLP_REF_AGE_BITS | age;
}

static void touch(const struct flp_pen *pen, struct flp_noted_item *item, size_t op)
{
    if (item->channel != FLP_NO_INDEX)
        return;
    item->last_op = (uint32_t)op;
    item->last_ref = ref_of(pen, item);
    item->ready = FLP_MAX(item->ready, pen->now);
}

void flp_pen_touch(const struct flp_pen *pen, flp_item id)
{
    struct flp_noted_item *item = find_item(pen->scribe, id);
    if (item && item->holder == pen->index && item->last_turn == flp_pen_turn(pen))
        touch(pen, item, pen->actor->ops.count - 1);
}

/* For the op that is about to be written. */
static flp_ref use(const struct flp_pen *pen, struct flp_noted_item *item, uint32_t stage,
                   bool may_stay_queued)
{
    const bool is_queued = item && item->channel != FLP_NO_INDEX;
    if (item && (item->holder != pen->index || (is_queued && !may_stay_queued)))
        take(pen, item, stage);
    flp_pen_end_idling(pen);
    if (!item || item->holder != pen->index || pen->scribe->failed)
        return FLP_NO_REF;
    pen->actor->turns.at[flp_pen_turn(pen)].looks_back |= item->first_turn != flp_pen_turn(pen);
    hold_until_now(pen, item);
    touch(pen, item, pen->actor->ops.count);
    return ref_of(pen, item);
}

flp_ref flp_pen_use(const struct flp_pen *pen, flp_item id, uint32_t stage)
{
    struct flp_noted_item *item = find_item(pen->scribe, id);
    return item ? use(pen, item, stage, false) : FLP_NO_REF;
}

static void note_schedule(struct flp_script_stage *source, int64_t beat)
{
    if (source->scheduled_births++ == 0) {
        source->first_scheduled = beat;
        source->births = 0;
    }
    source->last_scheduled = beat;
    source->births_between_scheduled = source->births;
}

/* A birth that had to wait for its time keeps that time. One that was late may come when due. */
static void give_birth(const struct flp_pen *pen, const struct flp_event *event)
{
    struct flp_script_stage *source = &pen->scribe->script.stages.at[event->subject];
    const bool is_due = event->detail && llabs((int64_t)event->value / 2) < MAX_LAG_NS / 2;
    const int64_t lag = is_due ? (int64_t)event->value : 0;
    flp_pen_end_idling(pen);
    const bool waited = flp_pen_unwait(pen, is_due);
    const int64_t beat = is_due || waited ? pen->now - lag : FLP_UNKNOWN;
    source->least_lag = source->has_due_times ? FLP_MIN(source->least_lag, lag) : lag;
    const bool is_on_time = waited && lag - source->least_lag <= MAX_JITTER_NS;
    const int64_t gate = is_on_time ? pen->now : is_due ? FLP_MIN(beat, pen->now) : 0;
    if (beat != FLP_UNKNOWN)
        note_schedule(source, beat);
    source->births++;
    source->has_due_times |= is_due;
    pen->actor->source = pen->actor->source == 0 || pen->actor->source == event->subject
                             ? event->subject
                             : FLP_NO_INDEX;
    pen->notes->beat = beat;
    flp_pen_write(pen, (struct flp_op){ .kind = FLP_OP_BORN,
                                        .subject = event->subject,
                                        .ns = FLP_MAX(gate, is_due),
                                        .lag_ns = is_due ? (float)(gate - beat) : 0,
                                        .detail = is_due });
    make_item(pen, event->item, beat);
}

static void derive(const struct flp_pen *pen, const struct flp_event *event)
{
    struct flp_noted_item *parent = find_item(pen->scribe, event->value);
    const flp_ref from = use(pen, parent, 0, true);
    const int64_t beat = parent ? parent->beat : FLP_UNKNOWN;
    struct flp_noted_item *child = find_item(pen->scribe, event->item);
    flp_pen_write(pen, (struct flp_op){ .kind = FLP_OP_DERIVE,
                                        .item = child ? use(pen, child, 0, true) : FLP_NEW_REF,
                                        .parent = from,
                                        .ns = event->detail,
                                        .detail = (uint8_t)event->kind });
    if (child)
        child->beat = FLP_MAX(child->beat, beat);
    else
        make_item(pen, event->item, beat);
}

static uint32_t write_send(const struct flp_pen *pen, const struct flp_event *event)
{
    struct flp_scribe *scribe = pen->scribe;
    const uint32_t index = channel_for(scribe, flp_map_pair(0, event->subject), event->subject);
    struct flp_noted_item *item = find_item(scribe, event->item);
    const flp_ref ref = use(pen, item, 0, false);
    if (ref == FLP_NO_REF || item->channel != FLP_NO_INDEX || index == FLP_NO_INDEX)
        return FLP_NO_INDEX;
    const struct flp_traits *traits = &scribe->script.catalog->names.at[event->subject].traits;
    struct flp_channel *channel = &scribe->script.channels.at[index];
    struct flp_noted_channel *notes = &scribe->channels.at[index];
    channel->capacity = traits->capacity;
    channel->policy = traits->when_full;
    note_output(scribe, pen->index, index);
    flp_pen_write(pen, (struct flp_op){ .kind = FLP_OP_SEND, .subject = index, .item = ref });
    pen->notes->sending = index;
    pen->notes->found_queued = notes->queued++;
    pen->notes->has_output = true;
    channel->peak = FLP_MAX(channel->peak, notes->queued);
    notes->first_beat = notes->sends++ ? notes->first_beat : item->beat;
    notes->last_beat = item->beat;
    notes->last_send = item->ready = pen->now;
    item->channel = index;
    return index;
}

static bool is_overflow(const struct flp_catalog *catalog, const struct flp_event *drop)
{
    const struct flp_name *place = &catalog->names.at[drop->subject];
    return place->kind == FLP_NAME_STREAM &&
           (drop->detail == FLP_DROP_OVERFLOW ||
            (drop->detail == FLP_DROP_OTHER && place->traits.when_full != FLP_FULL_BLOCKS));
}

/* Which items overflow is for the simulation to say, so to the script this is only a send. */
static void crowd_out(const struct flp_pen *pen, const struct flp_event *event,
                      const struct flp_noted_item *item)
{
    struct flp_scribe *scribe = pen->scribe;
    const bool was_sent = item->channel != FLP_NO_INDEX;
    if (!was_sent) {
        flp_pen_catch_up(pen);
        if (write_send(pen, event) == FLP_NO_INDEX || scribe->failed)
            return;
    }
    struct flp_noted_channel *channel = &scribe->channels.at[item->channel];
    channel->has_overflowed = true;
    channel->drops_newest = !was_sent || (item->ready == channel->last_send &&
                                          pen->now - item->ready < FLP_REAL_WAIT_NS);
    scribe->script.actors.at[item->holder].ops.at[item->last_op].detail = FLP_CROWDED_OUT;
}

static void finish_item(const struct flp_pen *pen, const struct flp_event *event,
                        struct flp_noted_item *item)
{
    const bool is_drop = event->kind == FLP_EVENT_DROPPED;
    const bool was_queued = item->channel != FLP_NO_INDEX;
    flp_pen_catch_up(pen);
    flp_pen_write(pen, (struct flp_op){ .kind = is_drop ? FLP_OP_DROP : FLP_OP_DONE,
                                        .subject = event->subject,
                                        .item = use(pen, item, is_drop ? 0 : event->subject, false),
                                        .detail = (uint8_t)flp_drop_reason_known(event->detail) });
    pen->scribe->script.stages.at[event->subject].late_drops +=
        is_drop && event->detail == FLP_DROP_LATE;
    pen->notes->has_output |= !is_drop || !was_queued; /* a mixer passes over some on its way */
}

static void hold_to_the_end(struct flp_scribe *scribe, const struct flp_noted_item *item)
{
    struct flp_turn *next = &scribe->script.actors.at[item->holder].turns.at[item->last_turn + 1];
    if (item->channel == FLP_NO_INDEX) {
        next->held++;
        next->held_since += item->first_turn;
    }
}

void flp_scribe_leave_items(struct flp_scribe *scribe)
{
    for (size_t i = 0; i < scribe->item_index.capacity; i++)
        if (scribe->item_index.slots[i].key)
            hold_to_the_end(scribe, &scribe->items.at[scribe->item_index.slots[i].index]);
}

static void end_item(const struct flp_pen *pen, const struct flp_event *event)
{
    struct flp_noted_item *item = find_item(pen->scribe, event->item);
    const bool is_drop = event->kind == FLP_EVENT_DROPPED;
    if (!item)
        return;
    if (is_drop && is_overflow(pen->scribe->script.catalog, event)) {
        crowd_out(pen, event, item);
    } else if (is_drop && event->detail == FLP_DROP_FLUSH) {
        hold_to_the_end(pen->scribe, item);
    } else if (event->kind != FLP_EVENT_RELEASED) {
        finish_item(pen, event, item);
    } else if (item->holder == pen->index && item->channel == FLP_NO_INDEX) {
        pen->notes->has_output |= item->first_turn == flp_pen_turn(pen);
        hold_until_now(pen, item);
    }
    forget_item(pen->scribe, event->item);
}

static void begin_offload(const struct flp_pen *pen, const struct flp_event *event)
{
    struct flp_scribe *scribe = pen->scribe;
    const flp_ref ref = flp_pen_use(pen, event->item, event->subject);
    if (ref == FLP_NO_REF || event->value == 0)
        return;
    uint32_t *open = flp_array_slot(&scribe->open_offloads, event->subject);
    struct flp_map_entry *entry = open ? flp_map_insert(&scribe->offloads, event->value) : NULL;
    scribe->failed |= !entry;
    if (!entry)
        return;
    find_item(scribe, event->item)->ready = FLP_TIME_LIMIT; /* so waiting for it is no hand-off */
    entry->id = (uint64_t)pen->index << 32 | pen->actor->ops.count;
    scribe->script.stages.at[event->subject].is_offloaded = true;
    scribe->script.stages.at[event->subject].offloads_overlap |= (*open)++ > 0;
    /* Until it ends, its start stands there negated, which the simulation takes for no length. */
    flp_pen_write(
        pen, (struct flp_op){
                 .kind = FLP_OP_OFFLOAD, .subject = event->subject, .item = ref, .ns = -pen->now });
}

static void end_offload(struct flp_scribe *scribe, const struct flp_event *event)
{
    struct flp_map_entry *entry = flp_map_find(&scribe->offloads, event->value);
    if (!entry)
        return;
    struct flp_op *op = &scribe->script.actors.at[entry->id >> 32].ops.at[(uint32_t)entry->id];
    struct flp_script_stage *stage = &scribe->script.stages.at[op->subject];
    op->ns += event->time;
    stage->work_ns = flp_later(stage->work_ns, op->ns);
    scribe->open_offloads.at[op->subject]--;
    flp_map_remove(&scribe->offloads, entry);
}

static void receive(const struct flp_pen *pen, const struct flp_event *event)
{
    struct flp_noted_item *item = find_item(pen->scribe, event->item);
    if (item && (item->channel != FLP_NO_INDEX || item->holder != pen->index))
        take(pen, item, 0);
}

void flp_pen_follow(const struct flp_pen *pen, const struct flp_event *event)
{
    if (event->kind == FLP_EVENT_ASYNC_END)
        end_offload(pen->scribe, event);
    if (event->item == 0)
        return;
    if (event->kind >= FLP_EVENT_DONE) {
        end_item(pen, event);
        return;
    }
    flp_pen_catch_up(pen);
    if (event->kind == FLP_EVENT_BORN)
        give_birth(pen, event);
    else if (flp_event_is_derivation(event))
        derive(pen, event);
    else if (event->kind == FLP_EVENT_SENT)
        write_send(pen, event);
    else if (event->kind == FLP_EVENT_RECEIVED)
        receive(pen, event);
    else if (event->kind == FLP_EVENT_ASYNC_BEGIN)
        begin_offload(pen, event);
}
