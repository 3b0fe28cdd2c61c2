#include "live/top/board.h"

#include "live/top/grid.h"
#include "present/text/page.h"

#include <inttypes.h>

#define MAX_VERDICT_LINES 3
#define PRINTED_LINES 48
#define OUTPUT_ROWS 4 /* unless it has the focus */

/* Panes come one by one, so the focus waits for its own and is lent meanwhile. */
static size_t present_focus(const struct flp_board *board)
{
    for (size_t i = 0; i < FLP_BOARD_PARTS; i++)
        if (board->parts[(board->focus + i) % FLP_BOARD_PARTS].rows)
            return (board->focus + i) % FLP_BOARD_PARTS;
    return board->focus;
}

static void move_focus(struct flp_board *board, size_t step)
{
    for (size_t tries = 0; tries < FLP_BOARD_PARTS; tries++) {
        board->focus = (board->focus + step) % FLP_BOARD_PARTS;
        if (board->parts[board->focus].rows)
            return;
    }
}

static void reorder(struct flp_board *board, enum flp_press key)
{
    if (board->focus == FLP_BOARD_OUTPUT)
        return;
    struct flp_pane *pane = &board->panes->at[board->focus];
    const size_t columns = 1 + flp_pane_figure_count((enum flp_pane_kind)board->focus);
    const size_t step = key == FLP_PRESS_NEXT_COLUMN       ? 1
                        : key == FLP_PRESS_PREVIOUS_COLUMN ? columns - 1
                                                           : 0;
    pane->order = (struct flp_pane_order){ (pane->order.column + step) % columns,
                                           key == FLP_PRESS_REVERSE && !pane->order.reversed };
    flp_pane_sort(pane);
    board->parts[board->focus].skipped = 0;
}

static void scroll(struct flp_board *board, bool down, size_t rows)
{
    struct flp_board_part *part = &board->parts[board->focus];
    if (down != (board->focus == FLP_BOARD_OUTPUT))
        part->skipped += rows;
    else
        part->skipped -= FLP_MIN(rows, part->skipped);
}

void flp_board_press(struct flp_board *board, enum flp_press key)
{
    if (key != FLP_PRESS_REDRAW)
        board->focus = present_focus(board);
    switch (key) {
    case FLP_PRESS_NEXT_PANE:
    case FLP_PRESS_PREVIOUS_PANE:
        move_focus(board, key == FLP_PRESS_NEXT_PANE ? 1 : FLP_BOARD_PARTS - 1);
        break;
    case FLP_PRESS_NEXT_COLUMN:
    case FLP_PRESS_PREVIOUS_COLUMN:
    case FLP_PRESS_REVERSE:
        reorder(board, key);
        break;
    case FLP_PRESS_DOWN:
    case FLP_PRESS_UP:
        scroll(board, key == FLP_PRESS_DOWN, 1);
        break;
    case FLP_PRESS_PAGE_DOWN:
    case FLP_PRESS_PAGE_UP:
        scroll(board, key == FLP_PRESS_PAGE_DOWN, board->parts[board->focus].shown);
        break;
    default:
        board->is_zoomed ^= key == FLP_PRESS_ZOOM;
        board->is_paused ^= key == FLP_PRESS_PAUSE;
    }
}

static void draw_title(const struct flp_board *board, struct flp_canvas *canvas)
{
    const struct flp_snapshot *snapshot = board->panes->snapshot;
    const int64_t seconds = snapshot->uptime_ns / FLP_SECOND;
    char state[96];
    snprintf(state, sizeof state, " %s  last %.0f s of %" PRId64 ":%02d:%02d",
             board->is_paused ? " PAUSED" : "", (double)snapshot->window_ns / FLP_SECOND,
             seconds / 3600, (int)(seconds / 60 % 60), (int)(seconds % 60));
    flp_canvas_text(canvas, FLP_INK_BOLD, "flowprof  ");
    const size_t room = canvas->width - canvas->x;
    flp_canvas_left(canvas, FLP_INK_PLAIN, board->subject, room - FLP_MIN(strlen(state), room));
    flp_canvas_text(canvas, board->is_paused ? FLP_INK_ALARM : FLP_INK_DIM, state);
    flp_canvas_end_line(canvas, FLP_INK_PLAIN);
}

static bool draw_verdict(struct flp_board *board, struct flp_canvas *canvas)
{
    char *verdict = flp_panes_verdict(board->panes, canvas->width), *rest = verdict;
    if (!verdict)
        return false;
    const size_t most = FLP_MIN(FLP_MAX(canvas->height / 6, 1), MAX_VERDICT_LINES);
    const enum flp_ink ink = board->panes->snapshot->bottleneck ? FLP_INK_ALARM : FLP_INK_BOLD;
    for (size_t i = 0; i < most; i++) {
        const char *line = rest ? strsep(&rest, "\n") : "";
        if (!*line && i >= board->verdict_lines)
            break;
        flp_canvas_text(canvas, ink, line);
        flp_canvas_end_line(canvas, FLP_INK_PLAIN);
        board->verdict_lines = FLP_MAX(board->verdict_lines, i + 1);
    }
    free(verdict);
    return true;
}

