#include "present/tables/schema.h"

#include "base/json_writer.h"
#include "base/text.h"
#include "present/text/table.h"

#include <float.h>
#include <stdlib.h>

#define COLUMN(name, type, description) { #name, FLP_CELL_##type, description },
#define COLUMNS(ID, name, description)                                                             \
    static const struct flp_column_schema name##_columns[] = { COLUMN(                             \
        run, INTEGER, "the run's number, as --run takes it") FLP_##ID##_COLUMNS(COLUMN) };
FLP_TABLES(COLUMNS)

#define TABLE(ID, name, description)                                                               \
    { #name, description, name##_columns, FLP_COUNT(name##_columns) },
const struct flp_table_schema flp_schema[FLP_TABLE_COUNT] = { FLP_TABLES(TABLE) };

const char *flp_cell_type_name(enum flp_cell_type type)
{
    return type == FLP_CELL_INTEGER ? "integer" : type == FLP_CELL_REAL ? "real" : "text";
}

void flp_schema_print(struct flp_page *page)
{
    static const struct flp_table_column titles[] = { { "column", FLP_TEXT },
                                                      { "type", FLP_TEXT },
                                                      { "meaning", FLP_TEXT } };
    for (const struct flp_table_schema *at = flp_schema; at < flp_schema + FLP_TABLE_COUNT; at++) {
        flp_page_gap(page);
        flp_page_say(page, FLP_BOLD, "%s: %s", at->name, at->description);
        struct flp_table table = FLP_TABLE(page, titles);
        for (size_t i = 0; i < at->column_count; i++) {
            flp_table_text(&table, "%s", at->columns[i].name);
            flp_table_text(&table, "%s", flp_cell_type_name(at->columns[i].type));
            flp_table_text(&table, "%s", at->columns[i].description);
        }
        flp_table_print(&table);
    }
}

static void write_table(struct flp_json *json, const struct flp_table_schema *table)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", table->name);
    flp_json_text(json, "description", table->description);
    flp_json_open(json, "columns", '[');
    for (size_t i = 0; i < table->column_count; i++) {
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "name", table->columns[i].name);
        flp_json_text(json, "type", flp_cell_type_name(table->columns[i].type));
        flp_json_text(json, "description", table->columns[i].description);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
    flp_json_close(json, '}');
}

void flp_schema_write_json(FILE *out)
{
    struct flp_json json = { .out = out };
    flp_json_open(&json, NULL, '{');
    flp_json_open(&json, "tables", '[');
    for (size_t i = 0; i < FLP_TABLE_COUNT; i++)
        write_table(&json, &flp_schema[i]);
    flp_json_close(&json, ']');
    flp_json_close(&json, '}');
}

/* snprintf() would take a quarter of an export's time. */
static struct flp_numeral numeral_of_integer(int64_t integer)
{
    struct flp_numeral numeral = { "-" };
    char digits[20];
    size_t count = 0;
    uint64_t rest = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
    do
        digits[sizeof digits - ++count] = (char)('0' + rest % 10);
    while (rest /= 10);
    memcpy(numeral.text + (integer < 0), digits + sizeof digits - count, count);
    return numeral;
}

struct flp_numeral flp_numeral_of(const struct flp_cell *number)
{
    if (number->type == FLP_CELL_INTEGER)
        return numeral_of_integer(number->integer);
    struct flp_numeral numeral;
    int digits = DBL_DIG;
    do
        snprintf(numeral.text, sizeof numeral.text, "%.*g", digits, number->real);
    while (digits++ < DBL_DECIMAL_DIG && strtod(numeral.text, NULL) != number->real);
    return numeral;
}

const char *flp_mend_text(const char *text, struct flp_buffer *room)
{
    struct flp_bytes rest = { (const uint8_t *)text, strlen(text) };
    size_t valid = flp_text_valid_size(rest);
    if (valid == rest.size)
        return text;
    for (room->size = 0; valid < rest.size; valid = flp_text_valid_size(rest)) {
        flp_put_bytes(room, (struct flp_bytes){ rest.data, valid });
        flp_put_bytes(room, flp_bytes_of(u8"\ufffd"));
        rest = (struct flp_bytes){ rest.data + valid + 1, rest.size - valid - 1 };
    }
    flp_put_bytes(room, (struct flp_bytes){ rest.data, rest.size + 1 });
    return room->failed ? NULL : (const char *)room->data;
}
