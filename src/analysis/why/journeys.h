/* Follows the items in flight, adding a leg to their trails at each move. It only notes where they
 * were. Why is worked out when they arrive, by when the threads have told all that they did. */
#ifndef FLP_ANALYSIS_WHY_JOURNEYS_H
#define FLP_ANALYSIS_WHY_JOURNEYS_H

#include "analysis/why/why.h"
#include "model/catalog.h"

/* What a thread has in hand. */
struct flp_hands {
    flp_item item; /* the last that it took up */
    bool pushing;  /* it is between a wait for room in a stream and its resumption */
    struct {
        flp_item item; /* 0 if there is none */
        uint32_t stream;
        size_t depth;
    } borrowed;
    struct flp_span retold; /* its last FLP_EVENT_WORKED */
    int64_t retold_end;
};

/* The last two different sources whose items were sent to a stage, the latest first. */
struct flp_intake {
    uint32_t source[2];
    int64_t time[2];
};

struct flp_journeys {
    const struct flp_catalog *catalog;
    const struct flp_usage *usage;
    struct flp_lineage *lineage;
    struct flp_timelines *timelines;
    FLP_ARRAY(struct flp_hands) hands;    /* by track */
    FLP_ARRAY(struct flp_intake) intakes; /* by stage */
    struct flp_map async_items;           /* span id to item */
    FLP_KEYED(struct flp_repeat_row) reuse;
    struct flp_leg next; /* from a derivation or an ending, for what follows it */
    struct flp_join {
        flp_item child;
        int64_t latest; /* when its last input was ready */
        uint32_t awaited;
        uint32_t last_source;
        bool only_repeats; /* from that source so far */
    } join;
};

/* Call these around the summarizer's handling of each event, with `hands`, `intakes` and the
 * timelines' takers covering the catalog. They fail only for want of memory. After an event that
 * ends an item, `next` is the leg that would have followed. */
bool flp_journeys_before(struct flp_journeys *journeys, const struct flp_event *event);
bool flp_journeys_after(struct flp_journeys *journeys, const struct flp_event *event);

void flp_journeys_free(struct flp_journeys *journeys);

#endif
