/* Draws the panes so that their columns line up: a name, figures, a remark and a sparkline. */
#ifndef FLP_LIVE_TOP_GRID_H
#define FLP_LIVE_TOP_GRID_H

#include "live/panes.h"
#include "live/top/canvas.h"

struct flp_grid {
    size_t name_columns, trend_columns;
    size_t figures; /* how many there is room for */
};

struct flp_grid_excerpt {
    enum flp_pane_kind kind;
    const struct flp_pane *pane;
    size_t first, count; /* of its rows */
    bool has_focus;
};

struct flp_grid flp_grid_for(const struct flp_panes *panes, size_t width);

/* A heading, and the rows. */
void flp_grid_draw(const struct flp_grid *grid, struct flp_canvas *canvas,
                   const struct flp_grid_excerpt *excerpt);

#endif
