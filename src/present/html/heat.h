/* The heat map of stragglers: a row for each rank, coloured where it made others wait. */
#ifndef FLP_PRESENT_HTML_HEAT_H
#define FLP_PRESENT_HTML_HEAT_H

#include "analysis/report/heat.h"
#include "present/html/markup.h"
#include "present/view.h"

enum flp_heat_columns { FLP_HEAT_STEPS, FLP_HEAT_MEETINGS };

void flp_heat_write_html(FILE *out, const struct flp_heat *heat, enum flp_heat_columns columns,
                         const struct flp_ranks *ranks, const struct flp_view *view);

#endif
