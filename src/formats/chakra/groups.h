/* The ranks of each process group, from either place that ASTRA-sim takes them from. They go into
 * the catalog's metadata. */
#ifndef FLP_FORMATS_CHAKRA_GROUPS_H
#define FLP_FORMATS_CHAKRA_GROUPS_H

#include "formats/json/reader.h"
#include "model/catalog.h"

#define ET_WORLD_GROUP "0"

/* Whether the input is an object from numbers to arrays of ranks. */
bool flp_et_is_groups_file(struct flp_input *in);

/* Takes such an object, which is due. A fault in it becomes the reader's error. */
enum flp_status flp_et_read_groups(struct flp_catalog *catalog, struct flp_json_reader *json,
                                   struct flp_error *err);

/* Takes the values of a METADATA node's inputs. Any that are no list of groups are left alone. */
enum flp_status flp_et_read_node_groups(struct flp_catalog *catalog, struct flp_bytes values,
                                        struct flp_error *err);

/* Ignores a size that cannot be one. */
enum flp_status flp_et_set_world_size(struct flp_catalog *catalog, int64_t size,
                                      struct flp_error *err);

/* A group that lists no ranks has them all: the world's size if that is known, or else `ranks`. */
enum flp_status flp_et_fill_groups(struct flp_catalog *catalog, uint32_t ranks,
                                   struct flp_error *err);

#endif
