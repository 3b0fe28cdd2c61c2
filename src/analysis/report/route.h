/* The wires that an item took. Its journey names only the places where time passed, so the shortest
 * ways fill in between them. */
#ifndef FLP_ANALYSIS_REPORT_ROUTE_H
#define FLP_ANALYSIS_REPORT_ROUTE_H

#include "analysis/report/wiring.h"
#include "analysis/why/why.h"

/* Sets those of `is_taken`, which has a flag for each wire. Fails only for want of memory. */
bool flp_route_mark(const struct flp_wiring *wiring, const struct flp_journey *journey,
                    bool *is_taken);

#endif
