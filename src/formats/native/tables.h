/* The payloads that carry the catalog: names, tracks, metadata and histograms. Each is a run of
 * sized rows, and a reader ignores whatever follows the fields that it knows. */
#ifndef FLP_FORMATS_NATIVE_TABLES_H
#define FLP_FORMATS_NATIVE_TABLES_H

#include "model/catalog.h"
#include "model/event.h"

/* Appends row `index` of the table that chunks of `type` carry, if it changed after revision
 * `since`. False past the last row. */
bool flp_table_put_row(struct flp_buffer *out, const struct flp_catalog *catalog, uint32_t type,
                       size_t index, uint64_t since);

/* One file's ids, as indices into a catalog that may hold several files. */
struct flp_file_ids {
    struct flp_catalog *catalog;
    FLP_ARRAY(uint32_t) names;
    FLP_ARRAY(uint32_t) tracks;
    FLP_ARRAY(bool) histograms; /* those that were entered */
};

/* Enters a chunk's rows in the catalog. FLP_ERR_FORMAT, with no message, if they are malformed. */
enum flp_status flp_table_read(struct flp_file_ids *ids, uint32_t type, struct flp_bytes payload,
                               struct flp_error *err);

/* Rewrites the events' ids as the catalog's. Those never declared get placeholders. */
enum flp_status flp_file_ids_apply(struct flp_file_ids *ids, struct flp_event *events, size_t count,
                                   struct flp_error *err);

void flp_file_ids_free(struct flp_file_ids *ids);

#endif
