/* The rows of `items` and `causes`, from the analysis behind `why`. */
#ifndef FLP_PRESENT_TABLES_ITEMS_H
#define FLP_PRESENT_TABLES_ITEMS_H

#include "analysis/why/explainer.h"
#include "present/tables/spool.h"

/* It points into itself, so it must stay where it was initialised. */
struct flp_item_rows {
    struct flp_journey_listener listener;
    struct flp_explainer explainer;
    struct flp_row_spool *spool;
    int64_t skipped_ns;
    int64_t journeys;
};

void flp_item_rows_init(struct flp_item_rows *rows, const struct flp_catalog *catalog,
                        struct flp_row_spool *spool, int64_t skipped_ns);

enum flp_status flp_item_rows_take(struct flp_item_rows *rows, const struct flp_event *events,
                                   size_t count, struct flp_error *err);

#endif
