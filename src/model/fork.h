/* A filter that sends an execution trace one way, and any other trace another. */
#ifndef FLP_MODEL_FORK_H
#define FLP_MODEL_FORK_H

#include "model/catalog.h"
#include "model/consumer.h"

struct flp_fork {
    struct flp_consumer consumer;
    const struct flp_catalog *catalog;
    struct flp_consumer *for_executions, *otherwise;
};

void flp_fork_init(struct flp_fork *fork, const struct flp_catalog *catalog,
                   struct flp_consumer *for_executions, struct flp_consumer *otherwise);

#endif
