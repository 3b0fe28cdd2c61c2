#include "model/pairs.h"

#include "base/array.h"
#include "base/text.h"

#include <stdlib.h>

/* Returns NULL if the key is new, and then `*index_key` is where to index it. */
static struct flp_pair *find(const struct flp_pairs *pairs, struct flp_bytes key,
                             uint64_t *index_key)
{
    for (*index_key = flp_hash_key(key);; *index_key += FLP_MAP_NEXT_HASH) {
        const struct flp_map_entry *entry = flp_map_find(&pairs->index, *index_key);
        if (!entry)
            return NULL;
        if (flp_text_equals(pairs->at[entry->index].key, key))
            return &pairs->at[entry->index];
    }
}

static struct flp_pair *add(struct flp_pairs *pairs, struct flp_bytes key, uint64_t index_key)
{
    char *copy = flp_text_copy(key);
    struct flp_map_entry *entry = NULL;
    if (copy && flp_array_reserve(pairs, pairs->count + 1))
        entry = flp_map_insert(&pairs->index, index_key);
    if (!entry) {
        free(copy);
        return NULL;
    }
    entry->index = pairs->count++;
    pairs->at[entry->index] = (struct flp_pair){ .key = copy };
    return &pairs->at[entry->index];
}

struct flp_pair *flp_pairs_set(struct flp_pairs *pairs, struct flp_bytes key,
                               struct flp_bytes value)
{
    uint64_t index_key;
    struct flp_pair *pair = find(pairs, key, &index_key);
    if (pair && flp_text_equals(pair->value, value))
        return pair;
    char *copy = flp_text_copy(value);
    if (copy && !pair)
        pair = add(pairs, key, index_key);
    if (!copy || !pair) {
        free(copy);
        return NULL;
    }
    free(pair->value);
    pair->value = copy;
    pair->revision = 0;
    return pair;
}

bool flp_pairs_put(struct flp_pairs *pairs, const char *key, const char *value)
{
    return flp_pairs_set(pairs, flp_bytes_of(key), flp_bytes_of(value)) != NULL;
}

bool flp_pairs_put_all(struct flp_pairs *pairs, const struct flp_pairs *more)
{
    for (size_t i = 0; i < more->count; i++)
        if (!flp_pairs_put(pairs, more->at[i].key, more->at[i].value))
            return false;
    return true;
}

const char *flp_pairs_get(const struct flp_pairs *pairs, const char *key)
{
    uint64_t index_key;
    const struct flp_pair *pair = find(pairs, flp_bytes_of(key), &index_key);
    return pair ? pair->value : NULL;
}

/* It allocates nothing: the index has held more than this. */
static void index_afresh(struct flp_pairs *pairs)
{
    memset(pairs->index.slots, 0, pairs->index.capacity * sizeof *pairs->index.slots);
    pairs->index.count = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        uint64_t index_key;
        struct flp_map_entry *entry = find(pairs, flp_bytes_of(pairs->at[i].key), &index_key)
                                          ? NULL
                                          : flp_map_insert(&pairs->index, index_key);
        if (entry)
            entry->index = i;
    }
}

bool flp_pairs_remove(struct flp_pairs *pairs, const char *key)
{
    uint64_t index_key;
    struct flp_pair *pair = find(pairs, flp_bytes_of(key), &index_key);
    if (!pair)
        return false;
    free(pair->key);
    free(pair->value);
    pairs->count--;
    memmove(pair, pair + 1, (size_t)(pairs->at + pairs->count - pair) * sizeof *pair);
    index_afresh(pairs);
    return true;
}

void flp_pairs_free(struct flp_pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        free(pairs->at[i].key);
        free(pairs->at[i].value);
    }
    free(pairs->at);
    flp_map_free(&pairs->index);
    *pairs = (struct flp_pairs){ 0 };
}
