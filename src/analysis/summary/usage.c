#include "analysis/summary/usage.h"

#include <stdlib.h>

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
    case FLP_WAIT_LOCK:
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

/* A thread tends to pass through its stages in the order in which it first met them. */
static bool find_share(struct flp_usage *usage, uint32_t track, uint32_t stage)
{
    size_t *next = &usage->tracks.at[track].next_share;
    struct flp_share *share = *next < usage->shares.count ? &usage->shares.at[*next] : NULL;
    if (!share || share->track != track || share->place != stage)
        share = flp_keyed_get(&usage->shares, flp_map_pair(track, stage));
    if (!share)
        return false;
    *next = (size_t)(share - usage->shares.at) + 1;
    share->track = track;
    share->place = stage;
    usage->stages.at[stage].recent_track = track + 1;
    usage->stages.at[stage].recent_share = (size_t)(share - usage->shares.at);
    return true;
}

static FLP_ALWAYS_INLINE bool remember(struct flp_timelines *timelines, uint32_t track,
                                       const struct flp_slice *slice, uint32_t busy_stage)
{
    return flp_timelines_add(timelines, track, slice) &&
           (FLP_LIKELY(timelines->stages.count == 0) || !busy_stage ||
            flp_timelines_note_stage(timelines, busy_stage, FLP_WORKING, slice->start, slice->end));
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
    if (usage->timelines && ns &&
        !remember(usage->timelines, track, slice, use == FLP_USE_BUSY ? stage : 0))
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
    return flp_histogram_add(&stage->self, span->self_ns) &&
           (FLP_LIKELY(!usage->blocks) ||
            flp_blocks_call(usage->blocks, span->stage, span->self_ns));
}

/* Its time was charged as work before its end told what kind it was. */
static FLP_COLD bool discount_setting_up(struct flp_usage *usage, uint32_t track, uint32_t stage,
                                         uint64_t ns)
{
    if (!find_share(usage, track, stage))
        return false;
    usage->shares.at[usage->stages.at[stage].recent_share].busy_ns -= ns;
    usage->tracks.at[track].ns[FLP_USE_BUSY] -= ns;
    usage->tracks.at[track].ns[FLP_USE_PAUSED] += ns;
    return true;
}

static void note_stuck(struct flp_usage *usage, uint32_t stage, int64_t ns)
{
    if (ns >= usage->faults.stuck_ns) {
        usage->faults.stuck_stage = stage;
        usage->faults.stuck_ns = ns;
    }
}

/* A thread that is waiting is not stuck itself: it has nothing to do, or another is. */
const struct flp_span *flp_usage_span_in_hand(const struct flp_activity *activity)
{
    const bool is_occupied =
        !activity->waiting || use_of_wait(activity->wait_reason) == FLP_USE_BUSY;
    return is_occupied ? flp_activity_top(activity) : NULL;
}

static void end_track(struct flp_usage *usage, struct flp_activity *activity, int64_t time)
{
    usage->faults.unfinished += activity->open.count;
    const struct flp_span *span = flp_usage_span_in_hand(activity);
    if (span)
        note_stuck(usage, span->stage, time - activity->cursor);
    flp_activity_interrupt(activity, time);
    free(activity->open.at);
    activity->open.at = NULL;
    activity->open.capacity = 0;
}

/* An idle thread with a request out is no idle consumer, so the timeline marks the change. The
 * cursor stays, since the thread may yet tell of that time. */
static bool set_offloaded(struct flp_usage *usage, uint32_t track, uint32_t stage, int64_t time)
{
    struct flp_activity *activity = &usage->tracks.at[track].activity;
    struct flp_slice slice = flp_activity_current(activity, time);
    slice.start = activity->cursor;
    const bool shows = usage->timelines && stage != activity->offloaded && slice.doing == FLP_IDLE;
    activity->offloaded = stage;
    return !shows || flp_timelines_add(usage->timelines, track, &slice);
}

static bool begin_async(struct flp_usage *usage, const struct flp_event *event)
{
    if (!flp_async_can_begin(&usage->async_spans, event)) {
        usage->faults.unfinished++;
        return true;
    }
    usage->tracks.at[event->track].async_open++;
    return flp_async_open(&usage->async_spans, event, &usage->stages.at[event->subject].async) &&
           set_offloaded(usage, event->track, event->subject, event->time);
}

