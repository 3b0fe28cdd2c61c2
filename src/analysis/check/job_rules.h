/* The rules for an execution trace. Those that return something fail only for want of memory. */
#ifndef FLP_ANALYSIS_CHECK_JOB_RULES_H
#define FLP_ANALYSIS_CHECK_JOB_RULES_H

#include "analysis/job/meetings.h"
#include "model/findings.h"

/* Ids are unique, and each link names another node, once, and was obeyed. */
bool flp_check_links(const struct flp_job *job, struct flp_findings *findings);

/* Nothing waits for itself, within a rank or by way of others. */
bool flp_check_cycles(const struct flp_job *job, const struct flp_meetings *meetings,
                      struct flp_findings *findings);

/* Every rank is there, and exchanges only with ranks that it can. */
bool flp_check_attendance(const struct flp_job *job, const struct flp_meetings *meetings,
                          struct flp_findings *findings);

/* Each exchange has its counterparts, which agree with it. */
void flp_check_meetings(const struct flp_job *job, const struct flp_meetings *meetings,
                        struct flp_findings *findings);

/* Each exchange tells its operation, its size and its peer. */
void flp_check_facts(const struct flp_job *job, struct flp_findings *findings);

enum flp_link_flaw { FLP_LINK_SOUND, FLP_LINK_DANGLES, FLP_LINK_LOOPS, FLP_LINK_REPEATS };

/* An enum flp_link_flaw for each link, to free(); NULL for want of memory. */
uint8_t *flp_find_link_flaws(const struct flp_job *job);

/* Adds a finding whose example tells both ends of a link of the node. */
void flp_report_link(const struct flp_job *job, uint32_t node, const struct flp_link *link,
                     const struct flp_rule *rule, struct flp_findings *findings);

static inline struct flp_finding_site flp_site_of(const struct flp_job *job, uint32_t node)
{
    return (struct flp_finding_site){ true, flp_job_rank_of(job, node), job->nodes.at[node].id };
}

static inline struct flp_mention flp_mention_of(const struct flp_job *job, uint32_t node)
{
    return flp_mention_node(job->nodes.at[node].id,
                            job->catalog->names.at[job->nodes.at[node].stage].name);
}

#endif
