/* `flowprof sql`: a query over the tables of a trace. */
#include "cli/common/guess.h"
#include "cli/common/progress.h"
#include "cli/input/tables.h"
#include "present/tables/database.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXAMPLE "flowprof sql run.flowprof 'select stage, count(*) from spans group by 1'"
#define SEE_SCHEMA "; `flowprof sql --schema` lists them"

struct request {
    bool csv, separate, schema;
};

/* The name that follows in SQLite's message, without any table before it; or NULL. */
static const char *name_after(const char *message, const char *words)
{
    const char *found = strstr(message, words), *dot = found ? strrchr(found, '.') : NULL;
    return dot ? dot + 1 : found ? found + strlen(words) : NULL;
}

static int fail_for_column(const char *message, const char *name)
{
    struct cli_guess guess = { .typed = name };
    char owners[200] = "";
    for (const struct flp_table_schema *at = flp_schema; at < flp_schema + FLP_TABLE_COUNT; at++)
        for (size_t i = 0; i < at->column_count; i++) {
            cli_guess_offer(&guess, at->columns[i].name);
            if (strcasecmp(at->columns[i].name, name) == 0)
                snprintf(owners + strlen(owners), sizeof owners - strlen(owners), "%s`%s`",
                         *owners ? ", " : "; it is in ", at->name);
        }
    return cli_fail("%s%s", message, *owners ? owners : cli_guess_text(&guess, "", SEE_SCHEMA));
}

static int fail_for_table(const char *message, const char *name)
{
    struct cli_guess guess = { .typed = name };
    for (size_t i = 0; i < FLP_TABLE_COUNT; i++)
        cli_guess_offer(&guess, flp_schema[i].name);
    const bool is_left_out = guess.best && strcasecmp(guess.best, name) == 0;
    return cli_fail("%s%s", message,
                    is_left_out ? "; it was left out of this database"
                                : cli_guess_text(&guess, "", SEE_SCHEMA));
}

static int fail_for_query(const struct flp_error *err)
{
    const char *column = name_after(err->message, "no such column: ");
    const char *table = name_after(err->message, "no such table: ");
    return column  ? fail_for_column(err->message, column)
           : table ? fail_for_table(err->message, table)
                   : cli_fail("%s", err->message);
}

static int fill(struct flp_database *database, const char *query, struct cli_traces *traces,
                bool separate)
{
    struct cli_tables tables = { .separate = separate,
                                 .tells_caveats = true,
                                 .sink = flp_database_sink(database) };
    struct flp_error err;
    if (flp_database_check(database, query, &tables.wanted, &err) != FLP_OK)
        return fail_for_query(&err);
    const int result = cli_tables_fill(&tables, traces);
    return result != CLI_GO_ON || flp_database_commit(database, &err) == FLP_OK
               ? result
               : cli_fail("%s", err.message);
}

static int show(struct flp_database *database, const char *query, const struct cli_traces *traces,
                bool csv)
{
    struct flp_page page = flp_page_for(stdout);
    const enum flp_result_form form = traces->json ? FLP_RESULT_JSON
                                      : csv        ? FLP_RESULT_CSV
                                                   : FLP_RESULT_TABLE;
    struct flp_result result = { &page, form, .will_print = cli_progress_end_errand };
    struct flp_error err;
    cli_progress_begin_errand("Querying", 0);
    const enum flp_status status = flp_database_query(database, query, &result, &err);
    cli_progress_end_errand();
    flp_result_free(&result);
    return status == FLP_OK ? cli_traces_finish(traces, &page) : fail_for_query(&err);
}

static int answer_from_traces(struct cli_traces *traces, const char *query,
                              const struct request *request)
{
    struct flp_database *database;
    struct flp_error err;
    int result = flp_database_open(&database, NULL, "the temporary database, in $TMPDIR",
                                   FLP_ALL_TABLES, &err) == FLP_OK
                     ? fill(database, query, traces, request->separate)
                     : cli_fail("%s", err.message);
    if (result == CLI_GO_ON)
        result = show(database, query, traces, request->csv);
    flp_database_free(database);
    return result;
}

