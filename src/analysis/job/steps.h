/* The steps of a job, and which one a node belongs to. A device's work belongs to the step that
 * launched it, however late it runs. */
#ifndef FLP_ANALYSIS_JOB_STEPS_H
#define FLP_ANALYSIS_JOB_STEPS_H

#include "model/points.h"

/* One rank's part in one step. The laps of a rank do not overlap. */
struct flp_lap {
    int64_t start;       /* of its range, or the end of the lap before if that is later */
    uint32_t last_point; /* the end of its range, or of the last work that it launched */
    uint32_t range;      /* a node */
    uint32_t range_end;  /* the node with which the range ends; where nodes nest, the same */
    uint32_t step, rank; /* indices */
};

struct flp_steps {
    FLP_ARRAY(uint32_t) stages;     /* of each step, in the order of their first appearance */
    FLP_ARRAY(struct flp_lap) laps; /* by rank, and then in time order */
    uint32_t *first_lap;            /* by rank index, with one more for the end */
};

/* Fails only for want of memory. Free the result either way. */
bool flp_steps_find(struct flp_steps *steps, const struct flp_job *job);
void flp_steps_free(struct flp_steps *steps);

/* An index into the laps, or FLP_NO_NODE. `rank` is the index of the node's. */
uint32_t flp_steps_lap_of(const struct flp_steps *steps, const struct flp_job *job, uint32_t node,
                          uint32_t rank);

static inline int64_t flp_lap_length(const struct flp_job *job, const struct flp_lap *lap)
{
    return flp_point_time(job, lap->last_point) - lap->start;
}

#endif
