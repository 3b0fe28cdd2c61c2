#include "cli/convert/repair.h"

#include "cli/common/cli.h"
#include "present/findings.h"

void cli_repair_init(struct cli_repair *repair, const struct flp_catalog *catalog,
                     struct flp_consumer *writer)
{
    repair->mended = (struct flp_findings){ .most_examples = CLI_EXAMPLES };
    cli_checks_init(&repair->checks, catalog, writer);
    flp_inspection_init(&repair->mender, FLP_MEND, catalog, &repair->mended,
                        &repair->checks.inspection.consumer);
    flp_repairer_init(&repair->repairer, catalog, &repair->mended, &repair->mender.consumer);
}

/* What a reader left out is not in the output, so the format's count of it is not judged. */
enum flp_status cli_repair_finish(struct cli_repair *repair, struct flp_error *err)
{
    const enum flp_status status = flp_repairer_finish(&repair->repairer, err);
    return status == FLP_OK ? flp_checker_finish(&repair->checks.checker, true, err) : status;
}

int cli_repair_report(const struct cli_repair *repair, FILE *out, int exit_code)
{
    struct flp_page page = flp_page_for(out);
    flp_repair_print(&page, &repair->mended, &repair->checks.findings);
    return cli_finish_page(&page, exit_code);
}

void cli_repair_free(struct cli_repair *repair)
{
    flp_repairer_free(&repair->repairer);
    flp_inspection_free(&repair->mender);
    cli_checks_free(&repair->checks);
    flp_findings_free(&repair->mended);
}
