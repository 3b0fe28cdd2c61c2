/* Text for a terminal or a pipe, or the same as HTML. Whatever passes through here is safe to
 * print: control characters and malformed UTF-8 come out as escapes. The stream's owner checks it
 * for errors. */
#ifndef FLP_PRESENT_TEXT_PAGE_H
#define FLP_PRESENT_TEXT_PAGE_H

#include "base/util.h"
#include "present/text/glyph.h"

#include <stdbool.h>
#include <stdio.h>

struct flp_page {
    FILE *out;
    size_t width; /* in columns; SIZE_MAX where lines may be any length */
    bool color, is_html, is_markdown;
    bool failed; /* for want of memory */
    bool has_content;
};

enum flp_style { FLP_PLAIN, FLP_BOLD, FLP_DIM, FLP_WARNING };

/* Takes the width and the use of colour from the stream, COLUMNS, NO_COLOR and TERM. */
struct flp_page flp_page_for(FILE *out);

/* A blank line, unless the page is still empty. */
void flp_page_gap(struct flp_page *page);

/* A paragraph, wrapped to the page. */
void flp_page_say(struct flp_page *page, enum flp_style style, const char *format, ...)
    FLP_PRINTF(3, 4);

/* The same, indented as one of a list. */
void flp_page_item(struct flp_page *page, enum flp_style style, const char *format, ...)
    FLP_PRINTF(3, 4);

void flp_page_style(const struct flp_page *page, enum flp_style style);

#endif
