#include "formats/timeline/timeline.h"

#include "model/hops.h"

#include <math.h>
#include <stdlib.h>

/* A mark that opened nothing on its track, and so owns just the attributes that follow at once. */
struct recent {
    uint64_t handle;
    int64_t time;
};

struct timeline {
    struct flp_writer writer;
    struct flp_walk_listener listener;
    const struct flp_export *export;
    struct flp_timeline_format *format;
    struct flp_walk walk;
    struct flp_hops hops;
    struct flp_lanes lanes;
    struct flp_drafts drafts;
    struct flp_wording wording;
    FLP_ARRAY(struct recent) recent; /* by track */
    uint64_t flows;
    bool started;
};

static struct timeline *timeline_of(struct flp_walk_listener *listener)
{
    return (struct timeline *)(void *)((char *)listener - offsetof(struct timeline, listener));
}

/* ---- From drafts to the format ---- */

static bool start_format(struct timeline *self)
{
    const bool was_started = self->started;
    self->started = true;
    return was_started || self->format->start(self->format, self->walk.origin);
}

static bool declare_lane(struct timeline *self, const struct flp_timeline_lane *lane)
{
    const struct flp_track *track = &self->export->catalog->tracks.at[lane->track];
    const char *name = lane->track ? track->name : "no thread";
    if (!lane->ordinal)
        return self->format->lane(self->format, lane, name, track->process);
    char *full;
    if (asprintf(&full, "%s%sasync %u", name, *name ? " " : "", lane->ordinal) < 0)
        return false;
    const bool ok = self->format->lane(self->format, lane, full, track->process);
    free(full);
    return ok;
}

static bool publish(void *context, const struct flp_mark_draft *draft)
{
    struct timeline *self = context;
    struct flp_timeline_lane *lane = &self->lanes.all.at[draft->lane];
    if (!start_format(self) ||
        (!lane->tid && !(flp_lanes_identify(&self->lanes, lane) && declare_lane(self, lane))))
        return false;
    const struct flp_mark *mark = flp_word(&self->wording, draft, lane);
    return mark && self->format->mark(self->format, mark);
}

static bool declare_renamed_lanes(struct timeline *self)
{
    bool ok = true;
    for (size_t i = 1; ok && i < self->lanes.all.count; i++) {
        const struct flp_timeline_lane *lane = &self->lanes.all.at[i];
        if (lane->tid && self->export->catalog->tracks.at[lane->track].revision > lane->revision)
            ok = declare_lane(self, lane);
    }
    return ok;
}

/* ---- From spans and items to drafts ---- */

/* Gives the handle, or 0 for want of memory. The draft goes on the track's own lane, unless it
 * names another. */
static uint64_t add(struct timeline *self, uint32_t track, struct flp_mark_draft draft)
{
    draft.lane = draft.lane ? draft.lane : flp_lanes_own(&self->lanes, track);
    draft.described = true;
    return draft.lane ? flp_drafts_add(&self->drafts, draft) : 0;
}

static bool add_stretch(struct timeline *self, uint32_t track, struct flp_mark_draft draft)
{
    const uint64_t handle = add(self, track, draft);
    return handle && flp_drafts_end_span(&self->drafts, handle, draft.end, true);
}

/* Makes a mark of the stop, and notes it there. */
static bool add_stop(struct timeline *self, struct flp_stop *stop, enum flp_mark_topic topic)
{
    const bool is_span = topic <= FLP_TOPIC_ASYNC;
    stop->handle = add(self, stop->track,
                       (struct flp_mark_draft){ .type = is_span ? FLP_MARK_BEGIN : FLP_MARK_INSTANT,
                                                .topic = (uint8_t)topic,
                                                .start = stop->start,
                                                .end = is_span ? FLP_UNKNOWN : stop->start,
                                                .item = stop->item,
                                                .lane = stop->lane,
                                                .subject = stop->place,
                                                .detail = stop->detail });
    return stop->handle != 0;
}

