/* Opens a database and makes its tables. */
#include "present/tables/sqlite/connection.h"

#include <stdlib.h>

#define FOR_QUERIES "pragma temp_store = file; pragma cache_size = -8192;"
/* A file that is not finished is thrown away, so it needs no journal. */
#define FOR_FILLING                                                                                \
    "pragma page_size = 16384; pragma journal_mode = off; pragma synchronous = off; begin"

enum flp_status flp_database_status(const struct flp_database *database, int code,
                                    struct flp_error *err)
{
    if (code == SQLITE_OK)
        return FLP_OK;
    return code == SQLITE_NOMEM ? flp_fail_memory(err)
                                : flp_fail(err, FLP_ERR_SYSTEM, "%.256s: %s", database->name,
                                           sqlite3_errmsg(database->connection));
}

/* It frees the statement, which is NULL for want of memory. */
static int execute(sqlite3 *connection, char *statement)
{
    const int code =
        statement ? sqlite3_exec(connection, statement, NULL, NULL, NULL) : SQLITE_NOMEM;
    sqlite3_free(statement);
    return code;
}

/* The comments show in `.schema`. */
int flp_database_create_table(sqlite3 *connection, enum flp_table_id table)
{
    const struct flp_table_schema *schema = &flp_schema[table];
    sqlite3_str *text = sqlite3_str_new(connection);
    sqlite3_str_appendf(text, "create table %s ( -- %s\n", schema->name, schema->description);
    for (size_t i = 0; i < schema->column_count; i++) {
        const struct flp_column_schema *column = &schema->columns[i];
        sqlite3_str_appendf(text, "  %s %s%s -- %s\n", column->name,
                            flp_cell_type_name(column->type),
                            i + 1 < schema->column_count ? "," : "", column->description);
    }
    sqlite3_str_appendall(text, ")");
    return execute(connection, sqlite3_str_finish(text));
}

int flp_database_drop_table(sqlite3 *connection, enum flp_table_id table)
{
    return execute(connection, sqlite3_mprintf("drop table %s", flp_schema[table].name));
}

static int configure(sqlite3 *connection)
{
    static const struct {
        int option, value;
    } options[] = {
        { SQLITE_DBCONFIG_DQS_DML, 0 }, /* or a misspelt column in double quotes would be text */
        { SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0 },
        { SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0 },
    };
    int code = flp_database_add_percentiles(connection);
    for (size_t i = 0; code == SQLITE_OK && i < FLP_COUNT(options); i++)
        code = sqlite3_db_config(connection, options[i].option, options[i].value, NULL);
    return code;
}

/* SQLite would take a relative path that begins with "file:" for a URI. */
static int connect_to(struct flp_database **out, const char *path, const char *name, int mode)
{
    struct flp_database *database = *out = malloc(sizeof *database);
    if (!database)
        return SQLITE_NOMEM;
    *database = (struct flp_database){ { flp_database_take_row }, .name = name };
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* which takes a lock for each allocation */
    char *plain = sqlite3_mprintf("%s%s", path && *path != '/' ? "./" : "", path ? path : "");
    const int code =
        plain ? sqlite3_open_v2(plain, &database->connection, mode | SQLITE_OPEN_NOMUTEX, NULL)
              : SQLITE_NOMEM;
    sqlite3_free(plain);
    return code == SQLITE_OK ? configure(database->connection) : code;
}

enum flp_status flp_database_open(struct flp_database **out, const char *path, const char *name,
                                  flp_table_set tables, struct flp_error *err)
{
    int code = connect_to(out, path, name, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    if (code == SQLITE_OK)
        code = sqlite3_exec((*out)->connection, FOR_QUERIES FOR_FILLING, NULL, NULL, NULL);
    for (enum flp_table_id table = 0; code == SQLITE_OK && table < FLP_TABLE_COUNT; table++)
        if (flp_tables_have(tables, table))
            code = flp_database_create_table((*out)->connection, table);
    return flp_database_status(*out, code, err);
}

enum flp_status flp_database_reopen(struct flp_database **out, const char *path,
                                    struct flp_error *err)
{
    int code = connect_to(out, path, path, SQLITE_OPEN_READONLY);
    if (code == SQLITE_OK)
        code = sqlite3_exec((*out)->connection, FOR_QUERIES "pragma cell_size_check = on", NULL,
                            NULL, NULL);
    return flp_database_status(*out, code, err);
}

struct flp_row_sink *flp_database_sink(struct flp_database *database)
{
    return &database->sink;
}

enum flp_status flp_database_commit(struct flp_database *database, struct flp_error *err)
{
    int code = SQLITE_OK;
    for (enum flp_table_id table = 0; code == SQLITE_OK && table < FLP_TABLE_COUNT; table++)
        code = flp_database_insert_held(database, table);
    if (code == SQLITE_OK)
        code = sqlite3_exec(database->connection, "commit", NULL, NULL, NULL);
    return flp_database_status(database, code, err);
}

void flp_database_free(struct flp_database *database)
{
    if (!database)
        return;
    for (size_t i = 0; i < FLP_TABLE_COUNT; i++) {
        sqlite3_finalize(database->batches[i].insert);
        flp_buffer_free(&database->batches[i].texts);
    }
    sqlite3_close(database->connection);
    free(database);
}
