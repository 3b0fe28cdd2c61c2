/* A diff as one page of HTML, with the old and the new side by side. */
#ifndef FLP_PRESENT_HTML_DIFF_H
#define FLP_PRESENT_HTML_DIFF_H

#include "present/diff/diff.h"

/* `names` are what the user called the two sides. */
void flp_diff_write_html(struct flp_page *page, const struct flp_diff *diff,
                         const struct flp_view *view, const char *const names[FLP_SIDES]);

#endif
