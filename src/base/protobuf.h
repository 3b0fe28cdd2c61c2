/* Protocol Buffers' wire format, with no schema. */
#ifndef FLP_BASE_PROTOBUF_H
#define FLP_BASE_PROTOBUF_H

#include "base/bytes.h"

enum flp_wire_type {
    FLP_WIRE_VARINT = 0,
    FLP_WIRE_FIXED64 = 1,
    FLP_WIRE_BYTES = 2,
    FLP_WIRE_FIXED32 = 5
};

#define FLP_WIRE_KEY(number, type) ((uint64_t)(number) << 3 | (type))

struct flp_field {
    uint32_t number;
    uint32_t type;          /* enum flp_wire_type */
    uint64_t value;         /* of a number; for bytes, their declared size */
    struct flp_bytes bytes; /* after FLP_FIELD_CUT, as many as there are */
};

enum flp_field_result {
    FLP_FIELD_READ,
    FLP_FIELD_NONE, /* the message ends here */
    FLP_FIELD_CUT,  /* it ends inside the field */
    FLP_FIELD_BAD,
};

/* Moves past the field only if it is read, so that otherwise the cursor tells where the fault is.
 */
enum flp_field_result flp_take_field(struct flp_cursor *message, struct flp_field *field);

/* The same for a hot loop that need not know why there is none. Numbers and bytes under a key of
 * one or two bytes are handled inline. */
static FLP_ALWAYS_INLINE bool flp_take_whole_field(struct flp_cursor *message,
                                                   struct flp_field *field)
{
    struct flp_cursor cursor = { message->at, message->end, false };
    if (FLP_LIKELY(cursor.end - cursor.at >= 2)) {
        uint32_t key = *cursor.at++;
        if (key >= 0x80)
            key += (uint32_t)(*cursor.at++ << 7) - 0x80;
        *field = (struct flp_field){ .number = key >> 3, .type = key & 7 };
        field->value = FLP_LIKELY(cursor.at != cursor.end && *cursor.at < 0x80)
                           ? *cursor.at++
                           : flp_take_varint(&cursor);
        const uint64_t size = field->type == FLP_WIRE_BYTES ? field->value : 0;
        if (FLP_LIKELY(key - 8 < (1 << 14) - 8 &&
                       (field->type | FLP_WIRE_BYTES) == FLP_WIRE_BYTES && !cursor.overrun &&
                       size <= (uint64_t)(cursor.end - cursor.at))) {
            field->bytes = (struct flp_bytes){ cursor.at, size };
            message->at = cursor.at + size;
            return true;
        }
    }
    struct flp_cursor rest = *message; /* copies, so that the caller's can stay in registers */
    struct flp_field any = { 0 };
    const bool is_read = flp_take_field(&rest, &any) == FLP_FIELD_READ;
    message->at = rest.at;
    *field = any;
    return is_read;
}

/* A negative number goes in as its two's complement, which takes ten bytes. */
void flp_put_varint_field(struct flp_buffer *out, uint32_t number, uint64_t value);
void flp_put_fixed64_field(struct flp_buffer *out, uint32_t number, uint64_t value);
void flp_put_bytes_field(struct flp_buffer *out, uint32_t number, struct flp_bytes bytes);

/* What is put between these two becomes a nested message. The first returns what the second needs.
 */
size_t flp_begin_message(struct flp_buffer *out, uint32_t number);
void flp_end_message(struct flp_buffer *out, size_t begun);

#endif
