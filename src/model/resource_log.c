#include "model/resource_log.h"

#include "base/text.h"
#include "model/activity.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static struct flp_context *innermost(const struct flp_context_track *track)
{
    return track->open.count ? &track->contexts.at[track->open.at[track->open.count - 1]] : NULL;
}

static void free_context(struct flp_context *context)
{
    for (size_t i = 0; i < context->extras.count; i++)
        free(context->extras.at[i].value);
    free(context->extras.at);
    free(context->url);
    free(context->description);
}

/* Its position plus one; 0 for want of memory. */
static size_t add_resource(struct flp_resource_log *log, uint32_t source)
{
    struct flp_resource *resource = flp_array_push(&log->resources);
    if (!resource)
        return 0;
    *resource = (struct flp_resource){ .source = source,
                                       .stated_load_ns = FLP_UNKNOWN,
                                       .stated_deploy_total_ns = FLP_UNKNOWN };
    return log->resources.count;
}

static size_t resource_of_item(struct flp_resource_log *log, const struct flp_context_track *track,
                               flp_item item)
{
    struct flp_map_entry *entry = flp_map_insert(&log->in_flight, item);
    if (entry && !entry->index)
        entry->index = add_resource(log, track->birth.item == item ? track->birth.subject : 0);
    return entry ? entry->index : 0;
}

static void forget_item(struct flp_resource_log *log, flp_item item)
{
    struct flp_map_entry *entry = flp_map_find(&log->in_flight, item);
    if (entry)
        flp_map_remove(&log->in_flight, entry);
}

static bool begin_span(struct flp_resource_log *log, struct flp_context_track *track,
                       const struct flp_event *event)
{
    if (track->open.count == FLP_MAX_SPAN_DEPTH) {
        track->too_deep++;
        return true;
    }
    if (!flp_array_reserve(&track->open, track->open.count + 1))
        return false;
    struct flp_context *context = flp_array_push(&track->contexts);
    if (!context)
        return false;
    const enum flp_role role = flp_role_of(&log->catalog->names.at[event->subject]);
    *context = (struct flp_context){
        .start = event->time,
        .own_ns = FLP_UNKNOWN,
        .dependencies_ns = FLP_UNKNOWN,
        .iteration = FLP_UNKNOWN,
        .track = event->track,
        .stage = event->subject,
        .depth = (uint32_t)track->open.count,
        .role = role,
        .kept = flp_role_is_step(role),
    };
    track->open.at[track->open.count++] = track->contexts.count - 1;
    if (!event->item || !context->kept || role == FLP_ROLE_STALL)
        return true;
    context->resource = resource_of_item(log, track, event->item);
    return context->resource != 0;
}

static void settle_figures(struct flp_context *context)
{
    if (context->end == FLP_UNKNOWN) {
        context->own_ns = context->dependencies_ns = FLP_UNKNOWN;
        return;
    }
    if (context->own_ns == FLP_UNKNOWN)
        context->own_ns = flp_context_length(context) - context->steps_ns;
    if (context->dependencies_ns == FLP_UNKNOWN)
        context->dependencies_ns = context->listed_ns;
}

static void credit_parent(struct flp_context *parent, const struct flp_context *child)
{
    parent->kept = true;
    if (child->end == FLP_UNKNOWN)
        return; /* and neither will the parent end */
    parent->steps_ns += flp_role_is_step(child->role) ? flp_context_length(child) : child->steps_ns;
    parent->listed_ns = flp_time_sum(parent->listed_ns, child->listed_ns);
    if (flp_role_is_work(child->role))
        parent->listed_ns = flp_time_sum(parent->listed_ns, child->own_ns);
    parent->inner_unlisted_ns = flp_time_sum(parent->inner_unlisted_ns, child->inner_unlisted_ns);
    if (child->role == FLP_ROLE_DEPLOY)
        parent->inner_unlisted_ns =
            flp_time_sum(parent->inner_unlisted_ns, flp_context_unlisted(child));
}

static void close_innermost(struct flp_context_track *track, int64_t end)
{
    const size_t position = track->open.at[--track->open.count];
    struct flp_context *context = &track->contexts.at[position];
    if (!context->kept) { /* then nothing inside it was kept either, and it is the last */
        free_context(context);
        track->contexts.count--;
        return;
    }
    context->end = end;
    context->size = track->contexts.count - position;
    settle_figures(context);
    if (track->open.count)
        credit_parent(innermost(track), context);
}

static void end_span(struct flp_context_track *track, int64_t time)
{
    if (track->too_deep)
        track->too_deep--;
    else if (track->open.count)
        close_innermost(track, time);
}

