/* Adds up a breakdown from nodes that come in the order of their starts. */
#ifndef FLP_ANALYSIS_JOB_BREAKDOWN_H
#define FLP_ANALYSIS_JOB_BREAKDOWN_H

#include "analysis/job/ranks.h"

struct flp_cover {
    int64_t length, end;
};

/* A zeroed one is empty. */
struct flp_breakdown_sums {
    struct flp_cover busy, compute, comm, memory, compute_or_comm;
    int64_t first_start, idle_host_ns, idle_launch_ns;
    bool has_nodes;
};

void flp_breakdown_add(struct flp_breakdown_sums *sums, const struct flp_job *job, uint32_t node);

/* Leaves the figures about meetings unknown. */
struct flp_breakdown flp_breakdown_of(const struct flp_breakdown_sums *sums, bool on_device);

#endif
