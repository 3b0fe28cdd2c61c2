#include "gstreamer/attached.h"

#include <stdatomic.h>

static GQuark keys[ATTACHMENTS];

/* GLib orders a record's making before its use, but with a lock that ThreadSanitizer cannot see.
 * This counter shows it the same order. */
static atomic_uint published;

void attached_init(void)
{
    keys[ATTACHED_ELEMENT] = g_quark_from_static_string("flowprof-element");
    keys[ATTACHED_PORT] = g_quark_from_static_string("flowprof-port");
    keys[ATTACHED_APP_PORT] = g_quark_from_static_string("flowprof-app-port");
}

void *attached_get(void *object, enum attachment which)
{
    void *record = g_object_get_qdata(object, keys[which]);
    (void)atomic_load_explicit(&published, memory_order_acquire);
    return record;
}

void *attached_set(void *object, enum attachment which, void *record, GDestroyNotify destroy)
{
    atomic_fetch_add_explicit(&published, 1, memory_order_release);
    if (!g_object_replace_qdata(object, keys[which], NULL, record, destroy, NULL))
        destroy(record);
    return attached_get(object, which);
}
