#include "analysis/live/passages.h"

/* A batch inside a model. It has its own list, since the item may end before the call does. */
struct call {
    int64_t entered;
    uint32_t stage, track;
    uint32_t frame_count;
    uint32_t sources[];
};

static struct flp_place_notes *notes_of(const struct flp_passages *passages, uint32_t id)
{
    return flp_place_notes(passages->places, passages->summarizer->catalog, id);
}

static struct flp_live_item *find_item(const struct flp_passages *passages, flp_item id)
{
    return id ? flp_lineage_find(&passages->summarizer->flow.lineage, id) : NULL;
}

static const struct flp_activity *activity_of(const struct flp_passages *passages, uint32_t track)
{
    return &passages->summarizer->usage.tracks.at[track].activity;
}

static void enter_stream(struct flp_passages *passages, const struct flp_event *event)
{
    struct flp_live_item *item = find_item(passages, event->item);
    if (!item || (item->is_queued && item->stream == event->subject))
        return;
    item->stream = event->subject;
    item->sent = event->time;
    item->is_queued = true;
    const uint32_t pad = notes_of(passages, event->subject)->mux_pad;
    if (pad && item->strand_count == 1) {
        struct flp_place_notes *source = &passages->places->at[item->strands[0].origin->source];
        source->number = pad - 1;
        source->has_pad = true;
    }
}

/* A span implies a receipt, unless this stream's are told: it may then be a probe's. */
static bool leave_stream(struct flp_passages *passages, struct flp_live_item *item, int64_t time,
                         bool is_told)
{
    if (!item || !item->is_queued)
        return true;
    struct flp_place_notes *stream = &passages->places->at[item->stream];
    if (stream->has_receipts && !is_told)
        return true;
    stream->has_receipts = is_told;
    stream->newest_taken = FLP_MAX(stream->newest_taken, item->sent);
    item->is_queued = false;
    const struct flp_topic topic = { FLP_TOPIC_STREAM, item->stream, 0 };
    return flp_period_count(passages->step, topic, time, time - item->sent);
}

/* A batch is in a model from the moment that it joins the model's queue. */
static struct call *new_call(const struct flp_passages *passages, const struct flp_event *event,
                             const struct flp_live_item *item, int64_t start)
{
    const uint32_t count = item ? item->strand_count : 0;
    struct call *call = malloc(sizeof *call + count * sizeof *call->sources);
    if (!call)
        return NULL;
    const struct flp_name *names = passages->summarizer->catalog->names.at;
    const bool has_queued = item && item->stream && names[item->stream].traits.to == event->subject;
    call->entered = has_queued ? FLP_MIN(item->sent, start) : start;
    call->stage = event->subject;
    call->track = event->track;
    call->frame_count = count;
    for (uint32_t i = 0; i < count; i++)
        call->sources[i] = item->strands[i].origin->source;
    return call;
}

/* Frees the call. A batch of unknown make-up counts as one frame. */
static bool finish_call(struct flp_passages *passages, struct call *call, int64_t time)
{
    const struct flp_topic model = { FLP_TOPIC_MODEL, call->stage, 0 };
    const int64_t ns = time - call->entered;
    bool ok = call->frame_count > 0 || flp_period_count(passages->step, model, time, ns);
    for (uint32_t i = 0; ok && i < call->frame_count; i++) {
        const struct flp_topic feed = { FLP_TOPIC_FEED, call->stage, call->sources[i] };
        ok = flp_period_count(passages->step, model, time, ns) &&
             (!flp_catalog_is_source(passages->summarizer->catalog, feed.other) ||
              flp_period_count(passages->step, feed, time, ns));
    }
    free(call);
    return ok;
}

static bool keep_call(struct flp_map *calls, uint64_t key, struct call *call)
{
    struct flp_map_entry *entry = flp_map_insert(calls, key);
    free(entry ? entry->pointer : call);
    if (entry)
        entry->pointer = call;
    return entry != NULL;
}

static bool begin_call(struct flp_passages *passages, const struct flp_event *event)
{
    const bool is_over = event->kind == FLP_EVENT_WORKED;
    const bool is_async = event->kind == FLP_EVENT_ASYNC_BEGIN;
    const struct flp_activity *activity = activity_of(passages, event->track);
    if (is_async ? !flp_async_can_begin(&passages->summarizer->usage.async_spans, event)
                 : event->detail != FLP_SPAN_PROCESS)
        return true;
    const int64_t start = event->time - (is_over ? flp_activity_claim(activity, event) : 0);
    struct call *call = new_call(passages, event, find_item(passages, event->item), start);
    if (!call)
        return false;
    if (is_over)
        return finish_call(passages, call, event->time);
    return is_async
               ? keep_call(&passages->async_calls, event->value, call)
               : keep_call(&passages->calls,
                           flp_map_pair(event->track, (uint32_t)activity->open.count + 1), call);
}

