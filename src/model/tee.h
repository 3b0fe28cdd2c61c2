/* A filter that gives its events to two consumers. */
#ifndef FLP_MODEL_TEE_H
#define FLP_MODEL_TEE_H

#include "model/consumer.h"

struct flp_tee {
    struct flp_consumer consumer;
    struct flp_consumer *first, *second;
};

void flp_tee_init(struct flp_tee *tee, struct flp_consumer *first, struct flp_consumer *second);

#endif
