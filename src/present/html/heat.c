#include "present/html/heat.h"

#include "base/units.h"

#define MOST_ROOMY_ROWS 16

struct map {
    FILE *out;
    const struct flp_heat *heat;
    enum flp_heat_columns columns;
    const struct flp_ranks *ranks;
    const struct flp_view *view;
};

struct label {
    char text[160];
};

static struct label range_label(const char *noun, size_t first, size_t last)
{
    struct label label;
    if (first == last)
        snprintf(label.text, sizeof label.text, "%s %zu", noun, first);
    else
        snprintf(label.text, sizeof label.text, "%ss %zu–%zu", noun, first, last);
    return label;
}

static struct label row_label(const struct map *map, size_t row)
{
    const struct flp_rank_row *ranks = map->ranks->ranks.at;
    return range_label("rank", ranks[flp_heat_first(&map->heat->rows, row)].rank,
                       ranks[flp_heat_last(&map->heat->rows, row)].rank);
}

static struct label column_label(const struct map *map, size_t column)
{
    const size_t first = flp_heat_first(&map->heat->columns, column),
                 last = flp_heat_last(&map->heat->columns, column);
    if (map->columns == FLP_HEAT_MEETINGS)
        return range_label("exchange", first + 1, last + 1);
    const uint32_t *steps = map->ranks->world->steps.stages.at;
    struct label label;
    snprintf(label.text, sizeof label.text, first == last ? "%.72s" : "%.72s to %.72s",
             flp_view_label(map->view, steps[first]), flp_view_label(map->view, steps[last]));
    return label;
}

static bool has_straggler(const struct map *map, size_t row)
{
    for (size_t i = 0; i < map->ranks->stragglers.count; i++)
        if (map->ranks->stragglers.at[i] / map->heat->rows.each == row)
            return true;
    return false;
}

static void put_cell(const struct map *map, size_t row, size_t column)
{
    const struct flp_heat *heat = map->heat;
    const int64_t ns = heat->cells[row * heat->columns.bands + column];
    if (ns <= 0)
        fputs(ns == 0 ? "<i></i>" : "<i class=\"absent\"></i>", map->out);
    else
        flp_html(map->out, "<i style=\"--heat:%.0f%%\" title=\"%s, %s: %s\"></i>",
                 100 * (double)ns / (double)heat->most, row_label(map, row).text,
                 column_label(map, column).text, flp_show_ns(ns).text);
}

static void put_row(const struct map *map, size_t row)
{
    const char *style = has_straggler(map, row) ? "straggler" : "";
    flp_html(map->out, "<span class=\"%s\">%s</span><div>", style, row_label(map, row).text);
    for (size_t column = 0; column < map->heat->columns.bands; column++)
        put_cell(map, row, column);
    flp_html(map->out, "</div><b class=\"%s\">%s</b>\n", style,
             flp_show_ns(map->heat->totals[row]).text);
}

void flp_heat_write_html(FILE *out, const struct flp_heat *heat, enum flp_heat_columns columns,
                         const struct flp_ranks *ranks, const struct flp_view *view)
{
    const struct map map = { out, heat, columns, ranks, view };
    flp_html(out,
             "<article><h3>Waiting caused <small>by coming last, %s</small></h3><div "
             "class=\"heat%s\">\n",
             columns == FLP_HEAT_STEPS ? "step by step" : "exchange by exchange",
             heat->rows.bands > MOST_ROOMY_ROWS ? " dense" : "");
    for (size_t row = 0; row < heat->rows.bands; row++)
        put_row(&map, row);
    flp_html(out,
             "<p><span>%s</span><span "
             "class=\"scale\">0<i></i>%s</span><span>%s</span></p></div></article>\n",
             column_label(&map, 0).text, flp_show_ns(heat->most).text,
             column_label(&map, heat->columns.bands - 1).text);
}
