/* Clears away what threads and processes leave behind, or memory would follow their number. */
#ifndef FLP_ANALYSIS_LIVE_SWEEP_H
#define FLP_ANALYSIS_LIVE_SWEEP_H

#include "analysis/live/places.h"
#include "analysis/summary/summarizer.h"

/* Gives up the asynchronous spans that began before `too_old` or whose process has gone, the
 * counters of such a process, and the items whose source went before `long_gone`. */
void flp_sweep_unfinished(struct flp_summarizer *summarizer, const struct flp_places *places,
                          int64_t too_old, int64_t long_gone);

/* Retires the threads that ended before `window_start`, and the names that went before `long_gone`.
 * Call it after the above. Fails only for want of memory. */
bool flp_sweep_catalog(struct flp_catalog *catalog, struct flp_usage *usage,
                       struct flp_places *places, int64_t window_start, int64_t long_gone);

#endif
