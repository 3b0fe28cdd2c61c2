/* From UTF-16, which both Windows redirects and JSON escapes use, to UTF-8. */
#ifndef FLP_FORMATS_UNICODE_H
#define FLP_FORMATS_UNICODE_H

#include "base/bytes.h"

static inline bool flp_is_high_surrogate(uint32_t unit)
{
    return unit >= 0xd800 && unit < 0xdc00;
}

static inline bool flp_is_low_surrogate(uint32_t unit)
{
    return unit >= 0xdc00 && unit < 0xe000;
}

static inline uint32_t flp_join_surrogates(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

/* Stores up to four bytes and returns their end. A lone surrogate becomes U+FFFD. */
uint8_t *flp_store_utf8(uint8_t *at, uint32_t code);

/* Appends the whole characters of `wide`, and returns how many of its bytes they took. */
size_t flp_utf16_to_utf8(struct flp_bytes wide, bool big_endian, struct flp_buffer *out);

#endif
