/* Chakra execution traces: a graph of nodes for each rank. docs/chakra.md describes the files. */
#ifndef FLP_FORMATS_CHAKRA_CHAKRA_H
#define FLP_FORMATS_CHAKRA_CHAKRA_H

#include "formats/format.h"

extern const struct flp_importer flp_chakra_importer;
extern const struct flp_exporter flp_chakra_exporter, flp_chakra_json_exporter;

/* What the importer leaves in the model, beside the nodes, so that a file can be given back. */

/* Metadata: "current", or the first older layout among the files: "headerless", "typed", "flat". */
#define ET_LAYOUT_KEY "chakra.layout"
/* Metadata that is there if the groups came in a file of their own. */
#define ET_GROUPS_FILE_KEY "chakra.groups_file"
/* An instant on a track of each rank. Its opaque attribute of the same name is the header. */
#define ET_HEADER_KEY "chakra.header"
/* An opaque attribute of each node: its place in its file as a varint, and then its record. */
#define ET_RECORD_KEY "chakra.record"

#endif
