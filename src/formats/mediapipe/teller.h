/* The state shared by the two files that make the model's events: events.c for the calls and the
 * scheduler's notes, and packets.c for the items. */
#ifndef FLP_FORMATS_MEDIAPIPE_TELLER_H
#define FLP_FORMATS_MEDIAPIPE_TELLER_H

#include "formats/mediapipe/run.h"
#include "model/event_list.h"

struct mp_thread {
    uint32_t track;
    int64_t busy_until;
};

struct mp_teller {
    const struct mp_run *run;
    struct flp_catalog *catalog;
    struct flp_event_list events;
    FLP_KEYED(struct mp_thread) threads;
    FLP_ARRAY(uint32_t) taken_from; /* by edge: the latest output that its node is known to take */
    struct {
        uint32_t timestamp, packet_timestamp, folded, split;
    } keys;
    int64_t now; /* the time and track of the next event */
    uint32_t track;
    flp_item spare_items; /* the last that was used */
    enum flp_status status;
    struct flp_error *err;
};

static inline void mp_tell(struct mp_teller *teller, struct flp_event event)
{
    event.time = teller->now;
    event.track = teller->track;
    flp_event_list_add(&teller->events, &event);
}

static inline void mp_tell_attribute(struct mp_teller *teller, uint32_t key, int64_t value)
{
    mp_tell(teller, (struct flp_event){
                        .kind = FLP_EVENT_ATTRIBUTE, .subject = key, .value = (uint64_t)value });
}

/* The item that a call starts on: the packet or the bound that came last. 0 if it has none. */
flp_item flp_mp_main_input(const struct mp_run *run, const struct mp_call *call);

/* Returns the one item that stands for all the inputs, or 0. */
flp_item flp_mp_tell_inputs(struct mp_teller *teller, const struct mp_call *call);

/* Sends the outputs, which are made from `work`, and ends that. */
void flp_mp_tell_outputs(struct mp_teller *teller, const struct mp_call *call, flp_item work);

/* Packets that the application fed to the graph. */
void flp_mp_tell_feeding(struct mp_teller *teller, const struct mp_call *call);

#endif
