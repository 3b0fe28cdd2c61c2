/* What a change would gain, for a pipeline or a job, beside how well the unchanged replay fits. */
#ifndef FLP_ANALYSIS_WHATIF_FORECAST_H
#define FLP_ANALYSIS_WHATIF_FORECAST_H

#include "analysis/whatif/change.h"
#include "analysis/whatif/outcome.h"
#include "base/error.h"

/* Reasons to trust a forecast less. Each is 0 or false where it does not apply. */
struct flp_doubts {
    uint64_t lost_events, untimed_calls;
    bool was_saturated,
        would_saturate;       /* threads wait for cores, in the recording; after the change */
    bool has_rivals;          /* they waited for cores that something unrecorded had */
    bool lacks_cpu_time;      /* and the change depends on it */
    bool has_coarse_cpu_time; /* known only by thread, where cores are short */
    bool is_stuck;
    double contention;   /* waits for locks and pools, as a share of all work */
    uint64_t few_items;  /* all that the busiest path had */
    uint32_t idle_stage; /* its thread spends `idle_share` of the run in no span or wait */
    double idle_share;
    uint32_t starved_stage;  /* its spans seem to hold its waits for input */
    uint32_t batching_stage; /* works on batches of several sizes */
    uint32_t filling_stage;  /* repeated inputs in place of dropped ones, whose number changes */
    double timing_drops;     /* as a share of the items born */
    uint32_t timing_dropper, rate_dropper, offloaded_stage;
    uint32_t looping_stage;  /* its overlapping requests return to the thread that made them */
    uint32_t ticking_source; /* its thread has other work, and waits until the same times */
    uint32_t late_stage;     /* keeps time, but often had no need to, and items would come sooner */
    uint32_t pacing_stage;   /* keeps time for a source that gets a rate of its own */
    uint32_t asleep_source;  /* is sped up, but its work may be a wait for its next item */
    uint32_t asleep_stage;   /* gets more threads, but works where the trace cannot see */
    uint32_t undated_source; /* has no due times, and its pace was or would be disturbed */
    uint32_t crowded_stage;  /* most of its calls would wait for its lock */
    uint32_t outrun_source;  /* a path from it would be faster than it, as a backlog drains */
    uint32_t bundled_source; /* its copies meet in a join, whose work stays the same */
    uint32_t swollen_place;  /* a stream, or the stage behind an undeclared queue */
    uint64_t swollen_to;
    /* Of a job: */
    uint64_t unmet_exchanges; /* keep their recorded lengths, waiting and all */
    uint64_t broken_links;    /* to get out of cycles */
    double unknown_share;     /* of the critical path, if that is notable */
};

/* Whether what was kept as recorded may well decide the result. */
bool flp_doubts_are_grave(const struct flp_doubts *doubts);

/* The speed-ups on a gain's curve, and the places of 2x and of no time at all among them. */
#define FLP_GAIN_FACTORS 1, 1.25, 1.5, 2, 4, 10, 1000
#define FLP_GAIN_POINTS 7
#define FLP_GAIN_TWICE 3
#define FLP_GAIN_AT_BEST (FLP_GAIN_POINTS - 1)

struct flp_gain_point {
    double factor, fps, latency_ns;
};

struct flp_gain {
    struct flp_change target;                     /* a speed-up, whose factor means nothing */
    struct flp_gain_point curve[FLP_GAIN_POINTS]; /* from 1 to as good as infinite */
    bool raises_rate, lowers_latency;
    double stops_at; /* the factor that brings nearly all of the rate's gain, or else of the
                        latency's; NAN if gains go on */
    uint32_t next_bottleneck;
};

/* How many copies of a source fit: each keeps the rate that one alone would have. */
struct flp_headroom {
    uint32_t source; /* 0 unless one source, and no more, was copied */
    uint32_t asked, fit;
    double fps_alone, fps_each; /* on its fastest path; the latter with as many as were asked */
};

struct flp_forecast {
    struct flp_outcome recorded, replayed, predicted;
    struct flp_discrepancy replay_error;
    struct flp_doubts doubts;
    struct flp_headroom headroom;
    FLP_ARRAY(struct flp_gain) gains; /* the best first, if no change was asked for */
};

/* Embed it as the first member. `doubts` may be NULL. Free the figures even after a failure. */
struct flp_predictor {
    enum flp_status (*predict)(const struct flp_predictor *self, struct flp_changes changes,
                               struct flp_outcome *out, struct flp_doubts *doubts,
                               struct flp_error *err);
};

/* Hears how far a ranking has come, before each stage and after the last. May be NULL. */
typedef void flp_progress(size_t done, size_t all);

/* With `recorded` and `replayed` filled in, does the rest: predicts the changes or, if there are
 * none, ranks what speeding up each of the `targets` would gain. */
enum flp_status flp_forecast_complete(struct flp_forecast *forecast,
                                      const struct flp_predictor *predictor,
                                      struct flp_changes changes, struct flp_changes targets,
                                      flp_progress *progress, struct flp_error *err);

/* Part of the above, with `predicted` filled in. */
enum flp_status flp_forecast_headroom(struct flp_forecast *forecast,
                                      const struct flp_predictor *predictor,
                                      struct flp_changes changes, struct flp_error *err);

void flp_forecast_free(struct flp_forecast *forecast);

#endif
