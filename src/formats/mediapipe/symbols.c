#include "formats/mediapipe/symbols.h"

#include <stdlib.h>

/* The map's keys are odd hashes. On a collision the next is tried. */
#define NEXT_KEY 2

struct flp_bytes flp_mp_symbol_text(const struct mp_symbols *symbols, uint32_t symbol)
{
    if (symbol == 0)
        return flp_bytes_of("");
    const size_t start = symbol > 1 ? symbols->ends.at[symbol - 2] : 0;
    return (struct flp_bytes){ symbols->text.data + start, symbols->ends.at[symbol - 1] - start };
}

/* Returns 0 if the text is new, and then `*key` is where to index it. */
static uint32_t locate(const struct mp_symbols *symbols, struct flp_bytes text, uint64_t *key)
{
    for (*key = flp_hash(FLP_HASH_SEED, text) | 1;; *key += NEXT_KEY) {
        const struct flp_map_entry *entry = flp_map_find(&symbols->index, *key);
        if (!entry)
            return 0;
        const struct flp_bytes known = flp_mp_symbol_text(symbols, (uint32_t)entry->id);
        if (known.size == text.size && (!text.size || !memcmp(known.data, text.data, text.size)))
            return (uint32_t)entry->id;
    }
}

uint32_t flp_mp_symbol_find(const struct mp_symbols *symbols, struct flp_bytes text)
{
    uint64_t key;
    return locate(symbols, text, &key);
}

uint32_t flp_mp_symbol(struct mp_symbols *symbols, struct flp_bytes text)
{
    uint64_t key;
    const uint32_t known = locate(symbols, text, &key);
    if (known)
        return known;
    if (symbols->ends.count >= INT32_MAX || !flp_buffer_reserve(&symbols->text, text.size + 1) ||
        !flp_array_reserve(&symbols->ends, symbols->ends.count + 1))
        return 0;
    struct flp_map_entry *entry = flp_map_insert(&symbols->index, key);
    if (!entry)
        return 0;
    flp_put_bytes(&symbols->text, text);
    symbols->ends.at[symbols->ends.count++] = symbols->text.size;
    entry->id = symbols->ends.count;
    return (uint32_t)entry->id;
}

void flp_mp_symbols_free(struct mp_symbols *symbols)
{
    free(symbols->ends.at);
    flp_buffer_free(&symbols->text);
    flp_map_free(&symbols->index);
}

uint32_t flp_mp_index_get(const struct mp_index *index, struct flp_bytes key)
{
    const uint32_t symbol = flp_mp_symbol_find(&index->keys, key);
    return symbol < index->values.count ? index->values.at[symbol] : 0;
}

bool flp_mp_index_set(struct mp_index *index, struct flp_bytes key, uint32_t value)
{
    const uint32_t symbol = flp_mp_symbol(&index->keys, key);
    if (!symbol || !flp_array_cover(&index->values, symbol))
        return false;
    index->values.at[symbol] = value;
    return true;
}

void flp_mp_index_free(struct mp_index *index)
{
    flp_mp_symbols_free(&index->keys);
    free(index->values.at);
}
