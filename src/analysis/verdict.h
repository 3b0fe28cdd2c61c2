/* Judges whether a stage limits the pipeline. docs/summary.md states the rules. */
#ifndef FLP_ANALYSIS_VERDICT_H
#define FLP_ANALYSIS_VERDICT_H

#include "analysis/summary.h"

/* Whether lag or latency grows by more than jitter explains. */
bool flp_drifts(const struct flp_trend *trend, const struct flp_rate *items);

/* Whether a source that gave nothing for the last `ns` of the run has stopped. */
bool flp_is_silence(int64_t ns, const struct flp_rate *births, int64_t duration_ns);

/* From a summary's rows. */
struct flp_verdict flp_verdict_of(const struct flp_summary *summary);

/* For a trace that marks no waits, where every thread in a span looks busy. */
struct flp_verdict flp_verdict_of_profile(const struct flp_summary *summary);

#endif
