/* Plain words, digits and space in bytes that have no terminator, whatever the locale. */
#ifndef FLP_BASE_ASCII_H
#define FLP_BASE_ASCII_H

#include "base/bytes.h"

/* A string literal as the initialiser of a struct flp_bytes. */
#define FLP_BYTES(literal)                                                                         \
    {                                                                                              \
        (const uint8_t *)(literal), sizeof(literal) - 1                                            \
    }

static FLP_ALWAYS_INLINE bool flp_is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static FLP_ALWAYS_INLINE bool flp_is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static FLP_ALWAYS_INLINE bool flp_is_word(struct flp_bytes text, const char *word)
{
    return text.size == strlen(word) && memcmp(text.data, word, strlen(word)) == 0;
}

static inline bool flp_begins_with(struct flp_bytes text, const char *word)
{
    return text.size >= strlen(word) && memcmp(text.data, word, strlen(word)) == 0;
}

static inline bool flp_contains(struct flp_bytes text, const char *word)
{
    return text.size && memmem(text.data, text.size, word, strlen(word));
}

/* The text has at least `size` bytes. */
static inline struct flp_bytes flp_bytes_after(struct flp_bytes text, size_t size)
{
    return (struct flp_bytes){ text.data + size, text.size - size };
}

#endif
