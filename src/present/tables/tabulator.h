/* Turns a run's events into spooled rows, in memory set by the items in flight.
 *
 * They hold ids in place of names. Once the run is read, `run` adds the rows of its digest, spells
 * the names out and gives all to a sink: CSV, or the database in sqlite/. */
#ifndef FLP_PRESENT_TABLES_TABULATOR_H
#define FLP_PRESENT_TABLES_TABULATOR_H

#include "present/tables/items.h"
#include "present/tables/spans.h"

/* It points into itself, so it must stay where it was initialised. */
struct flp_tabulator {
    struct flp_consumer consumer;
    struct flp_row_spool spool;
    struct flp_span_rows spans;
    struct flp_link_rows links;
    struct flp_item_rows items;
};

/* `skipped_ns` is how much of the run comes before the first event that it will get. */
void flp_tabulator_init(struct flp_tabulator *tabulator, const struct flp_catalog *catalog,
                        flp_table_set wanted, int64_t skipped_ns, FILE *spool);

/* Call it once, after the last event. */
enum flp_status flp_tabulator_finish(struct flp_tabulator *tabulator, struct flp_error *err);

void flp_tabulator_free(struct flp_tabulator *tabulator);

#endif