static void interrupt(struct flp_context_track *track)
{
    track->too_deep = 0;
    while (track->open.count)
        close_innermost(track, FLP_UNKNOWN);
}

/* Empty text says nothing. */
static bool set_text(char **text, const struct flp_event *event)
{
    if (event->detail != FLP_VALUE_TEXT || !event->data || event->value == 0)
        return true;
    free(*text);
    *text = flp_text_copy((struct flp_bytes){ event->data, event->value });
    return *text != NULL;
}

static int64_t figure_of(const struct flp_event *event)
{
    return event->detail == FLP_VALUE_INT && event->value < FLP_TIME_LIMIT ? (int64_t)event->value
                                                                           : FLP_UNKNOWN;
}

static enum flp_answer answer_of(const struct flp_event *event)
{
    return event->detail != FLP_VALUE_INT ? FLP_UNSAID : event->value ? FLP_YES : FLP_NO;
}

static bool add_extra(struct flp_context *context, const struct flp_event *event)
{
    char number[32];
    struct flp_bytes text = { event->data, event->data ? event->value : 0 };
    if (event->detail == FLP_VALUE_INT)
        snprintf(number, sizeof number, "%" PRId64, (int64_t)event->value);
    else if (event->detail == FLP_VALUE_REAL)
        snprintf(number, sizeof number, "%.15g", flp_real_from_bits(event->value));
    else if (event->detail != FLP_VALUE_TEXT)
        return true;
    struct flp_extra *extra = flp_array_push(&context->extras);
    if (!extra)
        return false;
    extra->key = event->subject;
    extra->value = flp_text_copy(event->detail == FLP_VALUE_TEXT ? text : flp_bytes_of(number));
    return extra->value != NULL;
}

static bool describe_resource(struct flp_resource *resource, enum flp_resource_key key,
                              const struct flp_event *event)
{
    switch (key) {
    case FLP_KEY_URL:
        return set_text(&resource->url, event);
    case FLP_KEY_TYPE:
        return set_text(&resource->type, event);
    case FLP_KEY_SUCCESS:
        resource->success = answer_of(event);
        break;
    case FLP_KEY_RESOURCE_ID:
        resource->id = event->value;
        resource->has_id = true;
        break;
    case FLP_KEY_LOAD_NS:
        resource->stated_load_ns = figure_of(event);
        break;
    case FLP_KEY_DEPLOY_TOTAL_NS:
        resource->stated_deploy_total_ns = figure_of(event);
        break;
    default:
        break;
    }
    return true;
}

static bool describe_context(struct flp_context *context, enum flp_resource_key key,
                             const struct flp_event *event)
{
    switch (key) {
    case FLP_KEY_OTHER:
        return add_extra(context, event);
    case FLP_KEY_URL:
        return set_text(&context->url, event);
    case FLP_KEY_DESCRIPTION:
        return set_text(&context->description, event);
    case FLP_KEY_ASYNCHRONOUS:
        context->asynchronous = answer_of(event);
        break;
    case FLP_KEY_ITERATION:
        context->iteration = figure_of(event);
        break;
    case FLP_KEY_CONTEXT_ID:
        context->id = event->value;
        context->has_id = context->kept = true;
        break;
    case FLP_KEY_OWN_NS:
        context->own_ns = figure_of(event);
        break;
    case FLP_KEY_DEPENDENCIES_NS:
        context->dependencies_ns = figure_of(event);
        break;
    default:
        break;
    }
    return true;
}

static bool take_attribute(struct flp_resource_log *log, struct flp_context_track *track,
                           const struct flp_event *event)
{
    const enum flp_resource_key key = flp_resource_key_of(&log->catalog->names.at[event->subject]);
    if (track->instant.kind && track->instant.time == event->time)
        return !track->untimed ||
               describe_resource(&log->resources.at[track->untimed - 1], key, event);
    struct flp_context *context = innermost(track);
    if (!context || track->too_deep)
        return true;
    return describe_context(context, key, event) &&
           (!context->resource ||
            describe_resource(&log->resources.at[context->resource - 1], key, event));
}

static bool take_instant(struct flp_resource_log *log, struct flp_context_track *track,
                         const struct flp_event *event)
{
    const enum flp_resource_key key = flp_resource_key_of(&log->catalog->names.at[event->subject]);
    if (key >= FLP_KEY_MAIN_THREAD) {
        track->is_marked = true;
        track->kind = key == FLP_KEY_MAIN_THREAD     ? FLP_THREAD_MAIN
                      : key == FLP_KEY_LOADER_THREAD ? FLP_THREAD_LOADER
                                                     : FLP_THREAD_UNKNOWN;
    }
    track->instant = *event;
    track->untimed = key == FLP_KEY_UNTIMED_RESOURCE ? add_resource(log, 0) : 0;
    return track->untimed || key != FLP_KEY_UNTIMED_RESOURCE;
}

