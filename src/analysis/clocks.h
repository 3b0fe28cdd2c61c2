/* Puts the ranks' clocks side by side. Each host has its own, but the members of an all-reduce and
 * its kin finish together. */
#ifndef FLP_ANALYSIS_CLOCKS_H
#define FLP_ANALYSIS_CLOCKS_H

#include "analysis/meetings.h"

struct flp_rank_clock {
    int64_t ahead_ns;   /* of its reference's clock */
    int64_t spread_ns;  /* how far the median meeting is from that; FLP_UNKNOWN without any */
    uint32_t reference; /* the first rank that a chain of meetings leads to, as an index */
};

/* Whether no member can finish before all have started. */
static inline bool flp_operation_is_rendezvous(uint32_t operation)
{
    return operation == FLP_ALL_REDUCE || operation == FLP_ALL_GATHER ||
           operation == FLP_ALL_TO_ALL || operation == FLP_REDUCE_SCATTER ||
           operation == FLP_REDUCE_SCATTER_BLOCK || operation == FLP_BARRIER;
}

/* Fills in a clock for each of the job's ranks. Fails only for want of memory. */
bool flp_clocks_align(struct flp_rank_clock *clocks, const struct flp_job *job,
                      const struct flp_meetings *meetings);

#endif
