#include "present/html/graph/drawing.h"

#define LISTED UINT32_MAX

static void put_lines(FILE *out, const struct caption *caption)
{
    for (size_t i = 0; i < caption->line_count; i++)
        flp_html(out, " <small class=\"%s\">%s</small>", caption->lines[i].style,
                 caption->lines[i].text);
}

static void put_arrow(const struct drawing *drawing, const struct sheet_arrow *arrow)
{
    const struct caption caption = flp_caption_of_arrow(drawing->outline, arrow);
    const uint32_t to = drawing->sheet->boxes.at[arrow->to].part;
    flp_html(drawing->out, "<span%s title=\"%s\">%s %s",
             arrow->is_critical ? " class=critical" : "", caption.tip,
             arrow->is_critical ? "⇒" : "→", flp_caption_of_part(drawing->outline, to, true).name);
    put_lines(drawing->out, &caption);
    fputs("</span>", drawing->out);
}

static void put_box(const struct drawing *drawing, const struct sheet_box *box)
{
    FILE *out = drawing->out;
    const struct caption caption =
        flp_caption_of_part(drawing->outline, box->part, box->is_outside);
    const bool is_critical = drawing->outline->parts.at[box->part].is_critical;
    flp_html(out, "<li><div class=\"box heat%d%s\" title=\"%s\">", caption.heat,
             box->is_outside ? " outside"
             : is_critical   ? " critical"
                             : "",
             caption.tip);
    if (flp_drawing_can_open(drawing, box->part))
        flp_html(out, "<a href=\"#graph-%u\">%s</a>", box->part, caption.name);
    else
        flp_html(out, "<b>%s</b>", caption.name);
    put_lines(out, &caption);
    flp_html(out, " <b class=\"share\">%s</b></div>", caption.share.text);
}

/* Each box comes after those that feed it, as far as cycles allow. */
bool flp_sheet_list(const struct drawing *drawing)
{
    const struct sheet *sheet = drawing->sheet;
    uint32_t *feeders = calloc(sheet->boxes.count + 1, sizeof *feeders); /* not yet listed */
    if (!feeders)
        return false;
    for (size_t i = 0; i < sheet->arrows.count; i++)
        feeders[sheet->arrows.at[i].to] += !sheet->arrows.at[i].leads_back;
    fputs("<ol class=\"stages\">\n", drawing->out);
    for (size_t listed = 0; listed < sheet->boxes.count; listed++) {
        size_t next = 0;
        for (size_t i = 1; i < sheet->boxes.count; i++)
            next = feeders[i] < feeders[next] ? i : next;
        feeders[next] = LISTED;
        put_box(drawing, &sheet->boxes.at[next]);
        for (size_t i = 0; i < sheet->arrows.count; i++) {
            const struct sheet_arrow *arrow = &sheet->arrows.at[i];
            if (arrow->from != next)
                continue;
            feeders[arrow->to] -= !arrow->leads_back && feeders[arrow->to] != LISTED;
            put_arrow(drawing, arrow);
        }
        fputs("</li>\n", drawing->out);
    }
    fputs("</ol>\n", drawing->out);
    free(feeders);
    return true;
}
