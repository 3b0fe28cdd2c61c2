/* Follows each item from actor to actor, and names it as its holder would. */
#include "analysis/whatif/scribe.h"

struct flp_noted_item *flp_scribe_find_item(const struct flp_scribe *scribe, flp_item id)
{
    const struct flp_map_entry *entry = id ? flp_map_find(&scribe->item_index, id) : NULL;
    return entry ? &scribe->items.at[entry->index] : NULL;
}

void flp_scribe_forget_item(struct flp_scribe *scribe, flp_item id)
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
void flp_pen_make_item(const struct flp_pen *pen, flp_item id, int64_t beat)
{
    struct flp_scribe *scribe = pen->scribe;
    flp_scribe_forget_item(scribe, id);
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

uint32_t flp_scribe_channel(struct flp_scribe *scribe, uint64_t key, uint32_t stream)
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
    pen->actor->lanes.at[next] =
        (struct flp_input_lane){ .channel = channel, .depth = 1, .patience_ns = FLP_UNKNOWN };
    entry->index = next;
    return (uint32_t)next;
}

void flp_scribe_note_output(struct flp_scribe *scribe, uint32_t sender, uint32_t channel)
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
    flp_scribe_note_output(scribe, item->holder, channel);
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
void flp_pen_take(const struct flp_pen *pen, struct flp_noted_item *item, uint32_t stage)
{
    struct flp_scribe *scribe = pen->scribe;
    const uint64_t undeclared = stage ? flp_map_pair(1, stage) : flp_map_pair(2, pen->index);
    const uint32_t channel =
        item->channel != FLP_NO_INDEX ? item->channel : flp_scribe_channel(scribe, undeclared, 0);
    const uint32_t lane = channel == FLP_NO_INDEX ? 0 : lane_for(pen, channel);
    if (lane == 0)
        return;
    if (item->channel == FLP_NO_INDEX)
        scribe->script.channels.at[channel].taker = stage;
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
    const struct flp_noted_item *item = flp_scribe_find_item(pen->scribe, id);
    if (!item || item->channel == FLP_NO_INDEX || !lane_for(pen, item->channel))
        return;
    flp_pen_await(pen, item->channel, item->ready);
    turn_to_input(pen);
}

/* The counts are differences from turn to turn, until the end. */
void flp_pen_hold(const struct flp_pen *pen, struct flp_noted_item *item)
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
    struct flp_noted_item *item = flp_scribe_find_item(pen->scribe, id);
    if (item && item->holder == pen->index && item->last_turn == flp_pen_turn(pen))
        touch(pen, item, pen->actor->ops.count - 1);
}

/* For the op that is about to be written. */
flp_ref flp_pen_handle(const struct flp_pen *pen, struct flp_noted_item *item, uint32_t stage,
                       bool may_stay_queued)
{
    const bool is_queued = item && item->channel != FLP_NO_INDEX;
    if (item && (item->holder != pen->index || (is_queued && !may_stay_queued)))
        flp_pen_take(pen, item, stage);
    flp_pen_end_idling(pen);
    if (!item || item->holder != pen->index || pen->scribe->failed)
        return FLP_NO_REF;
    pen->actor->turns.at[flp_pen_turn(pen)].looks_back |= item->first_turn != flp_pen_turn(pen);
    flp_pen_hold(pen, item);
    touch(pen, item, pen->actor->ops.count);
    return ref_of(pen, item);
}

flp_ref flp_pen_use(const struct flp_pen *pen, flp_item id, uint32_t stage)
{
    struct flp_noted_item *item = flp_scribe_find_item(pen->scribe, id);
    return item ? flp_pen_handle(pen, item, stage, false) : FLP_NO_REF;
}

void flp_scribe_hold_to_the_end(struct flp_scribe *scribe, const struct flp_noted_item *item)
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
            flp_scribe_hold_to_the_end(scribe,
                                       &scribe->items.at[scribe->item_index.slots[i].index]);
}