static bool end_call(struct flp_passages *passages, const struct flp_event *event)
{
    const bool is_async = event->kind == FLP_EVENT_ASYNC_END;
    const struct flp_activity *activity = activity_of(passages, event->track);
    struct flp_map *calls = is_async ? &passages->async_calls : &passages->calls;
    struct flp_map_entry *entry =
        flp_map_find(calls, is_async ? event->value
                                     : flp_map_pair(event->track, (uint32_t)activity->open.count));
    if (!entry)
        return true;
    struct call *call = entry->pointer;
    flp_map_remove(calls, entry);
    if (is_async || flp_activity_top(activity)->stage == call->stage)
        return finish_call(passages, call, event->time);
    free(call); /* its own end was lost */
    return true;
}

/* The summarizer takes events in runs, which is faster, and lags behind until its state matters. */
struct lag {
    struct flp_summarizer *summarizer;
    const struct flp_event *next;
};

static bool catch_up(struct lag *lag, const struct flp_event *end)
{
    const struct flp_event *first = lag->next;
    lag->next = end;
    return first == end || flp_summarizer_take(lag->summarizer, first, (size_t)(end - first));
}

static bool take_span(struct flp_passages *passages, const struct flp_event *event, struct lag *lag)
{
    struct flp_place_notes *stage = notes_of(passages, event->subject);
    stage->first = stage->first ? stage->first : event->time;
    stage->last = event->time;
    return leave_stream(passages, find_item(passages, event->item), event->time, false) &&
           (FLP_LIKELY(!stage->is_model) || (catch_up(lag, event) && begin_call(passages, event)));
}

static bool take_event(struct flp_passages *passages, const struct flp_event *event,
                       struct lag *lag)
{
    switch (event->kind) {
    case FLP_EVENT_BEGIN:
    case FLP_EVENT_WORKED:
    case FLP_EVENT_ASYNC_BEGIN:
        return take_span(passages, event, lag);
    case FLP_EVENT_END:
        return passages->calls.count == 0 || (catch_up(lag, event) && end_call(passages, event));
    case FLP_EVENT_ASYNC_END:
        return end_call(passages, event);
    case FLP_EVENT_WAIT:
    case FLP_EVENT_RESUME:
        return true;
    case FLP_EVENT_SENT:
        enter_stream(passages, event);
        return true;
    case FLP_EVENT_RECEIVED:
        return leave_stream(passages, find_item(passages, event->item), event->time, true);
    default:
        return catch_up(lag, event + 1);
    }
}

bool flp_passages_take(struct flp_passages *passages, const struct flp_event *events, size_t count)
{
    struct lag lag = { passages->summarizer, events };
    for (size_t i = 0; i < count; i++)
        if (!take_event(passages, &events[i], &lag))
            return false;
    return catch_up(&lag, events + count);
}

bool flp_passages_measure_depths(struct flp_passages *passages, int64_t patience_ns)
{
    const struct flp_map *items = &passages->summarizer->flow.lineage.items;
    for (size_t slot = 0; slot < items->capacity; slot++) {
        const struct flp_live_item *item = items->slots[slot].pointer;
        if (!item || !item->is_queued ||
            item->sent < passages->places->at[item->stream].newest_taken - patience_ns)
            continue;
        struct flp_portion *portion = flp_period_portion(
            passages->step, (struct flp_topic){ FLP_TOPIC_STREAM, item->stream, 0 });
        if (!portion)
            return false;
        portion->level++;
    }
    return true;
}

static bool is_open(const struct flp_passages *passages, const struct flp_map *calls,
                    const struct flp_map_entry *entry)
{
    const struct call *call = entry->pointer;
    return calls == &passages->async_calls
               ? flp_map_find(&passages->summarizer->usage.async_spans, entry->key) != NULL
               : activity_of(passages, call->track)->open.count >= (uint32_t)entry->key;
}

static void sweep(const struct flp_passages *passages, struct flp_map *calls)
{
    for (size_t slot = 0; slot < calls->capacity;) {
        struct flp_map_entry *entry = &calls->slots[slot];
        if (!entry->key || is_open(passages, calls, entry)) {
            slot++;
            continue;
        }
        free(entry->pointer);
        flp_map_remove(calls, entry);
    }
}

void flp_passages_sweep(struct flp_passages *passages)
{
    sweep(passages, &passages->calls);
    sweep(passages, &passages->async_calls);
}

void flp_passages_free(struct flp_passages *passages)
{
    flp_map_free_pointers(&passages->calls);
    flp_map_free_pointers(&passages->async_calls);
}
