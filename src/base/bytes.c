#include "base/bytes.h"

#include <stdlib.h>

bool flp_buffer_grow(struct flp_buffer *buffer, size_t more)
{
    if (buffer->failed)
        return false;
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
