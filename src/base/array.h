/* Arrays that grow. */
#ifndef FLP_BASE_ARRAY_H
#define FLP_BASE_ARRAY_H

#include "base/util.h"

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one is empty; free(array.at) releases it. New room is zeroed. */
#define FLP_ARRAY(type)                                                                            \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
    }

/* The macros evaluate their arguments more than once. Each fails only for want of memory. */

/* Make room for `wanted` elements in all. */
#define flp_array_reserve(array, wanted)                                                           \
    (FLP_LIKELY((wanted) <= (array)->capacity) ||                                                  \
     flp_array_grow(&(array)->at, &(array)->capacity, wanted, sizeof *(array)->at))

/* A pointer to one more element at the end, or NULL. */
#define flp_array_push(array)                                                                      \
    (flp_array_reserve(array, (array)->count + 1) ? &(array)->at[(array)->count++] : NULL)

/* Adds a value at the end. The value may be a compound literal. */
#define flp_array_add(array, ...)                                                                  \
    (flp_array_reserve(array, (array)->count + 1) &&                                               \
     ((array)->at[(array)->count] = (__VA_ARGS__), ++(array)->count, true))

/* Reserve and push for an array that may be huge. New room is not zeroed, so it costs no memory
 * until it is used. */
#define flp_array_reserve_raw(array, wanted)                                                       \
    (FLP_LIKELY((wanted) <= (array)->capacity) ||                                                  \
     flp_array_grow_raw(&(array)->at, &(array)->capacity, wanted, sizeof *(array)->at))
#define flp_array_push_raw(array)                                                                  \
    (flp_array_reserve_raw(array, (array)->count + 1) ? &(array)->at[(array)->count++] : NULL)

/* Lengthen the array, if need be, so that it has element `index`. */
#define flp_array_cover(array, index)                                                              \
    (FLP_LIKELY((index) < (array)->count) || (flp_array_reserve(array, (size_t)(index) + 1) &&     \
                                              ((array)->count = (size_t)(index) + 1, true)))

/* A pointer to that element, or NULL. */
#define flp_array_slot(array, index) (flp_array_cover(array, index) ? &(array)->at[index] : NULL)

#define flp_array_sort(array, compare)                                                             \
    flp_sort((array)->at, (array)->count, sizeof *(array)->at, compare)

bool flp_array_grow(void *pointer_to_elements, size_t *capacity, size_t wanted, size_t size);
bool flp_array_grow_raw(void *pointer_to_elements, size_t *capacity, size_t wanted, size_t size);

/* qsort, but an empty array may be NULL. */
void flp_sort(void *elements, size_t count, size_t size,
              int (*compare)(const void *, const void *));

#endif
