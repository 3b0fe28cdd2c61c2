#include "base/protobuf.h"

#define MAX_FIELD_NUMBER ((UINT32_C(1) << 29) - 1)

static enum flp_field_result take_varint(struct flp_cursor *cursor, uint64_t *value)
{
    const uint8_t *start = cursor->at;
    *value = flp_take_varint(cursor);
    if (!cursor->overrun)
        return FLP_FIELD_READ;
    return cursor->at - start < FLP_VARINT_MAX_BYTES ? FLP_FIELD_CUT : FLP_FIELD_BAD;
}

static enum flp_field_result take_fixed(struct flp_cursor *cursor, struct flp_field *field)
{
    const bool is_wide = field->type == FLP_WIRE_FIXED64;
    field->bytes = flp_take_bytes(cursor, is_wide ? 8 : 4);
    if (cursor->overrun)
        return FLP_FIELD_CUT;
    field->value = is_wide ? flp_load_le64(field->bytes.data) : flp_load_le32(field->bytes.data);
    return FLP_FIELD_READ;
}

static enum flp_field_result take_sized(struct flp_cursor *cursor, struct flp_field *field)
{
    const enum flp_field_result result = take_varint(cursor, &field->value);
    if (result != FLP_FIELD_READ)
        return result;
    const uint64_t left = (uint64_t)(cursor->end - cursor->at);
    field->bytes = flp_take_bytes(cursor, FLP_MIN(field->value, left));
    return field->value <= left ? FLP_FIELD_READ : FLP_FIELD_CUT;
}

static enum flp_field_result take_value(struct flp_cursor *cursor, struct flp_field *field)
{
    switch (field->type) {
    case FLP_WIRE_VARINT:
        return take_varint(cursor, &field->value);
    case FLP_WIRE_FIXED64:
    case FLP_WIRE_FIXED32:
        return take_fixed(cursor, field);
    case FLP_WIRE_BYTES:
        return take_sized(cursor, field);
    default:
        return FLP_FIELD_BAD;
    }
}

enum flp_field_result flp_take_field(struct flp_cursor *message, struct flp_field *field)
{
    if (flp_cursor_at_end(message))
        return FLP_FIELD_NONE;
    struct flp_cursor cursor = { message->at, message->end, false };
    uint64_t key;
    enum flp_field_result result = take_varint(&cursor, &key);
    *field = (struct flp_field){ .number = (uint32_t)(key >> 3), .type = key & 7 };
    if (result != FLP_FIELD_READ)
        return result;
    if (key >> 3 == 0 || key >> 3 > MAX_FIELD_NUMBER)
        return FLP_FIELD_BAD;
    result = take_value(&cursor, field);
    if (result == FLP_FIELD_READ)
        message->at = cursor.at;
    return result;
}

static void put_key(struct flp_buffer *out, uint32_t number, enum flp_wire_type type)
{
    flp_put_varint(out, FLP_WIRE_KEY(number, type));
}

void flp_put_varint_field(struct flp_buffer *out, uint32_t number, uint64_t value)
{
    put_key(out, number, FLP_WIRE_VARINT);
    flp_put_varint(out, value);
}

void flp_put_fixed64_field(struct flp_buffer *out, uint32_t number, uint64_t value)
{
    uint8_t bytes[8];
    flp_store_le64(bytes, value);
    put_key(out, number, FLP_WIRE_FIXED64);
    flp_put_bytes(out, (struct flp_bytes){ bytes, sizeof bytes });
}

void flp_put_bytes_field(struct flp_buffer *out, uint32_t number, struct flp_bytes bytes)
{
    put_key(out, number, FLP_WIRE_BYTES);
    flp_put_sized(out, bytes);
}

/* Leaves one byte for the length, which is enough for most messages. */
size_t flp_begin_message(struct flp_buffer *out, uint32_t number)
{
    put_key(out, number, FLP_WIRE_BYTES);
    flp_put_varint(out, 0);
    return out->size;
}

void flp_end_message(struct flp_buffer *out, size_t begun)
{
    uint8_t length[FLP_VARINT_MAX_BYTES];
    const size_t size = out->size - begun;
    if (size < 0x80 && !out->failed) {
        out->data[begun - 1] = (uint8_t)size;
        return;
    }
    const size_t extra = (size_t)(flp_store_varint(length, size) - length) - 1;
    if (!flp_buffer_reserve(out, extra))
        return;
    memmove(out->data + begun + extra, out->data + begun, size);
    memcpy(out->data + begun - 1, length, extra + 1);
    out->size += extra;
}
