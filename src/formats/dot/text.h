/* What the drawings share: their opening, and the parts of a quoted label. */
#ifndef FLP_FORMATS_DOT_TEXT_H
#define FLP_FORMATS_DOT_TEXT_H

#include "model/pairs.h"

#include <stdio.h>

/* C++ names run to thousands of characters. The tooltip has more of them. */
#define DOT_MAX_LABEL_BYTES 60
#define DOT_MAX_TOOLTIP_BYTES 1000

/* Opens the graph, with the metadata as comments. */
void flp_dot_begin(FILE *out, const struct flp_pairs *metadata);

void flp_dot_put_text(FILE *out, struct flp_bytes text, size_t limit);

/* "3 calls" */
void flp_dot_put_count(FILE *out, const char *before, uint64_t count, const char *noun);

/* "20.1 ms each" */
void flp_dot_put_duration(FILE *out, const char *before, uint64_t ns, const char *after);

#endif
