/* `flowprof convert`: any readable trace, in any writable format. */
#include "cli/common/guess.h"
#include "cli/convert/parts.h"
#include "cli/convert/repair.h"
#include "cli/convert/tables.h"
#include "cli/input/traces.h"
#include "formats/registry.h"
#include "model/sequence.h"

#define MAX_BUCKETS 1000000

struct request {
    const char *to, *output;
    bool gzip, repair;
    struct flp_export export;
    struct cli_table_request tables;
};

static int find_exporter(const struct request *request, const struct flp_exporter **exporter)
{
    struct cli_guess guess = { .typed = request->to ? request->to : "" };
    for (size_t i = 0; (*exporter = flp_exporter_at(i)); i++) {
        const char *name = (*exporter)->name;
        if (request->to ? strcmp(name, request->to) == 0
                        : *exporter == flp_exporter_for(request->output))
            return CLI_GO_ON;
        cli_guess_offer_format(&guess, name);
    }
    for (const struct cli_table_format *format = cli_table_formats; format->name; format++)
        cli_guess_offer_format(&guess, format->name);
    return request->to ? cli_fail("cannot write `%s`%s", request->to,
                                  cli_guess_text(&guess, "", guess.formats))
                       : cli_fail("convert needs --to FORMAT%s", guess.formats);
}

static int check_request(const struct request *request, const struct cli_traces *traces)
{
    if (!request->output || !*request->output)
        return cli_fail("convert needs -o FILE, or `-o -` for standard output");
    if (cli_output_is_among(request->output, &traces->paths))
        return cli_fail_for_overwriting(request->output);
    if (request->export.bucket_count > MAX_BUCKETS)
        return cli_fail("--buckets is at most %d", MAX_BUCKETS);
    return CLI_GO_ON;
}

/* `repair` may be NULL. */
static int write_traces(struct cli_traces *traces, struct flp_writer *writer,
                        struct cli_repair *repair, struct cli_output *output)
{
    struct flp_sequence sequence;
    struct flp_error err;
    flp_sequence_init(&sequence, repair ? &repair->repairer.consumer : &writer->consumer);
    const int result = cli_traces_read(traces, &sequence.consumer);
    if (result != CLI_GO_ON)
        return result;
    const bool has_stdout = output->stream == stdout;
    if ((repair && cli_repair_finish(repair, &err) != FLP_OK) ||
        writer->finish(writer, &err) != FLP_OK || cli_output_close(output, &err) != FLP_OK)
        return cli_fail("%s", err.message);
    if (!sequence.has_events)
        cli_warn("there were no events to write, so a timeline is empty");
    const int done = cli_traces_exit_code(traces);
    return repair ? cli_repair_report(repair, has_stdout ? stderr : stdout, done) : done;
}

static int export_traces(struct cli_traces *traces, const struct flp_exporter *exporter,
                         struct request *request, struct cli_output *output)
{
    request->export.catalog = &traces->catalog;
    struct flp_writer *writer = exporter->open(&request->export);
    if (!writer)
        return cli_fail_memory();
    struct cli_repair repair;
    cli_repair_init(&repair, &traces->catalog, &writer->consumer);
    const int result = write_traces(traces, writer, request->repair ? &repair : NULL, output);
    cli_repair_free(&repair);
    writer->free(writer);
    return result;
}

static int convert_to_file(struct cli_traces *traces, const struct flp_exporter *exporter,
                           struct request *request)
{
    if (request->gzip)
        return cli_fail("--gzip is for a file per rank; give `-o -` and pipe it through gzip");
    struct cli_output output = { 0 };
    struct flp_error err;
    const enum flp_status status = exporter->is_text
                                       ? cli_output_open(&output, request->output, &err)
                                       : cli_output_open_binary(&output, request->output, &err);
    request->export.out = output.stream;
    request->export.path = output.path;
    int result = status == FLP_OK ? export_traces(traces, exporter, request, &output)
                                  : cli_fail("%s", err.message);
    result = cli_output_commit_unless_failed(&output, result);
    cli_output_discard(&output);
    return result;
}

