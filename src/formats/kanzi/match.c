/* Finds the resource of each step. A sample says which three belong together. Without one, a load
 * and a deployment share an id, and their request is the one that was waiting for that URL. */
#include "formats/kanzi/dump.h"

#include <stdlib.h>

struct matcher {
    struct kanzi_dump *dump;
    struct flp_map by_id, by_url; /* to the latest resource */
    struct flp_map waiting;       /* from a URL to an asynchronous request that has no resource */
};

static enum kanzi_step step_of(const struct kanzi_context *context)
{
    return (enum kanzi_step)(context->role - FLP_ROLE_ACQUIRE);
}

static struct kanzi_resource *resource_at(const struct kanzi_dump *dump, size_t resource)
{
    return resource ? &dump->resources.at[resource - 1] : NULL;
}

static size_t reference_to(const struct kanzi_dump *dump, const struct kanzi_context *context)
{
    return (size_t)(context - dump->contexts.at) + 1;
}

static void join(struct kanzi_dump *dump, struct kanzi_context *context, size_t resource)
{
    context->resource = resource;
    resource_at(dump, resource)->steps[step_of(context)] = reference_to(dump, context);
}

/* A map takes no zero key. Only the largest id shares one, with 0. */
static uint64_t key_for(const struct kanzi_values *values, enum flp_resource_key key)
{
    return FLP_MAX(values->at[key] + 1, 1);
}

static size_t look_up(const struct flp_map *map, const struct kanzi_values *values,
                      enum flp_resource_key key)
{
    const struct flp_map_entry *entry = flp_map_find(map, key_for(values, key));
    return entry && kanzi_has(values, key) ? entry->index : 0;
}

static bool remember(struct flp_map *map, const struct kanzi_values *values,
                     enum flp_resource_key key, size_t reference)
{
    if (!kanzi_has(values, key))
        return true;
    struct flp_map_entry *entry = flp_map_insert(map, key_for(values, key));
    if (entry)
        entry->index = reference;
    return entry != NULL;
}

/* The resource of an earlier dump's copy of this sample, or 0. */
static size_t earlier_copy(const struct matcher *matcher, const struct kanzi_resource *sample)
{
    bool has_steps = false;
    for (enum kanzi_step step = 0; step < KANZI_STEPS; step++) {
        const struct kanzi_context *context = kanzi_context_at(matcher->dump, sample->steps[step]);
        const struct kanzi_resource *owner =
            context ? resource_at(matcher->dump, context->resource) : NULL;
        has_steps |= context != NULL;
        if (owner &&
            owner->values.at[FLP_KEY_RESOURCE_ID] == sample->values.at[FLP_KEY_RESOURCE_ID])
            return context->resource;
    }
    const size_t namesake = look_up(&matcher->by_id, &sample->values, FLP_KEY_RESOURCE_ID);
    const struct kanzi_resource *known = resource_at(matcher->dump, namesake);
    return !has_steps && known && known->values.at[FLP_KEY_URL] == sample->values.at[FLP_KEY_URL]
               ? namesake
               : 0;
}

/* The samples become the first resources, in place. */
static bool take_samples(struct matcher *matcher)
{
    struct kanzi_dump *dump = matcher->dump;
    const size_t samples = dump->resources.count;
    dump->resources.count = 0;
    for (size_t i = 0; i < samples; i++) {
        const struct kanzi_resource sample = dump->resources.at[i];
        size_t resource = earlier_copy(matcher, &sample);
        if (!resource) {
            dump->resources.at[dump->resources.count++] = (struct kanzi_resource){ 0 };
            resource = dump->resources.count;
        }
        resource_at(dump, resource)->values = sample.values;
        for (enum kanzi_step step = 0; step < KANZI_STEPS; step++) {
            struct kanzi_context *context = kanzi_context_at(dump, sample.steps[step]);
            if (context && context->role == kanzi_role_of_step(step) && !context->resource &&
                !resource_at(dump, resource)->steps[step])
                join(dump, context, resource);
        }
        if (!remember(&matcher->by_id, &sample.values, FLP_KEY_RESOURCE_ID, resource))
            return false;
    }
    return true;
}

/* Whether a request at `time` would find the resource asked for, but not yet deployed. */
static bool is_on_its_way(const struct kanzi_dump *dump, const struct kanzi_resource *resource,
                          int64_t time)
{
    const struct kanzi_context *load = kanzi_context_at(dump, resource->steps[KANZI_LOAD]);
    const struct kanzi_context *deploy = kanzi_context_at(dump, resource->steps[KANZI_DEPLOY]);
    if (deploy)
        return kanzi_end(deploy) > time;
    return !kanzi_has_failed(resource) || (load && kanzi_end(load) > time);
}

/* An id may be used again after a purge, so a resource takes each step once. */
static bool lacks(const struct kanzi_resource *resource, const struct kanzi_context *context)
{
    if (!resource || resource->steps[step_of(context)])
        return false;
    const struct kanzi_values *own = &resource->values, *given = &context->values;
    return !kanzi_has(own, FLP_KEY_RESOURCE_ID) || !kanzi_has(given, FLP_KEY_RESOURCE_ID) ||
           own->at[FLP_KEY_RESOURCE_ID] == given->at[FLP_KEY_RESOURCE_ID];
}

/* 0 for want of memory. */
static size_t add_resource(struct kanzi_dump *dump)
{
    struct kanzi_resource *resource = flp_array_push(&dump->resources);
    if (resource)
        *resource = (struct kanzi_resource){ 0 };
    return resource ? dump->resources.count : 0;
}

