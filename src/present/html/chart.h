/* A chart that needs no script, and fills the width that it is given. Its y axis starts at zero. */
#ifndef FLP_PRESENT_HTML_CHART_H
#define FLP_PRESENT_HTML_CHART_H

#include "present/html/markup.h"

struct flp_chart {
    FILE *out;
    const char *title;
    const char *style;   /* classes for its figure; may be empty */
    double x_min, x_max; /* in nanoseconds, unless the caller labels the axis itself */
    double y_max;        /* opening rounds it up */
    bool y_is_ns, has_own_x_labels;
    bool has_pen_down;
};

void flp_chart_open(struct flp_chart *chart);
void flp_chart_close(const struct flp_chart *chart);

/* In percent of the plot, from its left and from its top. */
double flp_chart_x(const struct flp_chart *chart, double x);
double flp_chart_y(const struct flp_chart *chart, double y);

void flp_chart_label_x(const struct flp_chart *chart, double x, const char *label);

/* Opening does this; it is for an axis that stands alone. */
void flp_chart_draw_time_axis(const struct flp_chart *chart);

/* A path with the class "line" or "band". A NAN for y leaves a gap. */
void flp_chart_begin_path(struct flp_chart *chart, const char *style);
void flp_chart_point(struct flp_chart *chart, double x, double y);
void flp_chart_end_path(const struct flp_chart *chart);

#endif
