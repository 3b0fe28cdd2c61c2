/* The groups of a job, as ASTRA-sim takes them: by number, from a METADATA node of each rank. */
#ifndef FLP_FORMATS_CHAKRA_EXPORT_GROUPS_H
#define FLP_FORMATS_CHAKRA_EXPORT_GROUPS_H

#include "base/keyed.h"
#include "model/job.h"

struct et_group {
    char number[24];
    struct flp_buffer ranks; /* "0, 1"; empty if they are unknown */
};

/* A zeroed one is empty. */
struct et_groups {
    FLP_KEYED(struct et_group) list; /* by key in the catalog */
    FLP_ARRAY(struct et_membership) memberships;
    size_t written; /* of the memberships */
};

/* Fails only for want of memory. */
bool flp_et_groups_find(struct et_groups *groups, const struct flp_job *job);

/* The pg_name of an exchange's group. */
const char *flp_et_group_number(const struct et_groups *groups, uint32_t key);

/* Puts the `inputs.values` that list the rank's groups, if it has any. Ranks come in order. */
void flp_et_put_groups(struct et_groups *groups, uint32_t rank, struct flp_buffer *out);

void flp_et_groups_free(struct et_groups *groups);

#endif
