/* Latency and rate over time. Each spike has its item's waterfall in a template, for a script to
 * show; that of the slowest is shown from the start. */
#include "present/html/chart.h"
#include "present/html/sections.h"
#include "present/why/why.h"

#include <inttypes.h>

#define PATHS_UNFOLDED 4
#define MAX_PATHS 64
#define FEW_PATHS 8 /* with more, a source shows only its worst */
#define SPIKES_IN_ALL 240
#define LEAST_SPIKES 6 /* of each path; these take the keyboard's focus */

/* What the charts share. */
struct frame {
    struct flp_page *page;
    const struct flp_view *view;
    int64_t start, end;
    size_t spikes; /* of each path */
};

struct spikes {
    const struct flp_journey *at[FLP_HISTORY_BINS];
    size_t count;
};

static int slowest_first(const void *left, const void *right)
{
    return flp_journey_compare(*(const struct flp_journey *const *)left,
                               *(const struct flp_journey *const *)right);
}

static void find_spikes(struct spikes *spikes, const struct flp_path_history *history, size_t most)
{
    spikes->count = 0;
    for (size_t i = 0; i < history->bins.count; i++)
        if (history->bins.at[i].slowest.part_count)
            spikes->at[spikes->count++] = &history->bins.at[i].slowest;
    qsort(spikes->at, spikes->count, sizeof *spikes->at, slowest_first);
    spikes->count = FLP_MIN(spikes->count, most);
}

enum level { MOST, MEAN, LEAST };

static void trace_level(struct flp_chart *chart, const struct flp_history_bin *bins, size_t count,
                        enum level level)
{
    for (size_t i = 0; i < count; i++) {
        /* The least is the band's way back. */
        const struct flp_history_bin *bin = &bins[level == LEAST ? count - 1 - i : i];
        const int64_t ns = level == MOST    ? bin->slowest.latency
                           : level == LEAST ? bin->least_ns
                                            : flp_mean(bin->total_ns, bin->arrivals.ticks);
        if (bin->arrivals.ticks)
            flp_chart_point(chart, (double)flp_journey_arrival(&bin->slowest), (double)ns);
    }
}

static void draw_levels(struct flp_chart *chart, const struct flp_history_bin *bins, size_t count)
{
    flp_chart_begin_path(chart, "band");
    trace_level(chart, bins, count, MOST);
    trace_level(chart, bins, count, LEAST);
    flp_chart_end_path(chart);
    flp_chart_begin_path(chart, "line");
    trace_level(chart, bins, count, MEAN);
    flp_chart_end_path(chart);
}

static void shade_silences(const struct flp_chart *chart, const struct flp_path_history *history)
{
    for (size_t i = 0; i < history->bins.count; i++) {
        const struct flp_history_bin *bin = &history->bins.at[i];
        const double left = flp_chart_x(chart, (double)(bin->first - bin->silent_ns));
        if (bin->silent_ns)
            flp_html(chart->out,
                     "<rect class=\"silence\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\">"
                     "<title>%s for %s</title></rect>",
                     left, flp_chart_x(chart, (double)bin->first) - left,
                     bin->follows_loss ? "No arrival is on record" : "Nothing arrived",
                     flp_show_ns(bin->silent_ns).text);
    }
}

static void put_spike(const struct flp_chart *chart, const struct flp_journey *journey, size_t rank,
                      const struct flp_view *view)
{
    flp_html(chart->out,
             "<circle class=\"spike\" role=\"button\" tabindex=\"%d\" cx=\"%.2f%%\" cy=\"%.2f%%\" "
             "r=\"%d\"><title>%s:%" PRIu64 " took %s</title></circle>",
             rank < LEAST_SPIKES ? 0 : -1, flp_chart_x(chart, (double)flp_journey_arrival(journey)),
             flp_chart_y(chart, (double)journey->latency), rank < LEAST_SPIKES ? 4 : 2,
             flp_view_label(view, journey->source), journey->number,
             flp_show_ns(journey->latency).text);
}

static void draw_latency(const struct frame *frame, const struct flp_path_history *history,
                         const struct spikes *spikes)
{
    struct flp_chart chart = { .out = frame->page->out,
                               .title = "Latency",
                               .style = "latency",
                               .x_min = (double)frame->start,
                               .x_max = (double)frame->end,
                               .y_is_ns = true };
    for (size_t i = 0; i < history->bins.count; i++)
        chart.y_max = fmax(chart.y_max, (double)history->bins.at[i].slowest.latency);
    flp_chart_open(&chart);
    shade_silences(&chart, history);
    for (size_t first = 0, end = 1; end <= history->bins.count; end++)
        if (end == history->bins.count || history->bins.at[end].silent_ns) {
            draw_levels(&chart, history->bins.at + first, end - first);
            first = end;
        }
    for (size_t i = 0; i < spikes->count; i++)
        put_spike(&chart, spikes->at[i], i, frame->view);
    flp_chart_close(&chart);
}

/* It joins the step before only if that ends where this begins. */
static void put_step(struct flp_chart *chart, int64_t *pen, int64_t from, int64_t to, double fps)
{
    if (from != *pen)
        flp_chart_point(chart, (double)from, NAN);
    flp_chart_point(chart, (double)from, fps);
    flp_chart_point(chart, (double)to, fps);
    *pen = to;
}

