#include "cli/common/checks.h"

void cli_checks_init(struct cli_checks *checks, const struct flp_catalog *catalog,
                     struct flp_consumer *next)
{
    checks->findings = (struct flp_findings){ .most_examples = CLI_EXAMPLES };
    flp_checker_init(&checks->checker, catalog, &checks->findings, next);
    flp_inspection_init(&checks->inspection, FLP_INSPECT, catalog, &checks->findings,
                        &checks->checker.consumer);
}

void cli_checks_free(struct cli_checks *checks)
{
    flp_inspection_free(&checks->inspection);
    flp_checker_free(&checks->checker);
    flp_findings_free(&checks->findings);
}
