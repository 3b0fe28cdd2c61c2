/* Tells a file's layout from its first records, since it has no magic number and no version that
 * could be trusted. */
#ifndef FLP_FORMATS_CHAKRA_LAYOUT_H
#define FLP_FORMATS_CHAKRA_LAYOUT_H

#include "base/bytes.h"

enum et_layout {
    ET_CURRENT,
    ET_TYPED,       /* 0.0.3: attributes that state their type */
    ET_EARLY_TYPED, /* 0.0.2: the same, before METADATA_NODE moved the node types up */
    ET_FLAT,        /* no attributes, but a field for each */
};

struct et_survey {
    enum et_layout layout;
    bool has_header;
    bool is_convincing; /* no other kind of file would start so */
};

/* `start` may end anywhere, but should hold the first record. */
struct et_survey flp_et_survey(struct flp_bytes start);

/* Whether a file that starts with this record is taken to have a header of the current layout. */
bool flp_et_is_header(struct flp_bytes record);

#endif
