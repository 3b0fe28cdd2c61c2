/* Metadata: text by key, in the order in which the keys were first set. */
#ifndef FLP_MODEL_PAIRS_H
#define FLP_MODEL_PAIRS_H

#include "base/bytes.h"
#include "base/map.h"

struct flp_pair {
    char *key, *value;
    uint64_t revision; /* in a catalog, the catalog's when it last changed */
};

/* A zeroed one is empty. It reads like an FLP_ARRAY. */
struct flp_pairs {
    struct flp_pair *at;
    size_t count, capacity;
    struct flp_map index;
};

/* Adds or replaces a pair; NULL for want of memory. If that changed anything, its revision is 0. */
struct flp_pair *flp_pairs_set(struct flp_pairs *pairs, struct flp_bytes key,
                               struct flp_bytes value);

/* The same for C strings, and for all of another's pairs. They fail only for want of memory. */
bool flp_pairs_put(struct flp_pairs *pairs, const char *key, const char *value);
bool flp_pairs_put_all(struct flp_pairs *pairs, const struct flp_pairs *more);

/* NULL if the key is absent. */
const char *flp_pairs_get(const struct flp_pairs *pairs, const char *key);

/* False if the key is absent. It takes time in proportion to their number. */
bool flp_pairs_remove(struct flp_pairs *pairs, const char *key);

void flp_pairs_free(struct flp_pairs *pairs);

#endif
