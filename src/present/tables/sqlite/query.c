/* Checks a user's query, and runs it. */
#include "present/tables/sqlite/connection.h"

#include <stdlib.h>

/* These act as they are prepared, or count as reading though they do not. */
static int authorize(void *context, int action, const char *first, const char *second,
                     const char *schema, const char *view)
{
    (void)context, (void)first, (void)second, (void)schema, (void)view;
    return action == SQLITE_PRAGMA || action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                   action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT
               ? SQLITE_DENY
               : SQLITE_OK;
}

static int prepare(sqlite3 *connection, const char *query, sqlite3_stmt **out, const char **rest)
{
    sqlite3_set_authorizer(connection, authorize, NULL);
    const int code = sqlite3_prepare_v2(connection, query, -1, out, rest);
    sqlite3_set_authorizer(connection, NULL, NULL);
    return code;
}

static enum flp_status fail_query(const struct flp_database *database, int code,
                                  struct flp_error *err)
{
    return code != SQLITE_ERROR ? flp_database_status(database, code, err)
                                : flp_fail(err, FLP_ERR_ARGUMENT, "in the query: %.300s",
                                           sqlite3_errmsg(database->connection));
}

/* SQLITE_OK if the text is only spaces, comments and semicolons. */
static int check_blank(sqlite3 *connection, const char *text)
{
    sqlite3_stmt *statement;
    const int code = prepare(connection, text, &statement, NULL);
    const bool holds_statement = statement != NULL;
    sqlite3_finalize(statement);
    return holds_statement ? SQLITE_MISUSE : code;
}

/* Finalize the statement even after a failure. */
static enum flp_status prepare_query(struct flp_database *database, const char *query,
                                     sqlite3_stmt **out, struct flp_error *err)
{
    const char *rest;
    const int code = prepare(database->connection, query, out, &rest);
    if (code == SQLITE_AUTH ||
        (*out && !(sqlite3_stmt_readonly(*out) && sqlite3_column_count(*out))))
        return flp_fail(err, FLP_ERR_ARGUMENT,
                        "a query can only select; `flowprof convert --to sqlite` makes a database "
                        "to change");
    if (code != SQLITE_OK)
        return fail_query(database, code, err);
    const int rest_code = check_blank(database->connection, rest);
    if (rest_code == SQLITE_NOMEM)
        return flp_fail_memory(err);
    if (!*out || rest_code != SQLITE_OK)
        return flp_fail(err, FLP_ERR_ARGUMENT, "the query must be one statement");
    return sqlite3_bind_parameter_count(*out)
               ? flp_fail(err, FLP_ERR_ARGUMENT, "in the query: a parameter has no value")
               : FLP_OK;
}

/* A table is read if the query cannot do without it. The authorizer would not tell of one whose
 * columns appear only in USING or a natural join. */
static int find_if_read(sqlite3 *connection, const char *query, enum flp_table_id table,
                        flp_table_set *reads)
{
    const int code = flp_database_drop_table(connection, table);
    if (code != SQLITE_OK)
        return code;
    sqlite3_stmt *statement;
    if (prepare(connection, query, &statement, NULL) != SQLITE_OK)
        *reads |= 1U << table;
    sqlite3_finalize(statement);
    return flp_database_create_table(connection, table);
}

enum flp_status flp_database_check(struct flp_database *database, const char *query,
                                   flp_table_set *reads, struct flp_error *err)
{
    sqlite3_stmt *statement;
    enum flp_status status = prepare_query(database, query, &statement, err);
    sqlite3_finalize(statement);
    *reads = 0;
    for (enum flp_table_id table = 0; status == FLP_OK && table < FLP_TABLE_COUNT; table++)
        status = flp_database_status(database,
                                     find_if_read(database->connection, query, table, reads), err);
    return status;
}

/* A statement's current row. */
struct row {
    struct flp_cell *cells;
    struct flp_buffer *rooms; /* for their text */
    size_t count;
};

/* NULL for want of memory, as is `text`. */
static const char *mend(const void *text, struct flp_buffer *room)
{
    return text ? flp_mend_text(text, room) : NULL;
}

static const char *spell_in_hex(const uint8_t *blob, size_t size, struct flp_buffer *room)
{
    room->size = 0;
    if (!flp_buffer_reserve(room, 2 * size + 1))
        return NULL;
    char *text = (char *)room->data;
    *text = '\0';
    for (size_t i = 0; i < size; i++)
        snprintf(text + 2 * i, 3, "%02X", blob[i]);
    return text;
}

static struct flp_cell read_cell(sqlite3_stmt *statement, int place, struct flp_buffer *room)
{
    switch (sqlite3_column_type(statement, place)) {
    case SQLITE_INTEGER:
        return flp_integer_cell(sqlite3_column_int64(statement, place));
    case SQLITE_FLOAT:
        return (struct flp_cell){ FLP_CELL_REAL, .real = sqlite3_column_double(statement, place) };
    case SQLITE_TEXT:
        return (struct flp_cell){ FLP_CELL_TEXT,
                                  .text = mend(sqlite3_column_text(statement, place), room) };
    case SQLITE_BLOB: {
        const uint8_t *blob = sqlite3_column_blob(statement, place);
        const size_t size = (size_t)sqlite3_column_bytes(statement, place);
        return (struct flp_cell){ FLP_CELL_TEXT, .text = spell_in_hex(blob, size, room) };
    }
    default:
        return (struct flp_cell){ 0 };
    }
}

/* These two fail only for want of memory. */
static bool give_names(sqlite3_stmt *statement, struct row row, struct flp_result *result)
{
    for (size_t i = 0; i < row.count; i++) {
        row.cells[i] = flp_text_cell(mend(sqlite3_column_name(statement, (int)i), &row.rooms[i]));
        if (!row.cells[i].text)
            return false;
    }
    return flp_result_begin(result, row.cells, row.count);
}

static bool give_row(sqlite3_stmt *statement, struct row row, struct flp_result *result)
{
    for (size_t i = 0; i < row.count; i++) {
        row.cells[i] = read_cell(statement, (int)i, &row.rooms[i]);
        if (row.cells[i].type == FLP_CELL_TEXT && !row.cells[i].text)
            return false;
    }
    return flp_result_add(result, row.cells);
}

/* A query that fails before its first row prints nothing. */
static int give_rows(sqlite3_stmt *statement, struct row row, struct flp_result *result)
{
    int code = sqlite3_step(statement);
    if ((code == SQLITE_ROW || code == SQLITE_DONE) && !give_names(statement, row, result))
        return SQLITE_NOMEM;
    while (code == SQLITE_ROW && !ferror(result->page->out))
        code = give_row(statement, row, result) ? sqlite3_step(statement) : SQLITE_NOMEM;
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        return code;
    flp_result_end(result);
    return SQLITE_OK;
}

enum flp_status flp_database_query(struct flp_database *database, const char *query,
                                   struct flp_result *result, struct flp_error *err)
{
    sqlite3_stmt *statement;
    enum flp_status status = prepare_query(database, query, &statement, err);
    if (status == FLP_OK) {
        const size_t count = (size_t)sqlite3_column_count(statement);
        const struct row row = { calloc(count, sizeof *row.cells), calloc(count, sizeof *row.rooms),
                                 count };
        const int code = row.cells && row.rooms ? give_rows(statement, row, result) : SQLITE_NOMEM;
        status = fail_query(database, code, err);
        for (size_t i = 0; row.rooms && i < count; i++)
            flp_buffer_free(&row.rooms[i]);
        free(row.rooms);
        free(row.cells);
    }
    sqlite3_finalize(statement);
    return status;
}
