/* Keeps the tracer's records on the objects that they describe, until those are destroyed. */
#ifndef FLP_GSTREAMER_ATTACHED_H
#define FLP_GSTREAMER_ATTACHED_H

#include <glib-object.h>

enum attachment { ATTACHED_ELEMENT, ATTACHED_PORT, ATTACHED_APP_PORT, ATTACHMENTS };

/* Once, before any other call. */
void attached_init(void);

/* NULL if there is none. */
void *attached_get(void *object, enum attachment which);

/* Returns the record that the object then has. If another thread was first that is the other's,
 * and `record` has been destroyed. */
void *attached_set(void *object, enum attachment which, void *record, GDestroyNotify destroy);

#endif
