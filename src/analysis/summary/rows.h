/* Turns what a summarizer has gathered into a summary's rows. Each fails only for want of
 * memory. */
#ifndef FLP_ANALYSIS_SUMMARY_ROWS_H
#define FLP_ANALYSIS_SUMMARY_ROWS_H

#include "analysis/summary/flow.h"
#include "analysis/summary/summary.h"
#include "model/catalog.h"

/* Stages, their latencies, and threads. */
bool flp_rows_of_usage(struct flp_summary *summary, const struct flp_usage *usage,
                       const struct flp_catalog *catalog);

/* Once all the rows are there: sorts them as summary.h says, and marks the pooled stages. */
void flp_rows_order(struct flp_summary *summary, const struct flp_catalog *catalog);

/* In a profile, asynchronous spans mostly repeat time that threads have spent, so they go last. */
void flp_rows_put_threads_first(struct flp_summary *summary);

/* A stage whose declaration was lost to damage gets the benefit of the doubt. */
bool flp_counts_as_source(const struct flp_catalog *catalog, uint32_t id);

/* Sources, paths and drops. */
bool flp_rows_of_flow(struct flp_summary *summary, const struct flp_flow *flow,
                      const struct flp_catalog *catalog);

#endif
