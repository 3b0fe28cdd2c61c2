/* Finds the reasons to trust a pipeline's forecast less. Each call only adds to those it is given.
 */
#ifndef FLP_ANALYSIS_WHATIF_DOUBTS_H
#define FLP_ANALYSIS_WHATIF_DOUBTS_H

#include "analysis/whatif/forecast.h"
#include "analysis/whatif/play.h"

/* Threads that wait for a core this long, beside their time on one, are short of cores. */
#define FLP_SATURATED 0.15

/* A play with changes, beside the one without. */
struct flp_trial {
    const struct flp_script *script;
    const struct flp_cast *cast;
    struct flp_changes changes;
    struct {
        const struct flp_outcome *figures;
        const struct flp_play_report *report;
    } before, after;
};

double flp_waiting_for_cores(const struct flp_script *script, int64_t ready_ns, int64_t running_ns);

/* Those that hold whatever is changed. */
void flp_doubt_script(struct flp_doubts *doubts, const struct flp_script *script,
                      const struct flp_outcome *recorded);

void flp_doubt_trial(struct flp_doubts *doubts, const struct flp_trial *trial);

#endif
