/* The tables in SQLite: a file to keep, or a temporary one for a query. */
#ifndef FLP_PRESENT_TABLES_DATABASE_H
#define FLP_PRESENT_TABLES_DATABASE_H

#include "present/tables/result.h"

struct flp_database;

/* Makes the tables in the empty file at `path`, or in a temporary one if that is NULL. `name` is
 * for messages, and outlives it. Free the database even after a failure. */
enum flp_status flp_database_open(struct flp_database **out, const char *path, const char *name,
                                  flp_table_set tables, struct flp_error *err);

/* The same for one that was made earlier, which it can only query. */
enum flp_status flp_database_reopen(struct flp_database **out, const char *path,
                                    struct flp_error *err);

/* Before any row: checks that `query` is one statement which only reads, and tells which tables. */
enum flp_status flp_database_check(struct flp_database *database, const char *query,
                                   flp_table_set *reads, struct flp_error *err);

struct flp_row_sink *flp_database_sink(struct flp_database *database);

/* After the last row. */
enum flp_status flp_database_commit(struct flp_database *database, struct flp_error *err);

enum flp_status flp_database_query(struct flp_database *database, const char *query,
                                   struct flp_result *result, struct flp_error *err);

/* Accepts NULL. */
void flp_database_free(struct flp_database *database);

#endif
