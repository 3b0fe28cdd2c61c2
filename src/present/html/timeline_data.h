/* What the timeline's script draws. page/timeline_data.js reads it, and describes its form. */
#ifndef FLP_PRESENT_HTML_TIMELINE_DATA_H
#define FLP_PRESENT_HTML_TIMELINE_DATA_H

#include "present/html/report.h"

/* Fails only for want of memory. */
bool flp_timeline_write_data(FILE *out, const struct flp_report_input *input);

#endif
