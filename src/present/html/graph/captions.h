/* What stands in a box and beside an arrow, in a drawing and in a list alike. */
#ifndef FLP_PRESENT_HTML_GRAPH_CAPTIONS_H
#define FLP_PRESENT_HTML_GRAPH_CAPTIONS_H

#include "present/html/graph/sheet.h"

#define CAPTION_HEATS 5

struct caption_line {
    char text[96];
    const char *style;
};

struct caption {
    char name[400]; /* short enough for a box only if it is cut */
    char tip[800];
    struct flp_shown share; /* may be empty */
    int heat;
    struct caption_line lines[3];
    size_t line_count;
};

/* The least share of each heat. */
extern const double flp_caption_heats[CAPTION_HEATS];

struct caption flp_caption_of_part(const struct outline *outline, uint32_t index, bool is_outside);
struct caption flp_caption_of_arrow(const struct outline *outline, const struct sheet_arrow *arrow);

#endif
