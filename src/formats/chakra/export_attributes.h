/* The attributes of a trace's spans, kept as Chakra encodes them until their nodes are written. */
#ifndef FLP_FORMATS_CHAKRA_EXPORT_ATTRIBUTES_H
#define FLP_FORMATS_CHAKRA_EXPORT_ATTRIBUTES_H

#include "model/catalog.h"
#include "model/event.h"

/* A zeroed one is empty. A failed allocation is remembered. */
struct et_kept_attributes {
    struct flp_buffer attributes, io_texts, scratch;
    FLP_ARRAY(struct et_kept_span) spans;
    FLP_ARRAY(struct et_kept_run) runs;
    FLP_ARRAY(struct et_kept_io) ios;
    FLP_ARRAY(struct et_kept_key) keys;
    bool failed;
};

/* Takes an FLP_EVENT_ATTRIBUTE. Does nothing if `span` is UINT32_MAX. */
void flp_et_keep_attribute(struct et_kept_attributes *kept, const struct flp_catalog *catalog,
                           uint32_t span, const struct flp_event *attribute);

/* Puts what was kept for the span into a node's `rest`. */
void flp_et_put_kept_attributes(const struct et_kept_attributes *kept, uint32_t span, bool with_io,
                                struct flp_buffer *out);

void flp_et_kept_attributes_free(struct et_kept_attributes *kept);

/* Text as protobuf demands it: the same bytes, or a copy in `scratch` in which each malformed one
 * is the replacement character. */
struct flp_bytes flp_et_utf8(struct flp_bytes text, struct flp_buffer *scratch);

#endif
