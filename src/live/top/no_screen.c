/* Stands in for screen.c in a build without ncurses. */
#include "live/top/screen.h"

#include <unistd.h>

static enum flp_status refuse(struct flp_error *err)
{
    return flp_fail(err, FLP_ERR_UNSUPPORTED,
                    "this flowprof cannot draw on a terminal; install libncurses-dev and build "
                    "again, or add `| cat` for plain lines");
}

enum flp_status flp_screen_probe(bool *is_possible, struct flp_error *err)
{
    *is_possible = false;
    return isatty(STDOUT_FILENO) ? refuse(err) : FLP_OK;
}

enum flp_status flp_screen_open(struct flp_screen **out, struct flp_error *err)
{
    *out = NULL;
    return refuse(err);
}

enum flp_press flp_screen_key(struct flp_screen *screen)
{
    (void)screen;
    return FLP_PRESS_NONE;
}

bool flp_screen_draw(struct flp_screen *screen, struct flp_board *board)
{
    (void)screen, (void)board;
    return true;
}

void flp_screen_close(struct flp_screen *screen)
{
    (void)screen;
}
