/* Users' text as it is printed: control characters and malformed UTF-8 come out as escapes. */
#ifndef FLP_PRESENT_TEXT_GLYPH_H
#define FLP_PRESENT_TEXT_GLYPH_H

#include <stdbool.h>
#include <stdio.h>

/* One character as it will be printed. */
struct flp_glyph {
    char bytes[12];
    size_t columns;
};

struct flp_glyph flp_next_glyph(const char **text);

/* How many columns flp_put_text() would fill. */
size_t flp_text_columns(const char *text);

/* Cuts the middle out of text that is wider than `columns`. Returns the columns filled. */
size_t flp_put_text(FILE *out, const char *text, size_t columns);

/* Whether that would hide the difference between the two. It takes a byte for a column. */
bool flp_cut_texts_look_alike(const char *one, const char *other, size_t columns);

#endif