static int convert_to_parts(struct cli_traces *traces, const struct flp_exporter *exporter,
                            struct request *request)
{
    struct cli_parts parts = { .base.gzip = request->gzip,
                               .endings = exporter->endings,
                               .inputs = &traces->paths };
    request->export.parts = &parts.base;
    request->export.path = request->output;
    int result = cli_parts_begin(&parts, request->output);
    if (result == CLI_GO_ON)
        result = export_traces(traces, exporter, request, &parts.output);
    if (result != CLI_FAILED && !cli_parts_report(&parts))
        result = cli_fail_memory();
    result = cli_output_commit_unless_failed(&parts.output, result);
    cli_parts_free(&parts);
    request->export.parts = NULL;
    return result;
}

static int convert(struct cli_traces *traces, struct request *request)
{
    const struct cli_table_format *tables = cli_table_format_for(request->to, request->output);
    if (tables && (request->gzip || request->repair))
        return cli_fail("--gzip and --repair are not for %s", tables->name);
    if (tables)
        return cli_convert_to_tables(tables, traces, &request->tables, request->output);
    const struct flp_exporter *exporter;
    const int result = find_exporter(request, &exporter);
    if (result != CLI_GO_ON)
        return result;
    if (request->tables.names || request->tables.separate)
        return cli_fail("--tables and --separate are for csv and sqlite");
    if (exporter->endings && strcmp(request->output, "-") != 0)
        return convert_to_parts(traces, exporter, request);
    return convert_to_file(traces, exporter, request);
}

static int run(const struct cli_command *self, char **argv)
{
    struct request request = { 0 };
    const struct cli_option options[] = {
        { "to", 0, CLI_TEXT, &request.to, "FORMAT",
          "see below; by default the output's suffix decides" },
        { "output", 'o', CLI_TEXT, &request.output, "FILE",
          "write here, or with - to standard output; for chakra a prefix, for csv a folder" },
        { "gzip", 0, CLI_SWITCH, &request.gzip, NULL, "compress each rank's file, for chakra" },
        { "repair", 0, CLI_SWITCH, &request.repair, NULL,
          "mend what `check` finds, where that is safe" },
        { "bucket-width", 0, CLI_DURATION, &request.export.bucket_ns, "TIME",
          "of the histograms, for mediapipe" },
        { "buckets", 0, CLI_COUNT, &request.export.bucket_count, "N", "how many each of them has" },
        { "nodes", 0, CLI_COUNT, &request.export.most_nodes, "N",
          "for dot, draw up to this many nodes of a job one by one" },
        { "tables", 0, CLI_TEXT, &request.tables.names, "A,B",
          "for csv and sqlite, write only these" },
        CLI_SEPARATE_OPTION(&request.tables.separate),
        { 0 },
    };
    struct cli_traces traces;
    int result = cli_traces_parse(&traces, self, options, argv);
    if (result == CLI_GO_ON)
        result = check_request(&request, &traces);
    if (result == CLI_GO_ON)
        result = convert(&traces, &request);
    cli_traces_free(&traces);
    return result;
}

static void list_formats(void)
{
    puts("\nFormats:");
    const struct flp_exporter *exporter;
    for (size_t i = 0; (exporter = flp_exporter_at(i)); i++)
        printf("  %-12s %s\n", exporter->name, exporter->purpose);
    for (const struct cli_table_format *format = cli_table_formats; format->name; format++)
        printf("  %-12s %s\n", format->name, format->purpose);
}

const struct cli_command cli_convert = {
    .name = "convert",
    .arguments = "[OPTION]... FILE... --to FORMAT -o FILE",
    .purpose = "Write a trace in another format",
    .run = run,
    .lacks = CLI_REPORT_FLAGS | CLI_NAME_FLAGS,
    .why_it_lacks = "it writes a trace and no report",
    .print_more_help = list_formats,
};
