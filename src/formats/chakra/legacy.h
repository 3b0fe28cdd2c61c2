/* Turns records of the older layouts into the current one. */
#ifndef FLP_FORMATS_CHAKRA_LEGACY_H
#define FLP_FORMATS_CHAKRA_LEGACY_H

#include "base/array.h"
#include "base/error.h"
#include "formats/chakra/layout.h"

enum et_typed_field { ET_TYPED_HEADER_ATTRIBUTE = 1, ET_TYPED_ATTRIBUTE = 11 };

/* Set `layout` and zero the rest. */
struct et_upgrader {
    enum et_layout layout;
    struct flp_buffer record; /* the result */
    struct flp_buffer attributes, rest, list;
    FLP_ARRAY(uint64_t) parents;
};

/* These leave the wording to their caller: FLP_ERR_FORMAT, or FLP_ERR_MEMORY. */
enum flp_status flp_et_upgrade_header(struct et_upgrader *upgrader, struct flp_bytes record);
enum flp_status flp_et_upgrade_node(struct et_upgrader *upgrader, struct flp_bytes record);

void flp_et_upgrader_free(struct et_upgrader *upgrader);

bool flp_et_is_typed_attribute(struct flp_bytes message);

#endif
