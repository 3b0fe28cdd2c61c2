/* Tells a scheduled run as events. */
#ifndef FLP_FORMATS_CHAKRA_TELLER_H
#define FLP_FORMATS_CHAKRA_TELLER_H

#include "base/heap.h"
#include "formats/chakra/schedule.h"

enum flp_status flp_et_tell(struct et_run *run, const struct et_turn *order,
                            struct flp_consumer *out, struct flp_error *err);

/* ---- What its two files share. The first error sticks. ---- */

/* The tracks of a thread: as many as its nodes need in order not to overlap. */
struct et_lanes {
    struct flp_heap free; /* by track, so that the first are filled first */
    uint32_t count;
};

struct et_teller {
    struct et_run *run;
    struct flp_consumer *out;
    struct flp_error *err;
    enum flp_status status;

    FLP_ARRAY(struct et_lanes) lanes; /* by thread */
    FLP_ARRAY(uint32_t) threads;      /* by track */
    struct flp_heap ends;             /* the tracks that are in use */
    FLP_ARRAY(uint32_t) stage_ids;    /* by symbol */
    struct flp_symbols keys;
    FLP_ARRAY(uint32_t) key_ids; /* by symbol */
    uint32_t record_key;
    struct flp_buffer text;

    int64_t time; /* of the next event, and its track */
    uint32_t track;
    size_t count;
    struct flp_event batch[FLP_EVENT_BATCH];
};

void flp_et_flush(struct et_teller *teller);
void flp_et_out_of_memory(struct et_teller *teller);

/* An id in the catalog. */
uint32_t flp_et_declare(struct et_teller *teller, enum flp_name_kind kind, struct flp_bytes name);

static FLP_ALWAYS_INLINE struct flp_event *et_emit(struct et_teller *teller,
                                                   enum flp_event_kind kind, uint32_t subject,
                                                   uint64_t value, uint32_t detail)
{
    if (FLP_UNLIKELY(teller->count == FLP_EVENT_BATCH))
        flp_et_flush(teller);
    struct flp_event *event = &teller->batch[teller->count++];
    *event = (struct flp_event){ .time = teller->time,
                                 .value = value,
                                 .track = teller->track,
                                 .subject = subject,
                                 .detail = detail,
                                 .kind = kind };
    return event;
}

/* What only a consumer that wants attributes is told. */
void flp_et_tell_header(struct et_teller *teller, const struct et_graph *graph);
void flp_et_tell_attributes(struct et_teller *teller, uint32_t row);

#endif
