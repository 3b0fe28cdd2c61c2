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

void flp_et_put_attribute(struct flp_buffer *out, uint32_t field,
                          const struct et_attribute *attribute)
{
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
