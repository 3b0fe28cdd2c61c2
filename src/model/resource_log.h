/* Gathers a trace's resources, and for each track the tree of their steps and the contexts around
 * them. Every other span is forgotten as it ends. Figures are FLP_UNKNOWN and text is NULL where
 * the trace does not say. */
#ifndef FLP_MODEL_RESOURCE_LOG_H
#define FLP_MODEL_RESOURCE_LOG_H

#include "model/consumer.h"
#include "model/resource.h"

enum flp_answer { FLP_UNSAID, FLP_NO, FLP_YES };

enum flp_thread_kind { FLP_THREAD_OTHER, FLP_THREAD_MAIN, FLP_THREAD_LOADER, FLP_THREAD_UNKNOWN };

/* An attribute that has no meaning here, as text. */
struct flp_extra {
    uint32_t key;
    char *value;
};

struct flp_context {
    int64_t start, end;
    int64_t own_ns, dependencies_ns;
    int64_t listed_ns;         /* the part of `dependencies_ns` that the trace has spans for */
    int64_t inner_unlisted_ns; /* the part that the deployments inside it state without spans */
    int64_t steps_ns;          /* the length of the outermost steps inside it */
    int64_t iteration;
    uint64_t id;
    size_t resource; /* its position plus one, or 0 */
    size_t size;     /* of its tree, which it heads in the track's array */
    uint32_t track, stage, depth;
    enum flp_role role;
    enum flp_answer asynchronous;
    bool has_id, kept;
    char *url, *description;
    FLP_ARRAY(struct flp_extra) extras;
    const struct flp_context *parent;
    const struct flp_context *in_iteration, *in_work; /* the nearest such span around it */
};

struct flp_resource {
    char *url, *type;
    uint64_t id;
    bool has_id;
    enum flp_answer success;
    uint32_t source;
    int64_t stated_load_ns, stated_deploy_total_ns;
    const struct flp_context *acquire, *load, *deploy;
};

struct flp_context_track {
    FLP_ARRAY(struct flp_context) contexts; /* in the order of their beginnings */
    enum flp_thread_kind kind;
    bool is_marked; /* the trace has told its kind */

    FLP_ARRAY(size_t) open;
    size_t too_deep;
    struct flp_event birth, instant; /* the latest; an instant only until another kind of event */
    size_t untimed;                  /* the resource that `instant` stands for, plus one */
};

struct flp_resource_log {
    struct flp_consumer consumer;
    const struct flp_catalog *catalog;
    FLP_ARRAY(struct flp_resource) resources; /* a dependency comes after what needed it */
    FLP_ARRAY(struct flp_context_track) tracks;
    int64_t start; /* of the trace */
    uint64_t lost_events;
    struct flp_map in_flight; /* from an item to its resource's position */
};

void flp_resource_log_init(struct flp_resource_log *log, const struct flp_catalog *catalog);

/* After the last event: sets the pointers between contexts and resources, and the tracks' kinds. */
void flp_resource_log_finish(struct flp_resource_log *log);

void flp_resource_log_free(struct flp_resource_log *log);

static inline int64_t flp_context_length(const struct flp_context *context)
{
    return context->end == FLP_UNKNOWN ? FLP_UNKNOWN : context->end - context->start;
}

/* The part of `dependencies_ns` that nothing inside it accounts for. */
static inline int64_t flp_context_unlisted(const struct flp_context *context)
{
    if (context->dependencies_ns == FLP_UNKNOWN)
        return FLP_UNKNOWN;
    const int64_t accounted = flp_time_sum(context->listed_ns, context->inner_unlisted_ns);
    return FLP_MAX(context->dependencies_ns - accounted, 0);
}

/* NULL if it is a step of none. */
static inline const struct flp_resource *flp_context_resource(const struct flp_resource_log *log,
                                                              const struct flp_context *context)
{
    return context->resource ? &log->resources.at[context->resource - 1] : NULL;
}

/* NULL if it has none. */
static inline const struct flp_context *flp_resource_first_step(const struct flp_resource *resource)
{
    return resource->acquire ? resource->acquire
           : resource->load  ? resource->load
                             : resource->deploy;
}

/* The deployment's own time, with that of the loads and deployments inside it. */
static inline int64_t flp_resource_deploy_total(const struct flp_resource *resource)
{
    return resource->deploy && resource->stated_deploy_total_ns == FLP_UNKNOWN
               ? flp_time_sum(resource->deploy->own_ns, resource->deploy->dependencies_ns)
               : resource->stated_deploy_total_ns;
}

#endif
