#include "analysis/why/journeys.h"

#define MAX_LEGS_IN_A_JOIN 8
#define PROMPTLY_NS FLP_MS

static const struct flp_activity *activity_of(const struct flp_journeys *journeys, uint32_t track)
{
    return &journeys->usage->tracks.at[track].activity;
}

/* All of an item's trails have the same newest leg. NULL if it has none. */
static const struct flp_leg *whereabouts(const struct flp_live_item *item)
{
    for (uint32_t i = item ? item->strand_count : 0; i-- > 0;)
        if (item->strands[i].trail)
            return item->strands[i].trail;
    return NULL;
}

static FLP_ALWAYS_INLINE bool extend(struct flp_journeys *journeys, struct flp_live_item *item,
                                     const struct flp_leg *leg)
{
    for (uint32_t i = 0; i < item->strand_count; i++) {
        struct flp_leg **trail = &item->strands[i].trail;
        if (*trail && !flp_trail_extend(&journeys->lineage->legs, trail, leg))
            return false;
    }
    return true;
}

/* Whether `track` is still dealing with the item: its span is open, or no other has come since. */
static bool is_attended(const struct flp_journeys *journeys, const struct flp_leg *leg,
                        flp_item item, uint32_t track)
{
    if (leg->kind != FLP_LEG_ON_TRACK || leg->track != track)
        return false;
    if (journeys->hands.at[track].item == item)
        return true;
    const struct flp_activity *activity = activity_of(journeys, track);
    if (leg->depth == 0 || leg->depth > activity->open.count)
        return false;
    const struct flp_span *span = &activity->open.at[leg->depth - 1];
    return span->owner == leg->alias && span->start <= leg->start;
}

/* A leg that starts now, inside whatever span the thread has open. */
static FLP_ALWAYS_INLINE struct flp_leg leg_here(const struct flp_journeys *journeys,
                                                 const struct flp_event *event)
{
    const struct flp_activity *activity = activity_of(journeys, event->track);
    const struct flp_span *top = flp_activity_top(activity);
    return (struct flp_leg){
        .start = event->time,
        .alias = top ? top->owner : 0,
        .track = event->track,
        .stage = top ? top->stage : 0,
        .depth = (uint16_t)activity->open.count,
    };
}

static void note_taker(struct flp_journeys *journeys, const struct flp_leg *from,
                       const struct flp_leg *to)
{
    if (!from->stream || to->kind == FLP_LEG_IN_STREAM ||
        journeys->hands.at[to->track].borrowed.item)
        return;
    struct flp_taker *taker = &journeys->timelines->takers.at[from->stream];
    taker->track = to->track;
    taker->stage = to->stage ? to->stage : taker->stage;
}

static FLP_ALWAYS_INLINE bool move(struct flp_journeys *journeys, struct flp_live_item *item,
                                   struct flp_leg leg)
{
    const struct flp_leg *from = whereabouts(item);
    if (!from)
        return true;
    leg.start = FLP_MAX(leg.start, from->start);
    leg.attended |= is_attended(journeys, from, item->id, leg.track);
    note_taker(journeys, from, &leg);
    return extend(journeys, item, &leg);
}

/* The span that the thread is in, or has only just told of, as the leg of an item that it works
 * on. It starts at 0 if there is none. */
static FLP_ALWAYS_INLINE struct flp_leg current_span(const struct flp_journeys *journeys,
                                                     uint32_t track)
{
    const struct flp_activity *activity = activity_of(journeys, track);
    const struct flp_hands *hands = &journeys->hands.at[track];
    const bool is_retold = hands->retold.stage && hands->retold_end == activity->cursor;
    const struct flp_span *span = is_retold ? &hands->retold : flp_activity_top(activity);
    return (struct flp_leg){
        .start = span ? span->start : 0,
        .alias = span ? span->owner : 0,
        .track = track,
        .stage = span ? span->stage : 0,
        .depth = (uint16_t)(activity->open.count + is_retold),
    };
}

/* A span that a sender runs in the middle of a push, as a probe does, is no receipt: it borrows
 * the item from the stream until it ends. */
