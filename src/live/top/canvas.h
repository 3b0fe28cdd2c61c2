/* Where `top` draws, from left to right and from the top down. */
#ifndef FLP_LIVE_TOP_CANVAS_H
#define FLP_LIVE_TOP_CANVAS_H

#include "present/text/page.h"

enum flp_ink {
    FLP_INK_PLAIN,
    FLP_INK_BOLD,
    FLP_INK_DIM,
    FLP_INK_ALARM,
    FLP_INK_TREND,
    FLP_INK_HEADING,
    FLP_INK_FOCUS, /* the heading of the pane that keys act on */
    FLP_INKS
};

/* Embed it as the first member. */
struct flp_canvas {
    /* The text is safe to print, and fits. */
    void (*put)(struct flp_canvas *self, enum flp_ink ink, const char *text);
    size_t width, height;
    size_t x, y;
    bool has_unicode;
};

/* Any text, in exactly `columns` or what is left of the line. A long one loses its middle. */
void flp_canvas_left(struct flp_canvas *canvas, enum flp_ink ink, const char *text, size_t columns);
void flp_canvas_right(struct flp_canvas *canvas, enum flp_ink ink, const char *text,
                      size_t columns);

/* The same in the columns that it needs. */
void flp_canvas_text(struct flp_canvas *canvas, enum flp_ink ink, const char *text);

/* The last `columns` of the points, from 0 up to `full_scale` or the highest of them. */
void flp_canvas_sparkline(struct flp_canvas *canvas, const float *points, size_t count,
                          double full_scale, size_t columns);

/* Fills the line with spaces, and goes on to the next. */
void flp_canvas_end_line(struct flp_canvas *canvas, enum flp_ink ink);

bool flp_locale_has_unicode(void);

/* A canvas on a stream, which ends no line with spaces. */
struct flp_paper {
    struct flp_canvas canvas;
    struct flp_page page;
    size_t x, y; /* how far it is printed */
};

struct flp_paper flp_paper_for(FILE *out, size_t height);
void flp_paper_finish(struct flp_paper *paper);

#endif
