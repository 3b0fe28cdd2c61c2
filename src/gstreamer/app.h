/* The calls of <flowprof/gstreamer.h>. */
#ifndef FLP_GSTREAMER_APP_H
#define FLP_GSTREAMER_APP_H

#include <glib-object.h>

#include <stdint.h>

/* Leaves them on the tracer's type, where the header looks for them. */
void app_publish(GType tracer);

/* Call it from some hooks, recording or not, so that the calls can tell the time as hooks do. */
void app_note_hook_time(int64_t now);

#endif
