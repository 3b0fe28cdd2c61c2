#include "live/top/canvas.h"

#include "base/text.h"

#include <langinfo.h>
#include <math.h>

#define PAPER_WIDTH 100 /* where the terminal does not say */
#define LEVELS 7
#define MIN_COLUMNS_TO_CUT 2

static size_t room_for(const struct flp_canvas *canvas, size_t columns)
{
    return canvas->y < canvas->height ? FLP_MIN(columns, canvas->width - canvas->x) : 0;
}

static void put_glyph(struct flp_canvas *canvas, enum flp_ink ink, const char *glyph)
{
    if (room_for(canvas, 1)) {
        canvas->put(canvas, ink, glyph);
        canvas->x++;
    }
}

static void pad(struct flp_canvas *canvas, enum flp_ink ink, size_t columns)
{
    for (size_t left = room_for(canvas, columns); left > 0; left--)
        put_glyph(canvas, ink, " ");
}

static void keep_to_ascii(char *text)
{
    uint8_t *to = (uint8_t *)text;
    for (const char *from = text; *from;) {
        const uint32_t code = flp_text_next(&from);
        *to++ = (uint8_t)(code < 0x80 ? code : '?');
    }
    *to = '\0';
}

void flp_canvas_left(struct flp_canvas *canvas, enum flp_ink ink, const char *text, size_t columns)
{
    columns = room_for(canvas, columns);
    const size_t end = canvas->x + columns;
    char safe[4096] = "";
    const bool shows =
        *text && (columns >= MIN_COLUMNS_TO_CUT || flp_text_columns(text) <= columns);
    FILE *out = shows ? fmemopen(safe, sizeof safe - 1, "w") : NULL;
    if (out) {
        const size_t filled = flp_put_text(out, text, columns);
        fclose(out);
        if (!canvas->has_unicode)
            keep_to_ascii(safe);
        canvas->put(canvas, ink, safe);
        canvas->x += FLP_MIN(filled, columns);
    }
    pad(canvas, ink, end - canvas->x);
}

void flp_canvas_right(struct flp_canvas *canvas, enum flp_ink ink, const char *text, size_t columns)
{
    const size_t needed = FLP_MIN(flp_text_columns(text), columns);
    pad(canvas, ink, columns - needed);
    flp_canvas_left(canvas, ink, text, needed);
}

void flp_canvas_text(struct flp_canvas *canvas, enum flp_ink ink, const char *text)
{
    flp_canvas_left(canvas, ink, text, flp_text_columns(text));
}

void flp_canvas_sparkline(struct flp_canvas *canvas, const float *points, size_t count,
                          double full_scale, size_t columns)
{
    /* With no full block, the rows stay apart. */
    static const char *const blocks[LEVELS] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇" };
    static const char *const ascii[LEVELS] = { "_", ".", ":", "-", "=", "*", "#" };
    const size_t first = count - FLP_MIN(columns, count);
    for (size_t i = first; i < count; i++)
        full_scale = fmax(full_scale, points[i]);
    for (size_t i = first; i < count; i++) {
        const double level = points[i] > 0 ? round(points[i] / full_scale * (LEVELS - 1)) : 0;
        const char *const *glyphs = canvas->has_unicode ? blocks : ascii;
        put_glyph(canvas, FLP_INK_TREND, isfinite(points[i]) ? glyphs[(size_t)level] : " ");
    }
}

void flp_canvas_end_line(struct flp_canvas *canvas, enum flp_ink ink)
{
    pad(canvas, ink, canvas->width);
    canvas->x = 0;
    canvas->y++;
}

bool flp_locale_has_unicode(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

static void put_on_paper(struct flp_canvas *canvas, enum flp_ink ink, const char *text)
{
    static const enum flp_style styles[FLP_INKS] = {
        [FLP_INK_BOLD] = FLP_BOLD,   [FLP_INK_DIM] = FLP_DIM,   [FLP_INK_ALARM] = FLP_WARNING,
        [FLP_INK_HEADING] = FLP_DIM, [FLP_INK_FOCUS] = FLP_DIM,
    };
    struct flp_paper *paper = (struct flp_paper *)canvas;
    if (strcmp(text, " ") == 0)
        return;
    for (; paper->y < canvas->y; paper->y++, paper->x = 0)
        putc('\n', paper->page.out);
    flp_page_style(&paper->page, styles[ink]);
    fprintf(paper->page.out, "%*s%s", (int)(canvas->x - FLP_MIN(paper->x, canvas->x)), "", text);
    flp_page_style(&paper->page, FLP_PLAIN);
    paper->x = canvas->x + flp_text_columns(text);
}

struct flp_paper flp_paper_for(FILE *out, size_t height)
{
    const struct flp_page page = flp_page_for(out);
    const struct flp_canvas canvas = { put_on_paper,
                                       page.width == SIZE_MAX ? PAPER_WIDTH : page.width, height,
                                       .has_unicode = flp_locale_has_unicode() };
    return (struct flp_paper){ .canvas = canvas, .page = page };
}

void flp_paper_finish(struct flp_paper *paper)
{
    putc('\n', paper->page.out);
    fflush(paper->page.out);
}
