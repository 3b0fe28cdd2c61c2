#include "present/text/table.h"

#include "present/html/markup.h"
#include "present/text/markdown.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define GUTTER 2
#define MAX_TEXT_WIDTH 100
#define COMFORTABLE_TEXT_WIDTH 20
#define MIN_TEXT_WIDTH 6
#define MAX_ROWS_COMPARED 32

/* A column that is left out has width 0. */
typedef size_t widths_t[FLP_TABLE_MAX_COLUMNS];

bool flp_table_admits(struct flp_table *table, size_t most)
{
    const bool has_room = table->admitted < most;
    ++*(has_room ? &table->admitted : &table->left_out);
    return has_room;
}

void flp_table_text(struct flp_table *table, const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&text, format, args);
    va_end(args);
    char **cell = length >= 0 ? flp_array_push(&table->cells) : NULL;
    if (cell)
        *cell = text;
    else if (length >= 0)
        free(text);
    table->page->failed |= !cell;
}

void flp_table_figure(struct flp_table *table, struct flp_shown figure)
{
    flp_table_text(table, "%s", figure.text);
}

void flp_table_bar(struct flp_table *table, const char *style, double start, double end)
{
    flp_table_text(
        table,
        "<span class=\"track\"><i class=\"%s\" style=\"left:%.2f%%;width:%.2f%%\"></i></span>",
        style, 100 * fmax(start, 0), 100 * fmax(end - start, 0));
}

static size_t natural_width(const struct flp_table *table, size_t column)
{
    size_t width = flp_text_columns(table->columns[column].title);
    bool any_known = false;
    for (size_t i = column; i < table->cells.count; i += table->column_count) {
        const size_t columns = flp_text_columns(table->cells.at[i]);
        width = FLP_MAX(width, columns);
        any_known |= columns > 0 && strcmp(table->cells.at[i], "-") != 0;
    }
    const bool wanted = any_known || !(table->columns[column].flags & FLP_IF_KNOWN);
    return wanted ? FLP_MIN(width, MAX_TEXT_WIDTH) : 0;
}

static bool fits(const struct flp_table *table, const widths_t widths)
{
    size_t total = 0;
    for (size_t i = 0; i < table->column_count; i++)
        total += widths[i] ? widths[i] + GUTTER : 0;
    return total <= GUTTER || total - GUTTER <= table->page->width;
}

static bool blurs_names(const struct flp_table *table, size_t column, size_t width)
{
    char *const *cells = table->cells.at;
    const size_t step = table->column_count;
    const size_t end = FLP_MIN(table->cells.count, MAX_ROWS_COMPARED * step);
    for (size_t i = column; i < end; i += step)
        for (size_t k = column; k < i; k += step)
            if (flp_cut_texts_look_alike(cells[i], cells[k], width))
                return true;
    return false;
}

/* Names that are told apart are worth more than an optional column, up to a share of the page. */
static size_t comfortable_width(const struct flp_table *table, size_t column)
{
    size_t width = COMFORTABLE_TEXT_WIDTH;
    while (width < table->page->width * 2 / 5 && blurs_names(table, column, width))
        width++;
    return width;
}

static void shorten_text(const struct flp_table *table, widths_t widths, bool in_comfort)
{
    widths_t floors = { 0 };
    for (size_t i = 0; in_comfort && i < table->column_count; i++)
        floors[i] = table->columns[i].flags & FLP_TEXT ? comfortable_width(table, i) : 0;
    for (size_t limit = MAX_TEXT_WIDTH; limit >= MIN_TEXT_WIDTH && !fits(table, widths); limit--)
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].flags & FLP_TEXT)
                widths[i] = FLP_MIN(widths[i], FLP_MAX(limit, floors[i]));
}

static void choose_widths(const struct flp_table *table, widths_t widths)
{
    widths_t least = { 0 };
    for (size_t i = 0; i < table->column_count; i++)
        least[i] = widths[i] = natural_width(table, i);
    shorten_text(table, least, true);
    for (size_t i = table->column_count; i-- > 0 && !fits(table, least);)
        if (table->columns[i].flags & FLP_OPTIONAL)
            least[i] = widths[i] = 0;
    shorten_text(table, widths, true);
    shorten_text(table, widths, false);
}

