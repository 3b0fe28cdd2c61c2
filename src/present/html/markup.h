/* HTML in which users' text stays text. The stream's owner checks it for errors. */
#ifndef FLP_PRESENT_HTML_MARKUP_H
#define FLP_PRESENT_HTML_MARKUP_H

#include "present/text/page.h"

/* For content or a quoted attribute. Control characters come out as they do in a terminal. It
 * ends with an ellipsis once it has taken that many bytes. */
void flp_html_text_within(FILE *out, const char *text, size_t most);

/* For content: a long name gives way in its middle, since both of its ends tell it from others. */
void flp_html_name(FILE *out, const char *text, size_t size);

/* Content with what stands between backquotes as code. */
void flp_html_prose(FILE *out, const char *text);

/* The format is markup, and each %s is text. It also takes %d, %u, %zu, the 64-bit integers of
 * <inttypes.h>, %.Nf and %%. */
void flp_html(FILE *out, const char *format, ...) FLP_PRINTF(2, 3);

/* Begins an element that holds data for scripts, and gives a stream for its JSON, which cannot
 * break out of it. Closing that stream ends the element. NULL for want of memory. */
FILE *flp_html_open_data(FILE *out, const char *id);

#endif
