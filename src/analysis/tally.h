/* Sums one path's causes over its items, by latency bucket, so that the typical and the slowest
 * can be told apart afterwards without keeping any item. */
#ifndef FLP_ANALYSIS_TALLY_H
#define FLP_ANALYSIS_TALLY_H

#include "analysis/blame.h"
#include "analysis/why.h"

/* The causes of some items, indexed as the path's. */
struct flp_sums {
    uint32_t bucket;
    uint64_t items;
    FLP_ARRAY(uint64_t) ns;
};

struct flp_id_set {
    uint32_t *at;
    size_t count, capacity;
};

/* A zeroed one is empty. */
struct flp_tally {
    struct flp_why_path path;
    struct flp_map cause_index;
    FLP_KEYED(struct flp_sums) buckets;
    struct flp_sums missed, lag;
    struct flp_id_set tracks, streams; /* that its items pass through */
};

/* All of these fail only for want of memory. */
bool flp_tally_latency(struct flp_tally *tally, const struct flp_parts *parts, int64_t latency,
                       bool missed);
bool flp_tally_lag(struct flp_tally *tally, const struct flp_parts *parts);
bool flp_tally_route(struct flp_tally *tally, const struct flp_leg *trail);

/* Works out the means, and sorts the causes. */
bool flp_tally_finish(struct flp_tally *tally);

bool flp_id_set_has(const struct flp_id_set *set, uint32_t id);

void flp_tally_free(struct flp_tally *tally);

#endif
