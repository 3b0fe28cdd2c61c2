#include "analysis/diff/jitter.h"

#include <math.h>

#define MIN_BLOCKS 5
#define MAX_CORRELATION 0.6 /* above it the blocks show a trend, which is no noise */
#define REACH 2             /* in standard errors, over which a distribution's slope is taken */
#define MAX_REACH 0.3       /* as a share of the items, which keeps outliers from the median */

/* A figure that is the sum of the parts over the sum of the wholes. */
struct ratio {
    double parts[FLP_SERIES_BLOCKS], wholes[FLP_SERIES_BLOCKS];
    double part, whole;
    size_t count;
};

static void add(struct ratio *ratio, double part, uint64_t whole)
{
    ratio->part += ratio->parts[ratio->count] = part;
    ratio->whole += ratio->wholes[ratio->count++] = (double)whole;
}

/* The jackknife, which leaves out each block in turn. Neighbouring blocks that are still alike
 * raise it as they would in an autoregressive series. */
static double variance_of(const struct ratio *ratio)
{
    const double count = (double)ratio->count, figure = ratio->part / ratio->whole;
    double squares = 0, products = 0, last = 0;
    for (size_t i = 0; i < ratio->count; i++) {
        const double without = (ratio->part - ratio->parts[i]) / (ratio->whole - ratio->wholes[i]);
        squares += (without - figure) * (without - figure);
        products += (without - figure) * last;
        last = without - figure;
    }
    /* A short series understates its own correlation by about 1 / count. */
    const double correlation = fmin(fmax(products / squares + 1 / count, 0), MAX_CORRELATION);
    return squares * (count - 1) / count * (1 + correlation) / (1 - correlation);
}

static double relative_variance_of(const struct ratio *ratio)
{
    const double figure = ratio->part / ratio->whole;
    return figure == 0 ? 0 : variance_of(ratio) / (figure * figure);
}

static double log_at(const struct flp_histogram *times, double share)
{
    const double rank = ceil(fmax(share, 0) * (double)times->count);
    return log1p((double)flp_histogram_at_rank(times, rank < 0x1p64 ? (uint64_t)rank : UINT64_MAX));
}

/* Woodruff's method: the error in the share of items above a percentile, carried through the
 * distribution. */
static double variance_by_share(const struct ratio *above, const struct flp_histogram *times,
                                double share)
{
    const double if_independent = share * (1 - share) / above->whole;
    const double share_error = sqrt(fmax(variance_of(above), if_independent));
    const double reach = fmin(REACH * share_error, MAX_REACH);
    const double middle = log_at(times, share);
    const double error =
        fmax(log_at(times, share + reach) - middle, middle - log_at(times, share - reach)) / reach *
        share_error;
    return error * error;
}

/* A tail that lies in few blocks says little of what another run's would be, so the blocks' own
 * percentiles set a floor. */
static double variance_of_percentile(struct flp_block_list blocks, bool is_median,
                                     const struct flp_histogram *times)
{
    struct ratio above = { 0 }, logs = { 0 };
    double blocks_above = 0;
    for (const struct flp_block_sums *block = blocks.at; block < blocks.at + blocks.count;
         block++) {
        const uint64_t over = is_median ? block->over_p50 : block->over_p99;
        const double own = log1p((double)(is_median ? block->p50_ns : block->p99_ns));
        add(&above, (double)over, block->items);
        add(&logs, own * (double)block->items, block->items);
        blocks_above += over > 0;
    }
    const double by_blocks = variance_of(&logs) * (double)blocks.count / fmax(blocks_above, 1);
    return fmax(variance_by_share(&above, times, is_median ? 0.5 : 0.99), by_blocks);
}

static double variance_of_mean(struct flp_block_list blocks, bool is_rate)
{
    struct ratio ratio = { 0 };
    for (const struct flp_block_sums *block = blocks.at; block < blocks.at + blocks.count; block++)
        add(&ratio, (double)(is_rate ? block->interval_ns : block->sum),
            is_rate ? block->intervals : block->items);
    return relative_variance_of(&ratio);
}

struct flp_jitter flp_jitter_of(struct flp_block_list blocks, enum flp_diff_measure measure,
                                const struct flp_histogram *times)
{
    const bool is_percentile = measure == FLP_DIFF_P50 || measure == FLP_DIFF_P99;
    if (blocks.count < MIN_BLOCKS || blocks.count > FLP_SERIES_BLOCKS ||
        measure >= FLP_DIFF_DURATION ||
        (is_percentile && !(times && times->count && times->count < UINT64_MAX)))
        return (struct flp_jitter){ 0 };
    const double variance = is_percentile
                                ? variance_of_percentile(blocks, measure == FLP_DIFF_P50, times)
                                : variance_of_mean(blocks, measure == FLP_DIFF_FPS);
    return isfinite(variance) ? (struct flp_jitter){ variance, (double)blocks.count - 1 }
                              : (struct flp_jitter){ 0 };
}
