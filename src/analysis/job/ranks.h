/* Where each rank's time goes, what its exchanges cost, and whom the others wait for.
 * Figures are FLP_UNKNOWN or NAN where the trace does not say. */
#ifndef FLP_ANALYSIS_JOB_RANKS_H
#define FLP_ANALYSIS_JOB_RANKS_H

#include "analysis/job/world.h"

/* Of a rank's devices or, if it has none, of its host. Each is the length of a union of spans. */
struct flp_breakdown {
    int64_t span_ns; /* from the first start to the last end */
    int64_t busy_ns, compute_ns, comm_ns, memory_ns;
    int64_t overlap_ns, exposed_comm_ns; /* communication with computation beside it, and without */
    int64_t idle_ns;
    /* Of a device's idle time: its next work was not yet launched, was launched, or has no launch.
     */
    int64_t idle_host_ns, idle_launch_ns, idle_unknown_ns;
    int64_t transfer_ns, wait_ns; /* sums over its exchanges that met the other ranks' */
    int64_t wait_caused_ns, message_wait_caused_ns;
    uint64_t came_last; /* to collectives in which another rank waited */
};

struct flp_rank_row {
    struct flp_breakdown figures;
    uint32_t rank;
    bool on_device, is_straggler;
};

/* A collective or a message. */
struct flp_meeting_row {
    const struct flp_meeting *meeting;
    const struct flp_exchange *exchange; /* of the first member */
    int64_t bytes;                       /* the most that a member put in */
    int64_t length_ns;                   /* the mean over the members */
    int64_t transfer_ns, wait_ns;        /* once the last had come; until then, summed over all */
    int64_t last_rank;
    uint32_t lap; /* of the first member, or FLP_NO_NODE */
};

/* The meetings of one operation, group and size. */
struct flp_traffic_row {
    struct flp_meeting_row like; /* the first, but with the sums of all as its times */
    uint64_t count;
    uint64_t compared; /* those whose transfer and wait are known */
};

/* Points into the world, which must outlive it. */
struct flp_ranks {
    const struct flp_world *world;
    FLP_ARRAY(struct flp_rank_row) ranks; /* by rank index */
    FLP_ARRAY(struct flp_breakdown) laps; /* as in the world's steps */
    FLP_ARRAY(struct flp_meeting_row) meetings;
    FLP_ARRAY(struct flp_traffic_row) traffic; /* most time first */
    FLP_ARRAY(uint32_t) stragglers;            /* rank indices, the worst first */
    int64_t wait_ns;                           /* of all ranks, in collectives and messages */
    uint64_t nodes;          /* of the job, of which the world may hold only a skeleton */
    uint64_t host_exchanges; /* on the host of a rank whose figures are its device's */
};

/* Counts what lies wholly in `stretch`. Free the result even after a failure. */
enum flp_status flp_ranks_analyze(struct flp_ranks *out, const struct flp_world *world,
                                  struct flp_stretch stretch, struct flp_error *err);
void flp_ranks_free(struct flp_ranks *ranks);

/* That analysis in its three steps, which fail only for want of memory. The second alone needs all
 * of a rank's nodes, and it needs no other rank. */
bool flp_ranks_begin(struct flp_ranks *out, const struct flp_world *world);
bool flp_ranks_break_down(struct flp_ranks *out, struct flp_stretch stretch);
bool flp_ranks_compare(struct flp_ranks *out, struct flp_stretch stretch);

/* In collectives and messages together; 0 if that is unknown. */
int64_t flp_wait_caused(const struct flp_breakdown *figures);

/* Bytes per second over `count` such meetings: of one rank's input, and on the busiest wire as
 * NCCL's tests reckon it, which compares with a link's speed whatever the number of ranks. */
double flp_bandwidth(const struct flp_meeting_row *row, uint64_t count);
double flp_bus_bandwidth(const struct flp_meeting_row *row, uint64_t count);

#endif