static void borrow_if_pushing(struct flp_journeys *journeys, const struct flp_event *begin,
                              const struct flp_leg *from)
{
    if (!from || from->kind != FLP_LEG_IN_STREAM || from->track != begin->track)
        return;
    struct flp_hands *hands = &journeys->hands.at[begin->track];
    const struct flp_activity *activity = activity_of(journeys, begin->track);
    const size_t depth = activity->open.count - 1;
    const struct flp_span *around = depth > 0 ? &activity->open.at[depth - 1] : NULL;
    if (hands->pushing || (around && around->owner && around->start >= from->start)) {
        hands->borrowed.item = begin->item;
        hands->borrowed.stream = from->stream;
        hands->borrowed.depth = depth;
    }
}

static bool take_span(struct flp_journeys *journeys, const struct flp_event *event)
{
    struct flp_hands *hands = &journeys->hands.at[event->track];
    hands->retold.stage = 0;
    if (event->kind == FLP_EVENT_WORKED) {
        hands->retold = journeys->usage->last_retold;
        hands->retold_end = event->time;
    }
    if (!event->item)
        return true;
    struct flp_live_item *item = flp_lineage_find(journeys->lineage, event->item);
    if (event->kind == FLP_EVENT_BEGIN)
        borrow_if_pushing(journeys, event, whereabouts(item));
    const bool ok = move(journeys, item, current_span(journeys, event->track));
    hands->item = event->item;
    return ok;
}

static bool take_birth(struct flp_journeys *journeys, const struct flp_event *event)
{
    struct flp_live_item *item = flp_lineage_find(journeys->lineage, event->item);
    struct flp_leg leg = leg_here(journeys, event);
    leg.stage = event->subject;
    journeys->hands.at[event->track].item = event->item;
    return !item || flp_trail_extend(&journeys->lineage->legs, &item->strands[0].trail, &leg);
}

static struct flp_intake *intake_of(const struct flp_journeys *journeys, uint32_t stream)
{
    const uint32_t stage = journeys->catalog->names.at[stream].traits.to;
    return stage ? &journeys->intakes.at[stage] : NULL;
}

static void note_intake(struct flp_intake *intake, uint32_t source, int64_t time)
{
    if (intake->source[0] != source)
        *intake = (struct flp_intake){ { source, intake->source[0] }, { time, intake->time[0] } };
    intake->time[0] = time;
}

/* A muxer passes items on one by one, yet holds each until its other inputs have caught up. */
static uint32_t sibling_since(const struct flp_intake *intake, uint32_t source, int64_t time)
{
    const size_t other = intake && intake->source[0] == source;
    return intake && intake->time[other] > time ? intake->source[other] : 0;
}

static bool enter_stream(struct flp_journeys *journeys, const struct flp_event *event,
                         uint32_t stream, struct flp_live_item *item)
{
    const struct flp_leg leg = {
        .start = event->time, .track = event->track, .stream = stream, .kind = FLP_LEG_IN_STREAM
    };
    struct flp_intake *intake = intake_of(journeys, stream);
    if (intake && whereabouts(item))
        note_intake(intake, item->strands[0].origin->source, event->time);
    return move(journeys, item, leg);
}

static bool return_borrowed(struct flp_journeys *journeys, const struct flp_event *end)
{
    struct flp_hands *hands = &journeys->hands.at[end->track];
    if (!hands->borrowed.item ||
        activity_of(journeys, end->track)->open.count > hands->borrowed.depth)
        return true;
    struct flp_live_item *item = flp_lineage_find(journeys->lineage, hands->borrowed.item);
    const struct flp_leg *from = whereabouts(item);
    const bool still_here = from && from->kind == FLP_LEG_ON_TRACK && from->track == end->track;
    hands->borrowed.item = 0;
    return !still_here || enter_stream(journeys, end, hands->borrowed.stream, item);
}

/* A span that names no item, and takes this one, has been working toward it since it began. */
static bool take_receipt(struct flp_journeys *journeys, const struct flp_event *event)
{
    struct flp_live_item *item = flp_lineage_find(journeys->lineage, event->item);
    const struct flp_leg *from = whereabouts(item);
    journeys->timelines->takers.at[event->subject].track = event->track;
    journeys->hands.at[event->track].item = event->item;
    if (!from || from->kind != FLP_LEG_IN_STREAM)
        return true;
    struct flp_leg leg = current_span(journeys, event->track);
    if (leg.alias || !leg.stage || leg.start < from->start) {
        leg = leg_here(journeys, event);
        leg.stage = 0;
    }
    leg.stream = from->stream;
    leg.awaited = sibling_since(intake_of(journeys, from->stream), item->strands[0].origin->source,
                                from->start);
    return move(journeys, item, leg);
}

