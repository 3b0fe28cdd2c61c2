#include "present/html/markup.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define LONG_NAME_BYTES 48
#define NAME_TAIL_BYTES 26
#define MAX_NAME_BYTES 600

static void put_glyph(FILE *out, const char **text)
{
    const struct flp_glyph glyph = flp_next_glyph(text);
    if (strchr("<>&\"'", glyph.bytes[0]))
        fprintf(out, "&#%d;", glyph.bytes[0]);
    else
        fputs(glyph.bytes, out);
}

void flp_html_text_within(FILE *out, const char *text, size_t most)
{
    for (const char *start = text; *text && (size_t)(text - start) < most;)
        put_glyph(out, &text);
    if (*text)
        fputs("…", out);
}

/* Goes on to the end of the character that `end` lies in. */
static const char *put_until(FILE *out, const char *text, const char *end)
{
    while (text < end)
        put_glyph(out, &text);
    return text;
}

void flp_html_name(FILE *out, const char *text, size_t size)
{
    const char *end = text + size;
    if (size <= LONG_NAME_BYTES) {
        put_until(out, text, end);
        return;
    }
    const char *tail = end - NAME_TAIL_BYTES;
    while (tail < end && (*tail & 0xc0) == 0x80)
        tail++;
    const char *head_end = text + FLP_MIN((size_t)(tail - text), MAX_NAME_BYTES);
    fputs("<span class=\"long\" title=\"", out);
    put_until(out, text, text + FLP_MIN(size, MAX_NAME_BYTES));
    fputs("\"><span>", out);
    put_until(out, text, head_end);
    fputs(head_end < tail ? "…</span><span>" : "</span><span>", out);
    put_until(out, tail, end);
    fputs("</span></span>", out);
}

void flp_html_prose(FILE *out, const char *text)
{
    while (*text) {
        const char *closing = *text == '`' ? strchr(text + 1, '`') : NULL;
        if (!closing) {
            put_glyph(out, &text);
            continue;
        }
        fputs("<code>", out);
        flp_html_name(out, text + 1, (size_t)(closing - text - 1));
        fputs("</code>", out);
        text = closing + 1;
    }
}

/* Returns what follows the conversion. */
static const char *convert(FILE *out, const char *at, va_list *args)
{
    if (*at == '.') {
        const double real = va_arg(*args, double);
        fprintf(out, "%.*f", at[1] - '0', isfinite(real) ? real : 0);
        return at + strlen(".Nf");
    }
    const bool is_wide = *at == 'z' || *at == 'l';
    at += strspn(at, "zl");
    if (*at == 's')
        flp_html_text_within(out, va_arg(*args, const char *), SIZE_MAX);
    else if (*at == 'd')
        fprintf(out, "%ld", is_wide ? va_arg(*args, long) : va_arg(*args, int));
    else if (*at == 'u')
        fprintf(out, "%lu", is_wide ? va_arg(*args, unsigned long) : va_arg(*args, unsigned));
    else
        putc(*at, out);
    return at + 1;
}

void flp_html(FILE *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    while (*format) {
        const size_t length = strcspn(format, "%");
        fwrite(format, 1, length, out);
        format = format[length] ? convert(out, format + length + 1, &args) : format + length;
    }
    va_end(args);
}

/* In JSON a "<" can only stand in a string, where its escape means the same. */
static ssize_t write_data(void *out, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '<')
            fputs("\\u003c", out);
        else
            putc_unlocked(bytes[i], out);
    return (ssize_t)size;
}

static int close_data(void *out)
{
    fputs("</script>\n", out);
    return 0;
}

FILE *flp_html_open_data(FILE *out, const char *id)
{
    flp_html(out, "<script type=\"application/json\" id=\"%s\">", id);
    return fopencookie(out, "w",
                       (cookie_io_functions_t){ .write = write_data, .close = close_data });
}
