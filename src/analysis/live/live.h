/* Live figures: a consumer that slides a window over the events in steps, and makes a snapshot at
 * the end of each. It keeps the items in flight and a row for each thing that was lately active.
 *
 * Each step takes over what a summarizer has counted as a `period`. A window of steps and the
 * totals in the `ledger` make a `snapshot`, which never changes and may cross threads. */
#ifndef FLP_ANALYSIS_LIVE_LIVE_H
#define FLP_ANALYSIS_LIVE_LIVE_H

#include "analysis/live/snapshot.h"
#include "model/consumer.h"
#include "model/meters.h"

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

/* A step ends at the first watermark that reaches its time. */
struct flp_consumer *flp_live_consumer(struct flp_live *live);

/* The latest, which is empty until the first step ends. Hold it to keep it past the next event. */
const struct flp_snapshot *flp_live_snapshot(const struct flp_live *live);

/* Whether a watermark at this time would end a step. Just before it, give the two things below. */
bool flp_live_is_due(const struct flp_live *live, int64_t time);

/* A meter or a source of which a step has no news has ended. The meter's name becomes a key. */
enum flp_status flp_live_take_news(struct flp_live *live, const struct flp_meter_news *news,
                                   struct flp_error *err);

/* `count` is FLP_MAX_GPUS at most. */
void flp_live_set_gpus(struct flp_live *live, const struct flp_gpu *gpus, size_t count);

/* Ends the present step early, for the last figures of a run. */
enum flp_status flp_live_flush(struct flp_live *live, struct flp_error *err);

#endif
