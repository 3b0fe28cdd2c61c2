/* The groups of ranks that a trace states in its metadata. */
#ifndef FLP_MODEL_GROUPS_H
#define FLP_MODEL_GROUPS_H

#include "model/catalog.h"

/* The ranks of the group, as "0,1,4,5"; NULL if the trace does not list them. */
const char *flp_group_members(const struct flp_catalog *catalog, const char *name);

/* Adds a rank to such a list. */
void flp_put_member(struct flp_buffer *list, uint64_t rank);

/* Takes the next rank off such a list. False at its end. */
bool flp_take_member(const char **list, uint64_t *rank);

#endif
