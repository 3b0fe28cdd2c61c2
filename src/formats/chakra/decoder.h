/* The way from a record of the current layout to its node. */
#ifndef FLP_FORMATS_CHAKRA_DECODER_H
#define FLP_FORMATS_CHAKRA_DECODER_H

#include "base/array.h"
#include "base/error.h"
#include "formats/chakra/node.h"

/* A zeroed one is ready. What it gives lasts until its next record, and while that one does. */
struct et_decoder {
    struct et_node node;
    struct flp_bytes inputs, outputs;
    FLP_ARRAY(struct et_attribute) attributes;
    uint32_t known[ET_KEYS + 1]; /* for each key, the place of its last attribute plus one */

    FLP_ARRAY(uint64_t) deps[2];
    struct flp_buffer rest;
};

/* Fills in all but the node's `rest`. It leaves the wording to its caller, who knows the place:
 * FLP_ERR_FORMAT if the record is malformed, or FLP_ERR_MEMORY. */
enum flp_status flp_et_decode(struct et_decoder *decoder, struct flp_bytes record);

/* Fills in the `rest` of that same record. Fails only for want of memory. */
bool flp_et_decode_rest(struct et_decoder *decoder, struct flp_bytes record);

void flp_et_decoder_free(struct et_decoder *decoder);

/* NULL if the node has none. */
static inline const struct et_attribute *et_known(const struct et_decoder *decoder, enum et_key key)
{
    return decoder->known[key] ? &decoder->attributes.at[decoder->known[key] - 1] : NULL;
}

/* From whichever member holds it; FLP_UNKNOWN if there is none. */
static inline int64_t et_known_integer(const struct et_decoder *decoder, enum et_key key)
{
    const struct et_attribute *attribute = et_known(decoder, key);
    int64_t value;
    return attribute && flp_et_integer(attribute->member, attribute->value.number, &value)
               ? value
               : FLP_UNKNOWN;
}

/* False if it is malformed. */
bool flp_et_decode_attribute(struct flp_bytes message, struct et_attribute *out);

struct et_io flp_et_decode_io(struct flp_bytes message);

#endif
