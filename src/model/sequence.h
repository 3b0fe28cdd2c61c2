/* A filter that keeps time from going back: a part of a run that starts before the previous one
 * ended is moved to follow it. */
#ifndef FLP_MODEL_SEQUENCE_H
#define FLP_MODEL_SEQUENCE_H

#include "model/consumer.h"

struct flp_sequence {
    struct flp_consumer consumer;
    struct flp_consumer *next;
    int64_t latest, shift;
    bool has_events; /* other than breaks */
};

void flp_sequence_init(struct flp_sequence *sequence, struct flp_consumer *next);

#endif
