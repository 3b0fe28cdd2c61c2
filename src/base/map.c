#include "base/map.h"

#include <stdlib.h>

static struct flp_map_entry *slot_for(const struct flp_map *map, uint64_t key)
{
    size_t i = flp_map_home(map, key);
    while (map->slots[i].key && map->slots[i].key != key)
        i = (i + 1) & (map->capacity - 1);
    return &map->slots[i];
}

static bool grow(struct flp_map *map)
{
    struct flp_map larger = { .count = map->count };
    larger.capacity = map->capacity ? map->capacity * 2 : 16;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *slot_for(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

struct flp_map_entry *flp_map_insert(struct flp_map *map, uint64_t key)
{
    if (map->count * 2 >= map->capacity && !grow(map))
        return NULL;
    struct flp_map_entry *entry = slot_for(map, key);
    if (!entry->key) {
        entry->key = key;
        map->count++;
    }
    return entry;
}

/* Later entries shift back into the hole, so that lookups need no tombstones. */
void flp_map_remove(struct flp_map *map, struct flp_map_entry *entry)
{
    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)(entry - map->slots);
    for (size_t i = (hole + 1) & mask; map->slots[i].key; i = (i + 1) & mask) {
        const size_t from_home = (i - flp_map_home(map, map->slots[i].key)) & mask;
        if (from_home >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole] = (struct flp_map_entry){ 0 };
    map->count--;
}

void flp_map_free(struct flp_map *map)
{
    free(map->slots);
    *map = (struct flp_map){ 0 };
}

void flp_map_free_pointers(struct flp_map *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        free(map->slots[i].pointer);
    flp_map_free(map);
}
