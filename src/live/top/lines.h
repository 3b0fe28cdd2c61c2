/* `top` for a pipe or a log: a line for each row, which makes sense by itself. */
#ifndef FLP_LIVE_TOP_LINES_H
#define FLP_LIVE_TOP_LINES_H

#include "live/panes.h"

#include <stdio.h>

/* Fails only for want of memory. The stream's owner checks it for errors. */
bool flp_top_print_lines(FILE *out, const struct flp_panes *panes);

#endif
