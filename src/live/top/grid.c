#include "live/top/grid.h"

#include "present/text/page.h"

#define FIGURE_COLUMNS 9
#define MIN_NAME_COLUMNS 20
#define MAX_NAME_COLUMNS 48
#define MIN_TREND_COLUMNS 10
#define GUTTER 2

struct caption {
    char text[1024];
};

static struct caption caption_of(enum flp_pane_kind kind, const struct flp_pane_row *row)
{
    struct caption caption;
    snprintf(caption.text, sizeof caption.text, "%.500s%s%.500s", row->name,
             !row->partner            ? ""
             : kind == FLP_PANE_DROPS ? ": "
                                      : " > ",
             row->partner ? row->partner : "");
    return caption;
}

/* With room for a remark, so that one does not move the columns. */
static size_t columns_for_names(const struct flp_panes *panes)
{
    size_t columns = MIN_NAME_COLUMNS;
    for (enum flp_pane_kind kind = 0; kind < FLP_PANES; kind++)
        for (size_t i = 0; i < panes->at[kind].rows.count; i++) {
            const struct caption caption = caption_of(kind, &panes->at[kind].rows.at[i]);
            const size_t needed = flp_text_columns(caption.text) + strlen(" stalled");
            columns = FLP_MAX(columns, needed);
        }
    return FLP_MIN(columns, MAX_NAME_COLUMNS);
}

static size_t take(size_t *left, size_t wanted)
{
    const size_t taken = FLP_MIN(*left, wanted);
    *left -= taken;
    return taken;
}

/* A narrow screen loses the end of long names, then the sparklines, then the last figures. */
struct flp_grid flp_grid_for(const struct flp_panes *panes, size_t width)
{
    struct flp_grid grid = { .name_columns = take(&width, FLP_MIN(MIN_NAME_COLUMNS, width / 2)) };
    grid.figures = FLP_MIN(width / FIGURE_COLUMNS, FLP_PANE_FIGURES);
    width -= grid.figures * FIGURE_COLUMNS;
    if (width >= GUTTER + MIN_TREND_COLUMNS)
        grid.trend_columns = take(&width, GUTTER + MIN_TREND_COLUMNS) - GUTTER;
    grid.name_columns += take(&width, columns_for_names(panes) - grid.name_columns);
    if (grid.trend_columns)
        grid.trend_columns += take(&width, FLP_HISTORY_POINTS - MIN_TREND_COLUMNS);
    return grid;
}

/* The column that the rows are sorted by stays in sight, in the last place if need be. */
static size_t figure_at(const struct flp_grid *grid, const struct flp_pane *pane, size_t place)
{
    return place + 1 == grid->figures && pane->order.column > grid->figures ? pane->order.column - 1
                                                                            : place;
}

static const char *sort_mark(const struct flp_canvas *canvas, const struct flp_pane *pane,
                             size_t column)
{
    if (column != pane->order.column)
        return "";
    const bool descends = (column > 0) != pane->order.reversed;
    return canvas->has_unicode ? (descends ? "▾" : "▴") : (descends ? "v" : "^");
}

static void draw_heading(const struct flp_grid *grid, struct flp_canvas *canvas,
                         const struct flp_grid_excerpt *excerpt)
{
    const struct flp_pane_layout *layout = &flp_pane_layouts[excerpt->kind];
    const struct flp_pane *pane = excerpt->pane;
    const enum flp_ink ink = excerpt->has_focus ? FLP_INK_FOCUS : FLP_INK_HEADING;
    char text[96];
    const int size = snprintf(text, sizeof text, "%s%s", layout->title, sort_mark(canvas, pane, 0));
    if (excerpt->count < pane->rows.count)
        snprintf(text + size, sizeof text - (size_t)size, " %zu-%zu of %zu", excerpt->first + 1,
                 excerpt->first + excerpt->count, pane->rows.count);
    flp_canvas_left(canvas, ink, text, grid->name_columns);
    for (size_t place = 0; place < grid->figures; place++) {
        const size_t figure = figure_at(grid, pane, place);
        const char *title = layout->figures[figure].title;
        snprintf(text, sizeof text, "%s%s", sort_mark(canvas, pane, figure + 1),
                 title ? title : "");
        flp_canvas_right(canvas, ink, text, FIGURE_COLUMNS);
    }
    if (grid->trend_columns)
        flp_canvas_right(canvas, ink, layout->trend, GUTTER + grid->trend_columns);
    flp_canvas_end_line(canvas, ink);
}

/* Millions would not fit. */
static struct flp_shown show(enum flp_unit unit, double figure)
{
    struct flp_shown shown = flp_pane_show(unit, figure);
    if (strlen(shown.text) >= FIGURE_COLUMNS && figure >= 1e6 && figure < 1e12 &&
        unit != FLP_UNIT_NS)
        snprintf(shown.text, sizeof shown.text, "%.*fM", figure < 1e8, figure / 1e6);
    return shown;
}

static void draw_row(const struct flp_grid *grid, struct flp_canvas *canvas,
                     const struct flp_grid_excerpt *excerpt, const struct flp_pane_row *row)
{
    const enum flp_ink ink = row->is_alarming ? FLP_INK_ALARM
                             : row->remark    ? FLP_INK_DIM
                                              : FLP_INK_PLAIN;
    const size_t remark =
        row->remark ? FLP_MIN(1 + strlen(row->remark), grid->name_columns / 2) : 0;
    flp_canvas_left(canvas, ink, caption_of(excerpt->kind, row).text, grid->name_columns - remark);
    flp_canvas_right(canvas, ink, remark ? row->remark : "", remark);
    for (size_t place = 0; place < grid->figures; place++) {
        const size_t figure = figure_at(grid, excerpt->pane, place);
        const struct flp_pane_column *column = &flp_pane_layouts[excerpt->kind].figures[figure];
        const struct flp_shown shown = show(column->unit, row->figures[figure]);
        flp_canvas_right(canvas, ink, column->title ? shown.text : "", FIGURE_COLUMNS);
    }
    flp_canvas_left(canvas, FLP_INK_PLAIN, "", GUTTER);
    flp_canvas_sparkline(canvas, row->trend, FLP_HISTORY_POINTS, row->full_scale,
                         grid->trend_columns);
    flp_canvas_end_line(canvas, FLP_INK_PLAIN);
}

void flp_grid_draw(const struct flp_grid *grid, struct flp_canvas *canvas,
                   const struct flp_grid_excerpt *excerpt)
{
    draw_heading(grid, canvas, excerpt);
    for (size_t i = 0; i < excerpt->count; i++)
        draw_row(grid, canvas, excerpt, &excerpt->pane->rows.at[excerpt->first + i]);
}
