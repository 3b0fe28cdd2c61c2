/* The causes of latency: for each path a bar for typical items beside one for the slowest. */
#include "present/html/sections.h"
#include "present/html/stack.h"
#include "present/why/why.h"

#define PATHS_UNFOLDED 4
#define MAX_PATHS 100

static void put_legend(FILE *out, const struct flp_why *why)
{
    uint32_t kinds = 0;
    for (size_t i = 0; i < why->paths.count; i++)
        for (size_t n = 0; n < why->paths.at[i].causes.count; n++)
            kinds |= 1U << why->paths.at[i].causes.at[n].kind;
    flp_stack_cause_legend(out, kinds);
}

static void put_bars(FILE *out, const struct flp_why_path *path, const struct flp_view *view)
{
    const struct flp_stack stack = flp_stack_open(
        out, (double)FLP_MAX(path->mean_ns[FLP_GROUP_TAIL], path->mean_ns[FLP_GROUP_TYPICAL]));
    for (int group = FLP_GROUP_TYPICAL; group <= FLP_GROUP_TAIL; group++) {
        flp_stack_begin_bar(&stack, group == FLP_GROUP_TAIL ? "slowest 1%" : "typical");
        for (size_t i = 0; i < path->causes.count; i++) {
            const struct flp_cause_row *row = &path->causes.at[i];
            flp_stack_cause(&stack, flp_view_label_or(view, row->stage, ""), row->kind,
                            (double)row->mean_ns[group]);
        }
        flp_stack_end_bar(&stack, flp_show_ns(path->mean_ns[group]));
    }
    flp_stack_close(&stack);
}

static void put_path(struct flp_page *page, const struct flp_why *why,
                     const struct flp_why_path *path, const struct flp_view *view, bool is_first)
{
    flp_html(page->out, "<article><h3>%s → %s <small>%s</small></h3>\n",
             flp_view_label(view, path->source), flp_view_label(view, path->sink),
             flp_phrase_of_items(why, path).text);
    if (path->items) {
        put_bars(page->out, path, view);
        if (!is_first)
            flp_fold_open(page, "Figures");
        flp_causes_print(page, path, view);
        if (!is_first)
            flp_fold_close(page);
    }
    fputs("</article>\n", page->out);
}

static void write_causes(struct flp_page *page, const struct flp_report_input *input)
{
    const struct flp_why *why = &input->report->why;
    struct flp_why_order order = flp_why_paths_in_order(page, why, input->view);
    flp_why_print_lead(page, why, input->view);
    put_legend(page->out, why);
    for (size_t i = 0; i < FLP_MIN(order.count, MAX_PATHS); i++) {
        if (i == PATHS_UNFOLDED)
            flp_fold_open(page, "More paths");
        put_path(page, why, order.at[i], input->view, i == 0);
    }
    if (order.count > MAX_PATHS)
        flp_page_say(page, FLP_DIM, "`flowprof why --all` has %zu more.", order.count - MAX_PATHS);
    if (order.count > PATHS_UNFOLDED)
        flp_fold_close(page);
    free(order.at);
}

static bool has_paths(const struct flp_report_input *input)
{
    return input->report->why.paths.count > 0 && !input->job;
}

const struct flp_report_section flp_causes_section = { { "causes", "Causes" },
                                                       has_paths,
                                                       write_causes };
