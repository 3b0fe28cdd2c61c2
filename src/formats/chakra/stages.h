/* The stage of each node. That is its name; but generators give every node a name of its own, and
 * so past a limit all names lose their numbers: "layer7.mb3" becomes "layer#.mb#". Past it once
 * more, a new name gives way to the node's type. */
#ifndef FLP_FORMATS_CHAKRA_STAGES_H
#define FLP_FORMATS_CHAKRA_STAGES_H

#include "formats/chakra/node.h"
#include "formats/symbols.h"

#define ET_MAX_STAGES 100000

/* A zeroed one is empty. */
struct et_stages {
    struct flp_symbols names;
    struct flp_buffer scratch;
    bool is_folded, has_overflowed;
};

/* A symbol; 0 for want of memory. */
uint32_t flp_et_stage_of(struct et_stages *stages, const struct et_node *node);

static inline bool flp_et_stages_must_fold(const struct et_stages *stages)
{
    return !stages->is_folded && stages->names.entries.count > ET_MAX_STAGES;
}

/* Returns the new symbol for each old one, to free(); NULL for want of memory. */
uint32_t *flp_et_fold_stages(struct et_stages *stages);

void flp_et_stages_free(struct et_stages *stages);

#endif
