/* A dump as the model's events: a span for each context and an item for each resource. */
#include "base/resource_names.h"
#include "formats/kanzi/dump.h"
#include "model/event_list.h"

struct emitter {
    const struct kanzi_dump *dump;
    struct flp_catalog *catalog;
    struct flp_event_list events;
    enum flp_status status; /* the first failure sticks */
    struct flp_error *err;
    uint32_t track_before;            /* a thread's track is this plus its reference */
    uint32_t keys[FLP_RESOURCE_KEYS]; /* in the catalog, once they are used */
    int64_t start, end;               /* of the dump */
    bool has_open_scopes;
};

static uint32_t declare(struct emitter *emitter, struct flp_declaration declaration)
{
    uint32_t id = 0;
    if (emitter->status == FLP_OK)
        emitter->status = flp_catalog_declare(emitter->catalog, &declaration, &id, emitter->err);
    return id;
}

static uint32_t key_called(struct emitter *emitter, const char *name)
{
    return declare(emitter,
                   (struct flp_declaration){ .kind = FLP_NAME_KEY, .name = flp_bytes_of(name) });
}

static uint32_t key_for(struct emitter *emitter, enum flp_resource_key key)
{
    if (!emitter->keys[key])
        emitter->keys[key] = key_called(emitter, flp_resource_key_name(key));
    return emitter->keys[key];
}

static uint32_t stage_of(struct emitter *emitter, const struct kanzi_context *context)
{
    const char *name = kanzi_text_at(emitter->dump, context->name);
    return declare(emitter,
                   (struct flp_declaration){ .kind = FLP_NAME_STAGE,
                                             .name = flp_bytes_of(name),
                                             .type = flp_bytes_of(flp_role_type(context->role)) });
}

/* A source, stream or sink of the resources' items. */
static uint32_t place_called(struct emitter *emitter, uint32_t kind, const char *name,
                             struct flp_traits traits)
{
    return declare(emitter, (struct flp_declaration){ .kind = kind,
                                                      .name = flp_bytes_of(name),
                                                      .scope = flp_bytes_of(FLP_RESOURCE_SCOPE),
                                                      .traits = traits });
}

/* `at` gives the time and the track. */
static void emit(struct emitter *emitter, struct flp_event at, enum flp_event_kind kind,
                 uint32_t subject, flp_item item)
{
    at.kind = kind;
    at.subject = subject;
    at.item = item;
    flp_event_list_add(&emitter->events, &at);
}

static struct flp_event start_of(const struct emitter *emitter, const struct kanzi_context *context)
{
    return (struct flp_event){ .time = context->start,
                               .track = emitter->track_before + (uint32_t)context->thread };
}

static struct flp_event end_of(const struct emitter *emitter, const struct kanzi_context *context)
{
    struct flp_event at = start_of(emitter, context);
    at.time = kanzi_end(context);
    return at;
}

static void emit_text(struct emitter *emitter, struct flp_event at, uint32_t key, kanzi_text text)
{
    const struct flp_bytes bytes = flp_bytes_of(kanzi_text_at(emitter->dump, text));
    at.data = bytes.data;
    at.value = bytes.size;
    at.detail = FLP_VALUE_TEXT;
    emit(emitter, at, FLP_EVENT_ATTRIBUTE, key, 0);
}

static void emit_values(struct emitter *emitter, struct flp_event at,
                        const struct kanzi_values *values)
{
    for (enum flp_resource_key key = FLP_KEY_URL; key < FLP_COUNT(values->at); key++) {
        if (!kanzi_has(values, key))
            continue;
        at.value = values->at[key];
        if (kanzi_key_is_text(key))
            emit_text(emitter, at, key_for(emitter, key), at.value);
        else
            emit(emitter, at, FLP_EVENT_ATTRIBUTE, key_for(emitter, key), 0);
    }
}

static const struct kanzi_context *
step_of(const struct emitter *emitter, const struct kanzi_resource *resource, enum kanzi_step step)
{
    return kanzi_context_at(emitter->dump, resource->steps[step]);
}

/* NULL if it has none. */
static const struct kanzi_context *outer_step(const struct emitter *emitter,
                                              const struct kanzi_resource *resource, bool last)
{
    const struct kanzi_context *outer = NULL;
    for (enum kanzi_step step = 0; step < KANZI_STEPS; step++) {
        const struct kanzi_context *context = step_of(emitter, resource, step);
        if (context && (!outer || (context->start >= outer->start) == last))
            outer = context;
    }
    return outer;
}

/* A sample has a duration of 0 for a step that never ran, or has not finished. */
static struct kanzi_values facts_of(const struct emitter *emitter,
                                    const struct kanzi_resource *resource)
{
    struct kanzi_values facts = resource->values;
    for (enum kanzi_step step = KANZI_LOAD; step < KANZI_STEPS; step++) {
        const struct kanzi_context *context = step_of(emitter, resource, step);
        const unsigned key = step == KANZI_LOAD ? FLP_KEY_LOAD_NS : FLP_KEY_DEPLOY_TOTAL_NS;
        if (facts.at[key] == 0 && (!context || context->length == FLP_UNKNOWN))
            facts.present &= ~(1U << key);
    }
    return facts;
}

