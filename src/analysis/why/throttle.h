/* Finds the paths that are slowed by another branch of a fork. Their latency shows nothing of it:
 * the thread that they share waits before their next item is born. */
#ifndef FLP_ANALYSIS_WHY_THROTTLE_H
#define FLP_ANALYSIS_WHY_THROTTLE_H

#include "analysis/why/tally.h"

/* Adds the path's row to `why`, if it is throttled. Fails only for want of memory. */
bool flp_find_throttle(struct flp_why *why, const struct flp_tally *tally,
                       const struct flp_timelines *timelines);

#endif
