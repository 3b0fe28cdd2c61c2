#include "model/tee.h"

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    const struct flp_tee *tee = (struct flp_tee *)self;
    const enum flp_status status = flp_consume(tee->first, events, count, err);
    return status == FLP_OK ? flp_consume(tee->second, events, count, err) : status;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    const struct flp_tee *tee = (struct flp_tee *)self;
    const enum flp_status status = flp_consume_watermark(tee->first, time, err);
    return status == FLP_OK ? flp_consume_watermark(tee->second, time, err) : status;
}

void flp_tee_init(struct flp_tee *tee, struct flp_consumer *first, struct flp_consumer *second)
{
    *tee = (struct flp_tee){
        .consumer = { .events = on_events,
                      .watermark = on_watermark,
                      .ignores_attributes = first->ignores_attributes && second->ignores_attributes,
                      .ignores_nodes = first->ignores_nodes && second->ignores_nodes },
        .first = first,
        .second = second,
    };
}
