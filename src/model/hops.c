#include "model/hops.h"

#include <stdlib.h>

/* Beyond this the items that moved longest ago are forgotten, since some never end. */
#define MAX_STOPS_HELD 200000
#define MAX_STOPS_PER_ITEM 4096

/* An item has several stops between a join and its next span: one for each parent. */
struct whereabouts {
    uint64_t move;
    uint64_t received_in; /* a span's serial, or 0 */
    size_t count, capacity;
    struct flp_stop stops[];
};

static struct whereabouts *find(const struct flp_hops *hops, flp_item item)
{
    const struct flp_map_entry *entry = flp_map_find(&hops->items, item);
    return entry ? entry->pointer : NULL;
}

static bool is_at(const struct whereabouts *item, const struct flp_stop *span)
{
    return item && item->count == 1 && span->serial && item->stops[0].serial == span->serial;
}

static void forget_entry(struct flp_hops *hops, struct flp_map_entry *entry)
{
    hops->stops_held -= ((struct whereabouts *)entry->pointer)->count;
    free(entry->pointer);
    flp_map_remove(&hops->items, entry);
}

static void forget(struct flp_hops *hops, flp_item item)
{
    struct flp_map_entry *entry = flp_map_find(&hops->items, item);
    if (entry)
        forget_entry(hops, entry);
}

static void forget_older_half(struct flp_hops *hops)
{
    while (hops->stops_held > MAX_STOPS_HELD / 2) {
        hops->oldest_move += (hops->moves - hops->oldest_move) / 4 + 1;
        for (size_t i = 0; i < hops->items.capacity; i++) {
            struct flp_map_entry *entry = &hops->items.slots[i];
            while (entry->key && ((struct whereabouts *)entry->pointer)->move < hops->oldest_move)
                forget_entry(hops, entry);
        }
    }
}

static bool add_stop(struct flp_hops *hops, flp_item id, struct flp_stop stop)
{
    struct flp_map_entry *entry = flp_map_insert(&hops->items, id);
    if (!entry)
        return false;
    struct whereabouts *item = entry->pointer;
    const size_t count = item ? item->count : 0;
    if (count == MAX_STOPS_PER_ITEM)
        return true;
    if (!item || count == item->capacity) {
        const size_t capacity = FLP_MAX(count * 2, 1);
        item = realloc(item, sizeof *item + capacity * sizeof stop);
        if (!item)
            return false;
        item->capacity = capacity;
        entry->pointer = item;
    }
    item->stops[count] = stop;
    item->count = count + 1;
    item->move = ++hops->moves;
    item->received_in = 0;
    hops->stops_held++;
    return true;
}

/* After a join, that of the first parent. */
static uint32_t source_of(const struct whereabouts *item)
{
    return item && item->count ? item->stops[0].source : 0;
}

static bool place(struct flp_hops *hops, flp_item id, struct flp_stop stop, uint32_t source)
{
    stop.source = source;
    struct whereabouts *item = find(hops, id);
    if (item) {
        hops->stops_held -= item->count;
        item->count = 0;
    }
    return add_stop(hops, id, stop);
}

static bool move(struct flp_hops *hops, flp_item id, const struct flp_stop *to)
{
    const struct whereabouts *item = find(hops, id);
    for (size_t i = 0; item && i < item->count; i++)
        if ((!to->serial || item->stops[i].serial != to->serial) &&
            !hops->hopped(hops->context, &item->stops[i], to))
            return false;
    return place(hops, id, *to, source_of(item));
}

static struct flp_stop point(const struct flp_event *event, enum flp_stop_role role)
{
    return (struct flp_stop){ .start = event->time,
                              .item = event->item,
                              .role = role,
                              .track = event->track,
                              .place = event->subject };
}

static bool announce(struct flp_hops *hops, struct flp_stop *point)
{
    return !hops->marked || hops->marked(hops->context, point);
}

/* A source hands an item on either inside its span or just after it. */
static bool take_birth(struct flp_hops *hops, const struct flp_walk_track *track,
                       const struct flp_event *event)
{
    const struct flp_stop *open = flp_walk_innermost(track);
    if (open && open->place == event->subject)
        return place(hops, event->item, *open, event->subject);
    if (track->closed.role && track->closed.place == event->subject)
        return place(hops, event->item, track->closed, event->subject);
    struct flp_stop birth = point(event, FLP_STOP_BIRTH);
    return announce(hops, &birth) && place(hops, event->item, birth, event->subject);
}

/* Whether `span`, in which something is derived from `parent`, is what works on that parent. One
 * that names no item does, unless it merely surrounds the span that did. */
static bool works_on(const struct flp_stop *span, const struct whereabouts *parent)
{
    const struct flp_stop *last = &parent->stops[parent->count - 1];
    return is_at(parent, span) || parent->received_in == span->serial ||
           (span->item == 0 && (last->track != span->track || last->start < span->start));
}

