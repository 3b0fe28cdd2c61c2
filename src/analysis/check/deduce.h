/* Facts that an exchange leaves out and that follow, beyond doubt, from the rest of the job. */
#ifndef FLP_ANALYSIS_CHECK_DEDUCE_H
#define FLP_ANALYSIS_CHECK_DEDUCE_H

#include "model/findings.h"
#include "model/job.h"

/* Fills them in, and lists them. Returns for each exchange a bit for each enum flp_fact that it
 * gained, to free(); NULL for want of memory. */
uint8_t *flp_deduce_facts(struct flp_job *job, struct flp_findings *deductions);

#endif
