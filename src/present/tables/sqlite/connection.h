/* What the files of this folder share. */
#ifndef FLP_PRESENT_TABLES_SQLITE_CONNECTION_H
#define FLP_PRESENT_TABLES_SQLITE_CONNECTION_H

#include "present/tables/database.h"

#include <sqlite3.h>

/* A statement costs more than a row does. SQLite may allow no more than 999 parameters. */
#define FLP_BATCH_ROWS 32

/* A table's rows that are yet to be inserted. */
struct flp_row_batch {
    sqlite3_stmt *insert; /* NULL before the first */
    size_t rows, rows_of_insert;
    struct flp_buffer texts;
    struct flp_cell cells[FLP_BATCH_ROWS * FLP_MAX_COLUMNS]; /* a text's `integer` is its size */
};

struct flp_database {
    struct flp_row_sink sink;
    sqlite3 *connection;
    const char *name;
    struct flp_row_batch batches[FLP_TABLE_COUNT];
};

enum flp_status flp_database_take_row(struct flp_row_sink *self, enum flp_table_id table,
                                      const struct flp_cell *cells, struct flp_error *err);

/* These four return SQLite's codes. */
int flp_database_create_table(sqlite3 *connection, enum flp_table_id table);
int flp_database_drop_table(sqlite3 *connection, enum flp_table_id table);
int flp_database_insert_held(struct flp_database *database, enum flp_table_id table);
int flp_database_add_percentiles(sqlite3 *connection);

/* Words such a code, unless it is SQLITE_OK. */
enum flp_status flp_database_status(const struct flp_database *database, int code,
                                    struct flp_error *err);

#endif
