/* A running pipeline's figures at one moment, as plain data. A snapshot never changes and refers to
 * nothing outside itself, so any thread may read one for as long as it holds it. */
#ifndef FLP_ANALYSIS_LIVE_SNAPSHOT_H
#define FLP_ANALYSIS_LIVE_SNAPSHOT_H

#include "analysis/live/reading.h"
#include "analysis/summary/summary.h"
#include "model/labels.h"

#include <flowprof/gpu.h>

#include <stdatomic.h>

/* A stage, a source or a stream. */
struct flp_live_name {
    const char *label;        /* what output calls it; a namesake that turns up changes this */
    const char *name, *scope; /* which identify it for good */
};

/* Its reading counts births, and times their latency to every sink. */
struct flp_live_source {
    struct flp_live_name source;
    struct flp_reading reading;
    uint32_t number;       /* its pad on a DeepStream muxer; otherwise in order of appearance */
    double delivered_fps;  /* on its fastest path */
    struct flp_spread lag; /* behind its due times */
    bool has_pad, falls_behind;
};

/* Its reading counts arrivals, and times their latency. */
struct flp_live_path {
    struct flp_live_name source, sink;
    struct flp_reading reading;
};

/* Its reading counts calls, and times their self time. */
struct flp_live_stage {
    struct flp_live_name stage;
    struct flp_reading reading;
    double busy; /* self time over the window; above 1 on several threads */
};

/* Its reading counts the items taken out, and times their stay. */
struct flp_live_stream {
    struct flp_live_name stream;
    struct flp_reading reading;
    int64_t depth;    /* in items, as the window ends */
    int64_t capacity; /* the same; FLP_UNKNOWN if it has no such limit */
};

/* Its reading counts items, and times nothing. */
struct flp_live_drop {
    struct flp_live_name where;
    struct flp_reading reading;
    uint32_t reason; /* enum flp_drop_reason */
};

/* The frames of one source that pass through a model, with their latency in it. */
struct flp_live_feed {
    struct flp_live_name source; /* a meter's sources are called by their ids */
    struct flp_reading reading;
    uint32_t number; /* that id, or the traced source's number */
};

/* A meter, or a traced inference stage. Its reading is that of all its feeds together. */
struct flp_live_model {
    struct flp_live_name model;
    struct flp_reading reading;
    size_t first_feed, feed_count;
    uint64_t version;
    uint64_t overflow_frames; /* of a meter: in the totals, but of no feed */
    bool is_metered;
};

/* What is not known is FLP_UNKNOWN or NAN. Rows keep their order from one snapshot to the next. */
struct flp_snapshot {
    uint64_t serial;   /* counts up from 1 */
    int64_t time;      /* the end of the window, on the events' clock */
    int64_t window_ns; /* shorter than asked for at first */
    int64_t step_ns;   /* between snapshots, and between the points of a history */
    int64_t uptime_ns;
    uint64_t events, lost_events; /* since the start */
    const char *bottleneck;       /* a label; NULL if no stage limits or stalls the pipeline */

    FLP_ARRAY(struct flp_live_source) sources;
    FLP_ARRAY(struct flp_live_path) paths;
    FLP_ARRAY(struct flp_live_stage) stages;
    FLP_ARRAY(struct flp_live_stream) streams;
    FLP_ARRAY(struct flp_live_drop) drops;
    FLP_ARRAY(struct flp_live_model) models;
    FLP_ARRAY(struct flp_live_feed) feeds; /* model by model */
    FLP_ARRAY(struct flp_gpu) gpus;

    /* The window as `flowprof summary` would see it, with its verdict and its threads. Its ids are
     * those of this catalog, which holds only what the rows need. */
    struct flp_summary summary;
    struct flp_catalog catalog;
    struct flp_labels labels;

    atomic_size_t holders;
};

/* Returns its argument, which lasts until a matching flp_snapshot_release() on any thread. */
const struct flp_snapshot *flp_snapshot_hold(const struct flp_snapshot *snapshot);

/* Accepts NULL. */
void flp_snapshot_release(const struct flp_snapshot *snapshot);

#endif
