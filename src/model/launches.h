/* What set a node going, as its links tell. */
#ifndef FLP_MODEL_LAUNCHES_H
#define FLP_MODEL_LAUNCHES_H

#include "model/job.h"

/* The link from the node that launched it, which also gives an exchange its turn; or NULL. */
const struct flp_link *flp_node_launch(const struct flp_job *job, uint32_t node);

/* When a host last did something that the node had to wait for; FLP_UNKNOWN if no link says. */
int64_t flp_node_issued(const struct flp_job *job, uint32_t node);

/* The link that says so, or NULL. */
const struct flp_link *flp_node_issuing_link(const struct flp_job *job, uint32_t node);

#endif
