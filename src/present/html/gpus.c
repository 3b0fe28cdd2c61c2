/* The GPUs: their table, and a chart over time for each figure that a device gave. */
#include "present/summary/gpus.h"
#include "present/html/chart.h"
#include "present/html/sections.h"

#define GPUS_UNFOLDED 4
#define MAX_SILENCE 8 /* in mean intervals between bins; the line breaks at a longer one */

struct plot {
    enum flp_gpu_figure figure;
    const char *title, *style;
    double unit, least_top;
};

static const struct plot plots[] = {
    { FLP_GPU_UTILIZATION, "Busy, %", "small", 1, 100 },
    { FLP_GPU_MEMORY_USED, "Memory in use, GB", "small rate", 1e9, 0 },
    { FLP_GPU_DECODER, "Decoder, %", "small", 1, 100 },
    { FLP_GPU_ENCODER, "Encoder, %", "small", 1, 100 },
};

struct points {
    const struct flp_gpu_bin *at[FLP_GPU_BINS];
    size_t count;
};

static double time_of(const struct flp_gpu_bin *bin)
{
    return ((double)bin->first + (double)bin->last) / 2;
}

/* The end of the run of points that starts at `first` and has no long silence in it. */
static size_t end_of_run(const struct points *points, size_t first)
{
    const double whole = time_of(points->at[points->count - 1]) - time_of(points->at[0]);
    size_t end = first + 1;
    while (end < points->count && (double)(points->at[end]->first - points->at[end - 1]->last) <=
                                      MAX_SILENCE * whole / (double)points->count)
        end++;
    return end;
}

/* The mean as a line, in a band from the least to the most. */
static void draw_run(struct flp_chart *chart, const struct flp_gpu_bin *const *bins, size_t count,
                     double unit)
{
    flp_chart_begin_path(chart, "band");
    for (size_t i = 0; i < count; i++)
        flp_chart_point(chart, time_of(bins[i]), bins[i]->most / unit);
    for (size_t i = count; i-- > 0;)
        flp_chart_point(chart, time_of(bins[i]), bins[i]->least / unit);
    flp_chart_end_path(chart);
    flp_chart_begin_path(chart, "line");
    for (size_t i = 0; i < count; i++)
        flp_chart_point(chart, time_of(bins[i]), bins[i]->sum / (double)bins[i]->samples / unit);
    flp_chart_end_path(chart);
}

static void draw(FILE *out, const struct flp_gpu_history *history, const struct plot *plot,
                 int64_t end)
{
    struct flp_chart chart = { .out = out,
                               .title = plot->title,
                               .style = plot->style,
                               .x_max = (double)end,
                               .y_max = plot->least_top };
    struct points points = { .count = 0 };
    for (size_t i = 0; i < history->bins.count; i++)
        if (history->bins.at[i].samples) {
            points.at[points.count++] = &history->bins.at[i];
            chart.y_max = fmax(chart.y_max, history->bins.at[i].most / plot->unit);
        }
    flp_chart_open(&chart);
    for (size_t first = 0, next; first < points.count; first = next) {
        next = end_of_run(&points, first);
        draw_run(&chart, points.at + first, next - first, plot->unit);
    }
    flp_chart_close(&chart);
}

static bool has_charts(const struct flp_gpu_histories *histories, uint32_t gpu)
{
    for (size_t i = 0; i < FLP_COUNT(plots); i++)
        if (flp_gpu_history_of(histories, gpu, plots[i].figure))
            return true;
    return false;
}

static void put_gpu(FILE *out, const struct flp_gpu_histories *histories, uint32_t gpu,
                    const struct flp_view *view)
{
    const char *name = flp_catalog_metadata(view->catalog, flp_gpu_name_key(gpu).text);
    flp_html(out, "<article><h3>GPU %u <small>%s</small></h3><div class=\"gauges\">", gpu,
             name ? name : "");
    for (size_t i = 0; i < FLP_COUNT(plots); i++) {
        const struct flp_gpu_history *history = flp_gpu_history_of(histories, gpu, plots[i].figure);
        if (history)
            draw(out, history, &plots[i], histories->end);
    }
    fputs("</div></article>\n", out);
}

static void write_gpus(struct flp_page *page, const struct flp_report_input *input)
{
    size_t drawn = 0;
    flp_gpus_print(page, &input->report->why.summary, input->view);
    for (uint32_t gpu = 0; gpu < FLP_MAX_GPUS; gpu++) {
        if (!has_charts(&input->report->gpus, gpu))
            continue;
        if (drawn++ == GPUS_UNFOLDED)
            flp_fold_open(page, "More GPUs");
        put_gpu(page->out, &input->report->gpus, gpu, input->view);
    }
    if (drawn > GPUS_UNFOLDED)
        flp_fold_close(page);
}

static bool has_gpus(const struct flp_report_input *input)
{
    const struct flp_summary *summary = &input->report->why.summary;
    for (size_t i = 0; i < summary->counters.count; i++)
        if (flp_counter_is_of_gpu(&summary->counters.at[i], input->view))
            return true;
    return false;
}

const struct flp_report_section flp_gpus_section = { { "gpus", "GPUs" }, has_gpus, write_gpus };
