/* New times for the nodes of a job. */
#ifndef FLP_ANALYSIS_WHATIF_REPLAY_H
#define FLP_ANALYSIS_WHATIF_REPLAY_H

#include "analysis/job/world.h"
#include "analysis/whatif/change.h"

/* Its vertices are the job's points and then its meetings. */
struct flp_replay {
    const struct flp_world *world;
    uint32_t *order; /* each vertex after those that it waits for */
    size_t count;
    uint64_t broken_links; /* that would close a cycle, and are not obeyed */
};

/* Both fail only for want of memory. Free the replay either way. */
bool flp_replay_init(struct flp_replay *replay, const struct flp_world *world);
/* Sets the times of `nodes`, a copy of the job's, on one clock. */
bool flp_replay_run(const struct flp_replay *replay, struct flp_changes changes,
                    struct flp_node *nodes);

void flp_replay_free(struct flp_replay *replay);

#endif
