/* The calls of <flowprof/gstreamer.h>. */
#ifndef FLP_GSTREAMER_APP_H
#define FLP_GSTREAMER_APP_H

#include <glib-object.h>

/* Leaves them on the tracer's type, where the header looks for them. */
void app_publish(GType tracer);

#endif
