#include "gstreamer/stream.h"

/* queue's "leaky" and the "leaky-type" of appsrc and appsink have the same values. */
static enum flp_full_policy policy_of(uint64_t leaky)
{
    enum { LEAKS_UPSTREAM = 1, LEAKS_DOWNSTREAM = 2 };
    return leaky == LEAKS_UPSTREAM     ? FLP_FULL_DROPS_NEWEST
           : leaky == LEAKS_DOWNSTREAM ? FLP_FULL_DROPS_OLDEST
                                       : FLP_FULL_BLOCKS;
}

static void read_queue_bounds(GObject *queue, struct flp_stream_opts *opts)
{
    opts->capacity = traits_number(queue, "max-size-buffers");
    opts->capacity_bytes = traits_number(queue, "max-size-bytes");
    opts->capacity_ns = traits_number(queue, "max-size-time");
    opts->when_full = policy_of(traits_number(queue, "leaky"));
}

/* An appsrc that neither blocks nor leaks only asks the application to stop. */
static void read_app_bounds(GObject *element, bool is_sink, struct flp_stream_opts *opts)
{
    opts->when_full = policy_of(traits_number(element, "leaky-type"));
    if (opts->when_full == FLP_FULL_BLOCKS && traits_number(element, "drop"))
        opts->when_full = FLP_FULL_DROPS_OLDEST;
    if (!is_sink && opts->when_full == FLP_FULL_BLOCKS && !traits_number(element, "block"))
        return;
    opts->capacity = traits_number(element, "max-buffers");
    opts->capacity_bytes = traits_number(element, "max-bytes");
    opts->capacity_ns = traits_number(element, "max-time");
}

/* A plain queue goes by its own name. Any other stream shares its element with a stage or with
 * other streams, and adds its pad's name. */
static char *stream_name(const struct port *inlet)
{
    const struct element *element = inlet->element;
    if (element->traits.role == ROLE_QUEUE && inlet->number < 0)
        return g_strdup(element->name);
    return g_strjoin(".", element->name, element->traits.faces_app ? "queue" : inlet->name, NULL);
}

void stream_declare(struct port *inlet)
{
    struct element *element = inlet->element;
    const bool leaves_pipeline = element->traits.role == ROLE_SINK;
    struct flp_stream_opts opts = {
        .size = sizeof opts,
        .scope = element->scope,
        .from = leaves_pipeline ? element->stage : inlet->in.from,
        .to = element->stage && !leaves_pipeline ? element->stage : inlet->in.to,
    };
    g_autoptr(GObject) owner = g_weak_ref_get(&element->owner);
    if (owner && element->traits.role == ROLE_QUEUE)
        read_queue_bounds(owner, &opts);
    else if (owner && element->traits.faces_app)
        read_app_bounds(owner, leaves_pipeline, &opts);
    g_autofree char *name = stream_name(inlet);
    inlet->in.leaky = opts.when_full != FLP_FULL_BLOCKS;
    inlet->in.keeps_newest =
        element->traits.role == ROLE_QUEUE && opts.when_full == FLP_FULL_DROPS_OLDEST
            ? opts.capacity
            : 0;
    inlet->in.stream = flp_declare_stream(name, &opts);
}

flp_stream stream_of(struct port *inlet)
{
    if (G_UNLIKELY(!inlet->in.stream))
        stream_declare(inlet);
    return inlet->in.stream;
}

void stream_set_consumer(struct port *outlet, flp_stage stage)
{
    outlet->out.reaches = stage;
    element_lock(outlet->element);
    struct port *inlet = element_inlet_numbered(outlet->element, outlet->number);
    if (inlet)
        port_ref(inlet);
    element_unlock(outlet->element);
    if (!inlet)
        return;
    inlet->in.to = stage;
    stream_declare(inlet);
    port_unref(inlet);
}

/* A queue copies a shared buffer in order to flag it as following a gap. */
static bool is_copy(const struct frame *input, const struct frame *output)
{
    return frame_same_pts(input, output) && input->size == output->size;
}

/* multiqueue and appsink take a list apart. */
static bool is_piece(const struct frame *input, const struct frame *output)
{
    return input->pieces > 0 && output->pieces == 0;
}

static struct input *find_leaving(const struct port *inlet, const struct frame *frame)
{
    const struct backlog *backlog = &inlet->in.backlog;
    if (backlog->count > 0 && is_piece(&backlog_at(backlog, 0)->frame, frame))
        return backlog_at(backlog, 0);
    /* A leaked buffer's address comes round again, and timestamps may all be the same. */
    struct input *input = inlet->in.leaky ? backlog_find_newest(backlog, frame_same_buffer, frame)
                                          : backlog_find(backlog, frame_same_buffer, frame);
    if (!input)
        input = backlog_find_newest(backlog, frame_same_memory, frame);
    return input ? input : backlog_find(backlog, is_copy, frame);
}

static void end_overtaken(struct port *inlet, const struct input *leaving)
{
    struct backlog *backlog = &inlet->in.backlog;
    while (backlog_at(backlog, 0) != leaving) {
        if (inlet->element->traits.role == ROLE_SINK)
            inlet_release(inlet, backlog_at(backlog, 0)); /* it has arrived already */
        else
            inlet_discard(inlet, backlog_at(backlog, 0),
                          inlet->in.leaky ? FLP_DROP_OVERFLOW : FLP_DROP_FILTER);
    }
}

bool stream_pop(struct port *inlet, const struct frame *frame, flp_item *item)
{
    struct input *input = find_leaving(inlet, frame);
    if (!input)
        return false;
    end_overtaken(inlet, input);
    inlet->in.has_fed = true;
    if (is_piece(&input->frame, frame) && input->frame.pieces > 1) {
        /* The list stays in the stream, and its item leaves with the last piece. */
        input->frame.pieces--;
        *item = flp_derive(&input->item, 1);
        return true;
    }
    if (input->queued)
        flp_receive(inlet->in.stream, input->item);
    *item = input->item;
    backlog_remove(&inlet->in.backlog, input);
    return true;
}
