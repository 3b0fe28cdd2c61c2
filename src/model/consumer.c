#include "model/consumer.h"

static enum flp_status discard(struct flp_consumer *self, const struct flp_event *events,
                               size_t count, struct flp_error *err)
{
    (void)self, (void)events, (void)count, (void)err;
    return FLP_OK;
}

struct flp_consumer flp_consumer_nobody(void)
{
    return (struct flp_consumer){ .events = discard, .ignores_attributes = true };
}
