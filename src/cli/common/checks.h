/* Every rule at once: those of the trace's own format, and then those of the model. */
#ifndef FLP_CLI_COMMON_CHECKS_H
#define FLP_CLI_COMMON_CHECKS_H

#include "analysis/check/check.h"
#include "formats/inspection.h"

#define CLI_EXAMPLES 5 /* of each finding */

struct cli_checks {
    struct flp_inspection inspection; /* takes the events */
    struct flp_checker checker;
    struct flp_findings findings;
};

/* They must not move afterwards. `next` gets every event too, and may be NULL. */
void cli_checks_init(struct cli_checks *checks, const struct flp_catalog *catalog,
                     struct flp_consumer *next);

void cli_checks_free(struct cli_checks *checks);

#endif