/* Of several requests for one URL, the first is the one that has it loaded. */
static bool note_request(struct matcher *matcher, const struct kanzi_context *request)
{
    const struct kanzi_values *values = &request->values;
    const struct kanzi_resource *latest =
        resource_at(matcher->dump, look_up(&matcher->by_url, values, FLP_KEY_URL));
    if (!values->at[FLP_KEY_ASYNCHRONOUS] || look_up(&matcher->waiting, values, FLP_KEY_URL) ||
        (latest && is_on_its_way(matcher->dump, latest, request->start)))
        return true;
    return remember(&matcher->waiting, values, FLP_KEY_URL, reference_to(matcher->dump, request));
}

/* A synchronous request is around its load. An anonymous one names no URL. */
static struct kanzi_context *request_around(const struct kanzi_dump *dump,
                                            const struct kanzi_context *step)
{
    struct kanzi_context *parent = kanzi_context_at(dump, step->parent);
    if (step->role != FLP_ROLE_LOAD || !parent || parent->role != FLP_ROLE_ACQUIRE)
        return NULL;
    const kanzi_text url = parent->values.at[FLP_KEY_URL];
    return !url || url == step->values.at[FLP_KEY_URL] ? parent : NULL;
}

static bool take_up_request(struct matcher *matcher, const struct kanzi_context *step)
{
    struct kanzi_dump *dump = matcher->dump;
    const size_t waiting = look_up(&matcher->waiting, &step->values, FLP_KEY_URL);
    struct kanzi_context *request =
        waiting ? kanzi_context_at(dump, waiting) : request_around(dump, step);
    if (request && !request->resource && !resource_at(dump, step->resource)->steps[KANZI_ACQUIRE])
        join(dump, request, step->resource);
    return remember(&matcher->waiting, &step->values, FLP_KEY_URL, 0);
}

static bool match_work(struct matcher *matcher, struct kanzi_context *context)
{
    struct kanzi_dump *dump = matcher->dump;
    size_t resource = look_up(&matcher->by_id, &context->values, FLP_KEY_RESOURCE_ID);
    if (!lacks(resource_at(dump, resource), context))
        resource = look_up(&matcher->by_url, &context->values, FLP_KEY_URL);
    if (!lacks(resource_at(dump, resource), context))
        resource = add_resource(dump);
    if (resource)
        join(dump, context, resource);
    return resource != 0;
}

static void inherit(struct kanzi_values *to, const struct kanzi_values *from,
                    enum flp_resource_key key)
{
    if (kanzi_has(from, key) && !kanzi_has(to, key))
        kanzi_set(to, key, from->at[key]);
}

static bool match_step(struct matcher *matcher, struct kanzi_context *context)
{
    if (context->role == FLP_ROLE_ACQUIRE && !context->resource)
        return note_request(matcher, context);
    if (!context->resource && !match_work(matcher, context))
        return false;
    if (context->role != FLP_ROLE_ACQUIRE && !take_up_request(matcher, context))
        return false;
    struct kanzi_resource *resource = resource_at(matcher->dump, context->resource);
    inherit(&resource->values, &context->values, FLP_KEY_RESOURCE_ID);
    inherit(&resource->values, &context->values, FLP_KEY_URL);
    return remember(&matcher->by_id, &context->values, FLP_KEY_RESOURCE_ID, context->resource) &&
           remember(&matcher->by_url, &context->values, FLP_KEY_URL, context->resource);
}

/* A request that is still waiting at the end is a resource that was never loaded. */
static bool adopt_if_waiting(struct matcher *matcher, struct kanzi_context *step)
{
    if (look_up(&matcher->waiting, &step->values, FLP_KEY_URL) != reference_to(matcher->dump, step))
        return true;
    const size_t resource = add_resource(matcher->dump);
    if (resource)
        join(matcher->dump, step, resource);
    return resource != 0;
}

static int by_start(const void *left, const void *right)
{
    const struct kanzi_context *a = *(struct kanzi_context *const *)left;
    const struct kanzi_context *b = *(struct kanzi_context *const *)right;
    if (a->start != b->start)
        return FLP_COMPARE(a->start, b->start);
    return a->role != b->role ? FLP_COMPARE(a->role, b->role) : FLP_COMPARE(a, b);
}

enum flp_status flp_kanzi_match_steps(struct kanzi_dump *dump, struct flp_error *err)
{
    struct matcher matcher = { .dump = dump };
    struct kanzi_context **steps = calloc(dump->contexts.count + 1, sizeof *steps);
    bool ok = steps && take_samples(&matcher);
    size_t count = 0;
    for (size_t i = 0; ok && i < dump->contexts.count; i++)
        if (dump->contexts.at[i].role == FLP_ROLE_ACQUIRE ||
            flp_role_is_work(dump->contexts.at[i].role))
            steps[count++] = &dump->contexts.at[i];
    flp_sort(steps, count, sizeof *steps, by_start);
    for (size_t i = 0; ok && i < count; i++)
        ok = match_step(&matcher, steps[i]);
    for (size_t i = 0; ok && i < count; i++)
        ok = adopt_if_waiting(&matcher, steps[i]);
    free(steps);
    flp_map_free(&matcher.waiting);
    flp_map_free(&matcher.by_id);
    flp_map_free(&matcher.by_url);
    return ok ? FLP_OK : flp_fail_memory(err);
}
