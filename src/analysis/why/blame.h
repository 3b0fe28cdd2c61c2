/* Charges each nanosecond of an item's trail to one cause, by what the threads were doing. */
#ifndef FLP_ANALYSIS_WHY_BLAME_H
#define FLP_ANALYSIS_WHY_BLAME_H

#include "analysis/summary/lineage.h"
#include "analysis/summary/usage.h"
#include "analysis/why/backlog.h"
#include "model/catalog.h"

struct flp_blame {
    const struct flp_catalog *catalog;
    const struct flp_usage *usage;
    struct flp_timelines *timelines;
    FLP_KEYED(struct flp_backlog) backlogs;
};

/* Each replaces the contents of `out`, and fails only for want of memory. */

/* The parts from the start of the trail to `last->start`, in the order of their legs. `last` is
 * the leg that would follow, and its stage is where the journey ends. */
bool flp_blame_latency(struct flp_blame *blame, const struct flp_leg *trail,
                       const struct flp_leg *last, struct flp_parts *out);

/* What the source's thread was doing between the origin's due time and its birth. */
bool flp_blame_lag(struct flp_blame *blame, const struct flp_strand *strand, uint32_t sink,
                   struct flp_parts *out);

/* Frees what it has cached, which it can do without. */
void flp_blame_forget(struct flp_blame *blame);

#endif