static void count_rows(struct flp_board *board)
{
    uint64_t revision;
    for (size_t i = 0; i < FLP_PANES; i++)
        board->parts[i].rows = board->panes->at[i].rows.count;
    board->parts[FLP_BOARD_OUTPUT].rows =
        board->console ? flp_console_count(board->console, &revision) : 0;
}

static size_t rows_wanted(const struct flp_board *board, size_t part, size_t focus)
{
    const size_t rows = board->parts[part].rows;
    if (part == focus && board->focus == focus)
        return rows;
    if (board->is_zoomed && part != focus)
        return 0;
    return part == FLP_BOARD_OUTPUT ? FLP_MIN(rows, OUTPUT_ROWS) : rows;
}

/* Deals the lines out one at a time, so that short panes are whole and long ones share the rest.
 * A pane's first row needs a line for its heading too. Returns how many are left. */
static size_t share_out(struct flp_board *board, size_t focus, size_t lines)
{
    for (size_t i = 0; i < FLP_BOARD_PARTS; i++)
        board->parts[i].shown = 0;
    for (size_t before = 0; lines != before;) {
        before = lines;
        for (size_t turn = 0; turn < FLP_BOARD_PARTS; turn++) {
            const size_t index = turn == 0 ? focus : turn - (turn <= focus);
            struct flp_board_part *part = &board->parts[index];
            const size_t cost = part->shown ? 1 : 2;
            if (part->shown < rows_wanted(board, index, focus) && cost <= lines) {
                part->shown++;
                lines -= cost;
            }
        }
    }
    return lines;
}

static void draw_output(const struct flp_board *board, struct flp_canvas *canvas, bool has_focus)
{
    const struct flp_board_part *part = &board->parts[FLP_BOARD_OUTPUT];
    const enum flp_ink ink = has_focus ? FLP_INK_FOCUS : FLP_INK_HEADING;
    flp_canvas_text(canvas, ink, "output");
    flp_canvas_end_line(canvas, ink);
    for (size_t i = 0; i < part->shown; i++) {
        char line[FLP_CONSOLE_LINE_BYTES];
        flp_console_line(board->console, part->rows - part->skipped - part->shown + i, line);
        flp_canvas_text(canvas, FLP_INK_DIM, line);
        flp_canvas_end_line(canvas, FLP_INK_PLAIN);
    }
}

static void draw_parts(struct flp_board *board, struct flp_canvas *canvas, size_t lines)
{
    count_rows(board);
    const size_t focus = present_focus(board);
    size_t spare = share_out(board, focus, lines), parts = 0;
    for (size_t i = 0; i < FLP_BOARD_PARTS; i++)
        parts += board->parts[i].shown > 0;
    bool is_first = true;
    const struct flp_grid grid = flp_grid_for(board->panes, canvas->width);
    for (size_t i = 0; i < FLP_BOARD_PARTS; i++) {
        struct flp_board_part *part = &board->parts[i];
        part->skipped = FLP_MIN(part->skipped, part->rows - part->shown);
        if (part->shown == 0)
            continue;
        if (spare + !is_first >= parts) /* gaps between all the parts, or none */
            flp_canvas_end_line(canvas, FLP_INK_PLAIN);
        is_first = false;
        if (i == FLP_BOARD_OUTPUT)
            draw_output(board, canvas, i == focus);
        else
            flp_grid_draw(&grid, canvas,
                          &(struct flp_grid_excerpt){ (enum flp_pane_kind)i, &board->panes->at[i],
                                                      part->skipped, part->shown, i == focus });
    }
}

static void draw_keys(struct flp_canvas *canvas)
{
    static const char *const keys[][2] = {
        { "q", "quit" },         { "Tab", "pane" },   { "</>", "sort" }, { "r", "reverse" },
        { "Up/Down", "scroll" }, { "Enter", "zoom" }, { "p", "pause" },
    };
    for (size_t i = 0; i < FLP_COUNT(keys); i++) {
        const size_t key = strlen(keys[i][0]), deed = strlen(keys[i][1]);
        if (canvas->x + key + 1 + deed > canvas->width)
            break;
        flp_canvas_left(canvas, FLP_INK_BOLD, keys[i][0], key + 1);
        flp_canvas_left(canvas, FLP_INK_DIM, keys[i][1], deed + 2);
    }
    flp_canvas_end_line(canvas, FLP_INK_PLAIN);
}

bool flp_board_draw(struct flp_board *board, struct flp_canvas *canvas)
{
    const size_t last_line = FLP_MAX(canvas->height, 1) - 1;
    draw_title(board, canvas);
    if (!draw_verdict(board, canvas))
        return false;
    draw_parts(board, canvas, last_line - FLP_MIN(canvas->y, last_line));
    while (canvas->y < last_line)
        flp_canvas_end_line(canvas, FLP_INK_PLAIN);
    draw_keys(canvas);
    return true;
}

bool flp_board_print(const struct flp_board *board, FILE *out)
{
    struct flp_board last = { .panes = board->panes, .subject = board->subject };
    struct flp_paper paper = flp_paper_for(out, PRINTED_LINES);
    draw_title(&last, &paper.canvas);
    const bool ok = draw_verdict(&last, &paper.canvas);
    draw_parts(&last, &paper.canvas, PRINTED_LINES - paper.canvas.y);
    flp_paper_finish(&paper);
    return ok;
}
