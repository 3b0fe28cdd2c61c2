#include "gstreamer/output.h"

#include "gstreamer/pool.h"

void output_take(struct output *output, struct port *inlet, struct input *input)
{
    struct lineage *lineage = &output->thread->lineage;
    g_array_append_val(lineage->parents, input->item);
    if (input->queued) {
        const struct receipt receipt = { inlet->in.stream, input->item };
        g_array_append_val(lineage->receipts, receipt);
    }
    if (!input->used && input->arrived > output->freshest_at) {
        output->freshest = input->item;
        output->freshest_at = input->arrived;
    }
    input->queued = false;
    input->used = true;
    inlet->in.has_fed = true;
}

void output_take_nothing(struct output *output)
{
    const flp_item nothing = 0;
    g_array_append_val(output->thread->lineage.parents, nothing);
}

void output_retire(struct output *output, struct port *inlet, struct input *input)
{
    g_array_append_val(output->thread->lineage.spent, input->item);
    backlog_remove(&inlet->in.backlog, input);
}

int64_t output_cpu_ns(const struct output *output)
{
    return output->now - output->thread->since - thread_slept(output->thread, output->now);
}

/* Of the last `ns`, which look like work, describes what was a wait for the output's buffer.
 * Returns its length. */
static int64_t describe_pool_wait(const struct output *output, int64_t ns)
{
    if (!output->from_pool)
        return 0;
    output->outlet->element->fills_pool = true;
    const struct pool_use use = pool_reuse(output->outlet, output->buffer, output->now);
    const int64_t start = output->now - ns;
    if (!use.stream || use.until <= start)
        return 0;
    const int64_t slept = ns - output_cpu_ns(output);
    const int64_t waited = MIN(MIN(use.until, output->now) - start, slept);
    if (waited <= 0)
        return 0;
    flp_waited(FLP_WAIT_POOL, use.stream, (uint64_t)waited);
    return waited;
}

void output_describe_call(const struct output *output)
{
    if (output->call && !output->call->sleep.is_waiting)
        output->call->self_ns -= describe_pool_wait(output, output->now - output->thread->since);
}

void output_describe_gap(const struct output *output, enum flp_wait_reason reason,
                         int64_t worked_ns)
{
    struct element *element = output->outlet->element;
    const int64_t waited = output->now - output->thread->since - worked_ns;
    if (output->gap_known && waited > 0)
        flp_waited(reason, element->stage, (uint64_t)waited);
    if (output->gap_known)
        worked_ns -= describe_pool_wait(output, worked_ns);
    flp_worked(element->stage, output->freshest, (uint64_t)MAX(worked_ns, 0));
    if (element_is_slow(element))
        flp_sample_cpu();
    element_note_call(element, worked_ns);
}

static void receive_parents(struct lineage *lineage)
{
    for (guint i = 0; i < lineage->receipts->len; i++) {
        const struct receipt *receipt = &g_array_index(lineage->receipts, struct receipt, i);
        flp_receive(receipt->stream, receipt->item);
    }
    g_array_set_size(lineage->receipts, 0);
}

static void release_parents(struct lineage *lineage)
{
    for (guint i = 0; i < lineage->spent->len; i++)
        flp_release(g_array_index(lineage->spent, flp_item, i));
    g_array_set_size(lineage->spent, 0);
    g_array_set_size(lineage->parents, 0);
}

flp_item output_derive(struct output *output)
{
    struct lineage *lineage = &output->thread->lineage;
    receive_parents(lineage);
    const flp_item item = flp_derive((flp_item *)lineage->parents->data, lineage->parents->len);
    release_parents(lineage);
    return item;
}

flp_item output_derive_part(struct output *output, uint32_t part)
{
    struct lineage *lineage = &output->thread->lineage;
    receive_parents(lineage);
    const flp_item item = flp_derive_part(g_array_index(lineage->parents, flp_item, 0), part);
    release_parents(lineage);
    return item;
}
