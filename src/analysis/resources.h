/* What resource loading cost: by resource, type, main-loop iteration, URL and loader.
 * Figures are FLP_UNKNOWN where the trace does not say, and sums leave such parts out. */
#ifndef FLP_ANALYSIS_RESOURCES_H
#define FLP_ANALYSIS_RESOURCES_H

#include "model/resource_log.h"

struct flp_resource_row {
    const struct flp_resource *resource;
    int64_t acquired_ns; /* since the start of the trace */
    int64_t queued_ns;   /* from the end of an asynchronous request to the start of the load */
    int64_t load_ns;
    int64_t wait_ns; /* from loaded to the start of deployment */
    int64_t deploy_self_ns, deploy_total_ns;
    int64_t unlisted_ns; /* of the total, in dependencies that the trace has no spans for */
    int64_t ready_ns;    /* from acquired to deployed */
    const struct flp_resource_row *needed_by, *first_dependency, *next_sibling;
};

struct flp_type_row {
    const char *type; /* may be NULL */
    uint64_t resources, failed;
    int64_t load_ns, wait_ns, deploy_self_ns;
    int64_t deploy_total_ns; /* a deployment inside one of the same type counts once */
};

/* A synchronous load, a stall or a deployment on a main thread. */
struct flp_holdup {
    const struct flp_context *context;
    const char *url;
};

struct flp_iteration_row {
    const struct flp_context *context; /* NULL for what happened outside any iteration */
    uint64_t loads, deployments, stalls;
    int64_t load_ns, deploy_ns, stall_ns;
    int64_t unlisted_ns; /* work that the trace states but has no spans for */
    int64_t cost_ns;     /* all four */
    FLP_ARRAY(struct flp_holdup) holdups;
};

struct flp_reload_row {
    const char *url;
    uint64_t loads;
    int64_t again_ns; /* own loading and deployment, after the first time */
};

struct flp_loader_row {
    const char *thread;
    uint64_t loads;
    int64_t busy_ns;
};

/* Points into the log, which must outlive it. */
struct flp_resources {
    const struct flp_resource_log *log;
    FLP_ARRAY(struct flp_resource_row) rows;        /* in the log's order */
    FLP_ARRAY(struct flp_type_row) types;           /* most own time first */
    FLP_ARRAY(struct flp_iteration_row) iterations; /* in time order */
    FLP_ARRAY(struct flp_reload_row) reloads;       /* most time first */
    FLP_ARRAY(struct flp_loader_row) loaders;       /* busiest first */
    int64_t period_ns; /* from the start of the first step to the end of the last */
    uint64_t failed, unfinished;
};

/* Takes a finished log. Free the result even after a failure. */
enum flp_status flp_resources_analyze(struct flp_resources *out, const struct flp_resource_log *log,
                                      struct flp_error *err);
void flp_resources_free(struct flp_resources *resources);

/* The share of the period in which the loader was loading; NAN if that is not known. */
double flp_loader_use(const struct flp_resources *resources, const struct flp_loader_row *loader);

#endif