static void draw_rate(const struct frame *frame, const struct flp_path_history *history)
{
    struct flp_chart chart = { .out = frame->page->out,
                               .title = "Items a second",
                               .style = "rate",
                               .x_min = (double)frame->start,
                               .x_max = (double)frame->end };
    for (size_t i = 0; i < history->bins.count; i++)
        chart.y_max = fmax(chart.y_max, history->bins.at[i].fps);
    flp_chart_open(&chart);
    shade_silences(&chart, history);
    flp_chart_begin_path(&chart, "line");
    int64_t pen = history->start;
    for (size_t i = 0; i < history->bins.count; i++) {
        const struct flp_history_bin *bin = &history->bins.at[i];
        if (bin->silent_ns && !bin->follows_loss)
            put_step(&chart, &pen, bin->first - bin->silent_ns, bin->first, 0);
        if (!isnan(bin->fps))
            put_step(&chart, &pen, bin->fps_since, bin->arrivals.last, bin->fps);
    }
    flp_chart_end_path(&chart);
    flp_chart_close(&chart);
}

static void put_waterfall(const struct frame *frame, const struct flp_journey *journey)
{
    flp_html(frame->page->out,
             "<div class=\"waterfall\" data-item=\"%" PRIu64 "\" data-from=\"%" PRId64
             "\" data-to=\"%" PRId64 "\">",
             journey->id, journey->born, flp_journey_arrival(journey));
    flp_waterfall_print(frame->page, journey, frame->view);
    fputs("</div>", frame->page->out);
}

static void put_path(const struct frame *frame, const struct flp_why_path *path,
                     const struct flp_path_history *history, bool is_first)
{
    FILE *out = frame->page->out;
    struct spikes spikes;
    find_spikes(&spikes, history, frame->spikes);
    flp_html(out, "<article class=\"history\"><h3>%s → %s</h3><div class=\"pair\">",
             flp_view_label(frame->view, path->source), flp_view_label(frame->view, path->sink));
    draw_latency(frame, history, &spikes);
    draw_rate(frame, history);
    fputs("</div><div class=\"chosen\" aria-live=\"polite\">", out);
    if (is_first && spikes.count)
        put_waterfall(frame, spikes.at[0]);
    fputs("</div>\n", out);
    for (size_t i = 0; i < spikes.count; i++) {
        fputs("<template>", out);
        put_waterfall(frame, spikes.at[i]);
        fputs("</template>\n", out);
    }
    fputs("</article>\n", out);
}

static bool has_source(const struct flp_why_order *order, size_t count, uint32_t source)
{
    for (size_t i = 0; i < count; i++)
        if (order->at[i]->source == source)
            return true;
    return false;
}

/* Leaves the paths that get charts, and widens the frame to hold them all. */
static void choose_paths(struct flp_why_order *order, const struct flp_histories *histories,
                         struct frame *frame)
{
    size_t kept = 0;
    for (size_t i = 0; i < order->count && kept < MAX_PATHS; i++) {
        const struct flp_why_path *path = order->at[i];
        const struct flp_path_history *history =
            flp_history_of(histories, path->source, path->sink);
        if (!history || (order->count > FEW_PATHS && has_source(order, kept, path->source)))
            continue;
        order->at[kept++] = path;
        frame->start = FLP_MIN(frame->start, history->start);
        frame->end = FLP_MAX(frame->end, history->end);
    }
    order->count = kept;
    frame->spikes = FLP_MAX(SPIKES_IN_ALL / FLP_MAX(kept, 1), LEAST_SPIKES);
}

static void write_history(struct flp_page *page, const struct flp_report_input *input)
{
    const struct flp_histories *histories = &input->report->histories;
    struct flp_why_order order = flp_why_paths_in_order(page, &input->report->why, input->view);
    /* To the trace's end, so that a path that stops early is seen to. */
    struct frame frame = { page, input->view, .start = FLP_TIME_LIMIT,
                           .end = input->report->why.summary.duration_ns };
    const size_t all = order.count;
    choose_paths(&order, histories, &frame);
    flp_page_say(page, FLP_DIM,
                 "By time of arrival. The line is the mean, and the band runs from the fastest "
                 "item to the slowest; a long silence is shaded. Choose a dot to see that "
                 "item's journey.");
    for (size_t i = 0; i < order.count; i++) {
        if (i == PATHS_UNFOLDED)
            flp_fold_open(page, "More paths");
        put_path(&frame, order.at[i],
                 flp_history_of(histories, order.at[i]->source, order.at[i]->sink), i == 0);
    }
    if (order.count > PATHS_UNFOLDED)
        flp_fold_close(page);
    if (order.count < all)
        flp_page_say(
            page, FLP_DIM,
            "These are the worst %zu of %zu paths, one for each source; `--source` picks others.",
            order.count, all);
    free(order.at);
}

/* A job's items are only its launches, and resources have their waterfall. */
static bool has_history(const struct flp_report_input *input)
{
    return input->report->why.paths.count && input->report->histories.of_paths.count &&
           !input->job && !flp_report_is_of_resources(input->report);
}

const struct flp_report_section flp_history_section = { { "history", "Over time" },
                                                        has_history,
                                                        write_history };
