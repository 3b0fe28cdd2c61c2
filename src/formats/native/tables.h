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

/* Appends a row of metadata. */
void flp_table_put_pair(struct flp_buffer *out, const struct flp_pair *pair);

/* One file's ids, as indices into a catalog that may hold several files. */
struct flp_file_ids {
    struct flp_catalog *catalog;
    FLP_ARRAY(uint32_t) names;
    FLP_ARRAY(uint32_t) tracks;
    FLP_ARRAY(bool) histograms; /* those that were entered */
    uint64_t kept_bytes;        /* about what the file has added to the catalog */
};

/* Enters a chunk's rows in the catalog. FLP_ERR_FORMAT, with no message, if they are malformed. */
enum flp_status flp_table_read(struct flp_file_ids *ids, uint32_t type, struct flp_bytes payload,
                               struct flp_error *err);

/* The catalog's id for one of the file's. One that was never declared gets a placeholder. */
enum flp_status flp_file_ids_name(struct flp_file_ids *ids, uint64_t file_id, uint32_t *id,
                                  struct flp_error *err);
enum flp_status flp_file_ids_track(struct flp_file_ids *ids, uint64_t file_id, uint32_t *id,
                                   struct flp_error *err);

/* The same for those of the events, in place. */
enum flp_status flp_file_ids_apply(struct flp_file_ids *ids, struct flp_event *events, size_t count,
                                   struct flp_error *err);

void flp_file_ids_free(struct flp_file_ids *ids);

#endif
