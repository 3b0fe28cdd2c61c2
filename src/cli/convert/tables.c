#include "cli/convert/tables.h"

#include "base/pattern.h"
#include "cli/common/guess.h"
#include "cli/common/output.h"
#include "present/tables/csv.h"
#include "present/tables/database.h"

#include <sys/stat.h>
#include <unistd.h>

#define CSV_NAMES "*.csv"

/* The tables grow side by side, in files with no name, and are then copied out one by one. */
struct csv_folder {
    struct flp_row_sink sink;
    char *paths[FLP_TABLE_COUNT]; /* NULL for a table that is not wanted */
    FILE *files[FLP_TABLE_COUNT];
};

static enum flp_status add_line(struct flp_row_sink *self, enum flp_table_id table,
                                const struct flp_cell *cells, struct flp_error *err)
{
    const struct csv_folder *folder = (struct csv_folder *)self;
    flp_csv_write_row((struct flp_csv){ .out = folder->files[table] }, cells,
                      flp_schema[table].column_count);
    return ferror_unlocked(folder->files[table])
               ? flp_fail_errno(err, "%.256s: cannot write", folder->paths[table])
               : FLP_OK;
}

static int begin_csv(struct csv_folder *folder, enum flp_table_id table, const char *output,
                     const struct cli_words *inputs)
{
    char *path;
    if (asprintf(&path, "%s/%s.csv", output, flp_schema[table].name) < 0)
        return cli_fail_memory();
    folder->paths[table] = path;
    if (cli_output_is_among(path, inputs))
        return cli_fail_for_overwriting(path);
    if (!(folder->files[table] = cli_output_scratch(path)))
        return cli_fail("%s: cannot create: %m", path);
    flp_csv_write_header((struct flp_csv){ .out = folder->files[table] }, table);
    return CLI_GO_ON;
}

/* It frees the room that the original took. */
static enum flp_status copy_out(FILE *from, const char *path, struct cli_output *output,
                                struct flp_error *err)
{
    if (fseek(from, 0, SEEK_SET) != 0)
        return flp_fail_errno(err, "%.256s: cannot write", path);
    const enum flp_status status = cli_output_open(output, path, err);
    if (status != FLP_OK)
        return status;
    char block[64 << 10];
    for (size_t size = sizeof block; size == sizeof block && !ferror(output->stream);) {
        size = fread(block, 1, sizeof block, from);
        fwrite(block, 1, size, output->stream);
    }
    return ferror(from) || ftruncate(fileno(from), 0) != 0
               ? flp_fail_errno(err, "%.256s: cannot write", path)
               : cli_output_close(output, err);
}

static int publish_csv(const struct csv_folder *folder)
{
    struct cli_output output = { 0 };
    struct flp_error err;
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < FLP_TABLE_COUNT; i++)
        if (folder->files[i])
            status = copy_out(folder->files[i], folder->paths[i], &output, &err);
    if (status == FLP_OK)
        status = cli_output_commit(&output, &err);
    cli_output_discard(&output);
    return cli_require(status, &err);
}

static int fill_folder(struct cli_tables tables, struct cli_traces *traces, const char *output)
{
    struct csv_folder folder = { .sink = { add_line } };
    int result = CLI_GO_ON;
    for (enum flp_table_id table = 0; result == CLI_GO_ON && table < FLP_TABLE_COUNT; table++) {
        if (!flp_tables_have(tables.wanted, table))
            continue;
        result = begin_csv(&folder, table, output, &traces->paths);
        tables.beside = folder.paths[table];
    }
    tables.sink = &folder.sink;
    if (result == CLI_GO_ON)
        result = cli_tables_fill(&tables, traces);
    if (result == CLI_GO_ON)
        result = publish_csv(&folder);
    for (size_t i = 0; i < FLP_TABLE_COUNT; i++) {
        if (folder.files[i])
            fclose(folder.files[i]);
        free(folder.paths[i]);
    }
    return result;
}

struct csv_stream {
    struct flp_row_sink sink;
    struct flp_csv csv;
    const char *path;
};

static enum flp_status print_line(struct flp_row_sink *self, enum flp_table_id table,
                                  const struct flp_cell *cells, struct flp_error *err)
{
    const struct csv_stream *stream = (struct csv_stream *)self;
    flp_csv_write_row(stream->csv, cells, flp_schema[table].column_count);
    return ferror_unlocked(stream->csv.out)
               ? flp_fail_errno(err, "%.256s: cannot write", stream->path)
               : FLP_OK;
}

