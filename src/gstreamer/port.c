#include "gstreamer/port.h"

#include "gstreamer/attached.h"
#include "gstreamer/inlet.h"
#include "gstreamer/rtp.h"

#include <string.h>

static int64_t number_in(const char *name)
{
    const char *underscore = strrchr(name, '_');
    guint64 number = 0;
    if (!underscore || !g_ascii_string_to_unsigned(underscore + 1, 10, 0, G_MAXUINT, &number, NULL))
        return -1;
    return (int64_t)number;
}

static struct port *port_new(GstPad *pad)
{
    char *name = gst_pad_get_name(pad);
    struct port *port = g_new(struct port, 1);
    *port = (struct port){
        .references = 1,
        .element = element_of_pad(pad),
        .name = name ? name : g_strdup("pad"),
        .number = name ? number_in(name) : -1,
        .out = { .stale = true, .least_delay = NO_TIME, .time_shift = NO_TIME },
    };
    return port;
}

struct port *port_ref(struct port *port)
{
    atomic_fetch_add(&port->references, 1);
    return port;
}

/* Gives back the reference to the outlet's target, for the caller to drop. */
static struct port *port_free(struct port *port)
{
    struct port *target = port->out.target;
    backlog_clear(&port->in.backlog);
    element_unref(port->element);
    g_free(port->in.batch.frames);
    g_free(port->name);
    g_free(port);
    return target;
}

void port_unref(struct port *port)
{
    while (port && atomic_fetch_sub(&port->references, 1) == 1)
        port = port_free(port);
}

void port_retire(struct port *port)
{
    element_lock(port->element);
    inlet_flush(port);
    rtp_finish(port->element);
    g_ptr_array_remove(port->element->inlets, port);
    element_unlock(port->element);
}

static void on_pad_destroyed(gpointer data)
{
    struct port *port = data;
    port_retire(port);
    port_unref(port);
}

static struct port *attach(GstPad *pad, enum attachment which, bool is_inlet)
{
    struct port *port = port_new(pad);
    element_lock(port->element);
    if (is_inlet)
        g_ptr_array_add(port->element->inlets, port);
    element_unlock(port->element);
    return attached_set(pad, which, port, on_pad_destroyed);
}

struct port *port_peek(GstPad *pad)
{
    return attached_get(pad, ATTACHED_PORT);
}

struct port *port_of(GstPad *pad)
{
    struct port *port = port_peek(pad);
    return G_LIKELY(port) ? port : attach(pad, ATTACHED_PORT, GST_PAD_IS_SINK(pad));
}

struct port *port_for_app(GstPad *pad)
{
    struct port *port = attached_get(pad, ATTACHED_APP_PORT);
    return port ? port : attach(pad, ATTACHED_APP_PORT, true);
}
