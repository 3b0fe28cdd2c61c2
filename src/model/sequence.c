#include "model/sequence.h"

static int64_t place(struct flp_sequence *sequence, int64_t time)
{
    sequence->shift = FLP_MAX(sequence->shift, sequence->latest - time);
    sequence->latest = FLP_MIN(time + sequence->shift, FLP_TIME_LIMIT - 1);
    return sequence->latest;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_sequence *sequence = (struct flp_sequence *)self;
    enum flp_status status = FLP_OK;
    for (size_t done = 0; status == FLP_OK && done < count;) {
        struct flp_event batch[FLP_EVENT_BATCH];
        size_t size = 0;
        for (; size < FLP_COUNT(batch) && done < count; size++, done++) {
            batch[size] = events[done];
            sequence->has_events |= events[done].kind != FLP_EVENT_BREAK;
            const bool starts_part = events[done].kind == FLP_EVENT_BREAK && events[done].time == 0;
            if (starts_part)
                sequence->shift = 0;
            batch[size].time = starts_part ? sequence->latest : place(sequence, events[done].time);
        }
        status = flp_consume(sequence->next, batch, size, err);
    }
    return status;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_sequence *sequence = (struct flp_sequence *)self;
    return flp_consume_watermark(sequence->next, place(sequence, time), err);
}

void flp_sequence_init(struct flp_sequence *sequence, struct flp_consumer *next)
{
    *sequence = (struct flp_sequence){ { on_events, on_watermark, next->ignores_attributes,
                                         next->ignores_nodes, NULL },
                                       next,
                                       0,
                                       0,
                                       false };
}
