/* A buffer leaving an element: which item it is, and what the element's thread did to make it.
 * Everything here runs under the element's lock. */
#ifndef FLP_GSTREAMER_OUTPUT_H
#define FLP_GSTREAMER_OUTPUT_H

#include "gstreamer/thread.h"

struct output {
    struct thread *thread;
    struct port *outlet;
    struct call *call; /* the call into this element that it is pushed from, or NULL */
    GstBuffer *buffer; /* NULL for a list */
    const struct frame *frame;
    int64_t now;
    int64_t clock;      /* the pipeline's running time now, for a live source; otherwise NO_TIME */
    uint16_t sink_pads; /* of the element, including any that nothing has reached */
    bool from_pool;     /* one that can run out, and the buffer is not just passing through */
    bool own_thread;    /* no call of any kind is open */
    bool gap_known;     /* since its last push the thread has run this element and no other */

    /* Set by output_take(). */
    flp_item freshest;   /* the last to arrive of the parents that no earlier output had */
    int64_t freshest_at; /* NO_TIME if there is no such parent */
};

/* Makes `input` a parent of the output. */
void output_take(struct output *output, struct port *inlet, struct input *input);

/* Keeps the place of a parent that was not found. */
void output_take_nothing(struct output *output);

/* Forgets a used input. Its item is released once the output exists. */
void output_retire(struct output *output, struct port *inlet, struct input *input);

/* Describes the gap since the thread's last push: first a wait, then `worked_ns` of work. */
void output_describe_gap(const struct output *output, enum flp_wait_reason reason,
                         int64_t worked_ns);

/* For an output that is pushed from a call: describes any wait for its buffer. */
void output_describe_call(const struct output *output);

/* The part of that gap that the thread spent on the CPU. */
int64_t output_cpu_ns(const struct output *output);

/* The item made from the parents taken; 0 if there were none. Call it after describing the gap. */
flp_item output_derive(struct output *output);

/* The same for an output that is only the `part`-th frame of the batch that was taken. */
flp_item output_derive_part(struct output *output, uint32_t part);

/* The output's item, for each role of element. */
flp_item source_emit(struct output *output);
flp_item source_emit_cut(struct output *output);
flp_item filter_emit(struct output *output);
flp_item join_emit(struct output *output);

#endif