/* A span names one item at most, so a join's other parents show up in it only now. */
static bool gather(struct flp_hops *hops, const struct flp_event *event,
                   const struct flp_stop *span)
{
    const struct whereabouts *child = find(hops, event->item);
    const uint32_t source = source_of(child ? child : find(hops, event->value));
    for (size_t i = 0; child && !is_at(child, span) && i < child->count; i++)
        if (child->stops[i].item != event->item && find(hops, child->stops[i].item) &&
            !move(hops, child->stops[i].item, span))
            return false;
    return move(hops, event->value, span) && place(hops, event->item, *span, source);
}

static bool take_derivation(struct flp_hops *hops, const struct flp_walk_track *track,
                            const struct flp_event *event)
{
    const struct whereabouts *parent = find(hops, event->value);
    if (!parent || event->value == event->item)
        return true;
    const struct flp_stop *span = flp_walk_working(track);
    if (span && (works_on(span, parent) || is_at(find(hops, event->item), span)))
        return gather(hops, event, span);
    for (size_t i = 0; i < parent->count; i++) {
        struct flp_stop inherited = parent->stops[i];
        inherited.item = event->value;
        if (!add_stop(hops, event->item, inherited))
            return false;
    }
    return true;
}

static void take_receipt(struct flp_hops *hops, const struct flp_walk_track *track, flp_item id)
{
    const struct flp_stop *span = flp_walk_working(track);
    struct whereabouts *item = find(hops, id);
    if (item && span)
        item->received_in = span->serial;
}

/* A span that took the item in and now parts with it has worked on it, named or not. */
static bool take_parting(struct flp_hops *hops, const struct flp_walk_track *track, flp_item id)
{
    const struct flp_stop *span = flp_walk_working(track);
    const struct whereabouts *item = find(hops, id);
    return !item || !span || item->received_in != span->serial || move(hops, id, span);
}

static bool end_at(struct flp_hops *hops, const struct flp_event *event, enum flp_stop_role role)
{
    struct flp_stop ending = point(event, role);
    ending.detail = role == FLP_STOP_DROP ? flp_catalog_drop_reason(hops->catalog, event) : 0;
    return announce(hops, &ending) && (!event->item || move(hops, event->item, &ending));
}

static bool take_arrival(struct flp_hops *hops, const struct flp_walk_track *track,
                         const struct flp_event *event)
{
    const struct whereabouts *item = find(hops, event->item);
    if (item && item->count == 1 && item->stops[0].serial && item->stops[0].place == event->subject)
        return true;
    const struct flp_stop *open = flp_walk_innermost(track);
    return open && open->place == event->subject ? move(hops, event->item, open)
                                                 : end_at(hops, event, FLP_STOP_ARRIVAL);
}

static bool follow(struct flp_hops *hops, const struct flp_walk *walk,
                   const struct flp_event *event)
{
    const struct flp_walk_track *track = &walk->tracks.at[event->track];
    if (walk->opened.role)
        return move(hops, event->item, &walk->opened);
    if (flp_event_is_derivation(event))
        return take_derivation(hops, track, event);
    struct flp_stop stream = point(event, FLP_STOP_STREAM);
    switch (event->kind) {
    case FLP_EVENT_BORN:
        return take_birth(hops, track, event);
    case FLP_EVENT_SENT:
        if (flp_event_sends_notice(event)) {
            forget(hops, event->item);
            return true;
        }
        return take_parting(hops, track, event->item) &&
               (!hops->stops_at_streams ||
                (announce(hops, &stream) && move(hops, event->item, &stream)));
    case FLP_EVENT_RELEASED:
        return take_parting(hops, track, event->item);
    case FLP_EVENT_RECEIVED:
        take_receipt(hops, track, event->item);
        return true;
    case FLP_EVENT_DONE:
        return take_arrival(hops, track, event);
    default:
        return true;
    }
}

bool flp_hops_take(struct flp_hops *hops, const struct flp_walk *walk,
                   const struct flp_event *event)
{
    if (event->kind == FLP_EVENT_DROPPED ? !end_at(hops, event, FLP_STOP_DROP)
                                         : event->item && !follow(hops, walk, event))
        return false;
    if (flp_event_ends_item(event))
        forget(hops, event->item);
    if (hops->stops_held > MAX_STOPS_HELD)
        forget_older_half(hops);
    return true;
}

const struct flp_stop *flp_hops_last_stop(const struct flp_hops *hops, flp_item id)
{
    const struct whereabouts *item = find(hops, id);
    return item && item->count ? &item->stops[0] : NULL;
}

void flp_hops_free(struct flp_hops *hops)
{
    flp_map_free_pointers(&hops->items);
}
