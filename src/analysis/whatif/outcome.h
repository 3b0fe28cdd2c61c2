/* How a run went, or would go. */
#ifndef FLP_ANALYSIS_WHATIF_OUTCOME_H
#define FLP_ANALYSIS_WHATIF_OUTCOME_H

#include "analysis/summary/summary.h"

/* The replay is off beyond these shares, and for latency also beyond the length. */
#define FLP_RATE_TOLERANCE 0.03
#define FLP_LATENCY_TOLERANCE 0.05
#define FLP_LATENCY_TOLERANCE_NS (100 * FLP_US)

/* A job has one path, with no source or sink, whose items are its steps. */
struct flp_outcome {
    int64_t duration_ns;
    FLP_ARRAY(struct flp_path_row) paths;
    FLP_ARRAY(struct flp_drop_row) drops;
    uint32_t bottleneck; /* a stage, or 0 */
    bool keeps_up;       /* it is paced, and on schedule */
    double cpu_cores;    /* how many it keeps busy on average; NAN if that is unknown */
};

/* How far one outcome is from another, as shares, on the paths that are furthest off. */
struct flp_discrepancy {
    double fps, latency; /* NAN if there is nothing to compare */
    bool is_notable;
};

/* For a job: the same share, of a step's time in place of the rate. */
static inline double flp_discrepancy_in_time(const struct flp_discrepancy *off)
{
    return 1 / (1 + off->fps) - 1;
}

/* Takes over the summary's paths and drops. */
void flp_outcome_of_summary(struct flp_outcome *out, struct flp_summary *summary);
void flp_outcome_free(struct flp_outcome *outcome);

/* NULL if it has none like that. */
const struct flp_path_row *flp_outcome_path(const struct flp_outcome *outcome,
                                            const struct flp_path_row *like);

struct flp_discrepancy flp_outcome_compare(const struct flp_outcome *outcome,
                                           const struct flp_outcome *truth);

/* One figure for each, to rank changes by: the paths' rates summed, and their median latencies
 * weighted by items. NAN without any. */
double flp_outcome_fps(const struct flp_outcome *outcome);
double flp_outcome_latency(const struct flp_outcome *outcome);

#endif
