/* Lines up two sequences of names that share long stretches. */
#ifndef FLP_FORMATS_PYTORCH_ALIGN_H
#define FLP_FORMATS_PYTORCH_ALIGN_H

#include <stddef.h>
#include <stdint.h>

struct flp_pt_names {
    const uint32_t *at;
    size_t count;
};

/* `length` names from `left` in one sequence equal those from `right` in the other. */
struct flp_pt_stretch {
    size_t left, right, length;
};

/* The longest stretch that begins one sequence and lies anywhere in the other; of equals, the
 * first. It takes linear time. `table` is room for as many entries as the shorter has names. */
struct flp_pt_stretch flp_pt_align(struct flp_pt_names left, struct flp_pt_names right,
                                   uint32_t *table);

#endif
