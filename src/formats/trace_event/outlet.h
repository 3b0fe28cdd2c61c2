/* The way out of a run: enters its names and threads in the catalog as they are first used, and
 * hands events to the consumer in batches. The first error sticks. */
#ifndef FLP_FORMATS_TRACE_EVENT_OUTLET_H
#define FLP_FORMATS_TRACE_EVENT_OUTLET_H

#include "formats/trace_event/run.h"

/* What one text can be the name of. */
enum flp_te_use {
    FLP_TE_AS_STAGE,
    FLP_TE_AS_ASYNC_STAGE,
    FLP_TE_AS_SOURCE,
    FLP_TE_AS_STREAM,
    FLP_TE_AS_KEY,
    FLP_TE_USES
};

struct flp_te_uses {
    uint32_t id[FLP_TE_USES];
};

struct flp_te_outlet {
    struct flp_te_run *run;
    struct flp_consumer *out;
    struct flp_error *err;
    enum flp_status status;
    int64_t shift;                       /* added to every time, so that none is negative */
    FLP_ARRAY(struct flp_te_uses) names; /* by symbol */
    FLP_ARRAY(uint32_t) tracks;          /* by thread */
    struct flp_map streams;              /* by symbol and thread */
    struct flp_map counters;             /* by symbol and process */
    size_t count;
    struct flp_event batch[FLP_EVENT_BATCH];
};

void flp_te_outlet_open(struct flp_te_outlet *outlet, struct flp_te_run *run,
                        struct flp_consumer *out, struct flp_error *err);

/* Delivers the rest, frees the outlet and gives its status. */
enum flp_status flp_te_outlet_close(struct flp_te_outlet *outlet);

void flp_te_outlet_flush(struct flp_te_outlet *outlet);
void flp_te_outlet_out_of_memory(struct flp_te_outlet *outlet);

/* Ids in the catalog. */
uint32_t flp_te_name(struct flp_te_outlet *outlet, uint32_t symbol, enum flp_te_use use);
uint32_t flp_te_counter(struct flp_te_outlet *outlet, uint32_t symbol, uint32_t thread);
uint32_t flp_te_stream(struct flp_te_outlet *outlet, uint32_t symbol, uint32_t to_thread);
uint32_t flp_te_add_track(struct flp_te_outlet *outlet, uint32_t thread);

/* A new event, whose other fields are zero, to fill in before the next. */
static FLP_ALWAYS_INLINE struct flp_event *flp_te_emit(struct flp_te_outlet *outlet,
                                                       enum flp_event_kind kind, int64_t time,
                                                       uint32_t thread, uint32_t subject)
{
    if (FLP_UNLIKELY(outlet->count == FLP_EVENT_BATCH))
        flp_te_outlet_flush(outlet);
    const uint32_t known = outlet->tracks.at[thread];
    const uint32_t track = FLP_LIKELY(known) ? known : flp_te_add_track(outlet, thread);
    struct flp_event *event = &outlet->batch[outlet->count++];
    *event = (struct flp_event){
        .time = time + outlet->shift, .track = track, .subject = subject, .kind = kind
    };
    return event;
}

/* The attributes of the span or instant that has just been emitted for `row`. */
void flp_te_emit_attributes(struct flp_te_outlet *outlet, uint32_t row);

#endif
