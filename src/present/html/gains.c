/* What speeding each stage up would gain: the verdict, a curve for each, and the figures. */
#include "present/html/chart.h"
#include "present/html/sections.h"
#include "present/whatif/whatif.h"

#define MAX_CURVES 3

static double value_at(const struct flp_whatif *whatif, const struct flp_gain *gain, size_t point,
                       bool of_rate)
{
    return of_rate ? gain->curve[point].fps : flp_whatif_time_at(whatif, gain->curve[point]);
}

static struct flp_shown factor_label(const struct flp_gain *gain, size_t point)
{
    struct flp_shown label = { "∞" };
    if (point + 1 < FLP_GAIN_POINTS)
        snprintf(label.text, sizeof label.text, "%.3g×", gain->curve[point].factor);
    return label;
}

static void draw_curve(FILE *out, const struct flp_whatif *whatif, const struct flp_gain *gain,
                       const char *title, bool of_rate)
{
    struct flp_chart chart = { .out = out,
                               .title = title,
                               .style = of_rate ? "small rate" : "small",
                               .x_max = FLP_GAIN_AT_BEST,
                               .y_is_ns = !of_rate,
                               .has_own_x_labels = true };
    for (size_t i = 0; i < FLP_GAIN_POINTS; i++)
        chart.y_max = fmax(chart.y_max, value_at(whatif, gain, i, of_rate));
    flp_chart_open(&chart);
    flp_chart_begin_path(&chart, "line");
    for (size_t i = 0; i < FLP_GAIN_POINTS; i++)
        flp_chart_point(&chart, (double)i, value_at(whatif, gain, i, of_rate));
    flp_chart_end_path(&chart);
    for (size_t i = 0; i < FLP_GAIN_POINTS; i++) {
        const double value = value_at(whatif, gain, i, of_rate);
        const struct flp_shown factor = factor_label(gain, i);
        flp_chart_label_x(&chart, (double)i, factor.text);
        if (isfinite(value))
            flp_html(out,
                     "<circle cx=\"%.2f%%\" cy=\"%.2f%%\" r=\"3\"><title>%s: %s</title></circle>",
                     flp_chart_x(&chart, (double)i), flp_chart_y(&chart, value), factor.text,
                     (of_rate ? flp_show_number(value) : flp_show_ns(llround(value))).text);
    }
    flp_chart_close(&chart);
}

static void draw_curves(FILE *out, const struct flp_whatif *whatif)
{
    fputs("<div class=\"cards\">", out);
    for (size_t i = 0; i < FLP_MIN(whatif->forecast->gains.count, MAX_CURVES); i++) {
        const struct flp_gain *gain = &whatif->forecast->gains.at[i];
        struct flp_shown room;
        if (!gain->raises_rate && !gain->lowers_latency)
            continue;
        flp_html(out, "<article><h3><small>Speed up</small> %s</h3>",
                 flp_whatif_target_name(whatif, &gain->target, &room));
        draw_curve(out, whatif, gain, whatif->world ? "Time" : "Median latency, mean of all paths",
                   false);
        if (!whatif->world)
            draw_curve(out, whatif, gain, "Items a second, sum of all paths", true);
        fputs("</article>", out);
    }
    fputs("</div>\n", out);
}

static void put_gains(struct flp_page *page, const struct flp_whatif *whatif)
{
    flp_whatif_say_verdict(page, whatif);
    draw_curves(page->out, whatif);
    flp_gains_print(page, whatif);
    flp_whatif_say_trust(page, whatif);
}

static void write_gains(struct flp_page *page, const struct flp_report_input *input)
{
    const struct flp_report *report = input->report;
    const struct flp_job_report *job = input->job;
    put_gains(page, &(struct flp_whatif){ .forecast = job ? &job->forecast : &report->forecast,
                                          .world = job ? job->ranks.world : NULL,
                                          .view = input->view });
    if (report->forecast_until)
        flp_page_say(page, FLP_WARNING,
                     "This rests on the first %s of the trace; `flowprof whatif` takes all of it.",
                     flp_show_ns(report->forecast_until).text);
}

static bool has_forecast(const struct flp_report_input *input)
{
    return input->job ? input->job->has_forecast : input->report->has_forecast;
}

const struct flp_report_section flp_gains_section = { { "gains", "Gains" },
                                                      has_forecast,
                                                      write_gains };
