/* Takes down what actors do with items: their births, derivations, sendings and ends. */
#include "analysis/whatif/scribe.h"

#include "analysis/summary/rows.h"

#include <stdlib.h>

/* A birth that lags by this much more than the best was late, whatever it waited for. */
#define MAX_JITTER_NS (2 * FLP_MS)

static void note_schedule(struct flp_script_stage *source, int64_t beat)
{
    if (source->scheduled_births++ == 0) {
        source->first_scheduled = beat;
        source->births = 0;
    }
    source->last_scheduled = beat;
    source->births_between_scheduled = source->births;
}

/* An untraced item, such as one that was on its way when the recording began, is born wherever it
 * is first seen. That makes no source of a thread that has inputs. */
static void note_source(const struct flp_pen *pen, uint32_t stage)
{
    uint32_t *source = flp_counts_as_source(pen->scribe->script.catalog, stage)
                           ? &pen->actor->source
                           : &pen->notes->untraced_source;
    *source = *source == 0 || *source == stage ? stage : FLP_NO_INDEX;
}

/* A birth that had to wait for its time keeps that time. One that was late may come when due. */
static void give_birth(const struct flp_pen *pen, const struct flp_event *event)
{
    struct flp_script_stage *source = &pen->scribe->script.stages.at[event->subject];
    /* A script is short, so here a due time that far behind is no more to be believed. */
    const bool is_due = flp_birth_is_due(event) && (int64_t)event->value < FLP_DUE_HORIZON_NS;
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
    note_source(pen, event->subject);
    pen->notes->beat = beat;
    flp_pen_write(pen, (struct flp_op){ .kind = FLP_OP_BORN,
                                        .subject = event->subject,
                                        .ns = FLP_MAX(gate, is_due),
                                        .lag_ns = is_due ? (float)(gate - beat) : 0,
                                        .detail = is_due });
    flp_pen_make_item(pen, event->item, beat);
}

static void derive(const struct flp_pen *pen, const struct flp_event *event)
{
    struct flp_noted_item *parent = flp_scribe_find_item(pen->scribe, event->value);
    const flp_ref from = flp_pen_handle(pen, parent, 0, true);
    const int64_t beat = parent ? parent->beat : FLP_UNKNOWN;
    struct flp_noted_item *child = flp_scribe_find_item(pen->scribe, event->item);
    flp_pen_write(
        pen, (struct flp_op){ .kind = FLP_OP_DERIVE,
                              .item = child ? flp_pen_handle(pen, child, 0, true) : FLP_NEW_REF,
                              .parent = from,
                              .ns = event->detail,
                              .detail = (uint8_t)event->kind });
    if (child)
        child->beat = FLP_MAX(child->beat, beat);
    else
        flp_pen_make_item(pen, event->item, beat);
}

static uint32_t write_send(const struct flp_pen *pen, const struct flp_event *event)
{
    struct flp_scribe *scribe = pen->scribe;
    const uint32_t index =
        flp_scribe_channel(scribe, flp_map_pair(0, event->subject), event->subject);
    struct flp_noted_item *item = flp_scribe_find_item(scribe, event->item);
    const flp_ref ref = flp_pen_handle(pen, item, 0, false);
    if (ref == FLP_NO_REF || item->channel != FLP_NO_INDEX || index == FLP_NO_INDEX)
        return FLP_NO_INDEX;
    const struct flp_traits *traits = &scribe->script.catalog->names.at[event->subject].traits;
    struct flp_channel *channel = &scribe->script.channels.at[index];
    struct flp_noted_channel *notes = &scribe->channels.at[index];
    channel->capacity = traits->capacity;
    channel->policy = traits->when_full;
    flp_scribe_note_output(scribe, pen->index, index);
    flp_pen_write(pen, (struct flp_op){ .kind = FLP_OP_SEND, .subject = index, .item = ref });
    pen->notes->sending = index;
    pen->notes->found_queued = notes->queued++;
    pen->notes->has_output = true;
    channel->peak = FLP_MAX(channel->peak, notes->queued);
    notes->first_beat = notes->sends++ ? notes->first_beat : item->beat;
    channel->notices_end = flp_event_sends_notice(event) ? notes->sends : 0;
    notes->last_beat = item->beat;
    notes->last_send = item->ready = pen->now;
    item->channel = index;
    return index;
}

static bool is_overflow(const struct flp_catalog *catalog, const struct flp_event *drop)
{
    return flp_catalog_is_stream(catalog, drop->subject) &&
           flp_catalog_drop_reason(catalog, drop) == FLP_DROP_OVERFLOW;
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

static void count_ending(struct flp_script_stage *place, const struct flp_event *event)
{
    if (event->kind == FLP_EVENT_DONE)
        place->arrivals++;
    else if (event->detail == FLP_DROP_RATE)
        place->rate_drops++;
    else if (event->detail != FLP_DROP_FILTER && event->detail != FLP_DROP_ERROR)
        place->timing_drops++;
}

static void finish_item(const struct flp_pen *pen, const struct flp_event *event,
                        struct flp_noted_item *item)
{
    const bool is_drop = event->kind == FLP_EVENT_DROPPED;
    const bool was_queued = item->channel != FLP_NO_INDEX;
    flp_pen_catch_up(pen);
    flp_pen_write(pen, (struct flp_op){
                           .kind = is_drop ? FLP_OP_DROP : FLP_OP_DONE,
                           .subject = event->subject,
                           .item = flp_pen_handle(pen, item, is_drop ? 0 : event->subject, false),
                           .detail = (uint8_t)flp_drop_reason_known(event->detail) });
    count_ending(&pen->scribe->script.stages.at[event->subject], event);
    pen->notes->has_output |= !is_drop || !was_queued; /* a mixer passes over some on its way */
}

static void end_item(const struct flp_pen *pen, const struct flp_event *event)
{
    struct flp_noted_item *item = flp_scribe_find_item(pen->scribe, event->item);
    const bool is_drop = event->kind == FLP_EVENT_DROPPED;
    if (!item)
        return;
    if (is_drop && is_overflow(pen->scribe->script.catalog, event)) {
        crowd_out(pen, event, item);
    } else if (is_drop && event->detail == FLP_DROP_FLUSH) {
        flp_scribe_hold_to_the_end(pen->scribe, item);
    } else if (event->kind != FLP_EVENT_RELEASED) {
        finish_item(pen, event, item);
    } else if (item->holder == pen->index && item->channel == FLP_NO_INDEX) {
        pen->notes->has_output |= item->first_turn == flp_pen_turn(pen);
        flp_pen_hold(pen, item);
    }
    flp_scribe_forget_item(pen->scribe, event->item);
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
    flp_scribe_find_item(scribe, event->item)->ready =
        FLP_TIME_LIMIT; /* so waiting for it is no hand-off */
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
    struct flp_noted_item *item = flp_scribe_find_item(pen->scribe, event->item);
    if (item && (item->channel != FLP_NO_INDEX || item->holder != pen->index))
        flp_pen_take(pen, item, 0);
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
