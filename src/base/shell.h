/* Command lines that can be pasted into a shell. */
#ifndef FLP_BASE_SHELL_H
#define FLP_BASE_SHELL_H

#include "base/bytes.h"

/* Adds a word, quoted if need be, and after a space unless it is the first. */
void flp_put_shell_word(struct flp_buffer *line, const char *word);

#endif
