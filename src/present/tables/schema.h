/* A trace as tables: their columns, their rows, and what takes those. */
#ifndef FLP_PRESENT_TABLES_SCHEMA_H
#define FLP_PRESENT_TABLES_SCHEMA_H

#include "base/bytes.h"
#include "base/error.h"
#include "present/tables/columns.h"
#include "present/text/page.h"

#include <math.h>

enum flp_cell_type {
    FLP_CELL_NULL,
    FLP_CELL_INTEGER,
    FLP_CELL_REAL,
    FLP_CELL_TEXT,
    /* Ids in the catalog, which become text once the run has been read. No sink sees these. */
    FLP_CELL_LABEL,
    FLP_CELL_THREAD,
    FLP_CELL_PROCESS,
};

/* A zeroed one is NULL. */
struct flp_cell {
    enum flp_cell_type type;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

#define FLP_TABLE_ID(ID, name, description) FLP_TABLE_##ID,
enum flp_table_id { FLP_TABLES(FLP_TABLE_ID) FLP_TABLE_COUNT };

/* A bit for each table. */
typedef unsigned flp_table_set;
#define FLP_ALL_TABLES ((1U << FLP_TABLE_COUNT) - 1)

static inline bool flp_tables_have(flp_table_set tables, enum flp_table_id table)
{
    return tables >> table & 1;
}

#define FLP_CELL_MEMBER(name, type, description) struct flp_cell name;
/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared. */
#define FLP_ROW_MEMBER(ID, name, description)                                                      \
    struct {                                                                                       \
        struct flp_cell run;                                                                       \
        FLP_##ID##_COLUMNS(FLP_CELL_MEMBER)                                                        \
    } name;
/* NOLINTEND(bugprone-macro-parentheses) */
#define FLP_MAX_COLUMNS (sizeof(union { FLP_TABLES(FLP_ROW_MEMBER) }) / sizeof(struct flp_cell))

/* It is filled by name, and read by place. */
union flp_row {
    FLP_TABLES(FLP_ROW_MEMBER)
    struct flp_cell cells[FLP_MAX_COLUMNS];
};

struct flp_column_schema {
    const char *name;
    enum flp_cell_type type;
    const char *description;
};

extern const struct flp_table_schema {
    const char *name, *description;
    const struct flp_column_schema *columns;
    size_t column_count;
} flp_schema[FLP_TABLE_COUNT];

/* Embed it as the first member. Text is well-formed UTF-8, and lasts only for the call. */
struct flp_row_sink {
    enum flp_status (*take)(struct flp_row_sink *self, enum flp_table_id table,
                            const struct flp_cell *cells, struct flp_error *err);
};

/* "integer", "real" or "text". */
const char *flp_cell_type_name(enum flp_cell_type type);

void flp_schema_print(struct flp_page *page);
void flp_schema_write_json(FILE *out);

/* Room for any number, as the shortest text that reads back the same. */
struct flp_numeral {
    char text[32];
};
struct flp_numeral flp_numeral_of(const struct flp_cell *number);

/* The text itself or, in `room`, a copy with U+FFFD for each malformed byte. NULL for want of
 * memory. */
const char *flp_mend_text(const char *text, struct flp_buffer *room);

static inline struct flp_cell flp_integer_cell(int64_t integer)
{
    return (struct flp_cell){ FLP_CELL_INTEGER, .integer = integer };
}

/* The rest are NULL for what is unknown, saturated, zero, not finite, or NULL. */

static inline struct flp_cell flp_figure_cell(int64_t figure)
{
    return figure == FLP_UNKNOWN ? (struct flp_cell){ 0 } : flp_integer_cell(figure);
}

static inline struct flp_cell flp_sum_cell(uint64_t sum)
{
    return sum > INT64_MAX ? (struct flp_cell){ 0 } : flp_integer_cell((int64_t)sum);
}

/* It keeps all 64 bits, so the upper half of the ids is negative. */
static inline struct flp_cell flp_id_cell(uint64_t id)
{
    return id ? flp_integer_cell((int64_t)id) : (struct flp_cell){ 0 };
}

static inline struct flp_cell flp_real_cell(double real)
{
    return (struct flp_cell){ isfinite(real) ? FLP_CELL_REAL : FLP_CELL_NULL, .real = real };
}

static inline struct flp_cell flp_text_cell(const char *text)
{
    return (struct flp_cell){ text ? FLP_CELL_TEXT : FLP_CELL_NULL, .text = text };
}

static inline struct flp_cell flp_label_cell(uint32_t name)
{
    return (struct flp_cell){ name ? FLP_CELL_LABEL : FLP_CELL_NULL, .integer = name };
}

#endif
