/* Gives each node that has no start time the earliest that its dependencies allow. */
#ifndef FLP_FORMATS_CHAKRA_SCHEDULE_H
#define FLP_FORMATS_CHAKRA_SCHEDULE_H

#include "formats/chakra/run.h"
#include "formats/chakra/turns.h"

/* Returns all rows in the order of their starts, to free(). Of those that start together, each
 * comes after its dependencies. NULL for want of memory. */
struct et_turn *flp_et_schedule(struct et_run *run);

#endif
