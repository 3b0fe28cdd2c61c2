/* What every result about an execution trace says of how far it can be trusted. */
#ifndef FLP_PRESENT_JOB_WORLD_H
#define FLP_PRESENT_JOB_WORLD_H

#include "analysis/job/world.h"
#include "present/caveats.h"

void flp_caveats_of_world(struct flp_caveats *caveats, const struct flp_world *world);

/* The keys `times`, `world_size` and `missing_ranks`. */
void flp_world_write_json(struct flp_json *json, const struct flp_world *world);

#endif
