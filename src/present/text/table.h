/* A table that fits its page: it leaves out optional columns, then shortens text. */
#ifndef FLP_PRESENT_TEXT_TABLE_H
#define FLP_PRESENT_TEXT_TABLE_H

#include "base/array.h"
#include "base/units.h"
#include "present/text/page.h"

#define FLP_TABLE_MAX_COLUMNS 16

enum flp_column_flag {
    FLP_TEXT = 1,     /* set left and may be shortened; other columns are figures */
    FLP_OPTIONAL = 2, /* left out on a narrow page, the last first */
    FLP_IF_KNOWN = 4, /* left out if every cell is "-" or empty */
    FLP_DRAWN = 8,    /* on a page of HTML its cells are markup, so they hold no text of a user's */
};

struct flp_table_column {
    const char *title;
    unsigned flags; /* enum flp_column_flag */
};

struct flp_table {
    struct flp_page *page;
    const struct flp_table_column *columns;
    size_t column_count;
    FLP_ARRAY(char *) cells; /* row by row */
    bool is_in_order; /* the order of its rows means something, so a reader may not sort them */
    size_t admitted, left_out; /* rows, by flp_table_admits() */
};

/* It does not compile with too many columns. */
#define FLP_TABLE(on, list)                                                                        \
    ((struct flp_table){                                                                           \
        .page = (on),                                                                              \
        .columns = (list),                                                                         \
        .column_count =                                                                            \
            sizeof(char[FLP_COUNT(list) <= FLP_TABLE_MAX_COLUMNS ? (int)FLP_COUNT(list) : -1]) })

/* Asks for one more row, of `most` in all. One that is refused is counted as left out. */
bool flp_table_admits(struct flp_table *table, size_t most);

void flp_table_text(struct flp_table *table, const char *format, ...) FLP_PRINTF(2, 3);
void flp_table_figure(struct flp_table *table, struct flp_shown figure);

static inline void flp_table_ns(struct flp_table *table, int64_t ns)
{
    flp_table_figure(table, flp_show_ns(ns));
}

static inline void flp_table_count(struct flp_table *table, uint64_t count)
{
    flp_table_figure(table, flp_show_count(count));
}

/* A cell of HTML with a bar in that CSS class. Its ends are shares of the cell's width. */
void flp_table_bar(struct flp_table *table, const char *style, double start, double end);

/* Prints the table, unless it has no rows, says how many only --all would show, and frees it. */
void flp_table_print(struct flp_table *table);

#endif
