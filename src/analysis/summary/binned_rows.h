/* What a summary takes from the histograms that came with its input. */
#ifndef FLP_ANALYSIS_SUMMARY_BINNED_ROWS_H
#define FLP_ANALYSIS_SUMMARY_BINNED_ROWS_H

#include "analysis/summary/summary.h"
#include "model/catalog.h"

/* Adds the latencies, and puts the histograms' counts and totals into the stages' rows, which it
 * leaves unsorted. Fails only for want of memory. */
bool flp_rows_of_histograms(struct flp_summary *summary, const struct flp_catalog *catalog);

#endif
