/* The terminal, through ncurses. There is one at most, on standard output. */
#ifndef FLP_LIVE_TOP_SCREEN_H
#define FLP_LIVE_TOP_SCREEN_H

#include "live/top/board.h"

struct flp_screen;

/* Sets whether standard output is a terminal that can show one. Fails if it may be, and flowprof
 * was built without ncurses. */
enum flp_status flp_screen_probe(bool *is_possible, struct flp_error *err);

/* Close it even after a failure. */
enum flp_status flp_screen_open(struct flp_screen **out, struct flp_error *err);

/* Never waits. */
enum flp_press flp_screen_key(struct flp_screen *screen);

/* Fails only for want of memory. */
bool flp_screen_draw(struct flp_screen *screen, struct flp_board *board);

/* Leaves the terminal as it was. Accepts NULL. */
void flp_screen_close(struct flp_screen *screen);

#endif
