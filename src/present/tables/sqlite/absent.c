/* Stands in for the rest of this folder in a build without SQLite. */
#include "present/tables/database.h"

static enum flp_status refuse(struct flp_error *err)
{
    return flp_fail(err, FLP_ERR_UNSUPPORTED,
                    "this flowprof has no SQLite; install libsqlite3-dev and build again");
}

enum flp_status flp_database_open(struct flp_database **out, const char *path, const char *name,
                                  flp_table_set tables, struct flp_error *err)
{
    (void)path, (void)name, (void)tables;
    *out = NULL;
    return refuse(err);
}

enum flp_status flp_database_reopen(struct flp_database **out, const char *path,
                                    struct flp_error *err)
{
    return flp_database_open(out, path, path, 0, err);
}

enum flp_status flp_database_check(struct flp_database *database, const char *query,
                                   flp_table_set *reads, struct flp_error *err)
{
    (void)database, (void)query;
    *reads = 0;
    return refuse(err);
}

struct flp_row_sink *flp_database_sink(struct flp_database *database)
{
    (void)database;
    return NULL;
}

enum flp_status flp_database_commit(struct flp_database *database, struct flp_error *err)
{
    (void)database;
    return refuse(err);
}

enum flp_status flp_database_query(struct flp_database *database, const char *query,
                                   struct flp_result *result, struct flp_error *err)
{
    (void)database, (void)query, (void)result;
    return refuse(err);
}

void flp_database_free(struct flp_database *database)
{
    (void)database;
}
