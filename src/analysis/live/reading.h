/* What every row of live figures has: a rate and a spread of times over the window, their recent
 * history, and totals since the row appeared. */
#ifndef FLP_ANALYSIS_LIVE_READING_H
#define FLP_ANALYSIS_LIVE_READING_H

#include "analysis/figures.h"
#include "base/traffic.h"

#define FLP_HISTORY_POINTS 60
#define FLP_TOTAL_BOUNDS 26

enum flp_live_state {
    FLP_LIVE_UNKNOWN = FLP_METER_UNKNOWN,   /* nothing has come yet, or it may have been lost */
    FLP_LIVE_STARTING = FLP_METER_STARTING, /* too little has come to give a rate */
    FLP_LIVE_FLOWING = FLP_METER_FLOWING,
    FLP_LIVE_STALLED = FLP_METER_STALLED, /* nothing came in the whole window */
    FLP_LIVE_ENDED                        /* every process that declared it has gone */
};

/* A point for each step, the newest last; NAN where there was nothing to measure. */
struct flp_history {
    float fps[FLP_HISTORY_POINTS];
    /* A stage's busy share; a stream's depth; otherwise the longest time, in nanoseconds. */
    float level[FLP_HISTORY_POINTS];
};

/* These only grow. */
struct flp_totals {
    uint64_t items;
    uint64_t samples, ns;              /* how many times were taken, and their sum */
    uint64_t within[FLP_TOTAL_BOUNDS]; /* the samples that do not exceed each bound */
};

extern const uint64_t flp_total_bounds_ns[FLP_TOTAL_BOUNDS];

struct flp_reading {
    enum flp_live_state state;
    uint64_t items; /* in the window */
    double fps;
    struct flp_spread time;
    int64_t silent_ns; /* since its latest item */
    struct flp_totals totals;
    struct flp_history history;
};

/* "unknown", "starting", "flowing", "stalled" or "ended". */
const char *flp_live_state_name(enum flp_live_state state);

void flp_totals_add(struct flp_totals *totals, uint64_t items, const struct flp_histogram *times);

void flp_history_clear(struct flp_history *history);
void flp_history_add(struct flp_history *history, double fps, double level);

/* Sets all but the totals and the history. */
void flp_reading_set_window(struct flp_reading *reading, const struct flp_meter_reading *window);

/* NAN for a figure that is unknown. */
static inline double flp_in_units(int64_t figure, int64_t unit)
{
    return figure == FLP_UNKNOWN ? (double)NAN : (double)figure / (double)unit;
}

#endif
