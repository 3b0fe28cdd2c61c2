/* Each path's latency and rate over time, in a fixed number of bins that widen as a run goes on. */
#ifndef FLP_ANALYSIS_REPORT_HISTORY_H
#define FLP_ANALYSIS_REPORT_HISTORY_H

#include "analysis/why/why.h"

#define FLP_HISTORY_BINS 256

/* The items that arrived in one stretch. The rest means nothing if there were none. */
struct flp_history_bin {
    struct flp_rate arrivals;
    int64_t first; /* arrival */
    int64_t least_ns;
    uint64_t total_ns;
    struct flp_journey slowest; /* with no parts if it touched a gap */
    double fps;                 /* from `fps_since` to the last arrival; NAN in most bins */
    int64_t fps_since;
    int64_t silent_ns; /* before the first arrival, if that is far longer than usual; otherwise 0 */
    bool follows_loss; /* so items may have arrived in that silence */
};

/* Times count from the start of the trace. */
struct flp_path_history {
    int64_t start, end, bin_ns;
    FLP_ARRAY(struct flp_history_bin) bins;
};

/* A zeroed one is empty. */
struct flp_histories {
    FLP_KEYED(struct flp_path_history) of_paths;
};

/* `era` is as for flp_rate_tick(). Fails only for want of memory. */
bool flp_histories_add(struct flp_histories *histories, const struct flp_journey *journey,
                       uint64_t era);

/* Works out the rates. */
void flp_histories_finish(struct flp_histories *histories);

/* NULL if the path has none, as when there are thousands. */
const struct flp_path_history *flp_history_of(const struct flp_histories *histories,
                                              uint32_t source, uint32_t sink);

void flp_histories_free(struct flp_histories *histories);

#endif
