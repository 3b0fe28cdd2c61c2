#include "formats/mediapipe/index.h"

#include <stdlib.h>

uint32_t flp_mp_index_get(const struct mp_index *index, struct flp_bytes key)
{
    const uint32_t symbol = flp_symbol_find(&index->keys, key);
    return symbol < index->values.count ? index->values.at[symbol] : 0;
}

bool flp_mp_index_set(struct mp_index *index, struct flp_bytes key, uint32_t value)
{
    index->keys.is_unbounded = true; /* there is a key for each call */
    const uint32_t symbol = flp_symbol_of(&index->keys, key);
    if (index->keys.failed || !flp_array_cover(&index->values, symbol))
        return false;
    index->values.at[symbol] = symbol ? value : 0;
    return true;
}

void flp_mp_index_free(struct mp_index *index)
{
    flp_symbols_free(&index->keys);
    free(index->values.at);
}
