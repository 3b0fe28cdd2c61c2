/* Remembers one number for each text or tuple. */
#ifndef FLP_FORMATS_MEDIAPIPE_INDEX_H
#define FLP_FORMATS_MEDIAPIPE_INDEX_H

#include "formats/symbols.h"

/* A tuple of numbers, as the text of a symbol. */
#define MP_TUPLE(...)                                                                              \
    ((struct flp_bytes){ (const uint8_t *)(const int64_t[]){ __VA_ARGS__ },                        \
                         sizeof((const int64_t[]){ __VA_ARGS__ }) })

/* A zeroed one is empty. The empty text always has 0. */
struct mp_index {
    struct flp_symbols keys;
    FLP_ARRAY(uint32_t) values;
};

/* 0 if none was set. */
uint32_t flp_mp_index_get(const struct mp_index *index, struct flp_bytes key);
/* Fails only for want of memory. */
bool flp_mp_index_set(struct mp_index *index, struct flp_bytes key, uint32_t value);
void flp_mp_index_free(struct mp_index *index);

#endif
