/* Checks a trace against the rules that hold whatever its format. */
#ifndef FLP_ANALYSIS_CHECK_CHECK_H
#define FLP_ANALYSIS_CHECK_CHECK_H

#include "analysis/check/audit.h"
#include "model/job.h"

/* How much was checked. The last four are 0 unless it is an execution trace. */
struct flp_check_scope {
    uint64_t spans, items;
    uint64_t ranks, nodes, links, meetings;
};

struct flp_checker {
    struct flp_consumer consumer;
    struct flp_consumer *next; /* gets every event too, unless it is NULL */
    struct flp_audit audit;
    struct flp_job job;
    struct flp_check_scope scope; /* known once it is finished */
};

void flp_checker_init(struct flp_checker *checker, const struct flp_catalog *catalog,
                      struct flp_findings *findings, struct flp_consumer *next);

/* `facts_are_judged`: the format's own rules say what an exchange must tell. */
enum flp_status flp_checker_finish(struct flp_checker *checker, bool facts_are_judged,
                                   struct flp_error *err);

void flp_checker_free(struct flp_checker *checker);

#endif
