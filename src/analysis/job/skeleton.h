/* A job cut down to the nodes that its ranks are compared by: exchanges, steps, and what launched
 * them. A world that is made of it has the meetings, clocks and laps of the whole job's. It is put
 * together rank by rank, so the whole job is never held.
 *
 * Unless it says otherwise, what returns false or NULL does so for want of memory. */
#ifndef FLP_ANALYSIS_JOB_SKELETON_H
#define FLP_ANALYSIS_JOB_SKELETON_H

#include "analysis/job/ranks.h"

struct flp_skeleton {
    struct flp_job job; /* its nodes lie rank by rank until it is finished */
    struct flp_catalog *catalog;
    FLP_ARRAY(int64_t) ties; /* by node: the lower comes first, of nodes that start together */
};

/* The catalog must outlive it. Free the skeleton after any failure, too. */
void flp_skeleton_init(struct flp_skeleton *skeleton, struct flp_catalog *catalog);
void flp_skeleton_free(struct flp_skeleton *skeleton);

/* Cuts down a job of one rank. The empty skeleton has that job's catalog. */
bool flp_skeleton_draw(struct flp_skeleton *skeleton, const struct flp_world *world);

/* Adds such a rank, later by `shift_ns`, which may make times negative. */
enum flp_status flp_skeleton_add(struct flp_skeleton *skeleton, const struct flp_skeleton *rank,
                                 int64_t shift_ns, struct flp_error *err);

/* Finishes the job, once the catalog has its metadata. Nodes that start together go by their
 * lengths if `longest_first`, and then in the order in which they were added. */
bool flp_skeleton_finish(struct flp_skeleton *skeleton, bool longest_first);

/* By rank index, the stretch as a world of that rank alone counts time. The caller frees it. */
struct flp_stretch *flp_stretch_by_rank(const struct flp_world *world, struct flp_stretch stretch);

/* Takes over the breakdown of such a world. False if its laps are not those in the skeleton. */
bool flp_ranks_adopt(struct flp_ranks *ranks, const struct flp_ranks *alone);

#endif
