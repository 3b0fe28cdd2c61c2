#include "formats/chakra/node.h"

static void put_unless_zero(struct flp_buffer *out, uint32_t field, uint64_t value)
{
    if (value)
        flp_put_varint_field(out, field, value);
}

static void put_unless_empty(struct flp_buffer *out, uint32_t field, struct flp_bytes bytes)
{
    if (bytes.size)
        flp_put_bytes_field(out, field, bytes);
}

static void put_ids(struct flp_buffer *out, uint32_t field, struct et_ids ids)
{
    if (ids.count == 0)
        return;
    const size_t begun = flp_begin_message(out, field);
    for (size_t i = 0; i < ids.count; i++)
        flp_put_varint(out, ids.at[i]);
    flp_end_message(out, begun);
}

void flp_et_put_node(struct flp_buffer *out, const struct et_node *node)
{
    const size_t before = out->size;
    put_unless_zero(out, ET_NODE_ID, node->id);
    put_unless_empty(out, ET_NODE_NAME, node->name);
    put_unless_zero(out, ET_NODE_TYPE, node->type);
    put_ids(out, ET_NODE_CTRL_DEPS, node->ctrl_deps);
    put_ids(out, ET_NODE_DATA_DEPS, node->data_deps);
    put_unless_zero(out, ET_NODE_START, node->start_us);
    put_unless_zero(out, ET_NODE_DURATION, node->duration_us);
    flp_put_bytes(out, node->rest);
    if (out->size == before)
        flp_put_varint_field(out, ET_NODE_ID, 0);
}

void flp_et_put_io(struct flp_buffer *out, enum et_node_field field, const struct et_io *io)
{
    const size_t begun = flp_begin_message(out, field);
    put_unless_empty(out, ET_IO_VALUES, io->values);
    put_unless_empty(out, ET_IO_SHAPES, io->shapes);
    put_unless_empty(out, ET_IO_TYPES, io->types);
    flp_end_message(out, begun);
}

static uint8_t *store_bytes(uint8_t *at, struct flp_bytes bytes)
{
    return bytes.size ? mempcpy(at, bytes.data, bytes.size) : at;
}

/* Most of a file is attributes of a name and one varint or string, so these are sized up first and
 * stored in one go. */
static void put_plain_attribute(struct flp_buffer *out, uint32_t field,
                                const struct et_attribute *attribute, uint32_t wire_type)
{
    const struct flp_bytes name = attribute->name;
    const struct flp_bytes bytes =
        wire_type == FLP_WIRE_BYTES ? attribute->value.bytes : (struct flp_bytes){ 0 };
    const uint64_t key = FLP_WIRE_KEY(attribute->member, wire_type);
    const uint64_t number = wire_type == FLP_WIRE_BYTES ? bytes.size : attribute->value.number;
    const size_t size = 1 + flp_varint_size(name.size) + name.size + flp_varint_size(key) +
                        flp_varint_size(number) + bytes.size;
    if (!flp_buffer_reserve(out, size + (size_t)2 * FLP_VARINT_MAX_BYTES))
        return;
    uint8_t *at = flp_store_varint(out->data + out->size, FLP_WIRE_KEY(field, FLP_WIRE_BYTES));
    at = flp_store_varint(at, size);
    *at++ = FLP_WIRE_KEY(ET_ATTRIBUTE_NAME, FLP_WIRE_BYTES);
    at = store_bytes(flp_store_varint(at, name.size), name);
    at = store_bytes(flp_store_varint(flp_store_varint(at, key), number), bytes);
    out->size = (size_t)(at - out->data);
}

void flp_et_put_attribute(struct flp_buffer *out, uint32_t field,
                          const struct et_attribute *attribute)
{
    const uint32_t wire_type = et_member_wire_type(attribute->member);
    if (attribute->name.size && attribute->member != ET_NO_MEMBER &&
        (wire_type == FLP_WIRE_VARINT || wire_type == FLP_WIRE_BYTES)) {
        put_plain_attribute(out, field, attribute, wire_type);
        return;
    }
    const size_t begun = flp_begin_message(out, field);
    put_unless_empty(out, ET_ATTRIBUTE_NAME, attribute->name);
    if (attribute->member != ET_NO_MEMBER)
        flp_et_put_field(out, attribute->member, attribute->member, &attribute->value);
    flp_end_message(out, begun);
}

void flp_et_put_known(struct flp_buffer *out, enum et_key key, int64_t value)
{
    const struct et_attribute attribute = { flp_et_keys[key].name,
                                            flp_et_keys[key].member,
                                            { .number = (uint64_t)value } };
    flp_et_put_attribute(out, ET_NODE_ATTRIBUTE, &attribute);
}

void flp_et_put_text(struct flp_buffer *out, struct flp_bytes name, struct flp_bytes text)
{
    flp_et_put_attribute(out, ET_NODE_ATTRIBUTE,
                         &(struct et_attribute){ name, ET_STRING, { .bytes = text } });
}
