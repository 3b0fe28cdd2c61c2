#include "live/top/lines.h"

#include "base/text.h"
#include "present/text/page.h"

/* In quotes if it would not be one word otherwise. */
static void put_name(FILE *out, const char *name)
{
    const bool needs_quotes = !*name || strpbrk(name, " \"\\=");
    if (needs_quotes)
        putc('"', out);
    while (*name) {
        char character[8] = "";
        const char *start = name;
        flp_text_next(&name);
        memcpy(character, start, (size_t)(name - start));
        if (*start == '"' || *start == '\\')
            putc('\\', out);
        flp_put_text(out, character, SIZE_MAX);
    }
    if (needs_quotes)
        putc('"', out);
}

static void put_figure(FILE *out, const struct flp_pane_column *column, double figure)
{
    const struct flp_shown shown = flp_pane_show(column->unit, figure);
    fprintf(out, " %s=", column->title);
    for (const char *at = shown.text; *at; at++)
        if (*at != ' ' && *at != ',')
            putc(*at, out);
}

static void put_row(FILE *out, enum flp_pane_kind kind, const struct flp_pane_row *row)
{
    const struct flp_pane_layout *layout = &flp_pane_layouts[kind];
    fprintf(out, "%s ", layout->title);
    put_name(out, row->name);
    if (layout->partner) {
        fprintf(out, " %s=", layout->partner);
        put_name(out, row->partner);
    }
    for (size_t i = 0; i < flp_pane_figure_count(kind); i++)
        put_figure(out, &layout->figures[i], row->figures[i]);
    if (row->remark)
        fprintf(out, " %s", row->remark);
    putc('\n', out);
}

bool flp_top_print_lines(FILE *out, const struct flp_panes *panes)
{
    char *verdict = flp_panes_verdict(panes, SIZE_MAX), *rest = verdict, clock[16] = "";
    if (!verdict)
        return false;
    const time_t now = time(NULL);
    struct tm date;
    if (localtime_r(&now, &date))
        strftime(clock, sizeof clock, "%T", &date);
    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        fprintf(out, "%s verdict %s\n", clock, line);
    free(verdict);
    for (enum flp_pane_kind kind = 0; kind < FLP_PANES; kind++)
        for (size_t i = 0; i < panes->at[kind].rows.count; i++) {
            fprintf(out, "%s ", clock);
            put_row(out, kind, &panes->at[kind].rows.at[i]);
        }
    return true;
}
