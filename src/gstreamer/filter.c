/* Finds the input that an ordinary element's output was made from: converters, codecs, parsers,
 * payloaders, tees, selectors, and inference elements with a thread of their own. */
#include "gstreamer/deepstream.h"
#include "gstreamer/output.h"

/* No codec holds a frame back while this many later ones pass it. */
#define MOST_OVERTAKEN 40

/* An input whose time is further from an output's says nothing about it. */
#define NEAR_ENOUGH MILLISECONDS(1000)

struct match {
    struct port *inlet;
    struct input *input; /* NULL if none was found */
    bool verbatim;       /* the output holds this input's data and nothing else */
    int64_t part;        /* which frame of a batch the output is, or -1 */
};

static struct input *current_input(const struct output *output)
{
    const struct call *call = output->call;
    return call && call->serial ? backlog_by_serial(&call->inlet->in.backlog, call->serial) : NULL;
}

static bool is_untimed(const struct frame *input, const struct frame *output)
{
    (void)output;
    return input->start == NO_TIME;
}

static struct input *nearest_in_time(const struct backlog *backlog, const struct frame *output)
{
    struct input *nearest = NULL;
    int64_t least = NEAR_ENOUGH;
    for (size_t i = 0; i < backlog->count && output->start != NO_TIME; i++) {
        struct input *input = backlog_at(backlog, i);
        if (input->frame.start != NO_TIME && ABS(input->frame.start - output->start) < least) {
            least = ABS(input->frame.start - output->start);
            nearest = input;
        }
    }
    return nearest;
}

static bool may_reorder(const struct port *inlet)
{
    const struct traits *traits = &inlet->element->traits;
    return traits->reorders && (traits->delays || inlet->in.content == CONTENT_PICTURES);
}

/* Evidence that leaves little doubt, the strongest first. */
static struct match find_certain(struct port *inlet, const struct frame *output)
{
    const struct backlog *backlog = &inlet->in.backlog;
    struct input *input = backlog_find(backlog, frame_same_buffer, output);
    if (!input && inlet->element->traits.retimes)
        input = backlog_find_newest(backlog, frame_same_memory, output);
    if (input)
        return (struct match){ inlet, input, true, -1 };
    input = backlog_find(backlog, frame_same_start, output);
    if (!input)
        input = backlog_find(backlog, frame_same_pts, output);
    if (!input)
        input = backlog_find_newest(backlog, frame_same_memory, output);
    return (struct match){ inlet, input, input && frame_same_memory(&input->frame, output), -1 };
}

static struct match find_likely(const struct output *output, struct port *inlet)
{
    const struct backlog *backlog = &inlet->in.backlog;
    struct input *input = NULL;
    if (may_reorder(inlet))
        input = backlog_find(backlog, is_untimed, output->frame);
    if (!input || input->used)
        input = nearest_in_time(backlog, output->frame);
    if (!input && !may_reorder(inlet))
        input = current_input(output);
    if (!input)
        input = backlog_oldest_unused(backlog);
    if (!input && backlog->count > 0)
        input = backlog_at(backlog, backlog->count - 1);
    return (struct match){ inlet, input, false, -1 };
}

/* nvstreamdemux: one frame of the batch that is being pushed in. */
static struct match find_in_batch(const struct output *output)
{
    const struct call *call = output->call;
    const int64_t part =
        deepstream_part(&call->inlet->in.batch, output->outlet->number, output->frame->pts);
    return (struct match){ call->inlet, part >= 0 ? current_input(output) : NULL, true, part };
}

/* When recording begins, a codec is full of frames. No guess may match them with later inputs. */
static bool is_from_unseen(const struct port *inlet, const struct frame *output)
{
    return output->start != NO_TIME && output->start < inlet->in.seen_from;
}

static struct match find_input(const struct output *output)
{
    const struct element *element = output->outlet->element;
    struct port *inlet = output->call ? output->call->inlet : NULL;
    struct match match = { 0 };
    if (inlet && element->traits.may_unbatch)
        match = find_in_batch(output);
    if (inlet && !match.input)
        match = find_certain(inlet, output->frame);
    for (size_t i = 0; i < element->inlets->len && !match.input; i++)
        if (element_inlet(element, i) != inlet)
            match = find_certain(element_inlet(element, i), output->frame);
    if (!inlet && element->inlets->len > 0)
        inlet = element_inlet(element, 0);
    return match.input || !inlet || is_from_unseen(inlet, output->frame)
               ? match
               : find_likely(output, inlet);
}

