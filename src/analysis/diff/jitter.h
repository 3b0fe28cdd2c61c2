/* How uncertain a single run's figures are, from the scatter between its blocks. */
#ifndef FLP_ANALYSIS_DIFF_JITTER_H
#define FLP_ANALYSIS_DIFF_JITTER_H

#include "analysis/diff/sample.h"

struct flp_block_list {
    const struct flp_block_sums *at;
    size_t count;
};

/* `times` are those of the whole series; a percentile needs them. */
struct flp_jitter flp_jitter_of(struct flp_block_list blocks, enum flp_diff_measure measure,
                                const struct flp_histogram *times);

#endif
