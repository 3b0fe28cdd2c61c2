/* Live figures: a consumer that slides a window over the events in steps, and makes a snapshot at
 * the end of each. It keeps the items in flight and a row for each thing that was lately active. */
#ifndef FLP_ANALYSIS_LIVE_LIVE_H
#define FLP_ANALYSIS_LIVE_LIVE_H

#include "analysis/live/snapshot.h"
#include "model/consumer.h"

#define FLP_LIVE_LONGEST_WINDOW_NS (60 * FLP_SECOND)

/* Zero selects a default. */
struct flp_live_opts {
    int64_t window_ns; /* 5 s; a step is a fifth of it, and a second at most */
    int64_t forget_ns; /* a row that is silent for so long goes; an hour */
    /* Give the catalog back the entries of threads and processes that have gone, for new ones to
     * use. Only for a catalog that no writer shares. */
    bool recycles;
};

struct flp_live;

/* `catalog` must outlive it. Fails with FLP_ERR_ARGUMENT for a window outside 1 s to 60 s. */
enum flp_status flp_live_new(struct flp_live **out, struct flp_catalog *catalog,
                             const struct flp_live_opts *opts, struct flp_error *err);
void flp_live_free(struct flp_live *live);

/* Steps end as its events and watermarks pass their time. */
struct flp_consumer *flp_live_consumer(struct flp_live *live);

/* The latest, which is empty until the first step ends. Hold it to keep it past the next event. */
const struct flp_snapshot *flp_live_snapshot(const struct flp_live *live);

/* Ends the present step early, for the last figures of a run. */
enum flp_status flp_live_flush(struct flp_live *live, struct flp_error *err);

#endif
