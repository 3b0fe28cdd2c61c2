#include "formats/symbols.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static FLP_COLD uint32_t add(struct flp_symbols *symbols, struct flp_bytes text, uint64_t key)
{
    const struct flp_symbol symbol = { symbols->texts.size, text.size };
    flp_put_bytes(&symbols->texts, text);
    struct flp_map_entry *entry = NULL;
    const size_t limit = symbols->is_unbounded ? UINT32_MAX : FLP_MAX_SYMBOLS;
    if (!symbols->texts.failed && symbols->entries.count < limit &&
        flp_array_reserve(&symbols->entries, symbols->entries.count + 1))
        entry = flp_map_insert(&symbols->index, key);
    if (!entry) {
        symbols->failed = true;
        return 0;
    }
    symbols->entries.at[symbols->entries.count++] = symbol;
    entry->index = symbols->entries.count;
    return (uint32_t)entry->index;
}

/* Returns 0 if the text is new, and then `*key` is where to index it. The keys of long texts have
 * the top bit set, and on a collision the next is tried. */
static FLP_ALWAYS_INLINE uint32_t find(const struct flp_symbols *symbols, struct flp_bytes text,
                                       uint64_t *key)
{
    const uint64_t hashed = UINT64_C(1) << 63;
    const bool is_short = text.size < FLP_SYMBOL_KEY_BYTES;
    for (*key = is_short ? flp_symbol_key(text) : XXH3_64bits(text.data, text.size) | hashed;;
         *key = (*key + 1) | hashed) {
        const struct flp_map_entry *entry = flp_map_find(&symbols->index, *key);
        if (!entry)
            return 0;
        const struct flp_bytes known = flp_symbol_text(symbols, (uint32_t)entry->index);
        if (known.size == text.size && memcmp(known.data, text.data, text.size) == 0)
            return (uint32_t)entry->index;
    }
}

uint32_t flp_symbol_find(const struct flp_symbols *symbols, struct flp_bytes text)
{
    uint64_t key;
    return text.size ? find(symbols, text, &key) : 0;
}

uint32_t flp_symbol_of_long_or_new(struct flp_symbols *symbols, struct flp_bytes text)
{
    if (text.size == 0)
        return 0;
    uint64_t key;
    const uint32_t known = find(symbols, text, &key);
    return known ? known : add(symbols, text, key);
}

void flp_symbols_free(struct flp_symbols *symbols)
{
    free(symbols->entries.at);
    flp_buffer_free(&symbols->texts);
    flp_map_free(&symbols->index);
}
