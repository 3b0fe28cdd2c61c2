/* Made-up events become the rows of every table. Each cell must suit its column, and the rows must
 * add up to the summary's. */
#include "analysis/digest/digester.h"
#include "base/text.h"
#include "fuzz/events.h"
#include "present/tables/csv.h"
#include "present/tables/run.h"
#include "present/tables/tabulator.h"

struct totals {
    uint64_t calls, self_ns, total_ns, arrivals;
};

struct auditor {
    struct flp_row_sink sink;
    struct flp_csv csv;
    struct totals of_summary, of_rows;
    bool lacks_times;    /* some stage's are unknown, or too large */
    int64_t unexplained; /* of the latest item's latency */
    bool has_causes;     /* that item */
};

static void add(uint64_t *sum, struct flp_cell cell)
{
    require(cell.type == FLP_CELL_NULL || cell.integer >= 0);
    *sum += cell.type == FLP_CELL_NULL ? 0 : (uint64_t)cell.integer;
}

static void check_cells(const struct flp_table_schema *table, const struct flp_cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++) {
        require(cells[i].type == FLP_CELL_NULL || cells[i].type == table->columns[i].type);
        if (cells[i].type == FLP_CELL_TEXT)
            require(flp_text_valid_size(flp_bytes_of(cells[i].text)) == strlen(cells[i].text));
    }
}

static void take_span(struct totals *totals, const union flp_row *row)
{
    if (!row->spans.finished.integer || strcmp(row->spans.kind.text, "process") != 0)
        return;
    require(row->spans.self_ns.integer <= row->spans.total_ns.integer &&
            row->spans.total_ns.integer <= row->spans.duration_ns.integer);
    totals->calls++;
    add(&totals->self_ns, row->spans.self_ns);
    add(&totals->total_ns, row->spans.total_ns);
}

static void take_stage(struct auditor *auditor, const union flp_row *row)
{
    auditor->lacks_times |= row->stages.calls.integer && row->stages.total_ns.type == FLP_CELL_NULL;
    add(&auditor->of_summary.calls, row->stages.calls);
    add(&auditor->of_summary.self_ns, row->stages.self_ns);
    add(&auditor->of_summary.total_ns, row->stages.total_ns);
}

/* An item's causes follow its row. */
static void end_item(struct auditor *auditor)
{
    require(!auditor->has_causes || auditor->unexplained == 0);
    auditor->has_causes = false;
}

static enum flp_status take(struct flp_row_sink *self, enum flp_table_id table,
                            const struct flp_cell *cells, struct flp_error *err)
{
    (void)err;
    struct auditor *auditor = (struct auditor *)self;
    union flp_row row = { 0 };
    memcpy(row.cells, cells, flp_schema[table].column_count * sizeof *cells);
    check_cells(&flp_schema[table], cells);
    flp_csv_write_row(auditor->csv, cells, flp_schema[table].column_count);
    if (table == FLP_TABLE_STAGES) {
        take_stage(auditor, &row);
    } else if (table == FLP_TABLE_PATHS) {
        add(&auditor->of_summary.arrivals, row.paths.items);
    } else if (table == FLP_TABLE_SPANS) {
        take_span(&auditor->of_rows, &row);
    } else if (table == FLP_TABLE_ITEMS) {
        end_item(auditor);
        auditor->of_rows.arrivals += row.items.latency_ns.type != FLP_CELL_NULL;
        auditor->unexplained = row.items.latency_ns.integer;
    } else if (table == FLP_TABLE_CAUSES) {
        auditor->has_causes = true;
        auditor->unexplained -= row.causes.duration_ns.integer;
    }
    return FLP_OK;
}

static void audit(const struct flp_tabulated_run *run)
{
    struct auditor auditor = { { take }, .csv.out = fopen("/dev/null", "w") };
    require(auditor.csv.out &&
            flp_deliver_rows(run, FLP_ALL_TABLES, &auditor.sink, NULL) == FLP_OK);
    fclose(auditor.csv.out);
    end_item(&auditor);
    const struct totals *summary = &auditor.of_summary, *rows = &auditor.of_rows;
    require(rows->calls == summary->calls && rows->arrivals == summary->arrivals);
    require(auditor.lacks_times ||
            (rows->self_ns == summary->self_ns && rows->total_ns == summary->total_ns));
}

static void digest(struct flp_catalog *catalog, const uint8_t *data, size_t size)
{
    struct flp_digester digester;
    flp_digester_init(&digester, catalog, &(struct flp_digest_request){ 0 });
    feed(digester.consumer, data, size);
    require(flp_digester_finish(&digester, &catalog->digest, NULL) == FLP_OK);
    flp_digester_free(&digester);
}

/* The caller closes the spool. */
static FILE *tabulate(const struct flp_catalog *catalog, const uint8_t *data, size_t size)
{
    struct flp_tabulator tabulator;
    FILE *spool = tmpfile();
    require(spool);
    flp_tabulator_init(&tabulator, catalog, FLP_ALL_TABLES, 0, spool);
    feed(&tabulator.consumer, data, size);
    require(flp_tabulator_finish(&tabulator, NULL) == FLP_OK);
    flp_tabulator_free(&tabulator);
    return spool;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < EVENT_BYTES)
        return 0;
    struct flp_catalog catalog;
    struct flp_run run;
    require(flp_catalog_init(&catalog, NULL) == FLP_OK);
    declare(&catalog, data[0]);
    require(flp_run_init(&run, "=\xff", "flowprof", &catalog.metadata));
    FILE *spool = tabulate(&catalog, data + EVENT_BYTES, size - EVENT_BYTES);
    digest(&catalog, data + EVENT_BYTES, size - EVENT_BYTES);
    audit(&(struct flp_tabulated_run){
        .number = 1, .run = &run, .catalog = &catalog, .spool = spool });
    fclose(spool);
    flp_run_free(&run);
    flp_catalog_free(&catalog);
    return 0;
}
