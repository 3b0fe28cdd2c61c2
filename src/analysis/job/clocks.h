/* Puts the ranks' clocks side by side. Each host has its own, but the members of an all-reduce and
 * its kin finish together. */
#ifndef FLP_ANALYSIS_JOB_CLOCKS_H
#define FLP_ANALYSIS_JOB_CLOCKS_H

#include "analysis/job/meetings.h"

struct flp_rank_clock {
    int64_t ahead_ns;   /* of its reference's clock */
    int64_t spread_ns;  /* how far the median meeting is from that; FLP_UNKNOWN without any */
    uint32_t reference; /* the first rank that a chain of meetings leads to, as an index */
};

/* Fills in a clock for each of the job's ranks. Fails only for want of memory. */
bool flp_clocks_align(struct flp_rank_clock *clocks, const struct flp_job *job,
                      const struct flp_meetings *meetings);

#endif
