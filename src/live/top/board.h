/* What `top` shows on a screen, and what the keys do to it. */
#ifndef FLP_LIVE_TOP_BOARD_H
#define FLP_LIVE_TOP_BOARD_H

#include "live/panes.h"
#include "live/top/canvas.h"
#include "live/top/console.h"

/* The command's output comes after the panes, and takes keys as they do. */
#define FLP_BOARD_OUTPUT FLP_PANES
#define FLP_BOARD_PARTS (FLP_PANES + 1)

enum flp_press {
    FLP_PRESS_NONE,
    FLP_PRESS_NEXT_PANE,
    FLP_PRESS_PREVIOUS_PANE,
    FLP_PRESS_NEXT_COLUMN,
    FLP_PRESS_PREVIOUS_COLUMN,
    FLP_PRESS_REVERSE,
    FLP_PRESS_DOWN,
    FLP_PRESS_UP,
    FLP_PRESS_PAGE_DOWN,
    FLP_PRESS_PAGE_UP,
    FLP_PRESS_ZOOM,
    FLP_PRESS_PAUSE,
    FLP_PRESS_QUIT,
    FLP_PRESS_REDRAW,
};

/* Set the first three, and zero the rest. */
struct flp_board {
    struct flp_panes *panes;
    struct flp_console *console; /* or NULL */
    const char *subject;         /* what is being watched */
    size_t focus;
    bool is_zoomed, is_paused;
    size_t verdict_lines; /* the most so far, so that the panes do not jump */
    struct flp_board_part {
        size_t rows, shown; /* as last drawn */
        size_t skipped;     /* from the top; the output's from the bottom */
    } parts[FLP_BOARD_PARTS];
};

void flp_board_press(struct flp_board *board, enum flp_press key);

/* Fails only for want of memory. */
bool flp_board_draw(struct flp_board *board, struct flp_canvas *canvas);

/* The same without keys and output, to stay on the terminal once the screen has gone. */
bool flp_board_print(const struct flp_board *board, FILE *out);

#endif
