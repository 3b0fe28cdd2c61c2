/* The part of a differ that compares metadata. The functions fail only for want of memory. */
#ifndef FLP_ANALYSIS_DIFF_METADATA_H
#define FLP_ANALYSIS_DIFF_METADATA_H

#include "analysis/diff/differ.h"

/* Before the run is counted. */
bool flp_differ_take_metadata(struct flp_differ *differ, enum flp_side side,
                              const struct flp_pairs *metadata);

/* Moves the keys that tell the sides apart to the result. */
bool flp_differ_report_metadata(struct flp_differ *differ, struct flp_diff *out);

#endif
