/* A sheet as SVG, or as a list where nothing could lay it out. */
#ifndef FLP_PRESENT_HTML_GRAPH_DRAWING_H
#define FLP_PRESENT_HTML_GRAPH_DRAWING_H

#include "present/html/graph/captions.h"

struct drawing {
    FILE *out;
    const struct outline *outline;
    const struct sheet *sheet;
    uint32_t last_opened; /* later groups have no sheet */
};

/* Gives the boxes and labels their sizes. */
void flp_sheet_measure(struct sheet *sheet, const struct outline *outline);

void flp_sheet_draw(const struct drawing *drawing);

/* Fails only for want of memory. */
bool flp_sheet_list(const struct drawing *drawing);

static inline bool flp_drawing_can_open(const struct drawing *drawing, uint32_t part)
{
    return !drawing->outline->parts.at[part].place && part <= drawing->last_opened;
}

#endif
