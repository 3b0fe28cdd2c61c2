/* The ranks of a job: where the time of each goes, whom the others wait for, and their traffic. */
#include "present/job/ranks.h"
#include "present/html/heat.h"
#include "present/html/sections.h"
#include "present/html/stack.h"

#define MAX_BARS 16 /* beside the stragglers', unless every row is asked for */

/* They do not overlap, and add up to a rank's span. */
enum part { COMPUTE, EXPOSED, MEMORY, IDLE_FOR_HOST, IDLE, PARTS };

static const struct flp_stack_kind kinds[PARTS] = {
    [COMPUTE] = { "work", "compute", "with any communication beside it" },
    [EXPOSED] = { "hold", "exposed", "only communicating, or waiting for a rank" },
    [MEMORY] = { "pace", "memory", "only copying or filling" },
    [IDLE_FOR_HOST] = { "queue", "idle: host", "no work launched yet" },
    [IDLE] = { "unknown", "idle: other", "" },
};

static void split(int64_t ns[PARTS], const struct flp_breakdown *figures)
{
    ns[COMPUTE] = figures->compute_ns;
    ns[EXPOSED] = figures->exposed_comm_ns;
    ns[MEMORY] = figures->busy_ns - figures->compute_ns - figures->exposed_comm_ns;
    ns[IDLE_FOR_HOST] = FLP_MAX(figures->idle_host_ns, 0);
    ns[IDLE] = figures->idle_ns - ns[IDLE_FOR_HOST];
}

static void put_legend(FILE *out, const struct flp_ranks *ranks)
{
    int64_t most[PARTS] = { 0 }, ns[PARTS];
    for (size_t i = 0; i < ranks->ranks.count; i++) {
        if (ranks->ranks.at[i].figures.span_ns == FLP_UNKNOWN)
            continue;
        split(ns, &ranks->ranks.at[i].figures);
        for (size_t part = 0; part < PARTS; part++)
            most[part] = FLP_MAX(most[part], ns[part]);
    }
    flp_stack_legend(out, kinds, most, PARTS);
}

static void put_bar(const struct flp_stack *stack, const struct flp_rank_row *row)
{
    int64_t ns[PARTS];
    char label[40];
    split(ns, &row->figures);
    snprintf(label, sizeof label, "rank %u%s", row->rank, row->is_straggler ? ", straggler" : "");
    flp_stack_begin_bar(stack, label);
    flp_stack_parts(stack, kinds, ns, PARTS);
    flp_stack_end_bar(stack, flp_show_ns(row->figures.span_ns));
}

static void put_bars(struct flp_page *page, const struct flp_ranks *ranks,
                     const struct flp_view *view)
{
    const struct flp_rank_row *longest = flp_longest_rank(ranks);
    if (!longest)
        return;
    const size_t stride = view->every_row ? 1 : (ranks->ranks.count + MAX_BARS - 1) / MAX_BARS;
    fputs("<h3>Where each rank's time goes</h3>", page->out);
    put_legend(page->out, ranks);
    const struct flp_stack stack = flp_stack_open(page->out, (double)longest->figures.span_ns);
    for (size_t i = 0; i < ranks->ranks.count; i++) {
        const struct flp_rank_row *row = &ranks->ranks.at[i];
        if (row->figures.span_ns != FLP_UNKNOWN && (i % stride == 0 || row->is_straggler))
            put_bar(&stack, row);
    }
    flp_stack_close(&stack);
    if (stride > 1)
        flp_page_say(page, FLP_DIM,
                     "These are one rank in %zu, and any stragglers; --all draws every rank.",
                     stride);
    flp_fold_open(page, "Figures");
    flp_ranks_print_ranks(page, ranks, view);
    flp_ranks_print_steps(page, ranks, view);
    flp_fold_close(page);
}

static void put_heat(struct flp_page *page, const struct flp_job_report *job,
                     const struct flp_view *view)
{
    const bool has_steps = job->by_step.most > 0 && job->by_step.columns.count > 1;
    if (has_steps) {
        flp_heat_write_html(page->out, &job->by_step, FLP_HEAT_STEPS, &job->ranks, view);
        flp_fold_open(page, "By exchange");
    }
    if (job->by_meeting.most > 0)
        flp_heat_write_html(page->out, &job->by_meeting, FLP_HEAT_MEETINGS, &job->ranks, view);
    if (has_steps)
        flp_fold_close(page);
}

static void write_ranks(struct flp_page *page, const struct flp_report_input *input)
{
    const struct flp_job_report *job = input->job;
    put_bars(page, &job->ranks, input->view);
    put_heat(page, job, input->view);
    if (job->ranks.traffic.count) {
        fputs("<article><h3>Traffic</h3>", page->out);
        flp_ranks_print_traffic(page, &job->ranks, input->view);
        fputs("</article>\n", page->out);
    }
}

static bool has_ranks(const struct flp_report_input *input)
{
    return input->job && (flp_longest_rank(&input->job->ranks) || input->job->ranks.traffic.count);
}

const struct flp_report_section flp_ranks_section = { { "ranks", "Ranks" },
                                                      has_ranks,
                                                      write_ranks };
