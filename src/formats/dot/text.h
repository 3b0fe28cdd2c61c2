/* What the drawings share: their opening, and the parts of a quoted label. */
#ifndef FLP_FORMATS_DOT_TEXT_H
#define FLP_FORMATS_DOT_TEXT_H

#include "base/bytes.h"

#include <stdio.h>

/* C++ names run to thousands of characters. The tooltip has more of them. */
#define DOT_MAX_LABEL_BYTES 60
#define DOT_MAX_TOOLTIP_BYTES 1000

#define DOT_OPENING                                                                                \
    "digraph flowprof {\n"                                                                         \
    "  graph [fontname=Helvetica, fontsize=11, color=gray60, labeljust=l, ranksep=0.3];\n"         \
    "  node [fontname=Helvetica, fontsize=11, shape=box, style=filled, fillcolor=white];\n"        \
    "  edge [fontname=Helvetica, fontsize=10];\n"

void flp_dot_put_text(FILE *out, struct flp_bytes text, size_t limit);

/* "3 calls" */
void flp_dot_put_count(FILE *out, const char *before, uint64_t count, const char *noun);

/* "20.1 ms each" */
void flp_dot_put_duration(FILE *out, const char *before, uint64_t ns, const char *after);

#endif