static bool on_opened(struct flp_walk_listener *listener, struct flp_stop *span,
                      const struct flp_stop *parent)
{
    (void)parent;
    struct timeline *self = timeline_of(listener);
    if (span->role == FLP_STOP_UNTIMED_SPAN)
        return add_stop(self, span, FLP_TOPIC_UNTIMED);
    const bool is_async = span->role == FLP_STOP_ASYNC_SPAN;
    span->lane = is_async ? flp_lanes_borrow(&self->lanes, span->track)
                          : flp_lanes_own(&self->lanes, span->track);
    return span->lane &&
           add_stop(self, span, is_async ? FLP_TOPIC_ASYNC : (enum flp_mark_topic)span->detail);
}

static bool on_closed(struct flp_walk_listener *listener, const struct flp_stop *span, int64_t end,
                      int64_t self_ns)
{
    struct timeline *self = timeline_of(listener);
    if (span->role == FLP_STOP_ASYNC_SPAN)
        flp_lanes_give_back(&self->lanes, span->lane);
    return flp_drafts_end_span(&self->drafts, span->handle, end, self_ns != FLP_UNKNOWN);
}

static bool on_waited(struct flp_walk_listener *listener, uint32_t track,
                      const struct flp_slice *wait, const struct flp_stop *within)
{
    (void)within;
    return add_stretch(timeline_of(listener), track,
                       (struct flp_mark_draft){ .topic = FLP_TOPIC_WAIT,
                                                .start = wait->start,
                                                .end = wait->end,
                                                .subject = wait->on,
                                                .detail = wait->reason });
}

/* One of no length goes on no thread, where it cannot be taken to lie inside the next span. */
static bool on_gap(struct flp_walk_listener *listener, uint32_t track, int64_t start, int64_t end,
                   int64_t lost)
{
    return add_stretch(
        timeline_of(listener), start < end ? track : 0,
        (struct flp_mark_draft){
            .topic = FLP_TOPIC_GAP, .start = start, .end = end, .value = (uint64_t)lost });
}

/* An arrow of the input leaves and reaches spans that name no item, as a launch and its kernel. */
static bool on_marked(void *context, struct flp_stop *point)
{
    struct timeline *self = context;
    const struct flp_stop *open = flp_walk_innermost(&self->walk.tracks.at[point->track]);
    if (point->role != FLP_STOP_DROP && open && !open->item && open->start == point->start) {
        point->handle = open->handle;
        return true;
    }
    return add_stop(self, point,
                    point->role == FLP_STOP_BIRTH  ? FLP_TOPIC_BIRTH
                    : point->role == FLP_STOP_DROP ? FLP_TOPIC_DROP
                                                   : FLP_TOPIC_ARRIVAL);
}

/* Ties the latest flow to the stop, or to an instant in its place if its mark is gone or unfit. */
static bool tie(struct timeline *self, struct flp_stop *stop, bool is_fit, enum flp_note_type type,
                uint32_t source)
{
    return ((is_fit && flp_drafts_holds(&self->drafts, stop->handle)) ||
            add_stop(self, stop, FLP_TOPIC_HANDOVER)) &&
           flp_drafts_note(&self->drafts, stop->handle,
                           &(struct flp_note){ .type = type, .key = source, .value = self->flows });
}

/* Viewers draw a flow between the beginnings of two marks, and only from the earlier. */
static bool on_hopped(void *context, const struct flp_stop *from, const struct flp_stop *to)
{
    struct timeline *self = context;
    if (from->role == FLP_STOP_BIRTH && to->serial && to->place == from->place)
        return true; /* the source's own span says as much */
    struct flp_stop tail = *from, head = *to;
    self->flows++;
    if (!tie(self, &tail, true, FLP_NOTE_FLOW_OUT, from->source))
        return false;
    const bool follows =
        head.start != tail.start ? head.start > tail.start : head.handle > tail.handle;
    head.start = FLP_MAX(head.start, tail.start);
    return tie(self, &head, follows, FLP_NOTE_FLOW_IN, from->source);
}

/* ---- Events that are neither spans nor items ---- */

static uint64_t add_point(struct timeline *self, const struct flp_event *event,
                          enum flp_mark_type type, enum flp_mark_topic topic)
{
    return add(self, event->track,
               (struct flp_mark_draft){ .type = (uint8_t)type,
                                        .topic = (uint8_t)topic,
                                        .start = event->time,
                                        .end = event->time,
                                        .value = event->value,
                                        .subject = event->subject });
}

