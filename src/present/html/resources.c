/* Resource loading: a waterfall on one axis of time, what needed what, and the sums. */
#include "present/resources/resources.h"
#include "present/html/chart.h"
#include "present/html/sections.h"
#include "present/html/stack.h"

#define MAX_ROWS 40 /* unless every row is asked for */

enum phase { QUEUED, LOAD, WAIT, DEPLOY, PHASES };

static const struct flp_stack_kind kinds[PHASES] = {
    [QUEUED] = { "unknown", "queued", "for a loader" },
    [LOAD] = { "work", "load", "" },
    [WAIT] = { "queue", "wait", "for the main thread" },
    [DEPLOY] = { "pace", "deploy", "with what it needs" },
};

/* One resource's phases, on the trace's clock. A phase that is not on record has no length. */
struct fall {
    const struct flp_resource_row *row;
    int64_t starts[PHASES], lengths[PHASES];
    int64_t start, end;
};

struct falls {
    FLP_ARRAY(struct fall) list;
    size_t left_out;
};

static void add_phase(struct fall *fall, enum phase phase, int64_t start, int64_t ns)
{
    if (ns == FLP_UNKNOWN)
        return;
    fall->starts[phase] = start;
    fall->lengths[phase] = ns;
    fall->start = FLP_MIN(fall->start, start);
    fall->end = FLP_MAX(fall->end, start + ns);
}

static void add_phase_before(struct fall *fall, enum phase phase, int64_t end, int64_t ns)
{
    if (ns != FLP_UNKNOWN)
        add_phase(fall, phase, end - ns, ns);
}

static struct fall fall_of(const struct flp_resource_row *row)
{
    const struct flp_context *load = row->resource->load, *deploy = row->resource->deploy;
    struct fall fall = { .row = row, .start = FLP_TIME_LIMIT, .end = FLP_UNKNOWN };
    if (load) {
        add_phase_before(&fall, QUEUED, load->start, row->queued_ns);
        add_phase(&fall, LOAD, load->start, flp_context_length(load));
    }
    if (deploy) {
        add_phase_before(&fall, WAIT, deploy->start, row->wait_ns);
        add_phase(&fall, DEPLOY, deploy->start, flp_context_length(deploy));
    }
    return fall;
}

static int earliest_first(const void *left, const void *right)
{
    const struct fall *a = left, *b = right;
    return a->start != b->start ? FLP_COMPARE(a->start, b->start) : FLP_COMPARE(a->row, b->row);
}

static int longest_first(const void *left, const void *right)
{
    const struct fall *a = left, *b = right;
    const int order = FLP_COMPARE(b->end - b->start, a->end - a->start);
    return order ? order : earliest_first(a, b);
}

static bool pick_falls(struct falls *falls, const struct flp_resources *resources,
                       const struct flp_view *view)
{
    if (!flp_array_reserve(&falls->list, resources->rows.count))
        return false;
    for (size_t i = 0; i < resources->rows.count; i++) {
        const struct fall fall = fall_of(&resources->rows.at[i]);
        if (fall.end != FLP_UNKNOWN && flp_view_shows_resource(view, fall.row->resource))
            falls->list.at[falls->list.count++] = fall;
    }
    if (!view->every_row && falls->list.count > MAX_ROWS) {
        flp_array_sort(&falls->list, longest_first);
        falls->left_out = falls->list.count - MAX_ROWS;
        falls->list.count = MAX_ROWS;
    }
    flp_array_sort(&falls->list, earliest_first);
    return true;
}

static void put_fall(const struct flp_chart *axis, const struct fall *fall, int64_t origin)
{
    const struct flp_resource *resource = fall->row->resource;
    const char *url = flp_url_label(resource->url);
    const bool has_failed = resource->success == FLP_NO;
    flp_html(axis->out, "<span class=\"%s\" title=\"%s\"><bdi>%s</bdi></span><div>",
             fall->row->needed_by ? "needed" : "", url, url);
    for (size_t phase = 0; phase < PHASES; phase++) {
        const int64_t start = fall->starts[phase] - origin, ns = fall->lengths[phase];
        const double left = flp_chart_x(axis, (double)start);
        if (ns > 0)
            flp_html(axis->out,
                     "<i class=\"%s\" style=\"left:%.2f%%;width:%.2f%%\" title=\"%s: %s\"></i>",
                     kinds[phase].style, left, flp_chart_x(axis, (double)(start + ns)) - left,
                     kinds[phase].name, flp_show_ns(ns).text);
    }
    flp_html(axis->out, "</div><b class=\"%s\">%s</b>\n", has_failed ? "failed" : "",
             has_failed ? "failed" : flp_show_ns(fall->row->ready_ns).text);
}

static void put_falls(FILE *out, const struct falls *falls, int64_t origin)
{
    struct flp_chart axis = { .out = out, .x_min = (double)(falls->list.at[0].start - origin) };
    int64_t most[PHASES] = { 0 };
    for (const struct fall *fall = falls->list.at; fall < falls->list.at + falls->list.count;
         fall++) {
        axis.x_max = fmax(axis.x_max, (double)(fall->end - origin));
        for (size_t phase = 0; phase < PHASES; phase++)
            most[phase] = FLP_MAX(most[phase], fall->lengths[phase]);
    }
    fputs("<article><h3>Waterfall <small>with the time from request to ready</small></h3>", out);
    flp_stack_legend(out, kinds, most, PHASES);
    fputs("<div class=\"falls\">", out);
    for (size_t i = 0; i < falls->list.count; i++)
        put_fall(&axis, &falls->list.at[i], origin);
    fputs("<figure class=\"chart\"><svg>", out);
    flp_chart_draw_time_axis(&axis);
    fputs("</svg></figure></div></article>\n", out);
}

static void put_waterfall(struct flp_page *page, const struct flp_resources *resources,
                          const struct flp_view *view)
{
    struct falls falls = { 0 };
    page->failed |= !pick_falls(&falls, resources, view);
    if (falls.list.count)
        put_falls(page->out, &falls, resources->log->start);
    if (falls.left_out)
        flp_page_say(page, FLP_DIM, "These took longest; --all draws %s more.",
                     flp_show_count(falls.left_out).text);
    free(falls.list.at);
}

static void write_resources(struct flp_page *page, const struct flp_report_input *input)
{
    const struct flp_resources *resources = &input->report->resources;
    if (!flp_report_is_of_resources(input->report))
        flp_resources_say_verdict(page, resources);
    if (input->view->windowed)
        flp_page_say(page, FLP_WARNING,
                     "Steps outside the chosen stretch are left out, so a resource at its edge "
                     "lacks some figures.");
    put_waterfall(page, resources, input->view);
    fputs("<article class=\"tree\"><h3>Dependencies <small>each under the resource that needed "
          "it</small></h3>",
          page->out);
    flp_resources_print_tree(page, resources, input->view);
    fputs("</article>\n<h3>Sums</h3>", page->out);
    flp_resources_print_sums(page, resources, input->view);
    flp_resources_say_health(page, resources, input->view);
}

static bool has_resources(const struct flp_report_input *input)
{
    return input->report->resources.rows.count > 0;
}

const struct flp_report_section flp_resources_section = { { "resources", "Resources" },
                                                          has_resources,
                                                          write_resources };
