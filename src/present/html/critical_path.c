/* What decides the time of a job's steps: a bar for the mean step and for some of the others. */
#include "present/job/critical_path.h"
#include "present/html/sections.h"
#include "present/html/stack.h"

#define MAX_STEP_BARS 8

static const char *const styles[FLP_STINT_KINDS] = {
    [FLP_STINT_OPERATOR] = "queue",     [FLP_STINT_RUNTIME] = "queue deep",
    [FLP_STINT_BETWEEN] = "queue pale", [FLP_STINT_KERNEL] = "work",
    [FLP_STINT_MEMORY] = "pace",        [FLP_STINT_TRANSFER] = "hold",
    [FLP_STINT_EXCHANGE] = "hold pale", [FLP_STINT_HANDOFF] = "wake",
    [FLP_STINT_UNKNOWN] = "unknown",
};

static void put_bar(const struct flp_stack *stack, const struct flp_stack_kind *kinds,
                    const char *label, const struct flp_step_path *step)
{
    flp_stack_begin_bar(stack, label);
    flp_stack_parts(stack, kinds, step->by_kind, FLP_STINT_KINDS);
    flp_stack_end_bar(stack, flp_show_ns(step->ns));
}

static struct flp_step_path mean_step(const struct flp_critical_path *path)
{
    struct flp_step_path mean = { .ns = flp_critical_path_mean(path, path->ns) };
    for (size_t kind = 0; kind < FLP_STINT_KINDS; kind++)
        mean.by_kind[kind] = flp_critical_path_mean(path, path->by_kind[kind]);
    return mean;
}

/* Of many steps, only the slowest stands beside the mean. */
static void put_bars(FILE *out, const struct flp_critical_path *path, const struct flp_view *view)
{
    struct flp_stack_kind kinds[FLP_STINT_KINDS];
    for (uint32_t i = 0; i < FLP_STINT_KINDS; i++)
        kinds[i] =
            (struct flp_stack_kind){ styles[i], flp_stint_kind_name(i), flp_stint_kind_meaning(i) };
    const struct flp_step_path mean = mean_step(path), *first = path->steps.at,
                               *end = first + path->steps.count, *slowest = first;
    for (const struct flp_step_path *step = first; step < end; step++)
        slowest = step->ns > slowest->ns ? step : slowest;
    flp_stack_legend(out, kinds, path->by_kind, FLP_STINT_KINDS);
    const struct flp_stack stack = flp_stack_open(out, (double)slowest->ns);
    if (path->steps.count > 1)
        put_bar(&stack, kinds, "mean step", &mean);
    if (path->steps.count > MAX_STEP_BARS)
        put_bar(&stack, kinds, "slowest step", slowest);
    else
        for (const struct flp_step_path *step = first; step < end; step++)
            put_bar(&stack, kinds, flp_view_label_or(view, step->stage, "whole trace"), step);
    flp_stack_close(&stack);
}

static void write_path(struct flp_page *page, const struct flp_report_input *input)
{
    const struct flp_critical_path *path = &input->job->path;
    flp_critical_path_say_verdict(page, path);
    if (path->ns == 0)
        return;
    put_bars(page->out, path, input->view);
    flp_critical_path_print_tables(page, path, input->view);
}

static bool is_of_job(const struct flp_report_input *input)
{
    return input->job != NULL;
}

const struct flp_report_section flp_critical_path_section = { { "causes", "Critical path" },
                                                              is_of_job,
                                                              write_path };
