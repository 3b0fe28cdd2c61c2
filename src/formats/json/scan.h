/* Runs of bytes of one class. Each scan ends at a zero byte at the latest, and may read 16 bytes
 * beyond it. SSE2 is part of x86-64, so nothing is chosen at run time. */
#ifndef FLP_FORMATS_JSON_SCAN_H
#define FLP_FORMATS_JSON_SCAN_H

#include "base/ascii.h"

#if defined(__SSE2__) && !defined(FLP_PORTABLE)
#include <emmintrin.h>

/* To the first quote, backslash or control character. */
static FLP_ALWAYS_INLINE const uint8_t *flp_scan_plain_text(const uint8_t *at)
{
    for (;; at += 16) {
        const __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        /* With bit 1 flipped, the quote sits just above the control characters. */
        const __m128i flipped = _mm_xor_si128(bytes, _mm_set1_epi8(2));
        const __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(flipped, _mm_set1_epi8(0x20)), flipped);
        const __m128i backslash = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
        const unsigned stops = (unsigned)_mm_movemask_epi8(_mm_or_si128(low, backslash));
        if (FLP_LIKELY(stops))
            return at + __builtin_ctz(stops);
    }
}

static FLP_ALWAYS_INLINE const uint8_t *flp_scan_digits(const uint8_t *at)
{
    for (;; at += 16) {
        /* Moved so that the digits are the lowest ten signed bytes. */
        const __m128i moved =
            _mm_add_epi8(_mm_loadu_si128((const __m128i *)at), _mm_set1_epi8(0x80 - '0'));
        const unsigned stops =
            (unsigned)_mm_movemask_epi8(_mm_cmpgt_epi8(moved, _mm_set1_epi8(-128 + 9)));
        if (stops)
            return at + __builtin_ctz(stops);
    }
}

#else

static FLP_ALWAYS_INLINE const uint8_t *flp_scan_digits(const uint8_t *at)
{
    while (*at >= '0' && *at <= '9')
        at++;
    return at;
}

/* The same, eight bytes at a time. A borrow can mark a byte wrongly only after a true mark. */
static FLP_ALWAYS_INLINE const uint8_t *flp_scan_plain_text(const uint8_t *at)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    for (;; at += 8) {
        const uint64_t bytes = flp_load_le64(at);
        const uint64_t low = (bytes ^ each * 2) - each * 0x21;
        const uint64_t backslash = (bytes ^ each * '\\') - each;
        const uint64_t stops = (low | backslash) & ~bytes & each * 0x80;
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
}

#endif

/* Branches, and no vectors: indentation repeats, so the processor predicts its way through without
 * waiting for the bytes. */
static FLP_ALWAYS_INLINE const uint8_t *flp_scan_space(const uint8_t *at)
{
    if (*at > ' ')
        return at;
    if (at[0] == ' ' && at[1] > ' ')
        return at + 1;
    if (*at == '\n')
        for (at++; memcmp(at, "  ", 2) == 0;)
            at += 2;
    while (FLP_UNLIKELY(*at <= ' ') && flp_is_space(*at))
        at++;
    return at;
}

/* From the opening quote to just past the closing one, if there are no escapes; or else NULL. */
static FLP_ALWAYS_INLINE const uint8_t *flp_scan_plain_string(const uint8_t *at)
{
    const uint8_t *end = flp_scan_plain_text(at + 1);
    return *end == '"' ? end + 1 : NULL;
}

/* To the quote that ends a key, if it has no escapes and its colon follows at once; or else NULL.
 */
static FLP_ALWAYS_INLINE const uint8_t *flp_scan_key(const uint8_t *at)
{
    const uint8_t *end = flp_scan_plain_text(at);
    return memcmp(end, "\":", 2) == 0 ? end : NULL;
}

/* The same, for keys that are likely to be short. With a branch for each size the processor goes on
 * from its guess, and need not wait for the scan. */
static FLP_ALWAYS_INLINE const uint8_t *flp_scan_short_key(const uint8_t *at)
{
    const size_t size = (size_t)(flp_scan_plain_text(at) - at);
    if (memcmp(at + 2, "\":", 2) == 0)
        return size < 2 ? NULL : at + 2;
    if (memcmp(at + 3, "\":", 2) == 0)
        return size < 3 ? NULL : at + 3;
    if (memcmp(at + 4, "\":", 2) == 0)
        return size < 4 ? NULL : at + 4;
    return memcmp(at + size, "\":", 2) == 0 ? at + size : NULL;
}

/* To the end of a number that is unsigned, has no exponent, and is followed by something that ends
 * it. NULL for all others. */
static FLP_ALWAYS_INLINE const uint8_t *flp_scan_plain_number(const uint8_t *at)
{
    if (!flp_is_digit(*at))
        return NULL;
    at = *at == '0' ? at + 1 : flp_scan_digits(at + 1);
    if (*at == '.' && flp_is_digit(at[1]))
        at = flp_scan_digits(at + 2);
    return *at == ',' || *at == '\n' || *at == '}' || *at == ']' || *at == '\r' ? at : NULL;
}

#endif