static int fill_stream(struct cli_tables tables, struct cli_traces *traces,
                       const struct cli_output *output)
{
    struct csv_stream stream = { { print_line }, flp_csv_for(output->stream), output->path };
    flp_csv_write_header(stream.csv, (enum flp_table_id)__builtin_ctz(tables.wanted));
    tables.beside = cli_output_draft_path(output);
    tables.sink = &stream.sink;
    return cli_tables_fill(&tables, traces);
}

static int write_file(struct cli_tables tables, struct cli_traces *traces, const char *path,
                      int (*fill)(struct cli_tables tables, struct cli_traces *traces,
                                  const struct cli_output *output))
{
    struct cli_output output = { 0 };
    struct flp_error err;
    int result = cli_output_open(&output, path, &err) == FLP_OK ? fill(tables, traces, &output)
                                                                : cli_fail("%s", err.message);
    if (result == CLI_GO_ON)
        result = cli_require(cli_output_commit(&output, &err), &err);
    cli_output_discard(&output);
    return result;
}

static int write_csv(struct cli_tables tables, struct cli_traces *traces, const char *output)
{
    const bool is_new = !cli_is_folder(output);
    if (strcmp(output, "-") == 0 || (is_new && flp_pattern_fits(CSV_NAMES, output)))
        return __builtin_popcount(tables.wanted) == 1
                   ? write_file(tables, traces, output, fill_stream)
                   : cli_fail("csv is a file for each table, so give -o a folder, or pick one "
                              "table, as in `--tables spans`");
    if (is_new && mkdir(output, 0777) != 0)
        return cli_fail("%s: cannot create the folder: %m", output);
    const int result = fill_folder(tables, traces, output);
    if (result != CLI_GO_ON && is_new)
        rmdir(output);
    return result;
}

static int fill_database(struct cli_tables tables, struct cli_traces *traces,
                         const struct cli_output *output)
{
    const char *draft = cli_output_draft_path(output);
    if (!draft)
        return cli_fail("a database cannot be written to %s; give -o a file", output->path);
    struct flp_database *database;
    struct flp_error err;
    int result =
        cli_require(flp_database_open(&database, draft, output->path, tables.wanted, &err), &err);
    if (result == CLI_GO_ON) {
        tables.beside = draft;
        tables.sink = flp_database_sink(database);
        result = cli_tables_fill(&tables, traces);
    }
    if (result == CLI_GO_ON)
        result = cli_require(flp_database_commit(database, &err), &err);
    flp_database_free(database);
    return result;
}

static int write_sqlite(struct cli_tables tables, struct cli_traces *traces, const char *path)
{
    return write_file(tables, traces, path, fill_database);
}

const struct cli_table_format cli_table_formats[] = {
    { "csv", CSV_NAMES, "the tables of `flowprof sql`, as a folder with a file for each",
      write_csv },
    { "sqlite", "*.@(sqlite|sqlite3|db)", "the same tables as a database", write_sqlite },
    { 0 },
};

const struct cli_table_format *cli_table_format_for(const char *to, const char *output)
{
    for (const struct cli_table_format *format = cli_table_formats; format->name; format++)
        if (to ? strcmp(format->name, to) == 0 : flp_pattern_fits(format->file_names, output))
            return format;
    return NULL;
}

static int add_named(flp_table_set *tables, const char *name)
{
    struct cli_guess guess = { .typed = name };
    for (enum flp_table_id table = 0; table < FLP_TABLE_COUNT; table++) {
        if (strcmp(flp_schema[table].name, name) == 0) {
            *tables |= 1U << table;
            return CLI_GO_ON;
        }
        cli_guess_offer(&guess, flp_schema[table].name);
    }
    return cli_fail("no table is called `%s`%s", name,
                    cli_guess_text(&guess, "", "; `flowprof sql --schema` lists them"));
}

static int parse_names(flp_table_set *tables, const char *names)
{
    char *copy = strdup(names), *rest = copy;
    int result = cli_require_memory(copy);
    *tables = 0;
    while (result == CLI_GO_ON && rest)
        result = add_named(tables, strsep(&rest, ","));
    free(copy);
    return result;
}

int cli_convert_to_tables(const struct cli_table_format *format, struct cli_traces *traces,
                          const struct cli_table_request *request, const char *output)
{
    struct cli_tables tables = { .wanted = FLP_ALL_TABLES, .separate = request->separate };
    int result = request->names ? parse_names(&tables.wanted, request->names) : CLI_GO_ON;
    if (result == CLI_GO_ON)
        result = format->write(tables, traces, output);
    return result != CLI_GO_ON ? result : cli_traces_exit_code(traces);
}
