#include "present/text/markdown.h"

#include "base/text_stream.h"

#include <stdlib.h>
#include <string.h>

#define MARKUP "\\`*_[]<>|&~#!$@"

/* With control characters spelt out, as on a terminal. NULL for want of memory. */
static char *printable(struct flp_page *page, const char *text)
{
    struct flp_text_stream stream;
    if (flp_text_stream_open(&stream))
        flp_put_text(stream.out, text, SIZE_MAX);
    char *copy = flp_text_stream_close(&stream);
    page->failed |= !copy;
    return copy;
}

/* How long the code span at `text` is, or 0 if there is none that is sure to be read as one. */
static size_t code_length(const char *text)
{
    const char *end = *text == '`' ? strchr(text + 1, '`') : NULL;
    return end && end > text + 1 && end[1] != '`' ? (size_t)(end - text) + 1 : 0;
}

static void put_escaped(struct flp_page *page, const char *text, bool keeps_code)
{
    char *safe = printable(page, text);
    for (const char *at = safe; at && *at;) {
        const size_t code = keeps_code && (at == safe || at[-1] != '`') ? code_length(at) : 0;
        if (!code && strchr(MARKUP, *at))
            putc('\\', page->out);
        fwrite(at, 1, FLP_MAX(code, 1), page->out);
        at += FLP_MAX(code, 1);
    }
    free(safe);
}

void flp_markdown_paragraph(struct flp_page *page, enum flp_style style, bool is_item,
                            const char *text)
{
    const char *stress = style == FLP_BOLD ? "**" : "";
    if (!is_item)
        flp_page_gap(page);
    fprintf(page->out, "%s%s", is_item ? "- " : style == FLP_WARNING ? "> " : "", stress);
    put_escaped(page, text, true);
    fputs(stress, page->out);
}

void flp_markdown_cell(struct flp_page *page, const char *text)
{
    fputs("| ", page->out);
    put_escaped(page, text, false);
    putc(' ', page->out);
}
