#include "formats/chakra/decoder.h"

#include <stdlib.h>

#define NUMBER(field) FLP_WIRE_KEY(field, FLP_WIRE_VARINT)
#define SIZED(field) FLP_WIRE_KEY(field, FLP_WIRE_BYTES)

static FLP_ALWAYS_INLINE bool is_member(const struct flp_field *field)
{
    return field->number >= ET_DOUBLE && field->number <= ET_LAST_MEMBER &&
           field->type == et_member_wire_type(field->number);
}

bool flp_et_decode_attribute(struct flp_bytes message, struct et_attribute *out)
{
    *out = (struct et_attribute){ 0 };
    struct flp_cursor cursor = flp_cursor_over(message);
    for (struct flp_field field; flp_take_whole_field(&cursor, &field);) {
        if (field.number == ET_ATTRIBUTE_NAME && field.type == FLP_WIRE_BYTES) {
            out->name = field.bytes;
        } else if (is_member(&field)) {
            out->member = field.number;
            out->value = et_value_of(&field);
        }
    }
    return flp_cursor_at_end(&cursor);
}

/* Most of a file is attributes that are a short name and a value. False for any other. */
static FLP_ALWAYS_INLINE bool decode_plain_attribute(struct flp_bytes message,
                                                     struct et_attribute *out)
{
    const uint8_t *at = message.data;
    if (message.size < 2 || at[0] != SIZED(ET_ATTRIBUTE_NAME) || at[1] >= 0x80 ||
        at[1] >= message.size - 2)
        return false;
    struct flp_cursor cursor = { at + 2 + at[1], at + message.size, false };
    struct flp_field field;
    if (!flp_take_whole_field(&cursor, &field) || !flp_cursor_at_end(&cursor) || !is_member(&field))
        return false;
    *out = (struct et_attribute){ { at + 2, at[1] }, field.number, et_value_of(&field) };
    return true;
}

struct et_io flp_et_decode_io(struct flp_bytes message)
{
    struct flp_bytes texts[ET_IO_TYPES + 1] = { 0 };
    struct flp_field field;
    for (struct flp_cursor cursor = flp_cursor_over(message);
         flp_take_whole_field(&cursor, &field);)
        if (field.number <= ET_IO_TYPES && field.type == FLP_WIRE_BYTES)
            texts[field.number] = field.bytes;
    return (struct et_io){ texts[ET_IO_VALUES], texts[ET_IO_SHAPES], texts[ET_IO_TYPES] };
}

static FLP_ALWAYS_INLINE enum flp_status take_attribute(struct et_decoder *decoder,
                                                        struct flp_bytes message)
{
    struct et_attribute *attribute = flp_array_push(&decoder->attributes);
    if (!attribute)
        return FLP_ERR_MEMORY;
    if (!decode_plain_attribute(message, attribute) && !flp_et_decode_attribute(message, attribute))
        return FLP_ERR_FORMAT;
    decoder->known[flp_et_key_named(attribute->name)] = (uint32_t)decoder->attributes.count;
    return FLP_OK;
}

static FLP_ALWAYS_INLINE bool add_dep(struct et_decoder *decoder, uint32_t field, uint64_t id)
{
    uint64_t *slot = flp_array_push(&decoder->deps[field - ET_NODE_CTRL_DEPS]);
    if (slot)
        *slot = id;
    return slot != NULL;
}

static enum flp_status take_packed_deps(struct et_decoder *decoder, uint32_t field,
                                        struct flp_bytes bytes)
{
    struct flp_cursor packed = flp_cursor_over(bytes);
    while (!flp_cursor_at_end(&packed))
        if (!add_dep(decoder, field, flp_take_varint(&packed)))
            return FLP_ERR_MEMORY;
    return packed.overrun ? FLP_ERR_FORMAT : FLP_OK;
}

