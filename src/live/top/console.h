/* Stands in for the terminal while `top` has it: a pseudo-terminal that takes the command's
 * output, and a thread that keeps its last lines. The command never waits for the screen, and
 * gets no SIGPIPE if flowprof is killed. */
#ifndef FLP_LIVE_TOP_CONSOLE_H
#define FLP_LIVE_TOP_CONSOLE_H

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

#define FLP_CONSOLE_LINES 1000
#define FLP_CONSOLE_LINE_BYTES 1024

struct flp_console;

enum flp_status flp_console_new(struct flp_console **out, struct flp_error *err);

/* The end to write to. */
int flp_console_fd(const struct flp_console *console);

/* How many lines are kept, an unfinished one too. Sets a number that changes when they do. */
size_t flp_console_count(struct flp_console *console, uint64_t *revision);

/* Copies a kept line, without its escape sequences. */
void flp_console_line(struct flp_console *console, size_t index, char line[FLP_CONSOLE_LINE_BYTES]);

/* Prints the kept lines, and from then on whatever comes. */
void flp_console_pass_on(struct flp_console *console, FILE *out);

/* Takes what has been written so far first. Accepts NULL. */
void flp_console_free(struct flp_console *console);

#endif
