#include "present/html/chart.h"

#include "base/units.h"

#include <math.h>

#define Y_TICKS 5
#define X_TICKS 6

/* The least of 1, 2 or 5 times a power of ten that covers `range` in so many steps. */
static double round_step(double range, int steps)
{
    const double least = range / steps, power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* With as many digits as it needs, and no more. */
static struct flp_shown tick_label(double value, double largest, bool is_ns)
{
    static const char *const units[] = { " ns", " us", " ms", " s" };
    const int unit = is_ns ? (int)fmin(fmax(log10(largest) / 3, 0), 3) : 0;
    struct flp_shown shown;
    snprintf(shown.text, sizeof shown.text, "%.9g%s", value / pow(1000, unit),
             is_ns && value != 0 ? units[unit] : "");
    return shown;
}

double flp_chart_x(const struct flp_chart *chart, double x)
{
    const double range = chart->x_max - chart->x_min;
    return range > 0 ? 100 * (x - chart->x_min) / range : 50;
}

double flp_chart_y(const struct flp_chart *chart, double y)
{
    return 100 - 100 * y / chart->y_max;
}

void flp_chart_label_x(const struct flp_chart *chart, double x, const char *label)
{
    flp_html(chart->out, "<text class=\"x\" x=\"%.2f%%\" y=\"100%%\" dy=\"16\">%s</text>",
             flp_chart_x(chart, x), label);
}

void flp_chart_draw_time_axis(const struct flp_chart *chart)
{
    const double step = round_step(fmax(chart->x_max - chart->x_min, X_TICKS), X_TICKS);
    const double first = ceil(chart->x_min / step);
    for (int tick = 0; tick <= X_TICKS && (first + tick) * step <= chart->x_max; tick++)
        flp_chart_label_x(chart, (first + tick) * step,
                          tick_label((first + tick) * step, chart->x_max, true).text);
}

static void draw_y_axis(struct flp_chart *chart)
{
    const double most = chart->y_max > 0 && isfinite(chart->y_max) ? chart->y_max : 1;
    const double step = round_step(most, Y_TICKS);
    const int ticks = (int)fmin(ceil(most / step), Y_TICKS);
    chart->y_max = fmax(ticks * step, most);
    for (int tick = 0; tick <= ticks; tick++) {
        const double y = flp_chart_y(chart, tick * step);
        flp_html(chart->out,
                 "<line x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/><text class=\"y\" x=\"-8\" "
                 "y=\"%.2f%%\">%s</text>",
                 y, y, y, tick_label(tick * step, chart->y_max, chart->y_is_ns).text);
    }
}

void flp_chart_open(struct flp_chart *chart)
{
    flp_html(chart->out, "<figure class=\"chart %s\"><figcaption>%s</figcaption><svg>",
             chart->style, chart->title);
    draw_y_axis(chart);
    if (!chart->has_own_x_labels)
        flp_chart_draw_time_axis(chart);
}

void flp_chart_close(const struct flp_chart *chart)
{
    fputs("</svg></figure>\n", chart->out);
}

void flp_chart_begin_path(struct flp_chart *chart, const char *style)
{
    flp_html(chart->out,
             "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\"><path class=\"%s\" d=\"",
             style);
    chart->has_pen_down = false;
}

void flp_chart_point(struct flp_chart *chart, double x, double y)
{
    /* A step of no length shows a point that stands alone. */
    if (isfinite(y))
        fprintf(chart->out, chart->has_pen_down ? "L%.2f %.2f" : "M%.2f %.2fh0",
                flp_chart_x(chart, x), flp_chart_y(chart, y));
    chart->has_pen_down = isfinite(y);
}

void flp_chart_end_path(const struct flp_chart *chart)
{
    fputs("\"/></svg>", chart->out);
}