static bool take_attribute(struct timeline *self, const struct flp_event *event)
{
    const struct recent *recent = &self->recent.at[event->track];
    const struct flp_stop *open = flp_walk_innermost(&self->walk.tracks.at[event->track]);
    const bool follows_mark =
        recent->time == event->time && flp_drafts_holds(&self->drafts, recent->handle);
    const uint64_t owner = follows_mark ? recent->handle : open ? open->handle : 0;
    if (!owner || event->detail > FLP_VALUE_TEXT)
        return true;
    const bool has_text = event->detail == FLP_VALUE_TEXT && event->data;
    const struct flp_note note = {
        event->detail, event->subject, event->value, { event->data, has_text ? event->value : 0 }
    };
    return flp_drafts_note(&self->drafts, owner, &note);
}

static bool take(struct timeline *self, const struct flp_event *event)
{
    struct recent *recent = flp_array_slot(&self->recent, event->track);
    if (!recent || !flp_walk_take(&self->walk, event) ||
        !flp_hops_take(&self->hops, &self->walk, event))
        return false;
    if (event->kind == FLP_EVENT_ATTRIBUTE)
        return take_attribute(self, event);
    const struct flp_stop *opened = &self->walk.opened;
    *recent = (struct recent){ opened->role > FLP_STOP_SPAN ? opened->handle : 0, event->time };
    switch (event->kind) {
    case FLP_EVENT_INSTANT:
        recent->handle = add_point(self, event, FLP_MARK_INSTANT, FLP_TOPIC_NAMED);
        return recent->handle != 0;
    case FLP_EVENT_COUNTER:
        return !isfinite(flp_real_from_bits(event->value)) ||
               add_point(self, event, FLP_MARK_COUNTER, FLP_TOPIC_NAMED);
    case FLP_EVENT_BREAK:
        return add_point(self, event, FLP_MARK_INSTANT, FLP_TOPIC_BREAK) != 0;
    default:
        return true;
    }
}

/* ---- The writer ---- */

static enum flp_status status_of(const struct timeline *self, bool ok, struct flp_error *err)
{
    if (ferror(self->export->out))
        return flp_fail_errno(err, "%.256s: cannot write", self->export->path);
    return ok ? FLP_OK : flp_fail_memory(err);
}

static enum flp_status on_events(struct flp_consumer *consumer, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct timeline *self = (struct timeline *)consumer;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = take(self, &events[i]);
    return status_of(self, ok && flp_drafts_trim(&self->drafts), err);
}

static enum flp_status on_watermark(struct flp_consumer *consumer, int64_t time,
                                    struct flp_error *err)
{
    (void)err;
    flp_walk_reach(&((struct timeline *)consumer)->walk, time);
    return FLP_OK;
}

static enum flp_status finish(struct flp_writer *writer, struct flp_error *err)
{
    struct timeline *self = (struct timeline *)writer;
    const bool ok = start_format(self) && flp_walk_finish(&self->walk) &&
                    flp_drafts_flush(&self->drafts) && declare_renamed_lanes(self) &&
                    self->format->finish(self->format);
    return status_of(self, ok, err);
}

static void free_timeline(struct flp_writer *writer)
{
    struct timeline *self = (struct timeline *)writer;
    self->format->free(self->format);
    flp_walk_free(&self->walk);
    flp_hops_free(&self->hops);
    flp_lanes_free(&self->lanes);
    flp_drafts_free(&self->drafts);
    flp_wording_free(&self->wording);
    free(self->recent.at);
    free(self);
}

struct flp_writer *flp_timeline_open(const struct flp_export *export,
                                     struct flp_timeline_format *format)
{
    struct timeline *self = malloc(sizeof *self);
    if (!self) {
        format->free(format);
        return NULL;
    }
    *self = (struct timeline){
        .writer = { { .events = on_events, .watermark = on_watermark }, finish, free_timeline },
        .listener = { on_opened, on_closed, on_waited, on_gap },
        .export = export,
        .format = format,
        .walk.listener = &self->listener,
        .hops = { .catalog = export->catalog,
                  .hopped = on_hopped,
                  .marked = on_marked,
                  .context = self },
        .lanes.catalog = export->catalog,
        .drafts = { .publish = publish, .context = self },
        .wording.catalog = export->catalog,
    };
    return &self->writer;
}
