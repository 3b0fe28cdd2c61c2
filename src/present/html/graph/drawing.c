#include "present/html/graph/drawing.h"

/* In pixels, for the fonts of graph.css. */
#define NAME_COLUMN 7.2
#define LINE_COLUMN 6.2
#define LINE_HEIGHT 14
#define PADDING 8
#define MARGIN 8
#define HEAD_LENGTH 7

#define MAX_NAME_BYTES 34

static double widest_line(const struct caption *caption)
{
    size_t columns = 0;
    for (size_t i = 0; i < caption->line_count; i++) {
        const size_t beside = i == 0 && *caption->share.text ? strlen(caption->share.text) + 2 : 0;
        columns = FLP_MAX(columns, flp_text_columns(caption->lines[i].text) + beside);
    }
    return LINE_COLUMN * (double)columns;
}

void flp_sheet_measure(struct sheet *sheet, const struct outline *outline)
{
    for (size_t i = 0; i < sheet->boxes.count; i++) {
        struct sheet_box *box = &sheet->boxes.at[i];
        const struct caption caption = flp_caption_of_part(outline, box->part, box->is_outside);
        const size_t columns = FLP_MIN(flp_text_columns(caption.name), MAX_NAME_BYTES + 1);
        box->size.x = 2 * PADDING + FLP_MAX(NAME_COLUMN * (double)columns, widest_line(&caption));
        box->size.y = LINE_HEIGHT * (double)(caption.line_count + 2);
    }
    for (size_t i = 0; i < sheet->arrows.count; i++) {
        struct sheet_arrow *arrow = &sheet->arrows.at[i];
        const struct caption caption = flp_caption_of_arrow(outline, arrow);
        if (caption.line_count)
            arrow->label_size =
                (struct sheet_point){ widest_line(&caption) + 4,
                                      LINE_HEIGHT * (double)caption.line_count + 2 };
    }
}

static void put_rect(FILE *out, const struct sheet_box *box, int offset, int radius)
{
    flp_html(out, "<rect x=\"%d\" y=\"%d\" width=\"%.0f\" height=\"%.0f\" rx=\"%d\"/>", offset,
             offset, box->size.x, box->size.y, radius);
}

/* An inner <svg> clips what is wider than it was thought to be. */
static void put_box_text(FILE *out, const struct sheet_box *box, const struct caption *caption)
{
    const int baseline = 18;
    flp_html(out, "<svg width=\"%.0f\" height=\"%.0f\"><text class=\"name\" x=\"%d\" y=\"%d\">",
             box->size.x - 2, box->size.y, PADDING, baseline);
    flp_html_text_within(out, caption->name, MAX_NAME_BYTES);
    fputs("</text>", out);
    for (int i = 0; i < (int)caption->line_count; i++)
        flp_html(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">%s</text>", caption->lines[i].style,
                 PADDING, baseline + 1 + LINE_HEIGHT * (i + 1), caption->lines[i].text);
    if (*caption->share.text)
        flp_html(out, "<text class=\"share\" x=\"%.0f\" y=\"%d\">%s</text>", box->size.x - PADDING,
                 baseline + 1 + LINE_HEIGHT, caption->share.text);
    fputs("</svg>", out);
}

static void put_box(const struct drawing *drawing, const struct sheet_box *box)
{
    FILE *out = drawing->out;
    const struct outline *outline = drawing->outline;
    const struct outline_part *part = &outline->parts.at[box->part];
    const struct caption caption = flp_caption_of_part(outline, box->part, box->is_outside);
    const bool is_stream = outline->view->catalog->names.at[part->place].kind == FLP_NAME_STREAM;
    const bool opens = flp_drawing_can_open(drawing, box->part);
    if (opens)
        flp_html(out, "<a href=\"#graph-%u\">", box->part);
    flp_html(out, "<g class=\"box heat%d%s\" transform=\"translate(%.0f %.0f)\"><title>%s</title>",
             caption.heat,
             box->is_outside     ? " outside"
             : part->is_critical ? " critical"
                                 : "",
             box->centre.x - box->size.x / 2, box->centre.y - box->size.y / 2, caption.tip);
    if (!part->place && !box->is_outside)
        put_rect(out, box, 4, 7);
    put_rect(out, box, 0, is_stream ? LINE_HEIGHT : 7);
    put_box_text(out, box, &caption);
    fputs(opens ? "</g></a>\n" : "</g>\n", out);
}

static void put_curve(FILE *out, const struct sheet_arrow *arrow)
{
    fputs("<path d=\"", out);
    for (size_t i = 0; i < arrow->curve.count; i++)
        flp_html(out, "%s%.1f %.1f",
                 i == 0   ? "M"
                 : i == 1 ? "C"
                          : " ",
                 arrow->curve.at[i].x, arrow->curve.at[i].y);
    fputs("\"/>", out);
}

/* Graphviz ends the curve where the head begins. */
static void put_head(FILE *out, const struct sheet_arrow *arrow)
{
    const struct sheet_point end = arrow->curve.at[arrow->curve.count - 1];
    struct sheet_point along = { 0, 0 };
    for (size_t i = arrow->curve.count - 1; i-- > 0 && hypot(along.x, along.y) < 1;)
        along = (struct sheet_point){ end.x - arrow->curve.at[i].x, end.y - arrow->curve.at[i].y };
    const double scale = HEAD_LENGTH / FLP_MAX(hypot(along.x, along.y), 1);
    const double x = along.x * scale, y = along.y * scale, flare = arrow->is_critical ? 0.7 : 0.5;
    flp_html(out, "<polygon points=\"%.1f %.1f %.1f %.1f %.1f %.1f\"/>", end.x + x, end.y + y,
             end.x - flare * y, end.y + flare * x, end.x + flare * y, end.y - flare * x);
}

static void put_arrow(const struct drawing *drawing, const struct sheet_arrow *arrow)
{
    FILE *out = drawing->out;
    const struct caption caption = flp_caption_of_arrow(drawing->outline, arrow);
    flp_html(out, "<g class=\"arrow%s%s\"><title>%s</title>",
             arrow->is_critical ? " critical"
             : arrow->items     ? ""
             : arrow->calls     ? " calls"
                                : " idle",
             arrow->leads_back ? " back" : "", caption.tip);
    put_curve(out, arrow);
    put_head(out, arrow);
    const double top = arrow->label_centre.y - arrow->label_size.y / 2;
    for (size_t i = 0; i < caption.line_count; i++)
        flp_html(out, "<text class=\"%s\" x=\"%.0f\" y=\"%.0f\">%s</text>", caption.lines[i].style,
                 arrow->label_centre.x, top - 3 + LINE_HEIGHT * (double)(i + 1),
                 caption.lines[i].text);
    fputs("</g>\n", out);
}

void flp_sheet_draw(const struct drawing *drawing)
{
    const struct sheet *sheet = drawing->sheet;
    const double width = sheet->size.x + 2 * MARGIN;
    flp_html(drawing->out,
             "<div class=\"drawing\"><svg viewBox=\"%d %d %.0f %.0f\" style=\"--width:%.0fpx\">\n",
             -MARGIN, -MARGIN, width, sheet->size.y + 2 * MARGIN, width);
    for (size_t i = 0; i < sheet->arrows.count; i++)
        if (sheet->arrows.at[i].curve.count)
            put_arrow(drawing, &sheet->arrows.at[i]);
    for (size_t i = 0; i < sheet->boxes.count; i++)
        put_box(drawing, &sheet->boxes.at[i]);
    fputs("</svg></div>\n", drawing->out);
}