static bool take_async_begin(struct flp_journeys *journeys, const struct flp_event *event)
{
    struct flp_live_item *item = flp_lineage_find(journeys->lineage, event->item);
    if (!item || !flp_map_find(&journeys->usage->async_spans, event->value))
        return true;
    struct flp_map_entry *entry = flp_map_insert(&journeys->async_items, event->value);
    if (!entry)
        return false;
    entry->id = event->item;
    const struct flp_leg leg = { .start = event->time,
                                 .alias = event->value,
                                 .track = event->track,
                                 .stage = event->subject,
                                 .kind = FLP_LEG_ASYNC };
    return move(journeys, item, leg);
}

static bool take_async_end(struct flp_journeys *journeys, const struct flp_event *event)
{
    struct flp_map_entry *entry = flp_map_find(&journeys->async_items, event->value);
    if (!entry)
        return true;
    struct flp_live_item *item = flp_lineage_find(journeys->lineage, entry->id);
    flp_map_remove(&journeys->async_items, entry);
    const struct flp_leg *from = whereabouts(item);
    if (!from || from->kind != FLP_LEG_ASYNC || from->alias != event->value)
        return true;
    struct flp_leg leg = leg_here(journeys, event);
    leg.stage = from->stage;
    journeys->hands.at[event->track].item = item->id;
    return move(journeys, item, leg);
}

/* When the item came in to the stage that joins it. */
static int64_t ready_since(const struct flp_leg *leg, uint32_t join_stage)
{
    int64_t ready = leg->start;
    for (int steps = 0; leg && steps < MAX_LEGS_IN_A_JOIN; steps++, leg = leg->previous) {
        if (leg->kind != FLP_LEG_IN_STREAM && leg->stage && leg->stage != join_stage)
            break;
        ready = leg->start;
        if (leg->kind == FLP_LEG_IN_STREAM)
            break;
    }
    return ready;
}

static bool count_use(struct flp_journeys *journeys, uint32_t source, bool is_repeat)
{
    const uint32_t stage = journeys->next.stage;
    struct flp_repeat_row *row = flp_keyed_get(&journeys->reuse, flp_map_pair(source, stage));
    if (!row)
        return false;
    /* An old input beside a new one of its source is an overlap, as of sound, and no shortage. */
    const bool again = journeys->join.last_source == source;
    const bool was_repeat = again && journeys->join.only_repeats;
    journeys->join.only_repeats = is_repeat && (!again || was_repeat);
    journeys->join.last_source = source;
    *row = (struct flp_repeat_row){ .source = source,
                                    .stage = stage,
                                    .uses = row->uses + !again,
                                    .repeats =
                                        row->repeats - was_repeat + journeys->join.only_repeats };
    return true;
}

/* A join waited for the input that came last. If it did not start on that one promptly, and
 * repeated another, it was waiting for the other in vain. */
static bool note_join_input(struct flp_journeys *journeys, const struct flp_event *event,
                            struct flp_live_item *parent, int64_t work_began)
{
    if (journeys->join.child != event->item)
        journeys->join = (struct flp_join){ .child = event->item, .latest = -1 };
    const uint32_t source = parent->strands[0].origin->source;
    const bool is_repeat = parent->joined && !parent->back_edge;
    parent->ready = is_repeat ? 0 : ready_since(whereabouts(parent), journeys->next.stage);
    parent->joined = true;
    const int64_t ready = is_repeat ? work_began - PROMPTLY_NS : parent->ready;
    if (ready >= journeys->join.latest) {
        journeys->join.latest = ready;
        journeys->join.awaited = parent->back_edge ? parent->back_edge : source;
    }
    return parent->back_edge || count_use(journeys, source, is_repeat);
}

