/* The pipeline as a graph: an overview, and a sheet for each group, of which a link shows one. */
#include "present/html/graph/drawing.h"
#include "present/html/graph/layout.h"
#include "present/html/sections.h"

#define MAX_SHEETS 100

struct atlas {
    struct outline outline;
    struct sheet sheets[MAX_SHEETS];
    size_t count;
};

static bool make_sheets(struct atlas *atlas)
{
    const struct outline *outline = &atlas->outline;
    for (uint32_t i = 0; i < outline->parts.count && atlas->count < MAX_SHEETS; i++) {
        if (outline->parts.at[i].place || outline->parts.at[i].is_dissolved)
            continue;
        struct sheet *sheet = &atlas->sheets[atlas->count++];
        if (!flp_sheet_make(sheet, outline, i))
            return false;
        flp_sheet_measure(sheet, outline);
    }
    return true;
}

static void put_heats(FILE *out, const struct outline *outline)
{
    fputs("<li class=\"heats\">", out);
    if (outline->path)
        flp_html(out, "<b>Share of latency</b> from %s to %s",
                 flp_view_label(outline->view, outline->path->source),
                 flp_view_label(outline->view, outline->path->sink));
    else
        fputs("<b>Share of self time</b>", out);
    for (int heat = 1; heat < CAPTION_HEATS; heat++)
        flp_html(out, " <span><i class=\"heat%d\"></i>%s+</span>", heat,
                 flp_show_percent(flp_caption_heats[heat]).text);
}

static void put_legend(FILE *out, const struct outline *outline, bool is_laid_out)
{
    bool has_idle = false, has_back = false;
    for (size_t i = 0; is_laid_out && i < outline->wiring->wires.count; i++) {
        has_idle |= outline->wiring->wires.at[i].count == 0;
        has_back |= outline->wiring->wires.at[i].leads_back;
    }
    fputs("<ul class=\"legend\">", out);
    if (outline->whole_ns)
        put_heats(out, outline);
    if (outline->has_critical_path)
        fputs("<li><i class=\"route\"></i><b>Critical path</b> of its slowest item", out);
    if (has_idle)
        fputs("<li><i class=\"route idle\"></i>no item seen", out);
    if (has_back)
        fputs("<li><i class=\"route back\"></i>back edge", out);
    fputs("</ul>\n", out);
}

/* The groups that lead to this one, from the outermost. */
static void put_trail(FILE *out, const struct outline *outline, uint32_t group)
{
    fputs("<p class=\"trail\"><a href=\"#graph\">Overview</a>", out);
    for (uint32_t shown = 0; shown != group;) {
        uint32_t next = group;
        while (outline->parts.at[next].parent != shown)
            next = outline->parts.at[next].parent;
        shown = next;
        const struct caption caption = flp_caption_of_part(outline, shown, true);
        if (shown == group)
            flp_html(out, " › <b>%s</b>", caption.name);
        else
            flp_html(out, " › <a href=\"#graph-%u\">%s</a>", shown, caption.name);
    }
    fputs("</p>\n", out);
}

static void put_sheet(struct flp_page *page, const struct atlas *atlas, const struct sheet *sheet,
                      bool is_laid_out)
{
    const struct drawing drawing = { page->out, &atlas->outline, sheet,
                                     atlas->sheets[atlas->count - 1].group };
    flp_html(page->out, "<div class=\"%s\" id=\"graph-%u\">", sheet->group ? "sheet" : "overview",
             sheet->group);
    if (sheet->group)
        put_trail(page->out, &atlas->outline, sheet->group);
    if (is_laid_out)
        flp_sheet_draw(&drawing);
    else
        page->failed |= !flp_sheet_list(&drawing);
    if (sheet->boxes_left_out || sheet->wires_left_out)
        flp_page_say(page, FLP_DIM, "Left out for want of room: %zu stage%s and %zu link%s.",
                     sheet->boxes_left_out, flp_plural(sheet->boxes_left_out),
                     sheet->wires_left_out, flp_plural(sheet->wires_left_out));
    fputs("</div>\n", page->out);
}

static void put_notes(struct flp_page *page, const struct atlas *atlas)
{
    const struct flp_wiring *wiring = atlas->outline.wiring;
    flp_page_say(page, FLP_DIM, "A stage shows the mean self time of a call.%s%s",
                 wiring->is_pipeline
                     ? " An arrow shows the rate of items, and its fullest queue's mean depth."
                     : "",
                 atlas->count > 1 ? " Click a group to open it." : "");
    if (wiring->left_out)
        flp_page_say(page, FLP_DIM,
                     "Not shown: %zu short or unlinked stage%s that handled no items.",
                     wiring->left_out, flp_plural(wiring->left_out));
    if (wiring->is_partial)
        flp_page_say(page, FLP_WARNING,
                     "The graph grew too large, so its links are those of the start of the trace.");
}

static void put_atlas(struct flp_page *page, struct atlas *atlas, flp_graphviz *graphviz)
{
    struct flp_error err;
    const enum flp_status status = flp_sheets_lay_out(atlas->sheets, atlas->count, graphviz, &err);
    const bool is_laid_out = status == FLP_OK;
    page->failed |= status == FLP_ERR_MEMORY;
    put_legend(page->out, &atlas->outline, is_laid_out);
    for (size_t i = 0; i < atlas->count; i++)
        put_sheet(page, atlas, &atlas->sheets[i], is_laid_out);
    put_notes(page, atlas);
    if (!is_laid_out)
        flp_page_say(page, FLP_WARNING, "This is a list in place of a drawing: %s.", err.message);
}

static void write_graph(struct flp_page *page, const struct flp_report_input *input)
{
    struct atlas atlas = { 0 };
    if (flp_outline_make(&atlas.outline, page, input) && make_sheets(&atlas))
        put_atlas(page, &atlas, input->graphviz);
    else
        page->failed = true;
    for (size_t i = 0; i < atlas.count; i++)
        flp_sheet_free(&atlas.sheets[i]);
    flp_outline_free(&atlas.outline);
}

static bool has_wires(const struct flp_report_input *input)
{
    return input->report->wiring.wires.count > 0 && !flp_report_is_of_resources(input->report);
}

const struct flp_report_section flp_graph_section = { { "graph", "Graph" },
                                                      has_wires,
                                                      write_graph };
