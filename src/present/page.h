/* Text for a terminal or a pipe. Whatever passes through here is safe to print: control
 * characters and malformed UTF-8 come out as escapes. The stream's owner checks it for errors. */
#ifndef FLP_PRESENT_PAGE_H
#define FLP_PRESENT_PAGE_H

#include "base/util.h"

#include <stdbool.h>
#include <stdio.h>

struct flp_page {
    FILE *out;
    size_t width; /* in columns; SIZE_MAX where lines may be any length */
    bool color;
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

/* How many columns flp_put_text() would fill. */
size_t flp_text_columns(const char *text);

/* Cuts the middle out of text that is wider than `columns`. Returns the columns filled. */
size_t flp_put_text(FILE *out, const char *text, size_t columns);

#endif