/* As in any protobuf library, a field of the wrong wire type is an unknown one. */
static FLP_ALWAYS_INLINE enum flp_status take_field(struct et_decoder *decoder,
                                                    const struct flp_field *field)
{
    struct et_node *node = &decoder->node;
    if (FLP_LIKELY(field->number == ET_NODE_ATTRIBUTE && field->type == FLP_WIRE_BYTES))
        return take_attribute(decoder, field->bytes);
    switch (FLP_WIRE_KEY(field->number, field->type)) {
    case NUMBER(ET_NODE_ID):
        node->id = field->value;
        break;
    case SIZED(ET_NODE_NAME):
        node->name = field->bytes;
        break;
    case NUMBER(ET_NODE_TYPE):
        node->type = field->value;
        break;
    case NUMBER(ET_NODE_CTRL_DEPS):
    case NUMBER(ET_NODE_DATA_DEPS):
        return add_dep(decoder, field->number, field->value) ? FLP_OK : FLP_ERR_MEMORY;
    case SIZED(ET_NODE_CTRL_DEPS):
    case SIZED(ET_NODE_DATA_DEPS):
        return take_packed_deps(decoder, field->number, field->bytes);
    case NUMBER(ET_NODE_START):
        node->start_us = field->value;
        break;
    case NUMBER(ET_NODE_DURATION):
        node->duration_us = field->value;
        break;
    case SIZED(ET_NODE_INPUTS):
        decoder->inputs = field->bytes;
        break;
    case SIZED(ET_NODE_OUTPUTS):
        decoder->outputs = field->bytes;
        break;
    default:
        break;
    }
    return FLP_OK;
}

enum flp_status flp_et_decode(struct et_decoder *decoder, struct flp_bytes record)
{
    struct et_node *node = &decoder->node; /* field by field, which gcc does far faster */
    node->id = node->type = node->start_us = node->duration_us = 0;
    node->name = node->rest = decoder->inputs = decoder->outputs = (struct flp_bytes){ 0 };
    decoder->attributes.count = decoder->deps[0].count = decoder->deps[1].count = 0;
    memset(decoder->known, 0, sizeof decoder->known);
    enum flp_status status = FLP_OK;
    for (struct flp_cursor cursor = flp_cursor_over(record);
         status == FLP_OK && !flp_cursor_at_end(&cursor);) {
        struct flp_field field;
        status =
            flp_take_whole_field(&cursor, &field) ? take_field(decoder, &field) : FLP_ERR_FORMAT;
    }
    node->ctrl_deps = (struct et_ids){ decoder->deps[0].at, decoder->deps[0].count };
    node->data_deps = (struct et_ids){ decoder->deps[1].at, decoder->deps[1].count };
    return status;
}

static bool is_rest(const struct flp_field *field)
{
    const bool is_deps = field->number == ET_NODE_CTRL_DEPS || field->number == ET_NODE_DATA_DEPS;
    if (field->number > ET_NODE_DURATION)
        return true;
    if (field->type == FLP_WIRE_BYTES)
        return field->number != ET_NODE_NAME && !is_deps;
    return field->type != FLP_WIRE_VARINT || field->number == ET_NODE_NAME;
}

bool flp_et_decode_rest(struct et_decoder *decoder, struct flp_bytes record)
{
    decoder->rest.size = 0;
    struct flp_cursor cursor = flp_cursor_over(record);
    struct flp_field field;
    for (const uint8_t *at = cursor.at; flp_take_whole_field(&cursor, &field); at = cursor.at)
        if (is_rest(&field))
            flp_put_bytes(&decoder->rest, (struct flp_bytes){ at, (size_t)(cursor.at - at) });
    decoder->node.rest = flp_buffer_bytes(&decoder->rest);
    return !decoder->rest.failed;
}

void flp_et_decoder_free(struct et_decoder *decoder)
{
    free(decoder->attributes.at);
    free(decoder->deps[0].at);
    free(decoder->deps[1].at);
    flp_buffer_free(&decoder->rest);
    *decoder = (struct et_decoder){ 0 };
}
