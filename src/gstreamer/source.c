/* Where frames are born: at sources, and where they are cut out of a stream of bytes. */
#include "gstreamer/output.h"
#include "gstreamer/rtp.h"
#include "gstreamer/stream.h"

/* Declared at the first birth, since a source that is only pulled from has none. Each pad of a
 * demuxer is a source of its own, so that audio and video are separate paths. */
static flp_stage source_of(struct port *outlet)
{
    if (G_LIKELY(outlet->out.source))
        return outlet->out.source;
    const struct element *element = outlet->element;
    const char *pad = element->traits.role == ROLE_SOURCE ? NULL : outlet->name;
    g_autofree char *name = g_strjoin(".", element->name, pad, NULL);
    const struct flp_stage_opts opts = element_stage_opts(element);
    outlet->out.source = flp_declare_source(name, &opts);
    return outlet->out.source;
}

/* Some sources hand a frame on at its timestamp, and others a capture time later. The least delay
 * seen stands for that constant, and whatever exceeds it is lag. */
static flp_item born_on_schedule(const struct output *output)
{
    struct outlet *out = &output->outlet->out;
    const int64_t delay = output->clock - output->frame->start;
    if (out->least_delay == NO_TIME || delay < out->least_delay)
        out->least_delay = delay;
    const int64_t lag = delay - out->least_delay;
    return flp_born_due(source_of(output->outlet), clock_ns(CLOCK_MONOTONIC) - lag);
}

static void describe_gap(const struct output *output, bool sleep_is_waiting,
                         enum flp_wait_reason reason)
{
    if (!output->gap_known)
        return;
    const int64_t gap = output->now - output->thread->since;
    output_describe_gap(output, reason, sleep_is_waiting ? output_cpu_ns(output) : gap);
}

flp_item source_emit(struct output *output)
{
    struct element *element = output->outlet->element;
    const bool fed = element->traits.fed;
    describe_gap(output, fed || output->outlet->out.live, fed ? FLP_WAIT_EMPTY : FLP_WAIT_CLOCK);

    flp_item given = 0;
    if (element->inlets->len > 0 && stream_pop(element_inlet(element, 0), output->frame, &given))
        return given;
    if (output->outlet->out.rtp_rate && output->buffer)
        return rtp_emit(output, source_of(output->outlet));
    const bool paced =
        output->clock != NO_TIME && output->frame->start != NO_TIME && output->frame->duration > 0;
    return paced ? born_on_schedule(output) : flp_born(source_of(output->outlet));
}

flp_item source_emit_cut(struct output *output)
{
    describe_gap(output, !output->outlet->out.pulls, FLP_WAIT_EMPTY);
    return flp_born(source_of(output->outlet));
}
