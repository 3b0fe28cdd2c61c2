#include "present/table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define GUTTER 2
#define MAX_TEXT_WIDTH 100
#define COMFORTABLE_TEXT_WIDTH 20
#define MIN_TEXT_WIDTH 6

/* A column that is left out has width 0. */
typedef size_t widths_t[FLP_TABLE_MAX_COLUMNS];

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

static void shorten_text(const struct flp_table *table, widths_t widths, size_t floor)
{
    for (size_t limit = MAX_TEXT_WIDTH; limit >= floor && !fits(table, widths); limit--)
        for (size_t i = 0; i < table->column_count; i++)
            if (table->columns[i].flags & FLP_TEXT)
                widths[i] = FLP_MIN(widths[i], limit);
}

static void choose_widths(const struct flp_table *table, widths_t widths)
{
    for (size_t i = 0; i < table->column_count; i++)
        widths[i] = natural_width(table, i);
    shorten_text(table, widths, COMFORTABLE_TEXT_WIDTH);
    for (size_t i = table->column_count; i-- > 0 && !fits(table, widths);)
        if (table->columns[i].flags & FLP_OPTIONAL)
            widths[i] = 0;
    shorten_text(table, widths, MIN_TEXT_WIDTH);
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

void flp_table_print(struct flp_table *table)
{
    if (table->cells.count && !table->page->failed)
        print_rows(table);
    for (size_t i = 0; i < table->cells.count; i++)
        free(table->cells.at[i]);
    free(table->cells.at);
}

void flp_table_print_some(struct flp_table *table, size_t left_out)
{
    struct flp_page *page = table->page;
    flp_table_print(table);
    if (left_out)
        flp_page_say(page, FLP_DIM, "and %s more; --all lists them", flp_show_count(left_out).text);
}