static bool take_event(struct flp_resource_log *log, const struct flp_event *event)
{
    struct flp_context_track *track = flp_array_slot(&log->tracks, event->track);
    if (!track)
        return false;
    if (event->kind == FLP_EVENT_ATTRIBUTE)
        return take_attribute(log, track, event);
    track->instant.kind = 0;
    switch (event->kind) {
    case FLP_EVENT_BEGIN:
        return begin_span(log, track, event);
    case FLP_EVENT_INSTANT:
        return take_instant(log, track, event);
    case FLP_EVENT_ASYNC_BEGIN: /* like an instant, it owns the attributes that follow at once */
        track->instant = *event;
        track->untimed = 0;
        break;
    case FLP_EVENT_END:
        end_span(track, event->time);
        break;
    case FLP_EVENT_BORN: /* the next file may use an id again */
        track->birth = *event;
        forget_item(log, event->item);
        break;
    case FLP_EVENT_GAP_END:
        log->lost_events = flp_add_saturating(log->lost_events, event->value);
        interrupt(track);
        break;
    case FLP_EVENT_GAP_BEGIN:
    case FLP_EVENT_TRACK_END:
        interrupt(track);
        break;
    case FLP_EVENT_BREAK:
        for (size_t i = 0; i < log->tracks.count; i++)
            interrupt(&log->tracks.at[i]);
        break;
    default:
        break;
    }
    return true;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_resource_log *log = (struct flp_resource_log *)self;
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind != FLP_EVENT_BREAK)
            log->start = FLP_MIN(log->start, events[i].time);
        if (!take_event(log, &events[i]))
            return flp_fail_memory(err);
    }
    return FLP_OK;
}

void flp_resource_log_init(struct flp_resource_log *log, const struct flp_catalog *catalog)
{
    *log = (struct flp_resource_log){ .consumer.events = on_events,
                                      .catalog = catalog,
                                      .start = FLP_TIME_LIMIT };
}

static void link_to_parent(struct flp_context *context, const struct flp_context *previous)
{
    const struct flp_context *parent = previous;
    while (parent && parent->depth >= context->depth)
        parent = parent->parent;
    if (!parent)
        return;
    context->parent = parent;
    context->in_iteration = parent->role == FLP_ROLE_ITERATION ? parent : parent->in_iteration;
    context->in_work = flp_role_is_work(parent->role) ? parent : parent->in_work;
}

/* Of several steps of one role, the earliest stands for the resource. */
static void link_to_resource(const struct flp_context *context, struct flp_resource *resource)
{
    const struct flp_context **step = context->role == FLP_ROLE_ACQUIRE ? &resource->acquire
                                      : context->role == FLP_ROLE_LOAD  ? &resource->load
                                                                        : &resource->deploy;
    if (!*step || context->start < (*step)->start)
        *step = context;
}

static void judge_thread(struct flp_context_track *track, enum flp_role role)
{
    if (role == FLP_ROLE_ITERATION || role == FLP_ROLE_DEPLOY || role == FLP_ROLE_STALL)
        track->kind = FLP_THREAD_MAIN;
    else if (role == FLP_ROLE_LOAD && track->kind == FLP_THREAD_OTHER)
        track->kind = FLP_THREAD_LOADER;
}

static void finish_track(struct flp_resource_log *log, struct flp_context_track *track)
{
    interrupt(track);
    for (size_t i = 0; i < track->contexts.count; i++) {
        struct flp_context *context = &track->contexts.at[i];
        link_to_parent(context, i ? context - 1 : NULL);
        if (context->resource)
            link_to_resource(context, &log->resources.at[context->resource - 1]);
        if (!track->is_marked)
            judge_thread(track, context->role);
    }
}

void flp_resource_log_finish(struct flp_resource_log *log)
{
    for (size_t i = 0; i < log->tracks.count; i++)
        finish_track(log, &log->tracks.at[i]);
}

void flp_resource_log_free(struct flp_resource_log *log)
{
    for (size_t i = 0; i < log->tracks.count; i++) {
        struct flp_context_track *track = &log->tracks.at[i];
        for (size_t n = 0; n < track->contexts.count; n++)
            free_context(&track->contexts.at[n]);
        free(track->contexts.at);
        free(track->open.at);
    }
    for (size_t i = 0; i < log->resources.count; i++) {
        free(log->resources.at[i].url);
        free(log->resources.at[i].type);
    }
    free(log->tracks.at);
    free(log->resources.at);
    flp_map_free(&log->in_flight);
}
