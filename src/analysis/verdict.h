/* Judges whether a stage limits the pipeline. docs/summary.md states the rules. */
#ifndef FLP_ANALYSIS_VERDICT_H
#define FLP_ANALYSIS_VERDICT_H

#include "analysis/summary.h"

/* Whether a paced source has lost more ground than jitter explains. */
bool flp_falls_behind(int64_t lag_gained_ns, const struct flp_rate *births);

/* From a summary's rows. */
struct flp_verdict flp_verdict_of(const struct flp_summary *summary);

#endif
