/* The page for browsers: what `top` shows, in the style of a report. Its script fetches it anew. */
#include "live/pages.h"
#include "live/panes.h"
#include "present/html/document.h"
#include "present/text/table.h"

#define MAX_ROWS 256
#define TREND_HEIGHT 20

static const struct flp_section sections[1 + FLP_PANES] = {
    { "verdict", "Now" },
    [1 + FLP_PANE_SOURCES] = { "sources", "Sources" },
    [1 + FLP_PANE_PATHS] = { "paths", "Paths" },
    [1 + FLP_PANE_STAGES] = { "stages", "Stages" },
    [1 + FLP_PANE_QUEUES] = { "queues", "Queues" },
    [1 + FLP_PANE_DROPS] = { "drops", "Drops" },
    [1 + FLP_PANE_MODELS] = { "models", "Models" },
    [1 + FLP_PANE_FEEDS] = { "feeds", "Feeds" },
    [1 + FLP_PANE_GPUS] = { "gpus", "GPUs" },
};

static void add_trend(struct flp_table *table, const struct flp_pane_row *row)
{
    double top = row->full_scale;
    for (size_t i = 0; i < FLP_HISTORY_POINTS; i++)
        top = fmax(top, (double)row->trend[i]);
    char path[FLP_HISTORY_POINTS * sizeof "M59.5 20v-20.0"] = "", *end = path;
    for (size_t i = 0; i < FLP_HISTORY_POINTS; i++)
        if (isfinite(row->trend[i]))
            end += sprintf(end, "M%zu.5 %dv-%.1f", i, TREND_HEIGHT,
                           fmax(TREND_HEIGHT * (double)row->trend[i] / top, 0.5));
    flp_table_text(table,
                   "<svg class=\"trend%s\" viewBox=\"0 0 %d %d\" "
                   "preserveAspectRatio=\"none\"><path d=\"%s\"/></svg>",
                   row->is_alarming ? " alarm" : "", FLP_HISTORY_POINTS, TREND_HEIGHT, path);
}

static void add_row(struct flp_table *table, enum flp_pane_kind kind,
                    const struct flp_pane_row *row)
{
    flp_table_text(table, "%s", row->name);
    flp_table_text(table, "%s", row->partner ? row->partner : "");
    for (size_t i = 0; i < flp_pane_figure_count(kind); i++)
        flp_table_figure(table,
                         flp_pane_show(flp_pane_layouts[kind].figures[i].unit, row->figures[i]));
    /* A GPU's history is kept by `top` itself. */
    if (kind == FLP_PANE_GPUS)
        flp_table_text(table, "%s", "");
    else
        add_trend(table, row);
    flp_table_text(table, "<span class=\"remark%s\">%s</span>", row->is_alarming ? " alarm" : "",
                   row->remark ? row->remark : "");
}

static void put_pane(struct flp_page *page, enum flp_pane_kind kind, const struct flp_pane *pane)
{
    const struct flp_pane_layout *layout = &flp_pane_layouts[kind];
    struct flp_table_column columns[FLP_PANE_FIGURES + 4] = {
        { layout->title, FLP_TEXT },
        { layout->partner ? layout->partner : "", FLP_TEXT | FLP_IF_KNOWN },
    };
    struct flp_table table = { .page = page, .columns = columns, .column_count = 2 };
    for (size_t i = 0; i < flp_pane_figure_count(kind); i++)
        columns[table.column_count++] = (struct flp_table_column){ layout->figures[i].title, 0 };
    columns[table.column_count++] =
        (struct flp_table_column){ layout->trend, FLP_DRAWN | FLP_IF_KNOWN };
    columns[table.column_count++] = (struct flp_table_column){ "", FLP_DRAWN };
    for (size_t i = 0; i < FLP_MIN(pane->rows.count, MAX_ROWS); i++)
        add_row(&table, kind, &pane->rows.at[i]);
    flp_section_open(page, &sections[1 + kind]);
    flp_table_print(&table);
    if (pane->rows.count > MAX_ROWS)
        flp_page_say(page, FLP_DIM, "`/api/v1/metrics` has %zu more.", pane->rows.count - MAX_ROWS);
    flp_section_close(page);
}

static void put_verdict(struct flp_page *page, const struct flp_snapshot *snapshot)
{
    flp_section_open(page, &sections[0]);
    flp_panes_say_verdict(page, snapshot);
    flp_html(page->out,
             "<div class=\"dim\">Over the last %s; up for %s. Also as <a "
             "href=\"api/v1/metrics\">JSON</a> and for <a href=\"metrics\">Prometheus</a>.</div>",
             flp_show_ns(snapshot->window_ns).text, flp_show_ns(snapshot->uptime_ns).text);
    flp_section_close(page);
}

bool flp_write_dashboard(FILE *out, const struct flp_page_input *input)
{
    static const struct flp_document document = { .title = "live",
                                                  .script = "live.js",
                                                  .is_served = true };
    struct flp_page page = flp_html_page(out);
    struct flp_panes panes;
    flp_panes_init(&panes);
    page.failed = !flp_panes_fill(&panes, input->snapshot);
    flp_document_open(&page, &document);
    put_verdict(&page, input->snapshot);
    for (enum flp_pane_kind kind = 0; kind < FLP_PANES; kind++)
        if (panes.at[kind].rows.count)
            put_pane(&page, kind, &panes.at[kind]);
    flp_document_close(&page, &document);
    flp_panes_free(&panes);
    return !page.failed;
}
