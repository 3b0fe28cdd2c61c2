/* One drawing: the members of a group as boxes, with the groups among them folded, and what they
 * are joined to outside. */
#ifndef FLP_PRESENT_HTML_GRAPH_SHEET_H
#define FLP_PRESENT_HTML_GRAPH_SHEET_H

#include "present/html/graph/outline.h"

/* In CSS pixels, from the top left. */
struct sheet_point {
    double x, y;
};

struct sheet_box {
    uint32_t part;
    bool is_outside;
    struct sheet_point size, centre;
};

/* It stands for all the wires between two boxes. */
struct sheet_arrow {
    uint32_t from, to;
    uint64_t wires, items, calls, drops;
    double per_second; /* the highest, or NAN */
    const struct flp_wire *fullest;
    bool is_critical, leads_back;
    struct sheet_point label_size, label_centre;
    FLP_ARRAY(struct sheet_point) curve; /* a start, and three for each cubic piece */
};

struct sheet {
    uint32_t group;
    FLP_KEYED(struct sheet_box) boxes;
    FLP_KEYED(struct sheet_arrow) arrows;
    size_t boxes_left_out, wires_left_out;
    struct sheet_point size; /* zero until it is laid out */
};

/* Fails only for want of memory. Free the sheet even then. */
bool flp_sheet_make(struct sheet *sheet, const struct outline *outline, uint32_t group);
void flp_sheet_free(struct sheet *sheet);

/* NULL if there is none between those boxes. */
struct sheet_arrow *flp_sheet_arrow(const struct sheet *sheet, uint32_t from, uint32_t to);

#endif
