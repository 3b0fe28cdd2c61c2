/* What a track is doing: turns its span and wait events into slices of time that tile it.
 * Inline, since every analysis runs it on nearly every event. */
#ifndef FLP_MODEL_ACTIVITY_H
#define FLP_MODEL_ACTIVITY_H

#include "base/array.h"
#include "model/event.h"

/* Spans beyond these are left out, so that a missing flp_end() cannot use up the memory. */
#define FLP_MAX_SPAN_DEPTH 4096
#define FLP_MAX_OPEN_ASYNC_SPANS 100000

enum flp_doing { FLP_IDLE, FLP_WORKING, FLP_WAITING };

struct flp_slice {
    int64_t start, end;
    flp_item item;   /* the owner of the innermost open span */
    uint32_t depth;  /* how many are open */
    uint32_t doing;  /* enum flp_doing */
    uint32_t stage;  /* of the innermost open span, or 0 */
    uint32_t reason; /* of a wait */
    uint32_t on; /* what it waits on; or else a stage that has an asynchronous span of its open */
};

/* Neither `self_ns` nor `nested_ns` includes waiting. */
struct flp_span {
    int64_t start;
    int64_t reached; /* its start, or the end of the last span inside it that named an item */
    uint64_t self_ns, nested_ns;
    flp_item item;
    flp_item owner; /* its item, or else that of the nearest span around it that has one */
    uint32_t stage, kind;
};

struct flp_activity {
    int64_t cursor; /* where the last slice ended */
    int64_t
        unseen_until; /* it seems idle before this, but was in a span or wait that began unseen */
    FLP_ARRAY(struct flp_span) open;
    size_t too_deep; /* open spans beyond the limit */
    uint32_t wait_reason, wait_on;
    uint32_t offloaded; /* its owner keeps this at that stage, or 0 */
    bool waiting;
    bool started;     /* false while the time before the cursor is not known */
    bool interrupted; /* so an end may have lost its beginning */
};

enum flp_span_outcome { FLP_NO_SPAN, FLP_SPAN_CLOSED, FLP_SPAN_STRAY_END, FLP_SPAN_TOO_DEEP };

/* What one event did. A slice is empty if its ends are equal. */
struct flp_activity_step {
    struct flp_slice slice;
    struct flp_slice retold; /* follows `slice`: the span of FLP_EVENT_WORKED */
    enum flp_span_outcome outcome;
    struct flp_span closed;
};

static inline struct flp_span *flp_activity_top(const struct flp_activity *activity)
{
    return activity->open.count ? &activity->open.at[activity->open.count - 1] : NULL;
}

/* The slice from the cursor to `time`, as things stand. */
static FLP_ALWAYS_INLINE struct flp_slice flp_activity_current(const struct flp_activity *activity,
                                                               int64_t time)
{
    const struct flp_span *top = flp_activity_top(activity);
    return (struct flp_slice){
        .start = activity->started ? activity->cursor : time,
        .end = time,
        .item = top ? top->owner : 0,
        .depth = (uint32_t)activity->open.count,
        .doing = activity->waiting ? FLP_WAITING
                 : top             ? FLP_WORKING
                                   : FLP_IDLE,
        .stage = top ? top->stage : 0,
        .reason = activity->wait_reason,
        .on = activity->waiting ? activity->wait_on : activity->offloaded,
    };
}

/* Closes the current slice at `time`, and any wait with it. */
static FLP_ALWAYS_INLINE struct flp_slice flp_activity_advance(struct flp_activity *activity,
                                                               int64_t time)
{
    const struct flp_slice slice = flp_activity_current(activity, time);
    if (slice.doing == FLP_WORKING)
        flp_activity_top(activity)->self_ns += (uint64_t)(slice.end - slice.start);
    activity->cursor = time;
    activity->started = true;
    activity->waiting = false;
    return slice;
}

static FLP_ALWAYS_INLINE void flp_activity_close(struct flp_activity *activity,
                                                 struct flp_span span,
                                                 struct flp_activity_step *step)
{
    struct flp_span *parent = flp_activity_top(activity);
    if (parent) {
        parent->nested_ns += span.self_ns + span.nested_ns;
        parent->reached = span.item ? activity->cursor : parent->reached;
    }
    step->closed = span;
    step->outcome = FLP_SPAN_CLOSED;
}

/* `around` is the slice that the span interrupts. In place, since gcc copies a returned struct
 * with wide loads, which stall on the narrow stores that built it. */
static FLP_ALWAYS_INLINE void flp_span_init(struct flp_span *span, const struct flp_event *event,
                                            const struct flp_slice *around)
{
    *span = (struct flp_span){
        .start = around->end,
        .reached = around->end,
        .item = event->item,
        .owner = event->item ? event->item : around->item,
        .stage = event->subject,
        .kind = event->detail,
    };
}

/* Fails only for want of memory. */
static FLP_ALWAYS_INLINE bool flp_activity_begin(struct flp_activity *activity,
                                                 const struct flp_event *event,
                                                 struct flp_activity_step *step)
{
    step->slice = flp_activity_advance(activity, event->time);
    if (FLP_UNLIKELY(activity->open.count == FLP_MAX_SPAN_DEPTH)) {
        activity->too_deep++;
        step->outcome = FLP_SPAN_TOO_DEEP;
        return true;
    }
    struct flp_span *span = flp_array_push(&activity->open);
    if (span)
        flp_span_init(span, event, &step->slice);
    return span != NULL;
}

