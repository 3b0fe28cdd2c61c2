/* The chain of work that decided when each step ended, across host, device and ranks.
 *
 * From the step's last point the walk goes back to whatever that point waited for last, and so on
 * to the step's start. Every nanosecond falls in one stint, so the stints sum to the step's time.
 */
#ifndef FLP_ANALYSIS_JOB_CRITICAL_PATH_H
#define FLP_ANALYSIS_JOB_CRITICAL_PATH_H

#include "analysis/job/world.h"
#include "base/keyed.h"

enum flp_stint_kind {
    FLP_STINT_OPERATOR, /* the host runs an operator's own code */
    FLP_STINT_RUNTIME,  /* or a call into the device's runtime */
    FLP_STINT_BETWEEN,  /* or something that is not traced, such as Python */
    FLP_STINT_KERNEL,
    FLP_STINT_MEMORY,
    FLP_STINT_TRANSFER, /* an exchange whose members have all come */
    FLP_STINT_EXCHANGE, /* one whose waiting cannot be told from its transfer */
    FLP_STINT_HANDOFF,  /* ready but not started; or finished, but the host has yet to wake */
    FLP_STINT_UNKNOWN,
    FLP_STINT_KINDS
};

struct flp_stint {
    int64_t ns;
    uint32_t kind;  /* enum flp_stint_kind */
    uint32_t stage; /* may be 0 */
    uint32_t rank;  /* an index */
};

/* The stints of one kind and stage. */
struct flp_path_cause {
    int64_t ns, longest_ns;
    uint32_t kind, stage;
};

struct flp_step_path {
    uint32_t stage; /* of the step; 0 if the trace has none, and this is all of it */
    uint32_t rank;  /* the index of the one where the path ends */
    int64_t start;  /* on the common clock */
    int64_t ns;
    int64_t by_kind[FLP_STINT_KINDS];
    FLP_ARRAY(struct flp_stint) stints; /* in time order, if they were asked for */
};

struct flp_critical_path_request {
    struct flp_stretch stretch; /* only the steps that lie wholly in it */
    uint32_t rank;              /* an index; FLP_NO_NODE for the one that ends last */
    const bool *steps;          /* by stage, those to take; NULL for all */
    bool wants_stints;
};

/* Points into the world, which must outlive it. */
struct flp_critical_path {
    const struct flp_world *world;
    FLP_ARRAY(struct flp_step_path) steps;
    /* Over all those steps: */
    int64_t ns, by_kind[FLP_STINT_KINDS];
    int64_t *by_rank;
    FLP_KEYED(struct flp_path_cause) causes; /* the largest first */
};

/* Free the result even after a failure. */
enum flp_status flp_critical_path_find(struct flp_critical_path *out, const struct flp_world *world,
                                       const struct flp_critical_path_request *request,
                                       struct flp_error *err);
void flp_critical_path_free(struct flp_critical_path *path);

/* A time over all of the path's steps, as that of the mean step. It must have some. */
static inline int64_t flp_critical_path_mean(const struct flp_critical_path *path, int64_t ns)
{
    return ns / (int64_t)path->steps.count;
}

/* What a point waited for last, and what the time since then went on. */
struct flp_binding {
    uint32_t point; /* FLP_NO_NODE if it waited for nothing that the trace shows */
    uint32_t kind;  /* enum flp_stint_kind */
    uint32_t stage;
};

struct flp_binding flp_binding_of(const struct flp_world *world, uint32_t point);

const char *flp_stint_kind_name(uint32_t kind);

#endif
