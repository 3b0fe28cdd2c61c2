/* Items as they pass through streams and models, of which a summary keeps no account. */
#ifndef FLP_ANALYSIS_LIVE_PASSAGES_H
#define FLP_ANALYSIS_LIVE_PASSAGES_H

#include "analysis/live/period.h"

/* A filter before a summarizer. Empty when all but the first three are zero. */
struct flp_passages {
    struct flp_summarizer *summarizer;
    struct flp_places *places;
    struct flp_period *step;    /* gets the counts */
    struct flp_map calls;       /* the open calls of models, by track and depth */
    struct flp_map async_calls; /* the same, by span id */
};

/* These two fail only for want of memory. The summarizer is prepared, and the places cover the
 * catalog. */
bool flp_passages_take(struct flp_passages *passages, const struct flp_event *events, size_t count);

/* Gives the step each stream's depth. An item that others have overtaken by `patience_ns` is taken
 * to have left unrecorded. */
bool flp_passages_measure_depths(struct flp_passages *passages, int64_t patience_ns);

/* Gives up the calls whose spans are no longer open. */
void flp_passages_sweep(struct flp_passages *passages);

void flp_passages_free(struct flp_passages *passages);

#endif