static FLP_ALWAYS_INLINE void flp_activity_end(struct flp_activity *activity,
                                               const struct flp_event *event,
                                               struct flp_activity_step *step)
{
    step->slice = flp_activity_advance(activity, event->time);
    if (FLP_UNLIKELY(activity->too_deep))
        activity->too_deep--;
    else if (FLP_LIKELY(activity->open.count))
        flp_activity_close(activity, activity->open.at[--activity->open.count], step);
    else if (activity->interrupted)
        activity->unseen_until = event->time;
    else
        step->outcome = FLP_SPAN_STRAY_END;
}

/* How much of the time since the cursor an event that tells of the past can claim. */
static inline int64_t flp_activity_claim(const struct flp_activity *activity,
                                         const struct flp_event *event)
{
    return (int64_t)FLP_MIN(event->value, (uint64_t)(event->time - activity->cursor));
}

static inline void flp_activity_worked(struct flp_activity *activity, const struct flp_event *event,
                                       struct flp_activity_step *step)
{
    const int64_t ns = flp_activity_claim(activity, event), start = event->time - ns;
    step->slice = flp_activity_advance(activity, start);
    struct flp_span span;
    flp_span_init(&span, event, &step->slice);
    span.self_ns = (uint64_t)ns;
    step->retold = (struct flp_slice){ .start = start,
                                       .end = event->time,
                                       .item = span.owner,
                                       .depth = step->slice.depth + 1,
                                       .doing = FLP_WORKING,
                                       .stage = span.stage };
    activity->cursor = event->time;
    flp_activity_close(activity, span, step);
}

/* For an event that ends a wait. */
static inline void flp_activity_note_unseen(struct flp_activity *activity, int64_t time)
{
    if (FLP_UNLIKELY(!activity->started) && activity->interrupted)
        activity->unseen_until = time;
}

static inline void flp_activity_waited(struct flp_activity *activity, const struct flp_event *event,
                                       struct flp_activity_step *step)
{
    flp_activity_note_unseen(activity, event->time);
    if (!activity->started)
        return; /* there is no telling when it began */
    step->slice =
        flp_activity_current(activity, activity->cursor + flp_activity_claim(activity, event));
    step->slice.doing = FLP_WAITING;
    step->slice.reason = event->detail;
    step->slice.on = event->subject;
    activity->cursor = step->slice.end;
}

static inline void flp_activity_wait(struct flp_activity *activity, const struct flp_event *event,
                                     struct flp_activity_step *step)
{
    step->slice = flp_activity_advance(activity, event->time);
    activity->waiting = true;
    activity->wait_reason = event->detail;
    activity->wait_on = event->subject;
}

/* Forgets what was open: nothing is known of the track until its first event after `time`. */
static inline void flp_activity_interrupt(struct flp_activity *activity, int64_t time)
{
    activity->cursor = time;
    activity->unseen_until = 0;
    activity->open.count = activity->too_deep = 0;
    activity->waiting = activity->started = false;
    activity->interrupted = true;
}

/* Applies any event of the track, which is not earlier than the cursor. Fails only for want of
 * memory. */
static FLP_ALWAYS_INLINE bool flp_activity_apply(struct flp_activity *activity,
                                                 const struct flp_event *event,
                                                 struct flp_activity_step *step)
{
    /* By member: gcc would clear the whole with `rep stos`, which is slow to start. */
    step->slice = step->retold = (struct flp_slice){ 0 };
    step->closed = (struct flp_span){ 0 };
    step->outcome = FLP_NO_SPAN;
    switch (event->kind) {
    case FLP_EVENT_BEGIN:
        return flp_activity_begin(activity, event, step);
    case FLP_EVENT_END:
        flp_activity_end(activity, event, step);
        break;
    case FLP_EVENT_WORKED:
        flp_activity_worked(activity, event, step);
        break;
    case FLP_EVENT_WAIT:
        flp_activity_wait(activity, event, step);
        break;
    case FLP_EVENT_RESUME:
        flp_activity_note_unseen(activity, event->time);
        step->slice = flp_activity_advance(activity, event->time);
        break;
    case FLP_EVENT_WAITED:
        flp_activity_waited(activity, event, step);
        break;
    case FLP_EVENT_GAP_BEGIN:
    case FLP_EVENT_GAP_END:
        flp_activity_interrupt(activity, event->time);
        break;
    default:
        break;
    }
    return true;
}

/* When the item of FLP_EVENT_DONE reached its sink: as the sink's span began, if that is open.
 * Other stages that worked on it from inside that span, as probes do, still came first. */
static inline int64_t flp_activity_arrival(const struct flp_activity *activity,
                                           const struct flp_event *done)
{
    for (size_t i = activity->open.count; i-- > 0;) {
        const struct flp_span *span = &activity->open.at[i];
        if (span->stage == done->subject && (span->item == done->item || span->item == 0))
            return span->reached;
    }
    return done->time;
}

#endif
