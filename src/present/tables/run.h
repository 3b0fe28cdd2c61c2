/* Gives a sink all the rows of a run that has been read. */
#ifndef FLP_PRESENT_TABLES_RUN_H
#define FLP_PRESENT_TABLES_RUN_H

#include "model/catalog.h"
#include "model/provenance.h"
#include "present/tables/schema.h"

struct flp_tabulated_run {
    size_t number;
    const struct flp_run *run;
    const struct flp_catalog *catalog; /* with the run's digest */
    FILE *spool;                       /* a tabulator's; NULL if the run is only a summary */
    _Atomic uint64_t *replayed;        /* grows to the size of that; may be NULL */
};

enum flp_status flp_deliver_rows(const struct flp_tabulated_run *run, flp_table_set wanted,
                                 struct flp_row_sink *sink, struct flp_error *err);

#endif
