#include "present/page.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#define MIN_WIDTH 40
#define ELLIPSIS ".."

struct flp_page flp_page_for(FILE *out)
{
    struct flp_page page = { .out = out, .width = SIZE_MAX };
    const bool is_terminal = isatty(fileno(out));
    struct winsize size;
    const char *columns = getenv("COLUMNS"), *no_color = getenv("NO_COLOR"), *term = getenv("TERM");
    const size_t asked = columns ? strtoul(columns, NULL, 10) : 0;
    if (is_terminal && ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col)
        page.width = size.ws_col;
    else if (asked)
        page.width = asked;
    page.width = FLP_MAX(page.width, MIN_WIDTH);
    page.color = is_terminal && !(no_color && *no_color) && !(term && strcmp(term, "dumb") == 0);
    return page;
}

/* One character as it will be printed. */
struct glyph {
    char bytes[12];
    size_t columns;
};

static struct glyph next_glyph(const char **text)
{
    const char *start = *text;
    const uint32_t code = flp_text_next(text);
    const size_t size = (size_t)(*text - start);
    struct glyph glyph = { 0 };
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
        columns += next_glyph(&text).columns;
    return columns;
}

size_t flp_put_text(FILE *out, const char *text, size_t columns)
{
    size_t left = flp_text_columns(text), filled = 0;
    bool must_cut = left > columns;
    const size_t head = (FLP_MAX(columns, strlen(ELLIPSIS)) - strlen(ELLIPSIS)) / 2;
    while (*text) {
        const struct glyph glyph = next_glyph(&text);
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

void flp_page_style(const struct flp_page *page, enum flp_style style)
{
    static const char *const codes[] = {
        [FLP_PLAIN] = "0", [FLP_BOLD] = "1", [FLP_DIM] = "2", [FLP_WARNING] = "33"
    };
    if (page->color)
        fprintf(page->out, "\033[%sm", codes[style]);
}

void flp_page_gap(struct flp_page *page)
{
    if (page->has_content)
        putc('\n', page->out);
    page->has_content = false;
}

/* Lines after the first are indented twice. */
static void put_wrapped(struct flp_page *page, char *text, int indent)
{
    size_t filled = (size_t)indent;
    fprintf(page->out, "%*s", indent, "");
    for (const char *word; (word = strsep(&text, " "));) {
        if (filled > (size_t)indent) {
            const bool fits = filled + 1 + flp_text_columns(word) <= page->width;
            fprintf(page->out, "%c%*s", fits ? ' ' : '\n', fits ? 0 : 2 * indent, "");
            filled = fits ? filled + 1 : 2 * (size_t)indent;
        }
        filled += flp_put_text(page->out, word, SIZE_MAX);
    }
}

FLP_PRINTF(4, 0)
static void say(struct flp_page *page, enum flp_style style, int indent, const char *format,
                va_list args)
{
    char *text;
    if (vasprintf(&text, format, args) < 0) {
        page->failed = true;
        return;
    }
    flp_page_style(page, style);
    put_wrapped(page, text, indent);
    flp_page_style(page, FLP_PLAIN);
    putc('\n', page->out);
    page->has_content = true;
    free(text);
}

void flp_page_say(struct flp_page *page, enum flp_style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say(page, style, 0, format, args);
    va_end(args);
}

void flp_page_item(struct flp_page *page, enum flp_style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say(page, style, 2, format, args);
    va_end(args);
}
