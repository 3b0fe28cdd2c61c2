#include "present/tables/result.h"

#include <stdlib.h>

/* A table's widths come from this many rows. A wider cell after them pushes its line out. */
#define ROWS_TO_MEASURE 1000
#define GUTTER 2

/* Spaces are owed until something follows them, so that no line ends in any. */
static void print_cell(const struct flp_result *result, size_t place, const char *text,
                       size_t *owed)
{
    const struct flp_result_column *column = &result->columns.at[place];
    const size_t spare = column->width - FLP_MIN(flp_text_columns(text), column->width);
    *owed += column->has_text ? 0 : spare;
    if (*text) {
        fprintf(result->page->out, "%*s", (int)*owed, "");
        flp_put_text(result->page->out, text, SIZE_MAX);
        *owed = 0;
    }
    *owed += GUTTER + (column->has_text ? spare : 0);
}

static void print_header(const struct flp_result *result)
{
    size_t owed = 0;
    flp_page_style(result->page, FLP_DIM);
    for (size_t i = 0; i < result->columns.count; i++)
        print_cell(result, i, result->columns.at[i].name, &owed);
    flp_page_style(result->page, FLP_PLAIN);
    putc('\n', result->page->out);
}

static void print_held(struct flp_result *result)
{
    if (result->rows <= ROWS_TO_MEASURE)
        print_header(result);
    for (size_t first = 0; first < result->held.count; first += result->columns.count) {
        size_t owed = 0;
        for (size_t i = 0; i < result->columns.count; i++) {
            print_cell(result, i, result->held.at[first + i], &owed);
            free(result->held.at[first + i]);
        }
        putc('\n', result->page->out);
    }
    result->held.count = 0;
}

static bool hold(struct flp_result *result, struct flp_result_column *column,
                 const struct flp_cell *cell)
{
    char **held = flp_array_push(&result->held);
    if (!held)
        return false;
    *held = cell->type == FLP_CELL_NULL   ? strdup("-")
            : cell->type == FLP_CELL_TEXT ? strdup(cell->text)
                                          : strdup(flp_numeral_of(cell).text);
    if (*held && result->rows <= ROWS_TO_MEASURE) {
        const size_t width = flp_text_columns(*held);
        column->width = FLP_MAX(column->width, width);
        column->has_text |= cell->type == FLP_CELL_TEXT;
    }
    return *held != NULL;
}

static bool add_to_table(struct flp_result *result, const struct flp_cell *cells)
{
    for (size_t i = 0; i < result->columns.count; i++)
        if (!hold(result, &result->columns.at[i], &cells[i]))
            return false;
    if (result->rows >= ROWS_TO_MEASURE)
        print_held(result);
    return true;
}

static void add_to_json(struct flp_result *result, const struct flp_cell *cells)
{
    flp_json_open(&result->json, NULL, '{');
    for (size_t i = 0; i < result->columns.count; i++) {
        const char *key = result->columns.at[i].name;
        const struct flp_cell *cell = &cells[i];
        if (cell->type == FLP_CELL_INTEGER || (cell->type == FLP_CELL_REAL && isfinite(cell->real)))
            flp_json_word(&result->json, key, flp_numeral_of(cell).text);
        else
            flp_json_text(&result->json, key, cell->type == FLP_CELL_TEXT ? cell->text : NULL);
    }
    flp_json_close(&result->json, '}');
}

static bool is_taken(const struct flp_result *result, const char *name)
{
    for (size_t i = 0; i < result->columns.count; i++)
        if (strcmp(result->columns.at[i].name, name) == 0)
            return true;
    return false;
}

/* The keys of an object must differ, so in JSON a second "run" becomes "run:2". */
static bool add_column(struct flp_result *result, const char *wanted)
{
    char *name =
        flp_array_reserve(&result->columns, result->columns.count + 1) ? strdup(wanted) : NULL;
    for (size_t n = 2; name && result->form == FLP_RESULT_JSON && is_taken(result, name); n++) {
        free(name);
        if (asprintf(&name, "%s:%zu", wanted, n) < 0)
            return false;
    }
    if (name)
        result->columns.at[result->columns.count++] =
            (struct flp_result_column){ .name = name, .width = flp_text_columns(name) };
    return name != NULL;
}

static void begin_json(struct flp_result *result)
{
    struct flp_json *json = &result->json;
    json->out = result->page->out;
    flp_json_open(json, NULL, '{');
    flp_json_open(json, "columns", '[');
    for (size_t i = 0; i < result->columns.count; i++)
        flp_json_text(json, NULL, result->columns.at[i].name);
    flp_json_close(json, ']');
    flp_json_open(json, "rows", '[');
}

bool flp_result_begin(struct flp_result *result, const struct flp_cell *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!add_column(result, names[i].text))
            return false;
    result->will_print();
    result->csv = flp_csv_for(result->page->out);
    if (result->form == FLP_RESULT_CSV)
        flp_csv_write_row(result->csv, names, count);
    else if (result->form == FLP_RESULT_JSON)
        begin_json(result);
    return true;
}

bool flp_result_add(struct flp_result *result, const struct flp_cell *cells)
{
    result->rows++;
    if (result->form == FLP_RESULT_CSV)
        flp_csv_write_row(result->csv, cells, result->columns.count);
    else if (result->form == FLP_RESULT_JSON)
        add_to_json(result, cells);
    return result->form != FLP_RESULT_TABLE || add_to_table(result, cells);
}

void flp_result_end(struct flp_result *result)
{
    if (result->form == FLP_RESULT_JSON) {
        flp_json_close(&result->json, ']');
        flp_json_close(&result->json, '}');
    } else if (result->form == FLP_RESULT_TABLE && result->rows < ROWS_TO_MEASURE) {
        print_held(result);
    }
}

void flp_result_free(struct flp_result *result)
{
    for (size_t i = 0; i < result->held.count; i++)
        free(result->held.at[i]);
    for (size_t i = 0; i < result->columns.count; i++)
        free(result->columns.at[i].name);
    free(result->held.at);
    free(result->columns.at);
}
