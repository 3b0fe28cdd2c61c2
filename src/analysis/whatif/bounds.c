/* How much a queue holds, what it does when full, and how long a hand-off through it takes. */
#include "analysis/whatif/scribe.h"

#include <math.h>

/* A queue is full at the least depth from which this share of the sends blocked. */
#define BLOCKED_WHEN_FULL 0.8
#define FEWEST_BLOCKED_SENDS 2
/* Slower hand-offs were waiting for a core, which the simulation works out for itself. */
#define WAKE_PERCENTILE 40

/* 0 if it never blocked. */
static uint64_t depth_that_blocks(const struct flp_noted_channel *notes)
{
    uint64_t all = 0, blocked = 0, found = 0;
    for (size_t depth = notes->depths.count; depth-- > 1;) {
        const struct flp_sends_at_depth *sends = &notes->depths.at[depth];
        all += sends->all;
        blocked += sends->blocked;
        if (sends->blocked * 2 > sends->all && blocked >= FEWEST_BLOCKED_SENDS &&
            (double)blocked >= BLOCKED_WHEN_FULL * (double)all)
            found = depth;
    }
    return found;
}

static uint64_t tighter(uint64_t bound, uint64_t other)
{
    return bound && other ? FLP_MIN(bound, other) : bound + other;
}

/* 0 if the items have no schedule. */
static uint64_t items_in(const struct flp_noted_channel *notes, uint64_t ns)
{
    if (notes->first_beat == FLP_UNKNOWN || notes->last_beat <= notes->first_beat)
        return 0;
    const double interval =
        (double)(notes->last_beat - notes->first_beat) / (double)(notes->sends - 1);
    return (uint64_t)fmin(ceil((double)ns / interval - 0.01), UINT32_MAX);
}

/* A limit in bytes or in time, or one that was not declared, shows only where it was reached. */
void flp_study_channel(struct flp_channel *channel, const struct flp_noted_channel *notes,
                       const struct flp_traits *traits)
{
    const uint64_t seen = notes->overflow_depth ? notes->overflow_depth : depth_that_blocks(notes);
    const bool only_counts = traits->capacity && !traits->capacity_bytes && !traits->capacity_ns;
    channel->is_bound_known = only_counts || seen;
    channel->capacity =
        only_counts ? traits->capacity
                    : tighter(traits->capacity, seen ? seen : items_in(notes, traits->capacity_ns));
    channel->policy = traits->when_full;
    if (notes->overflow_depth && channel->policy == FLP_FULL_BLOCKS)
        channel->policy = notes->drops_newest ? FLP_FULL_DROPS_NEWEST : FLP_FULL_DROPS_OLDEST;
    if (notes->wakes.count)
        channel->wake_ns = (int64_t)FLP_MIN(
            flp_histogram_percentile(&notes->wakes, WAKE_PERCENTILE), (uint64_t)FLP_TIME_LIMIT);
}
