/* How busy each lane of a timeline is, in a fixed number of bins that widen as a run goes on. */
#ifndef FLP_ANALYSIS_REPORT_OVERVIEW_H
#define FLP_ANALYSIS_REPORT_OVERVIEW_H

#include "base/keyed.h"

#define FLP_OVERVIEW_BINS 512

/* A track, or else the asynchronous spans of a stage. */
struct flp_overview_lane {
    uint32_t track, stage;
    uint32_t open; /* spans, of which the first began at `since` */
    int64_t since;
    uint32_t untimed_stage; /* of its latest call of unknown length */
    int64_t busy_ns[FLP_OVERVIEW_BINS];
};

/* A zeroed one is empty. The first bin starts at time 0. */
struct flp_overview {
    FLP_KEYED(struct flp_overview_lane) lanes;
    unsigned bin_shift; /* a bin is 2 to this power of ns wide */
};

/* Widens the bins until they hold `time`. */
void flp_overview_reach(struct flp_overview *overview, int64_t time);

/* Adds a stretch of work, or with a `sign` of -1 takes a wait out of one. */
void flp_overview_add(struct flp_overview *overview, uint32_t lane, int64_t start, int64_t end,
                      int sign);

/* From 0 to 1. The run ends at `end`, which may cut the last bin short. */
double flp_overview_use(const struct flp_overview *overview, uint32_t lane, size_t bin,
                        int64_t end);

#endif
