#include "model/walk.h"

#include <stdlib.h>

void flp_walk_reach(struct flp_walk *walk, int64_t time)
{
    if (!walk->started)
        walk->origin = walk->last_break = time;
    walk->started = true;
    walk->now = time;
}

static bool open_span(struct flp_walk *walk, const struct flp_event *event, enum flp_stop_role role,
                      int64_t start)
{
    const bool is_async = role == FLP_STOP_ASYNC_SPAN;
    walk->opened = (struct flp_stop){
        .start = start,
        .item = event->item,
        .serial = ++walk->serial,
        .role = role,
        .track = event->track,
        .place = event->subject,
        .detail = is_async ? FLP_SPAN_PROCESS : FLP_MIN(event->detail, FLP_SPAN_CLOSE),
    };
    const struct flp_stop *parent = flp_walk_innermost(&walk->tracks.at[event->track]);
    return walk->listener->opened(walk->listener, &walk->opened, is_async ? NULL : parent);
}

static bool close_innermost(struct flp_walk *walk, struct flp_walk_track *track, int64_t end,
                            int64_t self_ns)
{
    track->closed = track->open.at[--track->open.count];
    return walk->listener->closed(walk->listener, &track->closed, end, self_ns);
}

static bool tell_if_wait(struct flp_walk *walk, uint32_t id, const struct flp_slice *slice)
{
    return slice->doing != FLP_WAITING || slice->start == slice->end ||
           walk->listener->waited(walk->listener, id, slice,
                                  flp_walk_innermost(&walk->tracks.at[id]));
}

static bool tell_gap(struct flp_walk *walk, uint32_t id, int64_t end, int64_t lost)
{
    struct flp_walk_track *track = &walk->tracks.at[id];
    const int64_t start = track->in_gap ? track->activity.cursor : end;
    track->in_gap = false;
    return !walk->listener->gap || walk->listener->gap(walk->listener, id, start, end, lost);
}

/* Ends whatever is under way on the track, which is known no further than `time`. */
static bool cut_off(struct flp_walk *walk, uint32_t id, int64_t time)
{
    struct flp_walk_track *track = &walk->tracks.at[id];
    const struct flp_slice rest = flp_activity_current(&track->activity, time);
    bool ok = tell_if_wait(walk, id, &rest);
    while (ok && track->open.count)
        ok = close_innermost(walk, track, time, FLP_UNKNOWN);
    ok = ok && (!track->in_gap || tell_gap(walk, id, time, FLP_UNKNOWN));
    flp_activity_interrupt(&track->activity, time);
    track->closed.role = FLP_STOP_NONE;
    track->just_retold = false;
    return ok;
}

static bool cut_off_all(struct flp_walk *walk)
{
    bool ok = true;
    for (size_t i = 0; ok && i < walk->awake.count; i++) {
        walk->tracks.at[walk->awake.at[i]].awake = false;
        ok = cut_off(walk, walk->awake.at[i], walk->now);
    }
    walk->awake.count = 0;
    walk->last_break = walk->now;
    return ok;
}

static bool begin_gap(struct flp_walk *walk, const struct flp_event *event)
{
    const bool ok = cut_off(walk, event->track, event->time);
    walk->tracks.at[event->track].in_gap = true;
    return ok && flp_map_insert(&walk->had_gaps, flp_map_pair(0, event->track));
}

static bool end_every_gap(struct flp_walk *walk, int64_t time)
{
    bool ok = true;
    for (size_t i = 0; ok && i < walk->had_gaps.capacity; i++) {
        const uint32_t id = (uint32_t)walk->had_gaps.slots[i].key;
        ok = !id || !walk->tracks.at[id].in_gap || cut_off(walk, id, time);
    }
    flp_map_free(&walk->had_gaps);
    return ok;
}

static bool end_gap(struct flp_walk *walk, const struct flp_event *event)
{
    const int64_t lost = (int64_t)FLP_MIN(event->value, INT64_MAX);
    const bool was_in_gap = walk->tracks.at[event->track].in_gap;
    return (!was_in_gap || tell_gap(walk, event->track, event->time, lost)) &&
           cut_off(walk, event->track, event->time) &&
           (was_in_gap || !lost || tell_gap(walk, event->track, event->time, lost)) &&
           (event->track || end_every_gap(walk, event->time));
}

static bool end_track(struct flp_walk *walk, const struct flp_event *event)
{
    const bool ok = cut_off(walk, event->track, event->time);
    struct flp_walk_track *track = &walk->tracks.at[event->track];
    free(track->open.at);
    free(track->activity.open.at);
    *track = (struct flp_walk_track){ .activity.cursor = event->time, .awake = true };
    return ok;
}

