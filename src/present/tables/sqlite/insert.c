/* Fills the tables, several rows to a statement. */
#include "present/tables/sqlite/connection.h"

static int prepare_insert(sqlite3 *connection, const struct flp_table_schema *table,
                          struct flp_row_batch *batch)
{
    sqlite3_str *text = sqlite3_str_new(connection);
    /* "or fail" spares SQLite a journal by which to undo the statement. */
    sqlite3_str_appendf(text, "insert or fail into %s values ", table->name);
    for (size_t row = 0; row < batch->rows; row++) {
        sqlite3_str_appendall(text, row ? ", (?" : "(?");
        for (size_t i = 1; i < table->column_count; i++)
            sqlite3_str_appendall(text, ", ?");
        sqlite3_str_appendall(text, ")");
    }
    char *insert = sqlite3_str_finish(text);
    if (!insert)
        return SQLITE_NOMEM;
    sqlite3_finalize(batch->insert);
    const int code = sqlite3_prepare_v2(connection, insert, -1, &batch->insert, NULL);
    sqlite3_free(insert);
    batch->rows_of_insert = batch->rows;
    return code;
}

/* Moves `*texts` past the cell's, if it has any. */
static int bind_cell(sqlite3_stmt *insert, int place, const struct flp_cell *cell,
                     const char **texts)
{
    const char *text = *texts;
    switch (cell->type) {
    case FLP_CELL_INTEGER:
        return sqlite3_bind_int64(insert, place, cell->integer);
    case FLP_CELL_REAL:
        return sqlite3_bind_double(insert, place, cell->real);
    case FLP_CELL_TEXT:
        *texts += cell->integer + 1;
        return sqlite3_bind_text64(insert, place, text, (uint64_t)cell->integer, SQLITE_STATIC,
                                   SQLITE_UTF8);
    default:
        return sqlite3_bind_null(insert, place);
    }
}

int flp_database_insert_held(struct flp_database *database, enum flp_table_id table)
{
    struct flp_row_batch *batch = &database->batches[table];
    if (batch->rows == 0)
        return SQLITE_OK;
    int code = batch->texts.failed ? SQLITE_NOMEM : SQLITE_OK;
    if (code == SQLITE_OK && batch->rows != batch->rows_of_insert)
        code = prepare_insert(database->connection, &flp_schema[table], batch);
    const char *texts = (const char *)batch->texts.data;
    for (size_t i = 0; code == SQLITE_OK && i < batch->rows * flp_schema[table].column_count; i++)
        code = bind_cell(batch->insert, (int)i + 1, &batch->cells[i], &texts);
    if (code == SQLITE_OK && (code = sqlite3_step(batch->insert)) == SQLITE_DONE)
        code = sqlite3_reset(batch->insert);
    batch->rows = batch->texts.size = 0;
    return code;
}

enum flp_status flp_database_take_row(struct flp_row_sink *self, enum flp_table_id table,
                                      const struct flp_cell *cells, struct flp_error *err)
{
    struct flp_database *database = (struct flp_database *)self;
    struct flp_row_batch *batch = &database->batches[table];
    const size_t count = flp_schema[table].column_count;
    struct flp_cell *held =
        memcpy(batch->cells + batch->rows * count, cells, count * sizeof *cells);
    for (size_t i = 0; i < count; i++) {
        if (cells[i].type != FLP_CELL_TEXT)
            continue;
        const size_t size = strlen(cells[i].text);
        flp_put_bytes(&batch->texts,
                      (struct flp_bytes){ (const uint8_t *)cells[i].text, size + 1 });
        held[i].integer = (int64_t)size;
    }
    return ++batch->rows < FLP_BATCH_ROWS
               ? FLP_OK
               : flp_database_status(database, flp_database_insert_held(database, table), err);
}
