/* Finds the inputs that went into an output of a mixer, a muxer or a batcher. */
#include "gstreamer/deepstream.h"
#include "gstreamer/output.h"

/* Takes `input`, and settles those before it: as parents too, or as dropped for `reason`. */
static void take_through(struct output *output, struct port *inlet, struct input *input,
                         bool takes_older, enum flp_drop_reason reason)
{
    struct backlog *backlog = &inlet->in.backlog;
    output_take(output, inlet, input);
    for (struct input *older; (older = backlog_at(backlog, 0)) != input;) {
        if (!older->used && takes_older)
            output_take(output, inlet, older);
        if (older->used)
            output_retire(output, inlet, older);
        else
            inlet_discard(inlet, older, reason);
    }
}

/* ---- Mixers ---- */

/* With pictures a nanosecond of overlap counts. An output mostly overlaps two of them, so one wrong
 * choice would leave every later one off by a frame. */
static bool reaches(const struct port *inlet, const struct frame *frame, int64_t time)
{
    if (inlet->in.content != CONTENT_PICTURES)
        return frame_reaches(frame, time);
    return time <= frame->start || time < frame->start + frame->duration;
}

static bool is_overdue(const struct port *inlet, const struct frame *input,
                       const struct frame *output)
{
    return input->start != NO_TIME && output->start != NO_TIME &&
           !reaches(inlet, input, output->start);
}

/* A mixer shows the first picture that overlaps its output or else the newest overdue one, and
 * plays all sound up to the output's end. It chose them at `chosen_at`, before it began to work. */
static struct input *find_mixed(const struct port *inlet, const struct frame *output,
                                int64_t chosen_at)
{
    const struct backlog *backlog = &inlet->in.backlog;
    struct input *found = NULL;
    for (size_t i = 0; i < backlog->count; i++) {
        struct input *input = backlog_at(backlog, i);
        if (input->used)
            continue;
        if (input->frame.start == NO_TIME || output->start == NO_TIME)
            return input;
        const bool overdue = is_overdue(inlet, &input->frame, output);
        if (!reaches(inlet, output, input->frame.start) || (overdue && input->arrived > chosen_at))
            break;
        found = input;
        if (!overdue && inlet->in.content == CONTENT_PICTURES)
            break;
    }
    return found;
}

/* Without a new input a mixer repeats the last picture, until that input's stream is over. */
static struct input *find_repeated(const struct port *inlet, const struct frame *output)
{
    const struct backlog *backlog = &inlet->in.backlog;
    struct input *last = backlog->count > 0 ? backlog_at(backlog, 0) : NULL;
    if (!last || !last->used)
        return NULL;
    const bool lingers = inlet->in.content == CONTENT_PICTURES && !inlet->in.ended;
    return lingers || !is_overdue(inlet, &last->frame, output) ? last : NULL;
}

/* When the mixer had a next input on every pad; NO_TIME if it may still lack one. */
static int64_t complete_since(const struct output *output)
{
    const struct element *mixer = output->outlet->element;
    /* A pad may never have had anything, and one buffer of sound may not be enough. */
    if (mixer->inlets->len < output->sink_pads || output->outlet->out.content != CONTENT_PICTURES)
        return NO_TIME;
    int64_t since = 0;
    for (size_t i = 0; i < mixer->inlets->len; i++) {
        const struct port *inlet = element_inlet(mixer, i);
        const struct input *next = backlog_oldest_unused(&inlet->in.backlog);
        if (next)
            since = MAX(since, next->arrived);
        else if (!inlet->in.ended)
            return NO_TIME;
    }
    return since;
}

/* Returns how long the mixer worked. Once it has all it needs, any sleep is for a device or for
 * its helper threads. */
static int64_t take_mixed(struct output *output, int64_t cpu_ns)
{
    const struct element *mixer = output->outlet->element;
    int64_t ready = complete_since(output);
    for (size_t i = 0; i < mixer->inlets->len; i++) {
        struct port *inlet = element_inlet(mixer, i);
        struct input *input = find_mixed(inlet, output->frame, output->now - cpu_ns);
        const bool overdue = input && is_overdue(inlet, &input->frame, output->frame);
        if (!input)
            input = find_repeated(inlet, output->frame);
        if (overdue)
            ready = NO_TIME; /* it waited for a better one until its time ran out */
        if (input)
            take_through(output, inlet, input, inlet->in.content != CONTENT_PICTURES,
                         overdue ? FLP_DROP_LATE : FLP_DROP_RATE);
    }
    if (ready == NO_TIME)
        return cpu_ns;
    ready = MAX(MAX(ready, output->freshest_at), output->thread->since);
    return MAX(output->now - ready, cpu_ns);
}

/* ---- Muxers ---- */

#define MUXER_ROUNDING MILLISECONDS(1)

static bool take_forwarded(struct output *output)
{
    struct element *muxer = output->outlet->element;
    for (size_t i = 0; i < muxer->inlets->len; i++) {
        struct port *inlet = element_inlet(muxer, i);
        struct input *input = backlog_find(&inlet->in.backlog, frame_same_memory, output->frame);
        if (input) {
            take_through(output, inlet, input, true, FLP_DROP_FILTER);
            return true;
        }
    }
    return false;
}

