/* A table that fits its page: it leaves out optional columns, then shortens text. */
#ifndef FLP_PRESENT_TABLE_H
#define FLP_PRESENT_TABLE_H

#include "base/array.h"
#include "base/units.h"
#include "present/page.h"

#define FLP_TABLE_MAX_COLUMNS 16

enum flp_column_flag {
    FLP_TEXT = 1,     /* set left and may be shortened; other columns are figures */
    FLP_OPTIONAL = 2, /* left out on a narrow page, the last first */
    FLP_IF_KNOWN = 4, /* left out if every cell is "-" or empty */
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
};

/* It does not compile with too many columns. */
#define FLP_TABLE(page, columns)                                                                   \
    ((struct flp_table){                                                                           \
        page,                                                                                      \
        columns,                                                                                   \
        sizeof(char[FLP_COUNT(columns) <= FLP_TABLE_MAX_COLUMNS ? (int)FLP_COUNT(columns) : -1]),  \
        { 0 } })

void flp_table_text(struct flp_table *table, const char *format, ...) FLP_PRINTF(2, 3);
void flp_table_figure(struct flp_table *table, struct flp_shown figure);

static inline void flp_table_ns(struct flp_table *table, int64_t ns)
{
    flp_table_figure(table, flp_show_ns(ns));
}

/* Prints the table, unless it has no rows, and frees it. */
void flp_table_print(struct flp_table *table);

/* The same, and then says how many rows only --all would show. */
void flp_table_print_some(struct flp_table *table, size_t left_out);

#endif
