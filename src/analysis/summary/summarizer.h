/* Makes a summary from a stream of events.
 *
 * `usage` counts where the time goes, and `flow` what becomes of the items, whose births `lineage`
 * remembers. At the finish `rows` makes the result of both, and `verdict` judges it. */
#ifndef FLP_ANALYSIS_SUMMARY_SUMMARIZER_H
#define FLP_ANALYSIS_SUMMARY_SUMMARIZER_H

#include "analysis/summary/flow.h"
#include "analysis/summary/summary.h"
#include "model/catalog.h"
#include "model/consumer.h"

struct flp_summarizer {
    struct flp_consumer consumer;
    const struct flp_catalog *catalog;
    struct flp_usage usage;
    struct flp_flow flow;
    FLP_KEYED(struct flp_counter_row) counters;
    bool started;
    int64_t now;
    int64_t first_active,
        last_active;    /* since the last break; the first is -1 until there is one */
    uint64_t active_ns; /* before the last break */
    uint64_t events, lost_events, gaps;
    struct flp_map open_gaps; /* the tracks that are losing events */
};

void flp_summarizer_init(struct flp_summarizer *summarizer, const struct flp_catalog *catalog);

/* The two halves of consuming a batch, for an analysis that builds on this one and looks at the
 * state between events. Each fails only for want of memory. `count` is at least 1. */
bool flp_summarizer_prepare(struct flp_summarizer *summarizer, int64_t time);
bool flp_summarizer_take(struct flp_summarizer *summarizer, const struct flp_event *events,
                         size_t count);

/* Call it once, after the last event. Free the summary even after a failure. */
enum flp_status flp_summarizer_finish(struct flp_summarizer *summarizer, struct flp_summary *out,
                                      struct flp_error *err);

void flp_summarizer_free(struct flp_summarizer *summarizer);

#endif
