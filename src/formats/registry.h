/* The formats that flowprof reads and writes. A new one is a folder and a row in registry.c. */
#ifndef FLP_FORMATS_REGISTRY_H
#define FLP_FORMATS_REGISTRY_H

#include "formats/format.h"

/* NULL past the last one. */
const struct flp_importer *flp_importer_at(size_t index);
const struct flp_exporter *flp_exporter_at(size_t index);
const struct flp_carrier *flp_carrier_at(size_t index);

/* Tells the format by content; NULL if it is none of ours. */
const struct flp_importer *flp_importer_for(struct flp_input *in);

/* Tells the format by the name of an output; NULL if that tells none. */
const struct flp_exporter *flp_exporter_for(const char *path);

/* NULL unless the file keeps its metadata apart from any events. */
const struct flp_carrier *flp_carrier_for(struct flp_input *in);

/* That of the format which the trace first came from; NULL if it has none. */
const struct flp_rulebook *flp_rulebook_for(const struct flp_catalog *catalog);

#endif