/* The span that makes a child has worked on the parent since it began, whichever item it names. */
static bool prepare_derivation(struct flp_journeys *journeys, const struct flp_event *event)
{
    struct flp_live_item *parent = flp_lineage_find(journeys->lineage, event->value);
    const struct flp_leg *from = whereabouts(parent);
    journeys->next = leg_here(journeys, event);
    if (!from)
        return true;
    const struct flp_leg span = current_span(journeys, event->track);
    const bool is_in_it = from->kind == FLP_LEG_ON_TRACK && from->track == span.track &&
                          from->depth == span.depth && from->start == span.start;
    const bool takes_it_up = span.stage && span.start >= from->start && !is_in_it;
    journeys->next.stage = span.stage ? span.stage : from->stage;
    journeys->next.attended = takes_it_up || is_attended(journeys, from, parent->id, event->track);
    if (event->kind == FLP_EVENT_JOINED &&
        !note_join_input(journeys, event, parent,
                         takes_it_up || is_in_it ? span.start : event->time))
        return false;
    note_taker(journeys, from, &journeys->next);
    return !takes_it_up || move(journeys, parent, span);
}

/* Strands that the child has just inherited end in the parent's leg, and lack one of their own. */
static bool finish_derivation(struct flp_journeys *journeys, const struct flp_event *event)
{
    struct flp_live_item *child = flp_lineage_find(journeys->lineage, event->item);
    journeys->hands.at[event->track].item = event->item;
    for (uint32_t i = 0; child && i < child->strand_count; i++) {
        struct flp_leg **trail = &child->strands[i].trail;
        if (*trail && (*trail)->users > 1 &&
            !flp_trail_extend(&journeys->lineage->legs, trail, &journeys->next))
            return false;
        if (*trail && event->kind == FLP_EVENT_JOINED && journeys->join.child == event->item) {
            (*trail)->awaited = journeys->join.awaited;
            (*trail)->complete = journeys->join.latest;
        }
    }
    return true;
}

static void prepare_ending(struct flp_journeys *journeys, const struct flp_event *event)
{
    const struct flp_leg *from = whereabouts(flp_lineage_find(journeys->lineage, event->item));
    journeys->next = leg_here(journeys, event);
    journeys->next.attended = from && is_attended(journeys, from, event->item, event->track);
    if (from && from->kind == FLP_LEG_IN_STREAM && event->kind == FLP_EVENT_DROPPED)
        journeys->next.track = journeys->timelines->takers.at[from->stream].track;
}

bool flp_journeys_before(struct flp_journeys *journeys, const struct flp_event *event)
{
    if (event->kind == FLP_EVENT_DONE || event->kind == FLP_EVENT_DROPPED)
        prepare_ending(journeys, event);
    return !flp_event_is_derivation(event) || prepare_derivation(journeys, event);
}

bool flp_journeys_after(struct flp_journeys *journeys, const struct flp_event *event)
{
    switch (event->kind) {
    case FLP_EVENT_BEGIN:
    case FLP_EVENT_WORKED:
        return take_span(journeys, event);
    case FLP_EVENT_BORN:
        return take_birth(journeys, event);
    case FLP_EVENT_SENT:
        return enter_stream(journeys, event, event->subject,
                            flp_lineage_find(journeys->lineage, event->item));
    case FLP_EVENT_WAIT:
    case FLP_EVENT_RESUME:
        journeys->hands.at[event->track].pushing =
            event->kind == FLP_EVENT_WAIT && event->detail == FLP_WAIT_FULL;
        return true;
    case FLP_EVENT_END:
        return return_borrowed(journeys, event);
    case FLP_EVENT_RECEIVED:
        return take_receipt(journeys, event);
    case FLP_EVENT_ASYNC_BEGIN:
        return take_async_begin(journeys, event);
    case FLP_EVENT_ASYNC_END:
        return take_async_end(journeys, event);
    case FLP_EVENT_DERIVED:
    case FLP_EVENT_JOINED:
    case FLP_EVENT_PARTED:
        return finish_derivation(journeys, event);
    default:
        return true;
    }
}

void flp_journeys_free(struct flp_journeys *journeys)
{
    free(journeys->hands.at);
    free(journeys->intakes.at);
    flp_map_free(&journeys->async_items);
    flp_keyed_free(&journeys->reuse);
}
