/* Numbers for the texts that a trace repeats. Symbol 0 is the empty text. */
#ifndef FLP_FORMATS_TRACE_EVENT_SYMBOLS_H
#define FLP_FORMATS_TRACE_EVENT_SYMBOLS_H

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
    bool failed;
};

uint32_t flp_symbol_of(struct flp_symbols *symbols, struct flp_bytes text);

/* The view lasts until the next new symbol. */
static inline struct flp_bytes flp_symbol_text(const struct flp_symbols *symbols, uint32_t symbol)
{
    if (symbol == 0)
        return flp_bytes_of("");
    const struct flp_symbol *entry = &symbols->entries.at[symbol - 1];
    return (struct flp_bytes){ symbols->texts.data + entry->offset, entry->size };
}

void flp_symbols_free(struct flp_symbols *symbols);

#endif