/* A resource's last step also tells what only its sample knows. */
static struct kanzi_values values_of(const struct emitter *emitter,
                                     const struct kanzi_context *context)
{
    struct kanzi_values values = context->values;
    if (!context->resource)
        return values;
    const struct kanzi_resource *resource = &emitter->dump->resources.at[context->resource - 1];
    if (context != outer_step(emitter, resource, true))
        return values;
    const struct kanzi_values facts = facts_of(emitter, resource);
    for (enum flp_resource_key key = FLP_KEY_URL; key < FLP_COUNT(facts.at); key++)
        if (kanzi_has(&facts, key) && !kanzi_has(&values, key))
            kanzi_set(&values, key, facts.at[key]);
    return values;
}

static void begin_context(struct emitter *emitter, const struct kanzi_context *context)
{
    const struct kanzi_dump *dump = emitter->dump;
    const struct flp_event at = start_of(emitter, context);
    const struct kanzi_values values = values_of(emitter, context);
    emit(emitter, at, FLP_EVENT_BEGIN, stage_of(emitter, context), context->resource);
    emit_values(emitter, at, &values);
    for (size_t i = 0; i < context->extra_count; i++) {
        const struct kanzi_extra *extra = &dump->extras.at[context->first_extra + i];
        emit_text(emitter, at, key_called(emitter, kanzi_text_at(dump, extra->key)), extra->value);
    }
    if (context->role == FLP_ROLE_STALL)
        emit(emitter, at, FLP_EVENT_WAIT, 0, 0);
}

/* An item is sent only where it then waits for a thread to take it up. */
static void hand_on(struct emitter *emitter, const struct kanzi_context *context)
{
    const struct kanzi_resource *resource = &emitter->dump->resources.at[context->resource - 1];
    const bool is_request = context->role == FLP_ROLE_ACQUIRE;
    const struct kanzi_context *next =
        step_of(emitter, resource, is_request ? KANZI_LOAD : KANZI_DEPLOY);
    if (!next || next->start <= kanzi_end(context) ||
        (!is_request && next->parent && next->parent == context->parent))
        return;
    const struct flp_traits ends = { .from = stage_of(emitter, context),
                                     .to = stage_of(emitter, next) };
    const uint32_t stream = place_called(
        emitter, FLP_NAME_STREAM, is_request ? FLP_STREAM_TO_LOAD : FLP_STREAM_TO_DEPLOY, ends);
    emit(emitter, end_of(emitter, context), FLP_EVENT_SENT, stream, context->resource);
}

static void end_context(struct emitter *emitter, const struct kanzi_context *context)
{
    const struct kanzi_context *parent = kanzi_context_at(emitter->dump, context->parent);
    const struct kanzi_context *next = kanzi_context_at(emitter->dump, context->next_sibling);
    if (context->length == FLP_UNKNOWN) {
        if (next) { /* so its end was lost */
            emit(emitter, start_of(emitter, next), FLP_EVENT_GAP_BEGIN, 0, 0);
            emit(emitter, start_of(emitter, next), FLP_EVENT_GAP_END, 0, 0);
        }
        return;
    }
    emit(emitter, end_of(emitter, context), FLP_EVENT_END, 0, 0);
    if (context->resource)
        hand_on(emitter, context);
    if (parent && parent->role == FLP_ROLE_STALL)
        emit(emitter, end_of(emitter, context), FLP_EVENT_WAIT, 0, 0);
}

static void emit_trees(struct emitter *emitter, const struct kanzi_thread *thread)
{
    const struct kanzi_dump *dump = emitter->dump;
    const struct kanzi_context *context = kanzi_context_at(dump, thread->first_child);
    while (context) {
        begin_context(emitter, context);
        size_t next = context->first_child;
        for (; context && !next; context = kanzi_context_at(dump, context->parent)) {
            end_context(emitter, context);
            next = context->next_sibling;
        }
        context = kanzi_context_at(dump, next);
    }
}

static enum flp_resource_key mark_of(const char *thread_name)
{
    if (strncmp(thread_name, KANZI_MAIN_THREAD, strlen(KANZI_MAIN_THREAD)) == 0)
        return FLP_KEY_MAIN_THREAD;
    if (strncmp(thread_name, KANZI_LOADER_THREAD, strlen(KANZI_LOADER_THREAD)) == 0)
        return FLP_KEY_LOADER_THREAD;
    return *thread_name ? FLP_KEY_OTHER : FLP_KEY_UNKNOWN_THREAD;
}

static void emit_instant(struct emitter *emitter, struct flp_event at, enum flp_resource_key key)
{
    emit(emitter, at, FLP_EVENT_INSTANT, key_for(emitter, key), 0);
}

