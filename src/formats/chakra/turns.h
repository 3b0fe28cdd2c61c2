/* Rows with a key to sort them by. */
#ifndef FLP_FORMATS_CHAKRA_TURNS_H
#define FLP_FORMATS_CHAKRA_TURNS_H

#include <stddef.h>
#include <stdint.h>

struct et_turn {
    uint64_t key;
    uint32_t row;
};

/* A stable sort in linear time. It takes over `turns` and returns them, perhaps at another place;
 * NULL for want of memory. */
struct et_turn *flp_et_sort_turns(struct et_turn *turns, size_t count);

#endif
