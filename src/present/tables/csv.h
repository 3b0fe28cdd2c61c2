/* Rows as CSV that a spreadsheet takes for data, and from which any reader gets the values back.
 * An empty field is NULL. Text that is empty, or begins like a formula or with an apostrophe, gets
 * an apostrophe in front. The stream's owner checks it for errors. */
#ifndef FLP_PRESENT_TABLES_CSV_H
#define FLP_PRESENT_TABLES_CSV_H

#include "present/tables/schema.h"

struct flp_csv {
    FILE *out;
    bool is_terminal; /* so control characters come out as escapes */
};

struct flp_csv flp_csv_for(FILE *out);
void flp_csv_write_row(struct flp_csv csv, const struct flp_cell *cells, size_t count);
void flp_csv_write_header(struct flp_csv csv, enum flp_table_id table);

#endif
