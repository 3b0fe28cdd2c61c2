/* Reads a .flowprof file in fixed memory, stepping over whatever is damaged. */
#ifndef FLP_FORMATS_NATIVE_READER_H
#define FLP_FORMATS_NATIVE_READER_H

#include "formats/format.h"

extern const struct flp_importer flp_native_importer;

/* Reads the plain file that a merged one holds from here to `end`, and its digest if it has one. */
enum flp_status flp_native_read_within(struct flp_input *in, uint64_t end,
                                       struct flp_catalog *catalog, struct flp_consumer *out,
                                       struct flp_error *err);

#endif
