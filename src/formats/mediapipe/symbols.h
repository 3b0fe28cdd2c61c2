/* Numbers for byte strings, given from 1 in the order of first use. A zeroed table is empty. */
#ifndef FLP_FORMATS_MEDIAPIPE_SYMBOLS_H
#define FLP_FORMATS_MEDIAPIPE_SYMBOLS_H

#include "base/array.h"
#include "base/bytes.h"
#include "base/map.h"

struct mp_symbols {
    FLP_ARRAY(size_t) ends; /* of each in `text` */
    struct flp_buffer text;
    struct flp_map index;
};

/* 0 if it has no number yet. */
uint32_t flp_mp_symbol_find(const struct mp_symbols *symbols, struct flp_bytes text);

/* 0 for want of memory. `text` must not lie in the table. */
uint32_t flp_mp_symbol(struct mp_symbols *symbols, struct flp_bytes text);

/* Empty for 0. It lasts until the next symbol is added. */
struct flp_bytes flp_mp_symbol_text(const struct mp_symbols *symbols, uint32_t symbol);

void flp_mp_symbols_free(struct mp_symbols *symbols);

/* A tuple of numbers, as the text of a symbol. */
#define MP_TUPLE(...)                                                                              \
    ((struct flp_bytes){ (const uint8_t *)(const int64_t[]){ __VA_ARGS__ },                        \
                         sizeof((const int64_t[]){ __VA_ARGS__ }) })

/* Remembers one number for each string or tuple. */
struct mp_index {
    struct mp_symbols keys;
    FLP_ARRAY(uint32_t) values;
};

/* 0 if none was set. */
uint32_t flp_mp_index_get(const struct mp_index *index, struct flp_bytes key);
/* Fails only for want of memory. */
bool flp_mp_index_set(struct mp_index *index, struct flp_bytes key, uint32_t value);
void flp_mp_index_free(struct mp_index *index);

#endif
