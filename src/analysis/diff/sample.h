/* One figure over the runs of one side. The run is the unit of evidence: a weight moves the mean,
 * and never makes it surer. */
#ifndef FLP_ANALYSIS_DIFF_SAMPLE_H
#define FLP_ANALYSIS_DIFF_SAMPLE_H

#include "analysis/diff/diff.h"

struct flp_scatter {
    double mean, squares; /* unweighted; the second sums the squared distances from the first */
};

/* How uncertain a single run's figure is, as its blocks tell. */
struct flp_jitter {
    double variance; /* relative: over the square of the figure */
    double freedom;  /* 0 if it is unknown */
};

/* That of a run with no drops. */
#define FLP_NO_JITTER ((struct flp_jitter){ 0, FLP_SERIES_BLOCKS - 1 })

/* A zeroed one is empty. */
struct flp_sample {
    double runs, weight, weight_squares;
    double sum, log_sum; /* weighted */
    struct flp_scatter values, logs;
    double chance; /* for a share: its variance, summed over runs, if drops came independently */
    struct flp_jitter jitter; /* of the side's first run */
};

/* An unknown value, NAN, is left out. */
void flp_sample_add(struct flp_sample *sample, double value, double weight);

/* Adds a zero for each run that `all` has and the sample has not. */
void flp_sample_pad(struct flp_sample *sample, const struct flp_sample *all);

/* NAN if it is empty. */
double flp_sample_mean(const struct flp_sample *sample);

/* Compares two sides. The true change lies beyond either bound with probability `tail`. */
struct flp_shift flp_sample_compare(const struct flp_sample samples[FLP_SIDES],
                                    enum flp_diff_measure measure, double tail);

#endif
