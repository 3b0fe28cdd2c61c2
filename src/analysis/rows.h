/* Turns what a summarizer has gathered into a summary's sorted rows. Each fails only for want of
 * memory. */
#ifndef FLP_ANALYSIS_ROWS_H
#define FLP_ANALYSIS_ROWS_H

#include "analysis/flow.h"
#include "analysis/summary.h"
#include "model/catalog.h"

/* Stages, their latencies, and threads. */
bool flp_rows_of_usage(struct flp_summary *summary, const struct flp_usage *usage,
                       const struct flp_catalog *catalog);

/* In a profile, asynchronous spans mostly repeat time that threads have spent, so they go last. */
void flp_rows_put_threads_first(struct flp_summary *summary);

/* Sources, paths and drops. */
bool flp_rows_of_flow(struct flp_summary *summary, const struct flp_flow *flow,
                      const struct flp_catalog *catalog);

#endif
