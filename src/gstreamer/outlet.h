/* What an outlet remembers of its pad, so that a push need not ask. */
#ifndef FLP_GSTREAMER_OUTLET_H
#define FLP_GSTREAMER_OUTLET_H

#include "gstreamer/port.h"

/* Brings that up to date. Cheap if nothing changed. Call it without the lock. */
void outlet_refresh(struct port *outlet, GstPad *pad);

#endif
