#include "analysis/usage.h"

#include <stdlib.h>

/* More are counted as unfinished at once, so that missing ends cannot use up the memory. */
#define MAX_OPEN_ASYNC_SPANS 100000

void flp_usage_start(struct flp_usage *usage, int64_t time)
{
    usage->era = 1;
    usage->era_start = time;
}

static enum flp_use use_of_wait(uint32_t reason)
{
    switch (reason) {
    case FLP_WAIT_FULL:
    case FLP_WAIT_POOL:
        return FLP_USE_BLOCKED;
    case FLP_WAIT_CLOCK:
        return FLP_USE_PACED;
    case FLP_WAIT_EMPTY:
    case FLP_WAIT_JOIN:
        return FLP_USE_IDLE;
    case FLP_WAIT_PAUSED:
        return FLP_USE_PAUSED;
    default:
        return FLP_USE_BUSY;
    }
}

static bool find_share(struct flp_usage *usage, uint32_t track, uint32_t stage)
{
    struct flp_share *share = flp_keyed_get(&usage->shares, flp_map_pair(track, stage));
    if (!share)
        return false;
    share->track = track;
    share->place = stage;
    usage->stages.at[stage].recent_track = track + 1;
    usage->stages.at[stage].recent_share = (size_t)(share - usage->shares.at);
    return true;
}

static FLP_ALWAYS_INLINE bool charge(struct flp_usage *usage, uint32_t track,
                                     const struct flp_slice *slice)
{
    const uint64_t ns = (uint64_t)(slice->end - slice->start);
    enum flp_use use = slice->doing == FLP_WORKING ? FLP_USE_BUSY : FLP_USE_IDLE;
    uint32_t stage = slice->stage;
    if (slice->doing == FLP_WAITING) {
        use = use_of_wait(slice->reason);
        stage = stage ? stage : slice->on;
        use = use == FLP_USE_BUSY && !stage ? FLP_USE_IDLE : use;
    }
    if (usage->timelines && ns && !flp_timelines_add(usage->timelines, track, slice))
        return false;
    usage->tracks.at[track].ns[use] += ns;
    if (use != FLP_USE_BUSY && use != FLP_USE_BLOCKED)
        return true;
    const uint32_t place = use == FLP_USE_BUSY ? stage : slice->on;
    if (usage->stages.at[place].recent_track != track + 1 && !find_share(usage, track, place))
        return false;
    struct flp_share *share = &usage->shares.at[usage->stages.at[place].recent_share];
    *(use == FLP_USE_BUSY ? &share->busy_ns : &share->blocked_ns) += ns;
    return true;
}

static FLP_ALWAYS_INLINE bool count_span(struct flp_usage *usage, const struct flp_span *span)
{
    struct flp_stage_usage *stage = &usage->stages.at[span->stage];
    usage->spans++;
    if (FLP_UNLIKELY(span->kind != FLP_SPAN_PROCESS)) {
        uint64_t *ns = span->kind == FLP_SPAN_OPEN ? &stage->open_ns : &stage->close_ns;
        *ns = flp_add_saturating(*ns, span->self_ns);
        return true;
    }
    stage->total_ns = flp_add_saturating(stage->total_ns, span->self_ns + span->nested_ns);
    return flp_histogram_add(&stage->self, span->self_ns);
}

static void count_unfinished(struct flp_usage *usage, const struct flp_span *span, int64_t time)
{
    usage->faults.unfinished++;
    if (time - span->start >= usage->faults.longest_unfinished_ns) {
        usage->faults.longest_unfinished = span->stage;
        usage->faults.longest_unfinished_ns = time - span->start;
    }
}

/* The innermost span is the one that the thread was stuck in, if it was stuck. */
static void end_track(struct flp_usage *usage, struct flp_activity *activity, int64_t time)
{
    if (activity->open.count) {
        usage->faults.unfinished += activity->open.count - 1;
        count_unfinished(usage, flp_activity_top(activity), time);
    }
    flp_activity_interrupt(activity, time);
    free(activity->open.at);
    activity->open.at = NULL;
    activity->open.capacity = 0;
}

static bool begin_async(struct flp_usage *usage, const struct flp_event *event)
{
    const struct flp_span begun = { .start = event->time, .stage = event->subject };
    if (usage->async_spans.count >= MAX_OPEN_ASYNC_SPANS || event->value == 0 ||
        flp_map_find(&usage->async_spans, event->value)) {
        count_unfinished(usage, &begun, event->time);
        return true;
    }
    struct flp_span *span = malloc(sizeof *span);
    struct flp_map_entry *entry = span ? flp_map_insert(&usage->async_spans, event->value) : NULL;
    if (!entry) {
        free(span);
        return false;
    }
    *span = begun;
    entry->pointer = span;
    struct flp_stage_usage *stage = &usage->stages.at[event->subject];
    if (stage->async.open++ == 0)
        stage->async.since = event->time;
    return true;
}

