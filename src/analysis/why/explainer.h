/* Works out the causes of latency from a stream of events, in memory set by the items in flight.
 *
 * `journeys` notes on its `trail` where each item has been, and `timeline` what each track did
 * lately. At an arrival `blame` charges each leg of the trail to causes, which `tally` sums by
 * path. */
#ifndef FLP_ANALYSIS_WHY_EXPLAINER_H
#define FLP_ANALYSIS_WHY_EXPLAINER_H

#include "analysis/summary/summarizer.h"
#include "analysis/why/cpu.h"
#include "analysis/why/journeys.h"
#include "analysis/why/tally.h"

/* Hears of each arrival. The journey lasts only for the call, and has no parts if it touched a gap.
 * Fails only for want of memory. */
struct flp_journey_listener {
    bool (*arrived)(struct flp_journey_listener *self, const struct flp_journey *journey);
};

struct flp_why_request {
    struct flp_journey_listener *listener; /* may be NULL */
    int64_t deadline;                      /* 0 for none */
    size_t slowest;                        /* how many journeys to keep for each path */
    /* The journeys of one item: that source's item of that number or, with no source, the item
     * with that id and every source's with that number. */
    bool wants_item;
    const char *item_source;
    uint64_t item_number;
};

/* It points into itself, so it must stay where it was initialised. */
struct flp_explainer {
    struct flp_consumer consumer;
    struct flp_arrival_listener listener;
    struct flp_why_request request;
    struct flp_summarizer summarizer;
    struct flp_timelines timelines;
    struct flp_journeys journeys;
    struct flp_blame blame;
    struct flp_cpu cpu;
    FLP_KEYED(struct flp_tally) tallies;
    struct flp_journey_list wanted;
    struct flp_parts parts;
    int64_t trace_start;  /* negative until it is known */
    int64_t last_gap_end; /* the same */
    size_t trim_at;       /* this many moments */
};

void flp_explainer_init(struct flp_explainer *explainer, const struct flp_catalog *catalog,
                        const struct flp_why_request *request);

/* Call it once, after the last event. Free the result even after a failure. */
enum flp_status flp_explainer_finish(struct flp_explainer *explainer, struct flp_why *out,
                                     struct flp_error *err);

void flp_explainer_free(struct flp_explainer *explainer);

#endif
