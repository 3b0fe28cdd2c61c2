/* Judges whether a stage limits the pipeline. docs/summary.md states the rules. */
#ifndef FLP_ANALYSIS_SUMMARY_VERDICT_H
#define FLP_ANALYSIS_SUMMARY_VERDICT_H

#include "analysis/summary/summary.h"

/* Whether lag or latency grows by more than jitter explains. */
bool flp_drifts(const struct flp_trend *trend, const struct flp_rate *items);

/* The same for a source, which has gained `gained_ns` from its least lag to its last. */
bool flp_falls_behind(const struct flp_trend *lag, const struct flp_rate *births,
                      uint64_t gained_ns);

/* Whether a source that had nothing due for `ns`, and then went on, was out for that time. */
bool flp_is_outage(int64_t ns, const struct flp_rate *births);

/* Whether a source that gave nothing for the last `ns` of the run has stopped. */
bool flp_is_silence(int64_t ns, const struct flp_rate *births, int64_t duration_ns);

/* Whether the thread has no time to spare, so that its top stage would limit a pipeline. */
bool flp_is_saturated(const struct flp_thread_row *thread);

/* From a summary's rows. */
struct flp_verdict flp_verdict_of(const struct flp_summary *summary);

/* For a trace that marks no waits, where every thread in a span looks busy. */
struct flp_verdict flp_verdict_of_profile(const struct flp_summary *summary);

#endif
