#include "present/text/page.h"

#include "present/html/markup.h"
#include "present/text/markdown.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define MIN_WIDTH 40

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

static void put_paragraph(FILE *out, enum flp_style style, bool is_item, const char *text)
{
    static const char *const classes[] = {
        [FLP_PLAIN] = "", [FLP_BOLD] = "bold", [FLP_DIM] = "dim", [FLP_WARNING] = "warning"
    };
    if (style == FLP_PLAIN && !is_item)
        fputs("<p>", out);
    else
        flp_html(out, "<p class=\"%s%s\">", classes[style], is_item ? " item" : "");
    flp_html_prose(out, text);
    fputs("</p>", out);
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
    if (page->is_html)
        put_paragraph(page->out, style, indent > 0, text);
    else if (page->is_markdown)
        flp_markdown_paragraph(page, style, indent > 0, text);
    else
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
