/* How a page writes when it is Markdown, in GitHub's dialect. Any text stays text. */
#ifndef FLP_PRESENT_TEXT_MARKDOWN_H
#define FLP_PRESENT_TEXT_MARKDOWN_H

#include "present/text/page.h"

/* What stands between backquotes is set as code. The caller ends the line. */
void flp_markdown_paragraph(struct flp_page *page, enum flp_style style, bool is_item,
                            const char *text);

/* With the bar before it. */
void flp_markdown_cell(struct flp_page *page, const char *text);

#endif