static bool end_async(struct flp_usage *usage, const struct flp_event *event)
{
    struct flp_async_span span;
    if (!flp_async_close(&usage->async_spans, event, &span))
        return true;
    flp_occupancy_leave(&usage->stages.at[span.stage].async, event->time);
    if (--usage->tracks.at[span.track].async_open == 0 &&
        !set_offloaded(usage, span.track, 0, event->time))
        return false;
    const struct flp_span call = { .self_ns = (uint64_t)(event->time - span.start),
                                   .stage = span.stage };
    return event->time < span.start || count_span(usage, &call);
}

static FLP_ALWAYS_INLINE bool take_step(struct flp_usage *usage, const struct flp_event *event,
                                        uint32_t kind)
{
    struct flp_event known = *event;
    known.kind = kind; /* a constant, so that only this kind's code is compiled in */
    struct flp_activity_step step;
    if (!flp_activity_apply(&usage->tracks.at[event->track].activity, &known, &step))
        return false;
    if (kind == FLP_EVENT_WORKED)
        usage->last_retold = step.closed;
    usage->faults.stray_ends += step.outcome == FLP_SPAN_STRAY_END;
    usage->faults.too_deep += step.outcome == FLP_SPAN_TOO_DEEP;
    return charge(usage, event->track, &step.slice) &&
           (kind != FLP_EVENT_WORKED || charge(usage, event->track, &step.retold)) &&
           (step.outcome != FLP_SPAN_CLOSED || count_span(usage, &step.closed)) &&
           (FLP_LIKELY(step.closed.kind != FLP_SPAN_OPEN) ||
            discount_setting_up(usage, event->track, step.closed.stage, step.closed.self_ns));
}

static bool take_other(struct flp_usage *usage, const struct flp_event *event)
{
    switch (event->kind) {
    case FLP_EVENT_ASYNC_BEGIN:
        return begin_async(usage, event);
    case FLP_EVENT_ASYNC_END:
        return end_async(usage, event);
    case FLP_EVENT_BORN:
        usage->tracks.at[event->track].gives_birth = true;
        return true;
    case FLP_EVENT_UNTIMED:
        usage->stages.at[event->subject].untimed[FLP_MIN(event->detail, FLP_SPAN_CLOSE)]++;
        return true;
    case FLP_EVENT_READY:
        return !usage->timelines || usage->timelines->stages.count == 0 ||
               flp_timelines_note_stage(usage->timelines, event->subject, FLP_WAITING, 0,
                                        event->time);
    case FLP_EVENT_TRACK_END:
        usage->tracks.at[event->track].ended = event->time;
        end_track(usage, &usage->tracks.at[event->track].activity, event->time);
        return true;
    case FLP_EVENT_BREAK:
        usage->era++;
        usage->era_start = event->time;
        return true;
    case FLP_EVENT_WORKED:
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
        bool ok;
        if (event->kind == FLP_EVENT_BEGIN)
            ok = take_step(usage, event, FLP_EVENT_BEGIN);
        else if (event->kind == FLP_EVENT_END)
            ok = take_step(usage, event, FLP_EVENT_END);
        else if (event->kind == FLP_EVENT_WAIT)
            ok = take_step(usage, event, FLP_EVENT_WAIT);
        else if (event->kind == FLP_EVENT_RESUME)
            ok = take_step(usage, event, FLP_EVENT_RESUME);
        else if (event->kind == FLP_EVENT_NODE || event->kind == FLP_EVENT_LINK)
            continue;
        else
            return take_other(usage, event) ? i + 1 : 0;
        if (!ok)
            return 0;
    }
    return count;
}

void flp_usage_finish(struct flp_usage *usage, int64_t time)
{
    for (size_t i = 0; i < usage->tracks.count; i++)
        if (usage->tracks.at[i].era == usage->era)
            end_track(usage, &usage->tracks.at[i].activity, time);
    usage->faults.unfinished += usage->async_spans.count;
}

void flp_usage_free(struct flp_usage *usage)
{
    for (size_t i = 0; i < usage->stages.count; i++)
        flp_histogram_free(&usage->stages.at[i].self);
    for (size_t i = 0; i < usage->tracks.count; i++)
        free(usage->tracks.at[i].activity.open.at);
    free(usage->stages.at);
    free(usage->tracks.at);
    flp_keyed_free(&usage->shares);
    flp_map_free_pointers(&usage->async_spans);
}
