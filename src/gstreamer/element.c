#include "gstreamer/element.h"

#include "gstreamer/attached.h"
#include "gstreamer/camera.h"
#include "gstreamer/deepstream.h"
#include "gstreamer/port.h"

#include <errno.h>
#include <unistd.h>

#define SLOW_CALL MICROSECONDS(100)

static char *name_of(GstObject *object)
{
    char *name = gst_object_get_name(object);
    return name ? name : g_strdup(G_OBJECT_TYPE_NAME(object));
}

/* "program[pid]/pipeline/bin" */
static char *scope_of(GstObject *object)
{
    GString *scope = g_string_new(NULL);
    for (GstObject *bin = gst_object_get_parent(object); bin;) {
        g_autofree char *name = name_of(bin);
        g_string_prepend_c(g_string_prepend(scope, name), '/');
        GstObject *outer = gst_object_get_parent(bin);
        gst_object_unref(bin);
        bin = outer;
    }
    g_autofree char *process = g_strdup_printf("%s[%d]", program_invocation_short_name, getpid());
    return g_string_free(g_string_prepend(scope, process), FALSE);
}

struct flp_stage_opts element_stage_opts(const struct element *element)
{
    return (struct flp_stage_opts){ .size = sizeof(struct flp_stage_opts),
                                    .scope = element->scope,
                                    .type = element->type };
}

static void give_name(struct element *element, GstObject *namesake, const char *joint,
                      const char *suffix)
{
    g_autofree char *name = name_of(namesake);
    element->name = g_strjoin(joint, name, suffix, NULL);
    element->scope = scope_of(namesake);
    element->type = g_intern_string(traits_type_name(namesake));
}

/* `pad` is the first of the owner's that was used, or the owner itself. */
static struct element *element_new(GstObject *owner, GstPad *pad)
{
    const struct traits traits = traits_of(owner);
    g_autofree char *model = deepstream_model_name(owner);
    const bool is_end = traits.role == ROLE_SOURCE || traits.role == ROLE_SINK;
    g_autoptr(GstObject) camera = is_end ? camera_around(pad) : NULL;
    struct element *element = g_new(struct element, 1);
    *element = (struct element){
        .references = 1,
        .traits = traits,
        .keeps_house = camera && camera_keeps_house_with(owner, traits.role),
        .typical_ns = SLOW_CALL, /* until the first call shows otherwise */
        .threaded = traits.role == ROLE_QUEUE || traits.aggregates || model,
        .cuts_frames = traits.demuxes,
        .inlets = g_ptr_array_new(),
        .batches = traits.role == ROLE_BATCHER,
    };
    g_weak_ref_init(&element->owner, owner);
    pthread_mutex_init(&element->lock, NULL);
    if (camera && !element->keeps_house)
        give_name(element, camera, ".", camera_medium_of(pad));
    else
        give_name(element, owner, ":", model);
    const struct flp_stage_opts opts = element_stage_opts(element);
    if (traits.role != ROLE_QUEUE && traits.role != ROLE_GHOST)
        element->stage = flp_declare_stage(element->name, &opts);
    return element;
}

struct element *element_ref(struct element *element)
{
    atomic_fetch_add(&element->references, 1);
    return element;
}

void element_unref(struct element *element)
{
    if (atomic_fetch_sub(&element->references, 1) != 1)
        return;
    g_weak_ref_clear(&element->owner);
    pthread_mutex_destroy(&element->lock);
    g_ptr_array_unref(element->inlets);
    g_free(element->rtp);
    g_free(element->name);
    g_free(element->scope);
    g_free(element);
}

static void on_element_destroyed(gpointer element)
{
    element_unref(element);
}

struct element *element_peek(GstElement *element)
{
    return attached_get(element, ATTACHED_ELEMENT);
}

struct element *element_of_pad(GstPad *pad)
{
    g_autoptr(GstElement) parent = GST_IS_PROXY_PAD(pad) ? NULL : gst_pad_get_parent_element(pad);
    if (!parent)
        return element_new(GST_OBJECT(pad), pad);
    struct element *element = element_peek(parent);
    if (!element)
        element = attached_set(parent, ATTACHED_ELEMENT, element_new(GST_OBJECT(parent), pad),
                               on_element_destroyed);
    return element_ref(element);
}

void element_start_epoch(struct element *element)
{
    element->epoch = recording_epoch;
    g_clear_pointer(&element->rtp, g_free);
    for (size_t i = 0; i < element->inlets->len; i++) {
        backlog_clear(&element_inlet(element, i)->in.backlog);
        element_inlet(element, i)->in.ended = element_inlet(element, i)->in.has_input = false;
    }
}

struct port *element_inlet_numbered(const struct element *element, int64_t number)
{
    for (size_t i = 0; i < element->inlets->len; i++)
        if (element_inlet(element, i)->number == number)
            return element_inlet(element, i);
    return NULL;
}

int64_t element_running_time(GstElement *element)
{
    g_autoptr(GstClock) clock = gst_element_get_clock(element);
    return clock ? (int64_t)(gst_clock_get_time(clock) - gst_element_get_base_time(element))
                 : NO_TIME;
}

bool element_is_slow(const struct element *element)
{
    return atomic_load_explicit(&element->typical_ns, memory_order_relaxed) >= SLOW_CALL;
}

void element_note_call(struct element *element, int64_t self_ns)
{
    /* Capped, so that one stall does not make a quick element pay for many calls. */
    const int64_t sample = MIN(self_ns, 8 * SLOW_CALL);
    const int64_t typical = atomic_load_explicit(&element->typical_ns, memory_order_relaxed);
    atomic_store_explicit(&element->typical_ns, typical + (sample - typical) / 8,
                          memory_order_relaxed);
}
