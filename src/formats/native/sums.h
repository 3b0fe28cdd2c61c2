/* The payloads that carry a digest: each holds some rows of one table, a column for each field. */
#ifndef FLP_FORMATS_NATIVE_SUMS_H
#define FLP_FORMATS_NATIVE_SUMS_H

#include "formats/native/tables.h"

/* How far a digest has been written. A zeroed one is at its start. */
struct flp_sums_place {
    size_t table, row;
};

/* Appends the next payload. False if there is none. */
bool flp_sums_put(struct flp_buffer *out, const struct flp_digest *digest,
                  struct flp_sums_place *place);

/* Adds the rows to the catalog's digest. FLP_ERR_FORMAT, with no message, if they are malformed. */
enum flp_status flp_sums_read(struct flp_file_ids *ids, struct flp_bytes payload,
                              struct flp_error *err);

#endif
