/* A filter that passes on only the events of a stretch of time. */
#ifndef FLP_MODEL_EXCERPT_H
#define FLP_MODEL_EXCERPT_H

#include "model/consumer.h"

struct flp_excerpt {
    struct flp_consumer consumer;
    struct flp_consumer *next;
    int64_t from, to; /* since the start of the trace; `to` is not included */
    int64_t origin;   /* negative until the trace has started */
    bool inside;
};

/* Both ends come as breaks, so that spans which cross them are left out and not seen as faults. */
void flp_excerpt_init(struct flp_excerpt *excerpt, int64_t from, int64_t to,
                      struct flp_consumer *next);

#endif
