/* Sums one path's causes over its items, by latency bucket, so that the typical and the slowest
 * can be told apart afterwards without keeping any item. */
#ifndef FLP_ANALYSIS_WHY_TALLY_H
#define FLP_ANALYSIS_WHY_TALLY_H

#include "analysis/why/blame.h"
#include "analysis/why/why.h"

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

/* The same tally as rows of a digest, in place of finishing it or before; and back. */
bool flp_tally_store(struct flp_tally *tally, struct flp_digest *out);
bool flp_tally_load_band(struct flp_tally *tally, const struct flp_band_sums *row);
bool flp_tally_load_cause(struct flp_tally *tally, const struct flp_cause_sums *row);
bool flp_tally_load_split(struct flp_tally *tally, const struct flp_split_sums *row);

/* The caller owns the result. */
struct flp_why_path flp_tally_take_path(struct flp_tally *tally);

/* The steps of all the above. A cause's index is SIZE_MAX, and a bucket NULL, for want of memory.
 * No item can be added once the buckets are sorted. */
size_t flp_tally_cause(struct flp_tally *tally, struct flp_cause cause);
struct flp_sums *flp_tally_bucket(struct flp_tally *tally, uint32_t bucket);
void flp_tally_sort_buckets(struct flp_tally *tally);
bool flp_split_add(struct flp_split *split, uint32_t id, uint64_t ns);

static inline bool flp_sums_add(struct flp_sums *sums, size_t index, uint64_t ns)
{
    if (index == SIZE_MAX || !flp_array_cover(&sums->ns, index))
        return false;
    sums->ns.at[index] = flp_add_saturating(sums->ns.at[index], ns);
    return true;
}

bool flp_id_set_has(const struct flp_id_set *set, uint32_t id);

void flp_tally_free(struct flp_tally *tally);

#endif