static bool end_async(struct flp_usage *usage, const struct flp_event *event)
{
    struct flp_map_entry *entry = flp_map_find(&usage->async_spans, event->value);
    if (!entry)
        return true;
    struct flp_span span = *(struct flp_span *)entry->pointer;
    free(entry->pointer);
    flp_map_remove(&usage->async_spans, entry);
    struct flp_stage_usage *stage = &usage->stages.at[span.stage];
    stage->async.open--;
    stage->async.ns += (uint64_t)FLP_MAX(event->time - stage->async.since, 0);
    stage->async.since = event->time;
    span.self_ns = (uint64_t)(event->time - span.start);
    return event->time < span.start || count_span(usage, &span);
}

static FLP_ALWAYS_INLINE bool take_step(struct flp_usage *usage, const struct flp_event *event,
                                        uint32_t kind)
{
    struct flp_event known = *event;
    known.kind = kind; /* a constant, so that only this kind's code is compiled in */
    struct flp_step step;
    if (!flp_activity_apply(&usage->tracks.at[event->track].activity, &known, &step))
        return false;
    if (kind == FLP_EVENT_WORKED)
        usage->last_retold = step.closed;
    usage->faults.stray_ends += step.outcome == FLP_SPAN_STRAY_END;
    usage->faults.too_deep += step.outcome == FLP_SPAN_TOO_DEEP;
    return charge(usage, event->track, &step.slice) &&
           (kind != FLP_EVENT_WORKED || charge(usage, event->track, &step.retold)) &&
           (step.outcome != FLP_SPAN_CLOSED || count_span(usage, &step.closed));
}

static bool take_other(struct flp_usage *usage, const struct flp_event *event)
{
    switch (event->kind) {
    case FLP_EVENT_ASYNC_BEGIN:
        return begin_async(usage, event);
    case FLP_EVENT_ASYNC_END:
        return end_async(usage, event);
    case FLP_EVENT_TRACK_END:
        end_track(usage, &usage->tracks.at[event->track].activity, event->time);
        return true;
    case FLP_EVENT_BREAK:
        usage->era++;
        usage->era_start = event->time;
        return true;
    case FLP_EVENT_WORKED:
    case FLP_EVENT_WAIT:
    case FLP_EVENT_RESUME:
    case FLP_EVENT_WAITED:
    case FLP_EVENT_GAP_BEGIN:
    case FLP_EVENT_GAP_END:
        return take_step(usage, event, event->kind);
    default:
        return true;
    }
}

static void catch_up(const struct flp_usage *usage, struct flp_track_usage *track)
{
    flp_activity_interrupt(&track->activity, usage->era_start);
    track->activity.interrupted = usage->era > 1;
    track->era = usage->era;
}

size_t flp_usage_take(struct flp_usage *usage, const struct flp_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct flp_event *event = &events[i];
        struct flp_track_usage *track = &usage->tracks.at[event->track];
        if (FLP_UNLIKELY(track->era != usage->era) && event->kind != FLP_EVENT_BREAK)
            catch_up(usage, track);
        track->handles_items |= event->item != 0;
        if (event->kind != FLP_EVENT_BEGIN && event->kind != FLP_EVENT_END)
            return take_other(usage, event) ? i + 1 : 0;
        if (!(event->kind == FLP_EVENT_BEGIN ? take_step(usage, event, FLP_EVENT_BEGIN)
                                             : take_step(usage, event, FLP_EVENT_END)))
            return 0;
    }
    return count;
}

void flp_usage_finish(struct flp_usage *usage, int64_t time)
{
    for (size_t i = 0; i < usage->tracks.count; i++)
        if (usage->tracks.at[i].era == usage->era)
            end_track(usage, &usage->tracks.at[i].activity, time);
    for (size_t i = 0; i < usage->async_spans.capacity; i++)
        if (usage->async_spans.slots[i].key)
            count_unfinished(usage, usage->async_spans.slots[i].pointer, time);
}

void flp_usage_free(struct flp_usage *usage)
{
    for (size_t i = 0; i < usage->stages.count; i++)
        flp_histogram_free(&usage->stages.at[i].self);
    for (size_t i = 0; i < usage->tracks.count; i++)
        free(usage->tracks.at[i].activity.open.at);
    for (size_t i = 0; i < usage->async_spans.capacity; i++)
        free(usage->async_spans.slots[i].pointer);
    free(usage->stages.at);
    free(usage->tracks.at);
    flp_keyed_free(&usage->shares);
    flp_map_free(&usage->async_spans);
}
