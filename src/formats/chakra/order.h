/* Puts the nodes of one graph in an order in which each comes after its dependencies. */
#ifndef FLP_FORMATS_CHAKRA_ORDER_H
#define FLP_FORMATS_CHAKRA_ORDER_H

#include "formats/chakra/run.h"
#include "formats/chakra/turns.h"

#define ET_NO_ROW UINT32_MAX

/* Sets the `row` of one turn for each of the graph's nodes. Where there is a cycle, its control
 * dependencies give way first: Chakra's own feeder does not obey them at all.
 *
 * `targets` runs beside the dependencies of the run, and gets the row that each names; or ET_NO_ROW
 * if that is none, or its own. Fails only for want of memory. */
bool flp_et_order(struct et_run *run, const struct et_graph *graph, uint32_t *targets,
                  struct et_turn *turns);

#endif