/* Spaces are owed until something follows them, so that no line ends in any. */
static void print_row(const struct flp_table *table, const widths_t widths,
                      const char *const *cells)
{
    FILE *out = table->page->out;
    size_t owed = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (widths[i] == 0)
            continue;
        const size_t columns = flp_text_columns(cells[i]);
        const size_t indent =
            table->columns[i].flags & FLP_TEXT ? 0 : widths[i] - FLP_MIN(columns, widths[i]);
        size_t filled = 0;
        if (columns) {
            fprintf(out, "%*s", (int)(owed + indent), "");
            filled = indent + flp_put_text(out, cells[i], widths[i]);
            owed = 0;
        }
        owed += widths[i] - FLP_MIN(filled, widths[i]) + GUTTER;
    }
}

static void print_rows(const struct flp_table *table)
{
    widths_t widths = { 0 };
    const char *titles[FLP_TABLE_MAX_COLUMNS];
    choose_widths(table, widths);
    for (size_t i = 0; i < table->column_count; i++)
        titles[i] = table->columns[i].title;
    flp_page_gap(table->page);
    flp_page_style(table->page, FLP_DIM);
    print_row(table, widths, titles);
    flp_page_style(table->page, FLP_PLAIN);
    putc('\n', table->page->out);
    for (size_t i = 0; i + table->column_count <= table->cells.count; i += table->column_count) {
        print_row(table, widths, (const char *const *)table->cells.at + i);
        putc('\n', table->page->out);
    }
    table->page->has_content = true;
}

static void put_html_cell(FILE *out, const char *tag, unsigned flags, const char *text)
{
    fprintf(out, "<%s%s>", tag,
            flags & FLP_DRAWN  ? " class=\"text drawn\""
            : flags & FLP_TEXT ? " class=\"text\""
                               : "");
    if (flags & FLP_DRAWN)
        fputs(text, out);
    else
        flp_html_name(out, text, strlen(text));
}

static void put_html_rows(const struct flp_table *table)
{
    FILE *out = table->page->out;
    bool is_shown[FLP_TABLE_MAX_COLUMNS];
    fprintf(out, "<div class=\"table\"><table%s><thead><tr>",
            table->is_in_order ? " class=\"in-order\"" : "");
    for (size_t i = 0; i < table->column_count; i++)
        if ((is_shown[i] = natural_width(table, i) > 0))
            put_html_cell(out, "th", table->columns[i].flags, table->columns[i].title);
    fputs("<tbody>", out);
    for (size_t row = 0; row + table->column_count <= table->cells.count;
         row += table->column_count) {
        fputs(row ? "</tr>\n<tr>" : "<tr>", out);
        for (size_t i = 0; i < table->column_count; i++)
            if (is_shown[i])
                put_html_cell(out, "td", table->columns[i].flags, table->cells.at[row + i]);
    }
    fputs("</table></div>\n", out);
}

static void print_markdown_row(const struct flp_table *table, const widths_t widths,
                               const char *const *cells)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (widths[i])
            flp_markdown_cell(table->page, cells[i]);
    fputs("|\n", table->page->out);
}

static void print_markdown(const struct flp_table *table)
{
    widths_t widths = { 0 };
    const char *titles[FLP_TABLE_MAX_COLUMNS];
    for (size_t i = 0; i < table->column_count; i++) {
        widths[i] = natural_width(table, i);
        titles[i] = table->columns[i].title;
    }
    flp_page_gap(table->page);
    print_markdown_row(table, widths, titles);
    for (size_t i = 0; i < table->column_count; i++)
        if (widths[i])
            fputs(table->columns[i].flags & FLP_TEXT ? "|---" : "|--:", table->page->out);
    fputs("|\n", table->page->out);
    for (size_t i = 0; i + table->column_count <= table->cells.count; i += table->column_count)
        print_markdown_row(table, widths, (const char *const *)table->cells.at + i);
    table->page->has_content = true;
}

void flp_table_print(struct flp_table *table)
{
    if (table->cells.count && !table->page->failed)
        (table->page->is_html       ? put_html_rows
         : table->page->is_markdown ? print_markdown
                                    : print_rows)(table);
    for (size_t i = 0; i < table->cells.count; i++)
        free(table->cells.at[i]);
    free(table->cells.at);
    if (table->left_out)
        flp_page_say(table->page, FLP_DIM, "and %s more; --all lists them",
                     flp_show_count(table->left_out).text);
}
