/* Reading and building byte strings: little-endian integers and varints. */
#ifndef FLP_BASE_BYTES_H
#define FLP_BASE_BYTES_H

#include "base/util.h"

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define FLP_VARINT_MAX_BYTES 10

/* A view of bytes that someone else owns. */
struct flp_bytes {
    const uint8_t *data;
    size_t size;
};

static inline struct flp_bytes flp_bytes_of(const char *text)
{
    return (struct flp_bytes){ (const uint8_t *)text, text ? strlen(text) : 0 };
}

/* FNV-1a; chain calls to hash several parts. */
#define FLP_HASH_SEED UINT64_C(0xcbf29ce484222325)
static inline uint64_t flp_hash(uint64_t hash, struct flp_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ bytes.data[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* Odd, as a map wants of a hash. */
static inline uint64_t flp_hash_key(struct flp_bytes bytes)
{
    return flp_hash(FLP_HASH_SEED, bytes) | 1;
}

static inline uint32_t flp_load_le32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return le32toh(value);
}

static inline uint64_t flp_load_le64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return le64toh(value);
}

static inline void flp_store_le32(uint8_t *at, uint32_t value)
{
    value = htole32(value);
    memcpy(at, &value, sizeof value);
}

static inline void flp_store_le64(uint8_t *at, uint64_t value)
{
    value = htole64(value);
    memcpy(at, &value, sizeof value);
}

static inline uint64_t flp_real_to_bits(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static inline double flp_real_from_bits(uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* Maps two's-complement differences near zero to small numbers, and back. */
static inline uint64_t flp_zigzag(uint64_t value)
{
    return value << 1 ^ (0 - (value >> 63));
}

static inline uint64_t flp_unzigzag(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

static inline size_t flp_varint_size(uint64_t value)
{
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

/* Returns the end of what it stored. */
static inline uint8_t *flp_store_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* Reads past the end give zeros and set `overrun`, so a parser checks once, when it is done. */
struct flp_cursor {
    const uint8_t *at, *end;
    bool overrun;
};

static inline struct flp_cursor flp_cursor_over(struct flp_bytes bytes)
{
    return (struct flp_cursor){ bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data,
                                false };
}

static inline bool flp_cursor_at_end(const struct flp_cursor *cursor)
{
    return cursor->at == cursor->end;
}

static FLP_ALWAYS_INLINE uint8_t flp_take_byte(struct flp_cursor *cursor)
{
    if (FLP_LIKELY(cursor->at != cursor->end))
        return *cursor->at++;
    cursor->overrun = true;
    return 0;
}

static FLP_ALWAYS_INLINE uint64_t flp_take_varint(struct flp_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint8_t byte = flp_take_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->overrun = true;
    return 0;
}

static FLP_ALWAYS_INLINE struct flp_bytes flp_take_bytes(struct flp_cursor *cursor, uint64_t size)
{
    if (size > (uint64_t)(cursor->end - cursor->at)) {
        cursor->overrun = true;
        size = 0;
    }
    const struct flp_bytes bytes = { cursor->at, size };
    if (size)
        cursor->at += size;
    return bytes;
}

/* A varint length, then that many bytes. */
static FLP_ALWAYS_INLINE struct flp_bytes flp_take_sized(struct flp_cursor *cursor)
{
    return flp_take_bytes(cursor, flp_take_varint(cursor));
}

/* Bytes being built. A failed allocation sets `failed` and mutes later additions, so a writer
 * checks once, when it is done. A zeroed one is empty. */
struct flp_buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
};

static inline struct flp_bytes flp_buffer_bytes(const struct flp_buffer *buffer)
{
    return (struct flp_bytes){ buffer->data, buffer->size };
}

bool flp_buffer_grow(struct flp_buffer *buffer, size_t more);

static inline bool flp_buffer_reserve(struct flp_buffer *buffer, size_t more)
{
    return FLP_LIKELY(!buffer->failed && more <= buffer->capacity - buffer->size) ||
           flp_buffer_grow(buffer, more);
}

static inline void flp_put_bytes(struct flp_buffer *buffer, struct flp_bytes bytes)
{
    if (bytes.size == 0 || !flp_buffer_reserve(buffer, bytes.size))
        return;
    memcpy(buffer->data + buffer->size, bytes.data, bytes.size);
    buffer->size += bytes.size;
}

static inline void flp_put_varint(struct flp_buffer *buffer, uint64_t value)
{
    if (flp_buffer_reserve(buffer, FLP_VARINT_MAX_BYTES))
        buffer->size =
            (size_t)(flp_store_varint(buffer->data + buffer->size, value) - buffer->data);
}

void flp_put_sized(struct flp_buffer *buffer, struct flp_bytes bytes);
void flp_buffer_free(struct flp_buffer *buffer);

#endif
