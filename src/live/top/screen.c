#include "live/top/screen.h"

#include "present/text/page.h"

#include <curses.h>
#include <term.h>
#include <unistd.h>

#define CONTROL(letter) ((letter)&0x1f)

struct flp_screen {
    struct flp_canvas canvas;
    SCREEN *terminal;
    FILE *keyboard; /* not standard input, which may be the command's */
    attr_t inks[FLP_INKS];
};

enum flp_status flp_screen_probe(bool *is_possible, struct flp_error *err)
{
    (void)err;
    int reason;
    *is_possible = isatty(STDOUT_FILENO) && setupterm(NULL, STDOUT_FILENO, &reason) == OK;
    if (*is_possible) {
        *is_possible = cursor_address != NULL;
        del_curterm(cur_term);
    }
    return FLP_OK;
}

static void put(struct flp_canvas *canvas, enum flp_ink ink, const char *text)
{
    attrset((int)((struct flp_screen *)canvas)->inks[ink]);
    mvaddstr((int)canvas->y, (int)canvas->x, text);
}

static attr_t in_color(short color)
{
    return init_pair(color, color, -1) == OK ? COLOR_PAIR(color) : A_NORMAL;
}

static void mix_inks(attr_t inks[FLP_INKS])
{
    inks[FLP_INK_BOLD] = inks[FLP_INK_ALARM] = A_BOLD;
    inks[FLP_INK_DIM] = A_DIM;
    inks[FLP_INK_HEADING] = A_UNDERLINE;
    inks[FLP_INK_FOCUS] = A_REVERSE;
    if (!flp_page_for(stdout).color || start_color() != OK || use_default_colors() != OK)
        return;
    inks[FLP_INK_ALARM] |= in_color(COLOR_YELLOW);
    inks[FLP_INK_TREND] |= in_color(COLOR_GREEN);
    inks[FLP_INK_HEADING] |= in_color(COLOR_CYAN);
    inks[FLP_INK_FOCUS] |= in_color(COLOR_CYAN);
}

enum flp_status flp_screen_open(struct flp_screen **out, struct flp_error *err)
{
    struct flp_screen *screen = *out = calloc(1, sizeof *screen);
    if (!screen)
        return flp_fail_memory(err);
    screen->keyboard = fopen("/dev/tty", "re");
    if (!screen->keyboard)
        screen->keyboard = fopen("/dev/null", "re");
    screen->terminal = screen->keyboard ? newterm(NULL, stdout, screen->keyboard) : NULL;
    if (!screen->terminal)
        return flp_fail(err, FLP_ERR_SYSTEM, "cannot use the terminal; `| cat` gives plain lines");
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(0); /* the collector cannot wait for the rest of a key */
    mix_inks(screen->inks);
    screen->canvas.put = put;
    screen->canvas.has_unicode = flp_locale_has_unicode();
    return FLP_OK;
}

enum flp_press flp_screen_key(struct flp_screen *screen)
{
    static const struct {
        enum flp_press press;
        int keys[3];
    } bindings[] = {
        { FLP_PRESS_NEXT_PANE, { '\t' } },
        { FLP_PRESS_PREVIOUS_PANE, { KEY_BTAB } },
        { FLP_PRESS_NEXT_COLUMN, { '>', KEY_RIGHT, 's' } },
        { FLP_PRESS_PREVIOUS_COLUMN, { '<', KEY_LEFT } },
        { FLP_PRESS_REVERSE, { 'r' } },
        { FLP_PRESS_DOWN, { KEY_DOWN, 'j' } },
        { FLP_PRESS_UP, { KEY_UP, 'k' } },
        { FLP_PRESS_PAGE_DOWN, { KEY_NPAGE } },
        { FLP_PRESS_PAGE_UP, { KEY_PPAGE } },
        { FLP_PRESS_ZOOM, { '\n', KEY_ENTER, 'z' } },
        { FLP_PRESS_PAUSE, { 'p', ' ' } },
        { FLP_PRESS_QUIT, { 'q', 'Q' } },
    };
    (void)screen;
    const int key = getch();
    if (key == CONTROL('l'))
        clearok(curscr, TRUE);
    for (size_t i = 0; key > 0 && i < FLP_COUNT(bindings); i++)
        for (size_t j = 0; j < FLP_COUNT(bindings[i].keys); j++)
            if (key == bindings[i].keys[j])
                return bindings[i].press;
    return key == ERR ? FLP_PRESS_NONE : FLP_PRESS_REDRAW;
}

bool flp_screen_draw(struct flp_screen *screen, struct flp_board *board)
{
    struct flp_canvas *canvas = &screen->canvas;
    canvas->width = (size_t)COLS;
    canvas->height = (size_t)LINES;
    canvas->x = canvas->y = 0;
    erase();
    const bool drawn = flp_board_draw(board, canvas);
    refresh();
    return drawn;
}

void flp_screen_close(struct flp_screen *screen)
{
    if (!screen)
        return;
    if (screen->terminal) {
        endwin();
        delscreen(screen->terminal);
    }
    if (screen->keyboard)
        fclose(screen->keyboard);
    free(screen);
}
