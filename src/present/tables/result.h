/* The rows of a query, printed as they come. The stream's owner checks it for errors. */
#ifndef FLP_PRESENT_TABLES_RESULT_H
#define FLP_PRESENT_TABLES_RESULT_H

#include "base/array.h"
#include "base/json_writer.h"
#include "present/tables/csv.h"

enum flp_result_form { FLP_RESULT_TABLE, FLP_RESULT_CSV, FLP_RESULT_JSON };

struct flp_result_column {
    char *name;
    size_t width;
    bool has_text; /* so it is set left */
};

/* Zero all but the first three. The functions fail only for want of memory. */
struct flp_result {
    struct flp_page *page;
    enum flp_result_form form;
    void (*will_print)(void); /* is called once, before anything is printed */
    FLP_ARRAY(struct flp_result_column) columns;
    FLP_ARRAY(char *) held; /* a table's cells, until the widths are chosen */
    uint64_t rows;
    struct flp_csv csv;
    struct flp_json json;
};

/* Text is well-formed UTF-8. */
bool flp_result_begin(struct flp_result *result, const struct flp_cell *names, size_t count);
bool flp_result_add(struct flp_result *result, const struct flp_cell *cells);
void flp_result_end(struct flp_result *result);

void flp_result_free(struct flp_result *result);

#endif