/* Whether the output also holds `input`, which came after the one that was matched. */
static bool extends_to(const struct port *inlet, const struct input *input,
                       const struct frame *output)
{
    if (inlet->in.content == CONTENT_PICTURES)
        return frame_same_start(&input->frame, output);
    return inlet->element->traits.assembles || frame_reaches(output, input->frame.start);
}

/* The same for one that came before it. */
static bool goes_back_to(const struct port *inlet, const struct input *input,
                         const struct frame *output)
{
    return inlet->in.content != CONTENT_PICTURES || frame_same_start(&input->frame, output) ||
           (input->frame.start == NO_TIME && !may_reorder(inlet));
}

/* Takes the output's parents, and settles the inputs before them. The newest parent stays, since
 * it may have more children. */
static void take_inputs(struct output *output, struct match match)
{
    struct port *inlet = match.inlet;
    struct backlog *backlog = &inlet->in.backlog;
    size_t older = backlog_index(backlog, match.input);
    output_take(output, inlet, match.input);
    while (!match.verbatim && older + 1 < backlog->count &&
           extends_to(inlet, backlog_at(backlog, older + 1), output->frame))
        output_take(output, inlet, backlog_at(backlog, ++older));

    for (size_t kept = 0; older > 0; older--) {
        struct input *input = backlog_at(backlog, kept);
        if (!input->used && !match.verbatim && goes_back_to(inlet, input, output->frame))
            output_take(output, inlet, input);
        if (input->used)
            output_retire(output, inlet, input);
        else if (may_reorder(inlet) && ++input->overtaken < MOST_OVERTAKEN)
            kept++;
        else
            inlet_discard(inlet, input, inlet->element->traits.skips);
    }
}

/* The element had its input, or as a codec the later one that it needed to see, from this time. */
static int64_t ready_since(const struct output *output, const struct port *inlet)
{
    const struct backlog *backlog = &inlet->in.backlog;
    return may_reorder(inlet) ? backlog_at(backlog, backlog->count - 1)->arrived
                              : output->freshest_at;
}

/* No hook sees the work, and it may be a device's. It lasts from when the element was both free
 * and fed, unless the element only delays or repeats what it has. */
static void describe_service(const struct output *output, const struct port *inlet)
{
    if (inlet->element->traits.delays || output->freshest_at == NO_TIME) {
        if (output->gap_known)
            output_describe_gap(output, FLP_WAIT_CLOCK, output_cpu_ns(output));
        return;
    }
    const int64_t start = MAX(output->thread->since, ready_since(output, inlet));
    output_describe_gap(output, FLP_WAIT_EMPTY, output->now - start);
}

/* The common case: the buffer that came in goes straight out, and is still the same item. */
static bool passes_through(const struct output *output, const struct input *current)
{
    const struct element *element = output->outlet->element;
    if (!current || current->used || current->queued || element->traits.many_outputs ||
        element->repeats || !frame_same_buffer(&current->frame, output->frame))
        return false;
    const struct backlog *backlog = &output->call->inlet->in.backlog;
    return backlog->count == 1 || (backlog->count == 2 && backlog_at(backlog, 0)->used);
}

static flp_item pass_on(struct call *call, const struct input *current)
{
    backlog_remove(&call->inlet->in.backlog, current);
    if (G_UNLIKELY(call->inlet->in.backlog.count > 0))
        inlet_release_all(call->inlet);
    call->inlet->in.has_fed = true;
    call->serial = 0;
    call->passed_on = true;
    return call->item;
}

flp_item filter_emit(struct output *output)
{
    struct element *element = output->outlet->element;
    struct call *call = output->call;
    const struct input *current = current_input(output);
    if (G_LIKELY(passes_through(output, current)))
        return pass_on(call, current);
    element->repeats |= call && call->passed_on;

    const struct match match = find_input(output);
    if (!match.input)
        return flp_born(element->stage);
    take_inputs(output, match);
    output->from_pool &= !match.verbatim;
    if (output->own_thread)
        describe_service(output, match.inlet);
    else
        output_describe_call(output);
    if (output->own_thread || current)
        element->threaded = output->own_thread;
    /* A batch of one was no join, and a part of it would be taken from an earlier one. */
    if (match.part >= 0 && match.inlet->in.batch.count > 1)
        return output_derive_part(output, (uint32_t)match.part);
    return output_derive(output);
}
