#include "analysis/diff/sample.h"

#include "analysis/diff/student.h"

#include <math.h>

#define LESS_THAN_ANY_TIME 0.5 /* stands for 0 ns, which has no logarithm */
#define RATE_RESOLUTION 1e-6
#define FEW_RUNS 3

static double logarithm(double value)
{
    return log(value > 0 ? value : LESS_THAN_ANY_TIME);
}

/* Adds `count` equal values to those of `runs` runs. */
static void scatter_add(struct flp_scatter *scatter, double runs, double value, double count)
{
    const double distance = value - scatter->mean, share = count / (runs + count);
    scatter->mean += distance * share;
    scatter->squares += distance * distance * runs * share;
}

void flp_sample_add(struct flp_sample *sample, double value, double weight)
{
    if (isnan(value))
        return;
    scatter_add(&sample->values, sample->runs, value, 1);
    scatter_add(&sample->logs, sample->runs, logarithm(value), 1);
    sample->runs++;
    sample->weight += weight;
    sample->weight_squares += weight * weight;
    sample->sum += weight * value;
    sample->log_sum += weight * logarithm(value);
}

void flp_sample_pad(struct flp_sample *sample, const struct flp_sample *all)
{
    if (all->runs <= sample->runs)
        return;
    scatter_add(&sample->values, sample->runs, 0, all->runs - sample->runs);
    if (sample->runs == 0)
        sample->jitter = FLP_NO_JITTER;
    sample->runs = all->runs;
    sample->weight = all->weight;
    sample->weight_squares = all->weight_squares;
}

double flp_sample_mean(const struct flp_sample *sample)
{
    return sample->runs > 0 ? sample->sum / sample->weight : (double)NAN;
}

/* Times and rates vary in proportion to their size, so their logarithms are compared. */
static bool is_logarithmic(enum flp_diff_measure measure)
{
    return measure != FLP_DIFF_DROPS;
}

static double variance_between_runs(const struct flp_sample *sample, bool of_logs)
{
    return (of_logs ? sample->logs : sample->values).squares / (sample->runs - 1);
}

static double variance_within_run(const struct flp_sample *sample, bool of_logs)
{
    const double scale = of_logs ? 1 : flp_sample_mean(sample);
    return sample->jitter.variance * scale * scale;
}

/* Of a side's weighted mean. A few runs may agree by luck, so they are taken to be at least as
 * noisy as the more that the other side has. */
static double variance_of(const struct flp_sample *sample, const struct flp_sample *other,
                          bool of_logs)
{
    double of_a_run = sample->chance / sample->runs;
    if (sample->runs > 1)
        of_a_run = fmax(of_a_run, variance_between_runs(sample, of_logs));
    else
        of_a_run = fmax(of_a_run, variance_within_run(sample, of_logs));
    if (sample->runs <= FEW_RUNS && other->runs > sample->runs)
        of_a_run = fmax(of_a_run, variance_between_runs(other, of_logs));
    return of_a_run * sample->weight_squares / (sample->weight * sample->weight);
}

static double freedom_of(const struct flp_sample *sample)
{
    return sample->runs > 1 ? sample->runs - 1 : sample->jitter.freedom;
}

/* Half the width of Welch's interval for the difference; NAN if the noise is unknown. */
static double margin_of(const struct flp_sample *old, const struct flp_sample *new, bool of_logs,
                        double tail)
{
    const bool is_lopsided = (old->runs > 1) != (new->runs > 1);
    if (!is_lopsided && !(freedom_of(old) > 0 && freedom_of(new) > 0))
        return NAN;
    const double a = variance_of(old, new, of_logs), b = variance_of(new, old, of_logs);
    if (!(a + b > 0))
        return a + b;
    const double share = a / (a + b), rest = 1 - share;
    const double freedom =
        is_lopsided ? fmax(old->runs, new->runs) - 1
                    : 1 / (share * share / freedom_of(old) + rest * rest / freedom_of(new));
    return flp_student_quantile(tail, freedom) * sqrt(a + b);
}

/* The relative change that rounding alone may make, however steady the runs are. */
static double resolution_of(enum flp_diff_measure measure, double smaller)
{
    if (measure == FLP_DIFF_FPS)
        return RATE_RESOLUTION;
    const bool is_percentile = measure == FLP_DIFF_P50 || measure == FLP_DIFF_P99;
    return fmax(1 / fmax(smaller, 1), is_percentile ? ldexp(1, -FLP_HISTOGRAM_PRECISION_BITS) : 0);
}

/* The interval is made around the geometric means, which one wild run cannot carry off, and is
 * stretched to lie as far around the plain means, which are shown. */
static void bound_ratio(struct flp_shift *shift, const struct flp_sample *old,
                        const struct flp_sample *new, double margin)
{
    const double from = shift->value[FLP_OLD], to = shift->value[FLP_NEW];
    const double plain = logarithm(to) - logarithm(from);
    const double geometric = new->log_sum / new->weight - old->log_sum / old->weight;
    const double low = fmin(plain, geometric) - margin, high = fmax(plain, geometric) + margin;
    shift->relative.low = expm1(low);
    shift->relative.high = expm1(high);
    shift->absolute.low = fmin(from * expm1(low), -to * expm1(-low));
    shift->absolute.high = fmax(from * expm1(high), -to * expm1(-high));
}

/* Any change from nothing is infinite. */
static double relative_to(double change, double from)
{
    return change == 0 ? 0 : fmax(change / from, -1);
}

/* Of shares, which exceed the whole only where items are copied before they are dropped. */
static void bound_difference(struct flp_shift *shift, double margin)
{
    const double whole = fmax(1, fmax(shift->value[FLP_OLD], shift->value[FLP_NEW]));
    shift->absolute.low = fmax(shift->absolute.estimate - margin, -whole);
    shift->absolute.high = fmin(shift->absolute.estimate + margin, whole);
    shift->relative.low = relative_to(shift->absolute.low, shift->value[FLP_OLD]);
    shift->relative.high = relative_to(shift->absolute.high, shift->value[FLP_OLD]);
}

static enum flp_shift_verdict verdict_of(const struct flp_shift *shift,
                                         enum flp_diff_measure measure)
{
    const struct flp_interval *change = &shift->relative;
    if (change->low > 0 || change->high < 0)
        return (change->low > 0) == (measure == FLP_DIFF_FPS) ? FLP_SHIFT_BETTER : FLP_SHIFT_WORSE;
    return change->low >= -FLP_DIFF_SAME_WITHIN && change->high <= FLP_DIFF_SAME_WITHIN
               ? FLP_SHIFT_SAME
               : FLP_SHIFT_CANNOT_TELL;
}

struct flp_shift flp_sample_compare(const struct flp_sample samples[FLP_SIDES],
                                    enum flp_diff_measure measure, double tail)
{
    const struct flp_sample *old = &samples[FLP_OLD], *new = &samples[FLP_NEW];
    const double from = flp_sample_mean(old), to = flp_sample_mean(new);
    struct flp_shift shift = { .value = { from, to },
                               .absolute = { to - from, NAN, NAN },
                               .relative = { NAN, NAN, NAN } };
    if (isnan(to - from))
        return shift;
    shift.relative.estimate = relative_to(to - from, from);
    const double margin = margin_of(old, new, is_logarithmic(measure), tail);
    if (!isnan(margin) && is_logarithmic(measure))
        bound_ratio(&shift, old, new, fmax(margin, resolution_of(measure, fmin(from, to))));
    else if (!isnan(margin))
        bound_difference(&shift, margin);
    shift.verdict = verdict_of(&shift, measure);
    return shift;
}
