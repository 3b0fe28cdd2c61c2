#include "base/bytes.h"

#include <stdlib.h>

bool flp_buffer_reserve(struct flp_buffer *buffer, size_t more)
{
    if (buffer->failed)
        return false;
    if (more <= buffer->capacity - buffer->size)
        return true;
    const size_t capacity = FLP_MAX(buffer->size + more, buffer->capacity * 2);
    uint8_t *data = more <= SIZE_MAX / 2 ? realloc(buffer->data, capacity) : NULL;
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void flp_put_bytes(struct flp_buffer *buffer, struct flp_bytes bytes)
{
    if (bytes.size == 0 || !flp_buffer_reserve(buffer, bytes.size))
        return;
    memcpy(buffer->data + buffer->size, bytes.data, bytes.size);
    buffer->size += bytes.size;
}

void flp_put_varint(struct flp_buffer *buffer, uint64_t value)
{
    uint8_t coded[FLP_VARINT_MAX_BYTES];
    const size_t size = (size_t)(flp_store_varint(coded, value) - coded);
    flp_put_bytes(buffer, (struct flp_bytes){ coded, size });
}

void flp_put_sized(struct flp_buffer *buffer, struct flp_bytes bytes)
{
    flp_put_varint(buffer, bytes.size);
    flp_put_bytes(buffer, bytes);
}

void flp_buffer_free(struct flp_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct flp_buffer){ 0 };
}