/* Some muxers count time from their first picture, or without pictures from their first input. */
static int64_t find_time_shift(const struct element *muxer, int64_t first_output)
{
    int64_t shift = NO_TIME;
    for (size_t i = 0; i < muxer->inlets->len; i++) {
        const struct port *inlet = element_inlet(muxer, i);
        const struct input *first = backlog_oldest_unused(&inlet->in.backlog);
        if (!first || first->frame.decode == NO_TIME)
            continue;
        if (ABS(first->frame.decode - first_output) < MUXER_ROUNDING)
            return 0;
        if (shift == NO_TIME || inlet->in.content == CONTENT_PICTURES)
            shift = first->frame.decode - first_output;
    }
    return shift;
}

static bool has_had_all_inputs(const struct element *muxer)
{
    for (size_t i = 0; i < muxer->inlets->len; i++)
        if (!element_inlet(muxer, i)->in.ended)
            return false;
    return true;
}

/* A muxer that copies writes its inputs in the order of their decoding times. Returns the time
 * that it has reached with this output, or NO_TIME. */
static int64_t written_until(const struct output *output)
{
    const struct element *muxer = output->outlet->element;
    if (has_had_all_inputs(muxer))
        return INT64_MAX;
    /* In a segment of bytes, timestamps are running times as they stand. */
    const GstClockTime pts = output->frame->pts;
    const int64_t time =
        output->frame->decode == NO_TIME && pts < TIME_LIMIT ? (int64_t)pts : output->frame->decode;
    struct outlet *out = &output->outlet->out;
    if (time != NO_TIME && out->time_shift == NO_TIME)
        out->time_shift = find_time_shift(muxer, time);
    if (time == NO_TIME || out->time_shift == NO_TIME)
        return NO_TIME;
    return time + out->time_shift + MUXER_ROUNDING;
}

static void take_interleaved(struct output *output)
{
    const struct element *muxer = output->outlet->element;
    const int64_t written = written_until(output);
    for (size_t i = 0; i < muxer->inlets->len; i++) {
        struct port *inlet = element_inlet(muxer, i);
        const struct backlog *backlog = &inlet->in.backlog;
        size_t count = 0;
        while (count < backlog->count && backlog_at(backlog, count)->frame.decode < written)
            count++;
        if (count > 0 && !backlog_at(backlog, count - 1)->used)
            take_through(output, inlet, backlog_at(backlog, count - 1), true, FLP_DROP_FILTER);
    }
}

/* Headers, indexes and the further packets of a frame have no parents, and are no items. */
static void take_muxed(struct output *output)
{
    struct element *muxer = output->outlet->element;
    output->from_pool = false;
    if (take_forwarded(output))
        muxer->forwards = true;
    else if (!muxer->forwards)
        take_interleaved(output);
}

/* ---- Batchers ---- */

static struct input *find_batched(const struct port *inlet, GstClockTime pts)
{
    if (!inlet)
        return NULL;
    return GST_CLOCK_TIME_IS_VALID(pts)
               ? backlog_find(&inlet->in.backlog, frame_same_pts, &(struct frame){ .pts = pts })
               : backlog_oldest_unused(&inlet->in.backlog);
}

static void take_batch_frame(struct output *output, struct batch_frame frame)
{
    const struct element *batcher = output->outlet->element;
    struct port *inlet = element_inlet_numbered(batcher, frame.pad);
    struct input *input = find_batched(inlet, frame.pts);
    /* A frame that was batched before keeps the number of the earlier muxer's pad. */
    for (size_t i = 0; !input && i < batcher->inlets->len; i++) {
        inlet = element_inlet(batcher, i);
        input = find_batched(inlet, frame.pts);
    }
    if (input)
        take_through(output, inlet, input, false, FLP_DROP_FILTER);
    else
        output_take_nothing(output);
}

/* The parents are in the batch's order, which is how a demuxer will ask for them. */
static void take_batched(struct output *output, const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        take_batch_frame(output, batch->frames[i]);
}

/* Nothing says which frames the batch holds. They end here, and it starts a path of its own. */
static flp_item emit_opaque_batch(struct output *output)
{
    const struct element *batcher = output->outlet->element;
    const flp_item batch = source_emit_cut(output);
    for (size_t i = 0; i < batcher->inlets->len; i++)
        inlet_consume_all(element_inlet(batcher, i));
    return batch;
}

/* Batch metadata is also copied onto the outputs of ordinary muxers and mixers. */
static bool may_batch(const struct element *element)
{
    return element->traits.role != ROLE_MUXER && !element->traits.aggregates;
}

flp_item join_emit(struct output *output)
{
    struct element *element = output->outlet->element;
    struct batch *batch = &output->thread->batch;
    const enum batch_status status = deepstream_read_batch(output->buffer, batch);
    element->batches |= status != BATCH_ABSENT && may_batch(element);
    if (!element->traits.aggregates)
        element->threaded = output->own_thread;
    if (element->batches && status != BATCH_READ)
        return emit_opaque_batch(output);

    int64_t worked = output->gap_known ? output_cpu_ns(output) : 0;
    if (element->batches)
        take_batched(output, batch);
    else if (element->traits.role == ROLE_MUXER)
        take_muxed(output);
    else
        worked = take_mixed(output, worked);
    /* With nothing new, a live mixer is only keeping up its rate. */
    const bool idling = element->traits.role == ROLE_MIXER && output->freshest_at == NO_TIME;
    if (output->gap_known)
        output_describe_gap(output, idling ? FLP_WAIT_CLOCK : FLP_WAIT_JOIN, worked);
    const flp_item item = output_derive(output);
    return item || batch->count == 0 ? item : flp_born(element->stage);
}