static void add_track(struct emitter *emitter, const struct kanzi_thread *thread)
{
    const char *name = kanzi_text_at(emitter->dump, thread->name);
    struct flp_event at = { .time = emitter->start };
    if (emitter->status == FLP_OK)
        emitter->status = flp_catalog_set_track(emitter->catalog, &at.track, 0, 0,
                                                flp_bytes_of(*name ? name : "(unknown thread)"),
                                                flp_bytes_of(""), emitter->err);
    if (mark_of(name) != FLP_KEY_OTHER)
        emit_instant(emitter, at, mark_of(name));
    if (mark_of(name) == FLP_KEY_LOADER_THREAD) { /* it is there before its first load */
        at.detail = FLP_WAIT_EMPTY;
        emit(emitter, at, FLP_EVENT_WAIT, 0, 0);
    }
}

/* A loader is there after its last load, too. A scope that is still open has not hung: the dump
 * was made inside it. */
static void emit_close(struct emitter *emitter)
{
    const struct kanzi_dump *dump = emitter->dump;
    for (uint32_t i = 0; i < dump->threads.count; i++) {
        const struct flp_event at = { .time = emitter->end,
                                      .track = emitter->track_before + i + 1 };
        if (mark_of(kanzi_text_at(dump, dump->threads.at[i].name)) == FLP_KEY_LOADER_THREAD)
            emit(emitter, at, FLP_EVENT_RESUME, 0, 0);
    }
    if (emitter->has_open_scopes)
        emit(emitter, (struct flp_event){ .time = emitter->end }, FLP_EVENT_BREAK, 0, 0);
}

/* With no request on record, the item is born of a stage that is no source, and joins no path. */
static void emit_birth(struct emitter *emitter, const struct kanzi_resource *resource,
                       flp_item item)
{
    const struct kanzi_context *first = outer_step(emitter, resource, false);
    if (!first) {
        const struct flp_event at = { .time = emitter->start };
        const struct kanzi_values facts = facts_of(emitter, resource);
        emit_instant(emitter, at, FLP_KEY_UNTIMED_RESOURCE);
        emit_values(emitter, at, &facts);
        return;
    }
    const char *source_name =
        first->values.at[FLP_KEY_ASYNCHRONOUS] ? FLP_SOURCE_ASYNCHRONOUS : FLP_SOURCE_SYNCHRONOUS;
    const uint32_t source = first->role != FLP_ROLE_ACQUIRE
                                ? stage_of(emitter, first)
                                : place_called(emitter, FLP_NAME_STAGE, source_name,
                                               (struct flp_traits){ .flags = FLP_NAME_SOURCE });
    emit(emitter, start_of(emitter, first), FLP_EVENT_BORN, source, item);
}

static void emit_ending(struct emitter *emitter, const struct kanzi_resource *resource,
                        flp_item item)
{
    const struct kanzi_context *last = outer_step(emitter, resource, true);
    if (!last || last->length == FLP_UNKNOWN)
        return;
    struct flp_event at = end_of(emitter, last);
    if (kanzi_has_failed(resource)) {
        at.detail = FLP_DROP_ERROR;
        emit(emitter, at, FLP_EVENT_DROPPED, stage_of(emitter, last), item);
    } else if (last->role == FLP_ROLE_DEPLOY) {
        emit(emitter, at, FLP_EVENT_DONE,
             place_called(emitter, FLP_NAME_STAGE, FLP_SINK_READY, (struct flp_traits){ 0 }), item);
    }
}

static void measure_dump(struct emitter *emitter)
{
    const struct kanzi_dump *dump = emitter->dump;
    emitter->start = dump->contexts.count ? FLP_TIME_LIMIT : 0;
    for (size_t i = 0; i < dump->contexts.count; i++) {
        const struct kanzi_context *context = &dump->contexts.at[i];
        emitter->start = FLP_MIN(emitter->start, context->start);
        emitter->end = FLP_MAX(emitter->end, context->start + FLP_MAX(context->length, 0));
        emitter->has_open_scopes |= context->length == FLP_UNKNOWN;
    }
}

/* Events of the same time keep their order here, so births come first and endings last. */
enum flp_status flp_kanzi_deliver(const struct kanzi_dump *dump, struct flp_import *import,
                                  struct flp_error *err)
{
    struct emitter emitter = { .dump = dump,
                               .catalog = import->catalog,
                               .err = err,
                               .track_before = (uint32_t)import->catalog->tracks.count - 1 };
    measure_dump(&emitter);
    for (size_t i = 0; i < dump->threads.count; i++)
        add_track(&emitter, &dump->threads.at[i]);
    for (size_t i = 0; i < dump->resources.count; i++)
        emit_birth(&emitter, &dump->resources.at[i], i + 1);
    for (size_t i = 0; i < dump->threads.count; i++)
        emit_trees(&emitter, &dump->threads.at[i]);
    for (size_t i = 0; i < dump->resources.count; i++)
        emit_ending(&emitter, &dump->resources.at[i], i + 1);
    emit_close(&emitter);
    if (emitter.status == FLP_OK)
        emitter.status = flp_event_list_replay(&emitter.events, import->out, err);
    flp_event_list_free(&emitter.events);
    return emitter.status;
}