static bool take_step(struct flp_walk *walk, const struct flp_event *event)
{
    struct flp_walk_track *track = &walk->tracks.at[event->track];
    struct flp_activity_step step;
    if (track->in_gap && !tell_gap(walk, event->track, track->activity.cursor, FLP_UNKNOWN))
        return false;
    if (!flp_activity_apply(&track->activity, event, &step) ||
        !tell_if_wait(walk, event->track, &step.slice))
        return false;
    track->just_retold = event->kind == FLP_EVENT_WORKED;
    if (track->just_retold || track->activity.open.count > track->open.count) {
        if (!flp_array_reserve(&track->open, track->open.count + 1) ||
            !open_span(walk, event, FLP_STOP_SPAN, step.slice.end))
            return false;
        track->open.at[track->open.count++] = walk->opened;
    }
    return step.outcome != FLP_SPAN_CLOSED ||
           close_innermost(walk, track, event->time, (int64_t)step.closed.self_ns);
}

static bool take_untimed(struct flp_walk *walk, const struct flp_event *event)
{
    const bool ok = open_span(walk, event, FLP_STOP_UNTIMED_SPAN, event->time);
    walk->tracks.at[event->track].closed = walk->opened;
    walk->tracks.at[event->track].just_retold = true;
    return ok;
}

static bool begin_async(struct flp_walk *walk, const struct flp_event *event)
{
    if (event->value == 0 || walk->async_spans.count >= FLP_MAX_OPEN_ASYNC_SPANS ||
        flp_map_find(&walk->async_spans, event->value))
        return true;
    struct flp_stop *span = malloc(sizeof *span);
    struct flp_map_entry *entry = span && open_span(walk, event, FLP_STOP_ASYNC_SPAN, event->time)
                                      ? flp_map_insert(&walk->async_spans, event->value)
                                      : NULL;
    if (!entry) {
        free(span);
        return false;
    }
    *span = walk->opened;
    entry->pointer = span;
    return true;
}

static bool end_async(struct flp_walk *walk, const struct flp_event *event)
{
    struct flp_map_entry *entry = flp_map_find(&walk->async_spans, event->value);
    if (!entry)
        return true;
    const struct flp_stop span = *(struct flp_stop *)entry->pointer;
    free(entry->pointer);
    flp_map_remove(&walk->async_spans, entry);
    return walk->listener->closed(walk->listener, &span, event->time, event->time - span.start);
}

static bool wake(struct flp_walk *walk, uint32_t id)
{
    struct flp_walk_track *track = flp_array_slot(&walk->tracks, id);
    if (!track || track->awake)
        return track != NULL;
    if (!flp_array_add(&walk->awake, id))
        return false;
    track->awake = true;
    track->activity.cursor = walk->last_break;
    return true;
}

bool flp_walk_take(struct flp_walk *walk, const struct flp_event *event)
{
    flp_walk_reach(walk, event->time);
    walk->opened.role = FLP_STOP_NONE;
    if (!wake(walk, event->track))
        return false;
    switch (event->kind) {
    case FLP_EVENT_BEGIN:
    case FLP_EVENT_END:
    case FLP_EVENT_WORKED:
    case FLP_EVENT_WAIT:
    case FLP_EVENT_RESUME:
    case FLP_EVENT_WAITED:
        return take_step(walk, event);
    case FLP_EVENT_UNTIMED:
        return take_untimed(walk, event);
    case FLP_EVENT_ASYNC_BEGIN:
        return begin_async(walk, event);
    case FLP_EVENT_ASYNC_END:
        return end_async(walk, event);
    case FLP_EVENT_GAP_BEGIN:
        return begin_gap(walk, event);
    case FLP_EVENT_GAP_END:
        return end_gap(walk, event);
    case FLP_EVENT_TRACK_END:
        return end_track(walk, event);
    case FLP_EVENT_BREAK:
        return cut_off_all(walk);
    default:
        return true;
    }
}

bool flp_walk_finish(struct flp_walk *walk)
{
    bool ok = cut_off_all(walk);
    for (size_t i = 0; ok && i < walk->async_spans.capacity; i++)
        if (walk->async_spans.slots[i].key)
            ok = walk->listener->closed(walk->listener, walk->async_spans.slots[i].pointer,
                                        walk->now, FLP_UNKNOWN);
    return ok;
}

void flp_walk_free(struct flp_walk *walk)
{
    for (size_t i = 0; i < walk->tracks.count; i++) {
        free(walk->tracks.at[i].open.at);
        free(walk->tracks.at[i].activity.open.at);
    }
    free(walk->tracks.at);
    free(walk->awake.at);
    flp_map_free_pointers(&walk->async_spans);
    flp_map_free(&walk->had_gaps);
}
