/* The ranks of a job taken together: who meets whom, who came last, on one clock, step by step.
 *
 * `meetings` matches their exchanges, `clocks` aligns them by those, and `steps` finds the part of
 * each rank in each step. */
#ifndef FLP_ANALYSIS_JOB_WORLD_H
#define FLP_ANALYSIS_JOB_WORLD_H

#include "analysis/job/clocks.h"
#include "analysis/job/steps.h"

/* What results about the job have to own up to. */
struct flp_world_doubts {
    uint32_t missing_ranks;
    uint32_t clock_groups;          /* sets of ranks that no meeting connects */
    uint64_t unmatched, mismatched; /* meetings that a present rank misses; that disagree */
    uint64_t scattered;             /* rendezvous that one member left before another came */
};

struct flp_world {
    const struct flp_job *job;
    struct flp_meetings meetings;
    struct flp_steps steps;
    struct flp_rank_clock *clocks; /* by rank index */
    int64_t origin;                /* the first start on the common clock */
    uint32_t *rank_of_track;       /* an index */
    uint32_t *last_to_come;        /* by meeting, a node; FLP_NO_NODE if there is no telling */
    struct flp_world_doubts doubts;
};

/* A stretch of time since the start of the trace; `to` is not included. */
struct flp_stretch {
    int64_t from, to;
};

/* Takes a finished job, which must outlive it. Free the result even after a failure. */
enum flp_status flp_world_make(struct flp_world *world, const struct flp_job *job,
                               struct flp_error *err);
void flp_world_free(struct flp_world *world);

/* How long an exchange waited for the last member of its meeting, or FLP_UNKNOWN. */
int64_t flp_world_wait(const struct flp_world *world, uint32_t node);

/* The index of a node's rank. */
static inline uint32_t flp_world_rank(const struct flp_world *world, uint32_t node)
{
    return world->rank_of_track[world->job->nodes.at[node].track];
}

/* A time of a rank on the common clock, since the start of the trace. */
static inline int64_t flp_world_align(const struct flp_world *world, uint32_t rank, int64_t time)
{
    return time - world->clocks[rank].ahead_ns - world->origin;
}

static inline int64_t flp_world_time(const struct flp_world *world, uint32_t point)
{
    return flp_world_align(world, flp_world_rank(world, flp_point_node(point)),
                           flp_point_time(world->job, point));
}

static inline bool flp_world_has_within(const struct flp_world *world, struct flp_stretch stretch,
                                        uint32_t node)
{
    return flp_world_time(world, flp_start_of(node)) >= stretch.from &&
           flp_world_time(world, flp_end_of(node)) < stretch.to;
}

/* The member that came last to this node's meeting, or FLP_NO_NODE. */
static inline uint32_t flp_world_last_to_come(const struct flp_world *world, uint32_t node)
{
    const uint32_t exchange = world->job->nodes.at[node].exchange;
    return exchange == FLP_NO_NODE ? FLP_NO_NODE
                                   : world->last_to_come[world->meetings.meeting_of[exchange]];
}

#endif
