/* The small formulas that results are made of. */
#ifndef FLP_ANALYSIS_FIGURES_H
#define FLP_ANALYSIS_FIGURES_H

#include "model/digest.h"
#include "model/times.h"

#include <math.h>

static inline int64_t flp_figure(uint64_t value)
{
    return (int64_t)FLP_MIN(value, (uint64_t)INT64_MAX);
}

/* Unknown if there is nothing to divide by, or either has saturated. */
static inline double flp_ratio(uint64_t part, uint64_t whole)
{
    return whole && FLP_MAX(part, whole) < UINT64_MAX ? (double)part / (double)whole : (double)NAN;
}

struct flp_spread {
    int64_t mean, p50, p99, max;
};

/* Unknown if there is nothing to divide by, or either has saturated. */
static inline int64_t flp_mean(uint64_t sum, uint64_t count)
{
    if (count == 0 || FLP_MAX(sum, count) == UINT64_MAX)
        return FLP_UNKNOWN;
    const uint64_t rest = sum % count;
    return flp_figure(sum / count + (rest >= count - rest)); /* to the nearest */
}

/* The same for a digest's sum of shares. */
static inline double flp_mean_share(uint64_t sum, uint64_t runs)
{
    return flp_ratio(sum, runs) / FLP_DIGEST_WHOLE_SHARE;
}

static inline struct flp_spread flp_spread_of(const struct flp_histogram *histogram)
{
    const int64_t max = histogram->count ? flp_figure(histogram->max) : FLP_UNKNOWN;
    if (histogram->count == 0 || histogram->count == UINT64_MAX)
        return (struct flp_spread){ FLP_UNKNOWN, FLP_UNKNOWN, FLP_UNKNOWN, max };
    return (struct flp_spread){
        flp_mean(histogram->sum, histogram->count),
        flp_figure(flp_histogram_percentile(histogram, 50)),
        flp_figure(flp_histogram_percentile(histogram, 99)),
        max,
    };
}

/* A rate is the number of intervals between ticks over their total length, so it does not depend
 * on when the recording began or ended. */
struct flp_rate {
    uint64_t ticks, intervals;
    uint64_t ns; /* summed modulo 2^64, since ticks may come slightly out of order */
    int64_t last;
    uint64_t era;
};

/* `era` changes wherever ticks may have been lost; an interval across that is left out. */
static inline void flp_rate_tick(struct flp_rate *rate, int64_t time, uint64_t era)
{
    if (rate->ticks++ > 0 && rate->era == era) {
        rate->intervals++;
        rate->ns += (uint64_t)(time - rate->last);
    }
    rate->last = time;
    rate->era = era;
}

/* Adds ticks that all came later. */
static inline void flp_rate_append(struct flp_rate *rate, const struct flp_rate *next)
{
    if (next->ticks == 0)
        return;
    const bool adjoins = rate->ticks && rate->era == next->era;
    rate->intervals += adjoins ? next->ticks : next->intervals;
    rate->ns += adjoins ? (uint64_t)(next->last - rate->last) : next->ns;
    rate->ticks += next->ticks;
    rate->last = next->last;
    rate->era = next->era;
}

static inline double flp_rate_per_second(const struct flp_rate *rate)
{
    return (int64_t)rate->ns > 0 ? flp_ratio(rate->intervals, rate->ns) * FLP_SECOND : (double)NAN;
}

/* The least-squares line through a figure over time, which one outlier hardly moves. */
struct flp_trend {
    int64_t origin;
    double count, x, y, xx, xy;
};

static inline void flp_trend_add(struct flp_trend *trend, int64_t time, int64_t value)
{
    if (trend->count == 0)
        trend->origin = time;
    const double x = (double)(time - trend->origin), y = (double)value;
    trend->count += 1;
    trend->x += x;
    trend->y += y;
    trend->xx += x * x;
    trend->xy += x * y;
}

static inline void flp_trend_merge(struct flp_trend *trend, const struct flp_trend *other)
{
    if (trend->count == 0)
        trend->origin = other->origin;
    const double shift = (double)(other->origin - trend->origin);
    trend->xx += other->xx + shift * (2 * other->x + shift * other->count);
    trend->xy += other->xy + shift * other->y;
    trend->x += other->x + shift * other->count;
    trend->y += other->y;
    trend->count += other->count;
}

/* How much the figure gains in a unit of time; NAN without two different times. */
static inline double flp_trend_slope(const struct flp_trend *trend)
{
    const double spread = trend->count * trend->xx - trend->x * trend->x;
    return spread > 0 ? (trend->count * trend->xy - trend->x * trend->y) / spread : (double)NAN;
}

#endif
