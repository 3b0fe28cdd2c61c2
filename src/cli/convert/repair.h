/* `convert --repair`: the filters before the writer. The model is mended, then what the trace's own
 * format left in it, and the result is checked on its way out. */
#ifndef FLP_CLI_CONVERT_REPAIR_H
#define FLP_CLI_CONVERT_REPAIR_H

#include "analysis/check/repair.h"
#include "cli/common/checks.h"

struct cli_repair {
    struct flp_repairer repairer; /* takes the events */
    struct flp_inspection mender;
    struct cli_checks checks;
    struct flp_findings mended;
};

/* It must not move afterwards. */
void cli_repair_init(struct cli_repair *repair, const struct flp_catalog *catalog,
                     struct flp_consumer *writer);

/* After the last event, and before the writer finishes. */
enum flp_status cli_repair_finish(struct cli_repair *repair, struct flp_error *err);

/* Lists what was mended and what is left. Returns `exit_code`, unless that fails. */
int cli_repair_report(const struct cli_repair *repair, FILE *out, int exit_code);

void cli_repair_free(struct cli_repair *repair);

#endif
