/* Records that are found by a key and kept in the order of their first use. */
#ifndef FLP_BASE_KEYED_H
#define FLP_BASE_KEYED_H

#include "base/array.h"
#include "base/map.h"

#include <stdlib.h>
#include <string.h>

/* A zeroed one is empty. It reads like an FLP_ARRAY. */
#define FLP_KEYED(type)                                                                            \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
        struct flp_map index;                                                                      \
    }

/* The record for a nonzero key, zeroed if it is new; NULL for want of memory. It stays where it
 * is until the next call. */
#define flp_keyed_get(keyed, key)                                                                  \
    (flp_array_reserve(keyed, (keyed)->count + 1)                                                  \
         ? flp_keyed_locate(&(keyed)->index, key, (keyed)->at, &(keyed)->count,                    \
                            sizeof *(keyed)->at)                                                   \
         : NULL)

/* The same, but NULL if there is none. */
#define flp_keyed_find(keyed, key)                                                                 \
    flp_keyed_lookup(&(keyed)->index, key, (keyed)->at, sizeof *(keyed)->at)

/* Leaves it empty. */
#define flp_keyed_free(keyed)                                                                      \
    (free((keyed)->at), flp_map_free(&(keyed)->index), (void)memset(keyed, 0, sizeof *(keyed)))

static inline void *flp_keyed_lookup(const struct flp_map *index, uint64_t key, void *records,
                                     size_t size)
{
    const struct flp_map_entry *entry = flp_map_find(index, key);
    return entry ? (char *)records + entry->index * size : NULL;
}

static inline void *flp_keyed_locate(struct flp_map *index, uint64_t key, void *records,
                                     size_t *count, size_t size)
{
    struct flp_map_entry *entry = flp_map_find(index, key);
    if (!entry) {
        entry = flp_map_insert(index, key);
        if (!entry)
            return NULL;
        entry->index = (*count)++;
    }
    return (char *)records + entry->index * size;
}

#endif
