#include "present/text/glyph.h"

#include "base/text.h"

#include <wchar.h>

#define ELLIPSIS ".."

/* How many columns come before the cut. A path says most at its end. */
static size_t head_of(const char *text, size_t columns)
{
    const bool is_path = strchr(text, '/') || strstr(text, "__");
    return (FLP_MAX(columns, strlen(ELLIPSIS)) - strlen(ELLIPSIS)) / (is_path ? 5 : 2);
}

struct flp_glyph flp_next_glyph(const char **text)
{
    const char *start = *text;
    const uint32_t code = flp_text_next(text);
    const size_t size = (size_t)(*text - start);
    struct flp_glyph glyph = { 0 };
    if (size == 1 && (flp_text_is_control(code) || code == FLP_REPLACEMENT_CHARACTER)) {
        glyph.columns =
            (size_t)snprintf(glyph.bytes, sizeof glyph.bytes, "\\x%02x", (uint8_t)*start);
    } else if (flp_text_is_control(code)) {
        glyph.columns = (size_t)snprintf(glyph.bytes, sizeof glyph.bytes, "\\u%04x", code);
    } else {
        memcpy(glyph.bytes, start, size);
        const int columns = wcwidth((wchar_t)code);
        glyph.columns = columns < 0 ? 1 : (size_t)columns;
    }
    return glyph;
}

size_t flp_text_columns(const char *text)
{
    size_t columns = 0;
    while (*text)
        columns += flp_next_glyph(&text).columns;
    return columns;
}

size_t flp_put_text(FILE *out, const char *text, size_t columns)
{
    size_t left = flp_text_columns(text), filled = 0;
    bool must_cut = left > columns;
    const size_t head = must_cut ? head_of(text, columns) : 0;
    while (*text) {
        const struct flp_glyph glyph = flp_next_glyph(&text);
        if (must_cut && filled + glyph.columns > head) {
            fputs(ELLIPSIS, out);
            filled += strlen(ELLIPSIS);
            must_cut = false;
        }
        if (must_cut || filled + left <= columns) {
            fputs(glyph.bytes, out);
            filled += glyph.columns;
        }
        left -= glyph.columns;
    }
    return filled;
}

bool flp_cut_texts_look_alike(const char *one, const char *other, size_t columns)
{
    const size_t size = strlen(one), other_size = strlen(other), head = head_of(one, columns);
    if (FLP_MIN(size, other_size) <= columns || columns < strlen(ELLIPSIS))
        return false;
    const size_t tail = columns - strlen(ELLIPSIS) - head;
    return memcmp(one, other, head) == 0 &&
           memcmp(one + size - tail, other + other_size - tail, tail) == 0 &&
           strcmp(one, other) != 0;
}
