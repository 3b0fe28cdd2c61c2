/* A hash table from nonzero 64-bit keys to indices, ids or pointers. A zeroed one is empty. */
#ifndef FLP_BASE_MAP_H
#define FLP_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* 2^64 over the golden ratio. To multiply by it spreads any key over the high bits. */
#define FLP_MAP_SPREAD UINT64_C(0x9e3779b97f4a7c15)

/* Where the key is a hash, it is made odd, and after a collision the next odd one is tried. */
#define FLP_MAP_NEXT_HASH 2

struct flp_map_entry {
    uint64_t key; /* 0 in a free slot */
    union {
        size_t index;
        uint64_t id;
        void *pointer;
    };
};

struct flp_map {
    struct flp_map_entry *slots;
    size_t count, capacity;
};

static inline size_t flp_map_home(const struct flp_map *map, uint64_t key)
{
    return (size_t)(((key ^ key >> 32) * FLP_MAP_SPREAD) >> 32) & (map->capacity - 1);
}

/* An entry stays where it is until the next insertion or removal. */
static inline struct flp_map_entry *flp_map_find(const struct flp_map *map, uint64_t key)
{
    if (map->count == 0)
        return NULL;
    for (size_t i = flp_map_home(map, key); map->slots[i].key; i = (i + 1) & (map->capacity - 1))
        if (map->slots[i].key == key)
            return &map->slots[i];
    return NULL;
}

/* The key's entry, with a zero value if it is new; NULL for want of memory. */
struct flp_map_entry *flp_map_insert(struct flp_map *map, uint64_t key);

/* Another entry may move into the freed slot, so a scan that removes must look at it again. */
void flp_map_remove(struct flp_map *map, struct flp_map_entry *entry);

void flp_map_free(struct flp_map *map);

/* The same for a map that owns its pointers, which came from malloc(). */
void flp_map_free_pointers(struct flp_map *map);

/* Two ids as one key, which is never zero for ids below 2^31. */
static inline uint64_t flp_map_pair(uint32_t first, uint32_t second)
{
    return UINT64_C(1) << 63 | (uint64_t)first << 32 | second;
}

#endif
