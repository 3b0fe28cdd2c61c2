/* A digest that others are added to, row by row, as the schema says. */
#ifndef FLP_ANALYSIS_DIGEST_ADDER_H
#define FLP_ANALYSIS_DIGEST_ADDER_H

#include "base/map.h"
#include "model/digest.h"

/* Set `digest`, which is empty, and zero the rest. */
struct flp_digest_adder {
    struct flp_digest *digest;
    FLP_ARRAY(struct flp_map) indices; /* by table: from a hash of a row's key to its place */
};

/* What the ids of a digest that is added stand for. */
struct flp_id_map {
    const uint32_t *names, *tracks;
};

/* Tables that are of one run are left out unless `is_only_run`. Fails only for want of memory. */
bool flp_digest_add(struct flp_digest_adder *adder, const struct flp_digest *more,
                    struct flp_id_map ids, uint64_t weight, bool is_only_run);

/* Puts every table's rows in the order of their keys. Nothing can be added afterwards. */
void flp_digest_sort(struct flp_digest *digest);

void flp_digest_adder_free(struct flp_digest_adder *adder);

#endif
