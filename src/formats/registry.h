/* The formats that flowprof reads and writes. A new one is a folder and a row in registry.c. */
#ifndef FLP_FORMATS_REGISTRY_H
#define FLP_FORMATS_REGISTRY_H

#include "formats/format.h"

/* NULL past the last one. */
const struct flp_importer *flp_importer_at(size_t index);
const struct flp_exporter *flp_exporter_at(size_t index);

/* Tells the format by content; NULL if it is none of ours. */
const struct flp_importer *flp_importer_for(struct flp_input *in);

/* That of the format which the trace first came from; NULL if it has none. */
const struct flp_rulebook *flp_rulebook_for(const struct flp_catalog *catalog);

/* Takes one file of the run as `importer`'s format, or as whatever it is if that is NULL. */
enum flp_status flp_import_file(struct flp_import *import, struct flp_input *in,
                                const struct flp_importer *importer, struct flp_error *err);

/* After the last file: delivers what is still held. */
enum flp_status flp_import_finish(struct flp_import *import, struct flp_error *err);

/* Frees what is still held, as after a failure. */
void flp_import_free(struct flp_import *import);

/* All of the above for a run of one file. After FLP_ERR_DAMAGED, `out` has had what could be read.
 */
enum flp_status flp_import(struct flp_input *in, const struct flp_importer *importer,
                           struct flp_catalog *catalog, struct flp_consumer *out,
                           struct flp_error *err);

#endif
