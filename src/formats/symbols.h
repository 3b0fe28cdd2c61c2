/* Numbers for the texts that a trace repeats. Symbol 0 is the empty text. */
#ifndef FLP_FORMATS_SYMBOLS_H
#define FLP_FORMATS_SYMBOLS_H

#include "base/array.h"
#include "base/bytes.h"
#include "base/map.h"

#define FLP_MAX_SYMBOLS (UINT32_C(1) << 24)

struct flp_symbol {
    size_t offset, size;
};

/* A zeroed one is empty. Out of memory or over the limit, it gives 0 and sets `failed`. */
struct flp_symbols {
    FLP_ARRAY(struct flp_symbol) entries; /* from symbol 1 */
    struct flp_buffer texts;
    struct flp_map index;
    bool is_unbounded; /* it may go beyond FLP_MAX_SYMBOLS, to all that 32 bits can number */
    bool failed;
};

/* A text of fewer bytes than this is its own key, with its size above it. */
#define FLP_SYMBOL_KEY_BYTES 8

/* Of a text that is not empty. The loads overlap, so that none needs a loop. */
static FLP_ALWAYS_INLINE uint64_t flp_symbol_key(struct flp_bytes text)
{
    const uint8_t *at = text.data;
    const size_t size = text.size;
    const uint64_t bytes =
        size >= 4 ? flp_load_le32(at) | (uint64_t)flp_load_le32(at + size - 4) << 8 * (size - 4)
                  : at[0] | (uint64_t)at[size / 2] << 8 | (uint64_t)at[size - 1] << 16;
    return (uint64_t)size << 56 | bytes;
}

uint32_t flp_symbol_of_long_or_new(struct flp_symbols *symbols, struct flp_bytes text);

static FLP_ALWAYS_INLINE uint32_t flp_symbol_of(struct flp_symbols *symbols, struct flp_bytes text)
{
    const bool is_short = text.size > 0 && text.size < FLP_SYMBOL_KEY_BYTES;
    const struct flp_map_entry *entry =
        is_short ? flp_map_find(&symbols->index, flp_symbol_key(text)) : NULL;
    return entry ? (uint32_t)entry->index : flp_symbol_of_long_or_new(symbols, text);
}

/* 0 if it has none yet. */
uint32_t flp_symbol_find(const struct flp_symbols *symbols, struct flp_bytes text);

/* The view lasts until the next new symbol. */
static inline struct flp_bytes flp_symbol_text(const struct flp_symbols *symbols, uint32_t symbol)
{
    if (symbol == 0)
        return flp_bytes_of("");
    const struct flp_symbol *entry = &symbols->entries.at[symbol - 1];
    return (struct flp_bytes){ symbols->texts.data + entry->offset, entry->size };
}

/* These two keep a C string with its terminator, so not even an empty one is symbol 0. */
static inline uint32_t flp_symbol_of_string(struct flp_symbols *symbols, const char *string)
{
    return flp_symbol_of(symbols,
                         (struct flp_bytes){ (const uint8_t *)string, strlen(string) + 1 });
}

static inline const char *flp_symbol_string(const struct flp_symbols *symbols, uint32_t symbol)
{
    return (const char *)flp_symbol_text(symbols, symbol).data;
}

void flp_symbols_free(struct flp_symbols *symbols);

#endif
