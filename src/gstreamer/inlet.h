/* How inputs enter an inlet's backlog, and how their items end if no output takes them. */
#ifndef FLP_GSTREAMER_INLET_H
#define FLP_GSTREAMER_INLET_H

#include "gstreamer/port.h"

/* Why a buffer is gone that a push with this result did not deliver. */
enum flp_drop_reason drop_reason_of(GstFlowReturn flow);

/* ---- These need the element's lock. ---- */

/* Adds an input, and sends it to the inlet's stream if it is `queued`. Returns its serial. */
uint64_t inlet_admit(struct port *inlet, const struct frame *frame, flp_item item, bool queued,
                     int64_t now);

/* Ends an input's item and forgets it: released if it lives on in an output, otherwise dropped. */
void inlet_discard(struct port *inlet, struct input *input, enum flp_drop_reason reason);
void inlet_discard_all(struct port *inlet, enum flp_drop_reason reason);

/* The same for inputs whose fate is unknown, or already recorded. */
void inlet_release(struct port *inlet, struct input *input);
void inlet_release_all(struct port *inlet);

/* The same for inputs that have reached their end in this element. */
void inlet_consume_all(struct port *inlet);

/* Ends whatever a seek or a shutdown throws away. */
void inlet_flush(struct port *inlet);

#endif
