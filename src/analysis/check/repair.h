/* A filter that mends what has only one right mending. It holds an execution trace back until the
 * finish, since a link may name a later node; any other streams through. */
#ifndef FLP_ANALYSIS_CHECK_REPAIR_H
#define FLP_ANALYSIS_CHECK_REPAIR_H

#include "analysis/check/audit.h"
#include "model/job.h"
#include "model/spool.h"

struct flp_repairer {
    struct flp_consumer consumer;
    struct flp_consumer *next;
    struct flp_findings *mended;
    struct flp_audit audit;
    struct flp_findings unheeded; /* the audit's */
    struct flp_job job;
    struct flp_spool spool;
};

/* The repairer must not move afterwards. */
void flp_repairer_init(struct flp_repairer *repairer, const struct flp_catalog *catalog,
                       struct flp_findings *mended, struct flp_consumer *next);

enum flp_status flp_repairer_finish(struct flp_repairer *repairer, struct flp_error *err);

void flp_repairer_free(struct flp_repairer *repairer);

#endif