/* A pipe is left unread. */
static bool is_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    struct stat file;
    FILE *in = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? fopen(path, "re") : NULL;
    const bool is_read = in && fread(start, sizeof start, 1, in) == 1;
    if (in)
        fclose(in);
    return is_read && memcmp(start, magic, sizeof magic) == 0;
}

static int answer_from_export(const struct cli_traces *traces, const char *query,
                              const struct request *request)
{
    const char *path = traces->paths.at[0];
    const struct cli_reading reading = cli_traces_reading(traces);
    if (traces->paths.count > 1 || !cli_reading_is_whole(&reading) ||
        cli_selection_is_set(&traces->selection))
        return cli_fail("%s is a database, so give it alone, and let the query pick runs and times",
                        path);
    struct flp_database *database;
    struct flp_error err;
    const int result = flp_database_reopen(&database, path, &err) == FLP_OK
                           ? show(database, query, traces, request->csv)
                           : cli_fail("%s", err.message);
    flp_database_free(database);
    return result;
}

/* The shell has split a query that lacked its quotes. */
static bool has_loose_select(const struct cli_words *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcasecmp(words->at[i], "select") == 0 && access(words->at[i], F_OK) != 0)
            return true;
    return false;
}

static int answer(struct cli_traces *traces, const struct request *request)
{
    const char *query = traces->paths.count > 1 ? traces->paths.at[--traces->paths.count] : NULL;
    if (!query || access(query, F_OK) == 0 || has_loose_select(&traces->paths))
        return cli_fail("sql needs a file and then a query in quotes, as in `" EXAMPLE "`");
    signal(SIGXFSZ, SIG_IGN);
    return is_database(traces->paths.at[0]) ? answer_from_export(traces, query, request)
                                            : answer_from_traces(traces, query, request);
}

static int show_schema(const struct cli_traces *traces)
{
    struct flp_page page = flp_page_for(stdout);
    page.width = SIZE_MAX; /* a meaning is of no use with its middle cut out */
    if (traces->json)
        flp_schema_write_json(stdout);
    else
        flp_schema_print(&page);
    return cli_traces_finish(traces, &page);
}

static int run(const struct cli_command *self, char **argv)
{
    struct request request = { 0 };
    const struct cli_option options[] = {
        { "csv", 0, CLI_SWITCH, &request.csv, NULL, "print CSV" },
        { "schema", 0, CLI_SWITCH, &request.schema, NULL, "list the tables and their columns" },
        CLI_SEPARATE_OPTION(&request.separate),
        { 0 },
    };
    struct cli_traces traces;
    int result = cli_traces_parse(&traces, self, options, argv);
    if (result == CLI_GO_ON && request.csv && traces.json)
        result = cli_fail("give --csv or --json, and not both");
    if (result == CLI_GO_ON)
        result = request.schema ? show_schema(&traces) : answer(&traces, &request);
    cli_traces_free(&traces);
    return result;
}

static void list_tables(void)
{
    puts("\nTables:");
    for (size_t i = 0; i < FLP_TABLE_COUNT; i++)
        printf("  %-12s %s\n", flp_schema[i].name, flp_schema[i].description);
    puts("\nBeside SQLite's functions: percentile(X, P), median, p50, p90, p95 and p99.\n"
         "\nExample:\n  " EXAMPLE);
}

const struct cli_command cli_sql = {
    .name = "sql",
    .arguments = "[OPTION]... FILE... QUERY",
    .purpose = "Query a trace's spans, items and causes with SQL",
    .run = run,
    .counts_its_files = true,
    .lacks = CLI_ROWS_FLAG | CLI_NAME_FLAGS,
    .why_it_lacks = "the query says which rows to show",
    .print_more_help = list_tables,
};
