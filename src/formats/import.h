/* Takes the files of one run through their importers and into a consumer. */
#ifndef FLP_FORMATS_IMPORT_H
#define FLP_FORMATS_IMPORT_H

#include "formats/format.h"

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
