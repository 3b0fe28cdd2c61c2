/* The waiting that each rank causes as a job goes on, in a grid of bounded size. Where there are
 * too many ranks, steps or exchanges, a row or a column is the sum of several neighbours. */
#ifndef FLP_ANALYSIS_REPORT_HEAT_H
#define FLP_ANALYSIS_REPORT_HEAT_H

#include "analysis/job/ranks.h"

#define FLP_HEAT_ROWS 64
#define FLP_HEAT_COLUMNS 96

/* `count` things in `bands` bands of `each`, of which the last may be short. */
struct flp_heat_axis {
    size_t count, each, bands;
};

/* A zeroed one is empty. Rows are rank indices. */
struct flp_heat {
    struct flp_heat_axis rows, columns;
    int64_t *cells; /* row by row; FLP_UNKNOWN where no waiting of those ranks is known */
    int64_t most;   /* of the cells */
    int64_t totals[FLP_HEAT_ROWS];
};

/* Columns are the world's steps, or the meetings whose waiting is known, in the order in which
 * their last members came. These fail only for want of memory; free the result either way. */
bool flp_heat_by_step(struct flp_heat *out, const struct flp_ranks *ranks);
bool flp_heat_by_meeting(struct flp_heat *out, const struct flp_ranks *ranks);

void flp_heat_free(struct flp_heat *heat);

static inline size_t flp_heat_first(const struct flp_heat_axis *axis, size_t band)
{
    return band * axis->each;
}

static inline size_t flp_heat_last(const struct flp_heat_axis *axis, size_t band)
{
    return FLP_MIN((band + 1) * axis->each, axis->count) - 1;
}

#endif
