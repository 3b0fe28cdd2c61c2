/* One node of the current layout as a plain struct, and the way from there to its record. */
#ifndef FLP_FORMATS_CHAKRA_NODE_H
#define FLP_FORMATS_CHAKRA_NODE_H

#include "formats/chakra/value.h"

struct et_ids {
    const uint64_t *at;
    size_t count;
};

struct et_node {
    uint64_t id;
    struct flp_bytes name;
    uint64_t type; /* enum et_node_type, or one of a later schema */
    struct et_ids ctrl_deps, data_deps;
    uint64_t start_us, duration_us;
    struct flp_bytes rest; /* as on the wire: inputs, outputs, attributes and unknown fields */
};

struct et_attribute {
    struct flp_bytes name;
    uint32_t member; /* enum et_member */
    struct et_value value;
};

struct et_io {
    struct flp_bytes values, shapes, types;
};

/* The bytes are those of any protobuf library, except that there is always one at least: a record
 * of none would end the file for Chakra's reader. */
void flp_et_put_node(struct flp_buffer *out, const struct et_node *node);

/* These build a node's `rest`. `field` says whose it is, or which. */
void flp_et_put_io(struct flp_buffer *out, enum et_node_field field, const struct et_io *io);
void flp_et_put_attribute(struct flp_buffer *out, uint32_t field,
                          const struct et_attribute *attribute);

/* An attribute of a node in its usual member, which is one integer or bool; and one of text. */
void flp_et_put_known(struct flp_buffer *out, enum et_key key, int64_t value);
void flp_et_put_text(struct flp_buffer *out, struct flp_bytes name, struct flp_bytes text);

#endif
