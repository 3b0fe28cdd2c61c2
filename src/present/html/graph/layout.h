/* Where the boxes and arrows of sheets go. Graphviz sees only numbers and sizes. */
#ifndef FLP_PRESENT_HTML_GRAPH_LAYOUT_H
#define FLP_PRESENT_HTML_GRAPH_LAYOUT_H

#include "present/html/graph/sheet.h"

/* The boxes and labels have their sizes. After a failure no position means anything. */
enum flp_status flp_sheets_lay_out(struct sheet *sheets, size_t count, flp_graphviz *graphviz,
                                   struct flp_error *err);

#endif
