#include "formats/chakra/legacy.h"

#include "base/ascii.h"
#include "formats/chakra/node.h"
#include "model/execution.h"

#include <stdlib.h>

enum { PARENT = 4 }; /* in both layouts, after the id, the name and the type */
enum { FLAT_RUN_TIME = 7, FLAT_INVOLVED_DIM = 14 };
enum { TYPED_INPUTS = 5, TYPED_OUTPUTS = 8 }; /* each is followed by its shapes and its types */

/* The fields of a typed attribute. Its five values are followed by their repeated forms. */
enum { NAME = 1, KIND = 2, DOC = 3, FIRST_VALUE = 4, VALUE_KINDS = 5 };
static const uint32_t typed_members[VALUE_KINDS] = { ET_BOOL, ET_FLOAT, ET_UINT64, ET_INT64,
                                                     ET_STRING };

static const char *const flat_names[] = {
    [5] = "tensor_loc",        [6] = "tensor_size",        [8] = "input_tensor_loc",
    [9] = "input_tensor_size", [10] = "output_tensor_loc", [11] = "output_tensor_size",
    [12] = "num_ops",          [13] = "comm_type",         [15] = "communicator_id",
    [16] = "comm_src",         [17] = "comm_dst",          [18] = "comm_size",
    [19] = "comm_tag",         [20] = "comm_priority",
};

/* The flat layout counts them from 1. */
static const uint8_t old_collectives[] = { FLP_ALL_REDUCE, FLP_ALL_TO_ALL, FLP_ALL_GATHER,
                                           FLP_REDUCE_SCATTER, FLP_BROADCAST };

bool flp_et_is_typed_attribute(struct flp_bytes message)
{
    struct flp_cursor fields = flp_cursor_over(message);
    struct flp_field name, kind;
    return flp_take_whole_field(&fields, &name) && flp_take_whole_field(&fields, &kind) &&
           name.number == NAME && name.type == FLP_WIRE_BYTES && kind.number == KIND &&
           kind.type == FLP_WIRE_VARINT;
}

/* Gives a number the meaning and the member that it has today. */
static void modernize(struct et_attribute *attribute, enum et_layout layout)
{
    int64_t value;
    if (!flp_et_integer(attribute->member, attribute->value.number, &value))
        return;
    if (flp_is_word(attribute->name, "src") || flp_is_word(attribute->name, "dst"))
        attribute->name =
            flp_et_keys[attribute->name.data[0] == 's' ? ET_COMM_SRC : ET_COMM_DST].name;
    const enum et_key key = flp_et_key_named(attribute->name);
    const uint64_t collective = attribute->value.number - (layout == ET_FLAT);
    if (key == ET_COMM_TYPE && collective < FLP_COUNT(old_collectives))
        attribute->value.number = old_collectives[collective];
    else if (key == ET_COMM_TYPE)
        attribute->name = flp_bytes_of("old_comm_type");
    int64_t held;
    if (key != ET_KEYS && flp_et_integer(flp_et_keys[key].member, attribute->value.number, &held) &&
        (held == value || key == ET_COMM_TYPE))
        attribute->member = flp_et_keys[key].member;
}

static void add_to_list(struct flp_buffer *list, uint32_t type, const struct et_value *value)
{
    if (type == ET_STRING)
        flp_et_put_field(list, ET_LIST_VALUES, type, value);
    else
        flp_et_put_packed(list, type, value->number);
}

static void put_list(struct flp_buffer *out, uint32_t type, struct flp_bytes values)
{
    const size_t begun = flp_begin_message(out, ET_LIST_OF(type));
    if (type == ET_STRING)
        flp_put_bytes(out, values);
    else if (values.size)
        flp_put_bytes_field(out, ET_LIST_VALUES, values);
    flp_end_message(out, begun);
}

/* The values' numbers moved twice, so the wire type has the last word. */
static uint32_t type_of_value(const struct flp_field *field)
{
    const uint32_t type = typed_members[(field->number - FIRST_VALUE) % VALUE_KINDS];
    if (et_member_wire_type(type) == field->type)
        return type;
    return field->type == FLP_WIRE_BYTES     ? ET_STRING
           : field->type == FLP_WIRE_FIXED32 ? ET_FLOAT
           : field->type == FLP_WIRE_FIXED64 ? ET_DOUBLE
                                             : ET_INT64;
}

struct typed_attribute {
    struct et_attribute plain; /* with the type of its values, and the last of them */
    struct flp_bytes doc;
    bool is_list; /* and then its values are in the upgrader's list */
};

static bool read_typed(struct et_upgrader *upgrader, struct flp_bytes message,
                       struct typed_attribute *out)
{
    uint64_t kind = 0;
    size_t count = 0;
    *out = (struct typed_attribute){ 0 };
    upgrader->list.size = 0;
    struct flp_cursor fields = flp_cursor_over(message);
    for (struct flp_field field; flp_take_whole_field(&fields, &field);) {
        if (field.number == KIND) {
            kind = field.value;
        } else if (field.number <= DOC) {
            *(field.number == NAME ? &out->plain.name : &out->doc) = field.bytes;
        } else if (count++ == 0 || type_of_value(&field) == out->plain.member) {
            out->plain.member = type_of_value(&field);
            out->plain.value = et_value_of(&field);
            out->is_list |= count > 1 || field.number >= FIRST_VALUE + VALUE_KINDS;
            add_to_list(&upgrader->list, out->plain.member, &out->plain.value);
        } else {
            return false;
        }
    }
    if (count == 0 && kind >= VALUE_KINDS) {
        out->plain.member = typed_members[kind % VALUE_KINDS];
        out->is_list = true;
    }
    return flp_cursor_at_end(&fields);
}

static void put_typed(struct et_upgrader *upgrader, uint32_t field,
                      const struct typed_attribute *attribute)
{
    struct flp_buffer *out = &upgrader->attributes;
    const struct et_attribute *plain = &attribute->plain;
    const size_t begun = flp_begin_message(out, field);
    flp_put_bytes_field(out, ET_ATTRIBUTE_NAME, plain->name);
    if (attribute->doc.size)
        flp_put_bytes_field(out, ET_ATTRIBUTE_DOC, attribute->doc);
    if (attribute->is_list)
        put_list(out, plain->member, flp_buffer_bytes(&upgrader->list));
    else if (plain->member != ET_NO_MEMBER)
        flp_et_put_field(out, plain->member, plain->member, &plain->value);
    flp_end_message(out, begun);
}

static bool take_typed_attribute(struct et_upgrader *upgrader, struct flp_bytes message,
                                 struct et_node *node)
{
    struct typed_attribute attribute;
    int64_t runtime;
    if (!read_typed(upgrader, message, &attribute))
        return false;
    if (!attribute.is_list && flp_is_word(attribute.plain.name, "runtime") &&
        flp_et_integer(attribute.plain.member, attribute.plain.value.number, &runtime)) {
        node->duration_us = (uint64_t)runtime;
        return true;
    }
    if (!attribute.is_list)
        modernize(&attribute.plain, upgrader->layout);
    put_typed(upgrader, ET_NODE_ATTRIBUTE, &attribute);
    return true;
}

static bool take_flat_field(struct et_upgrader *upgrader, const struct flp_field *field,
                            struct et_node *node)
{
    if (field->number == FLAT_RUN_TIME) {
        node->duration_us = field->value;
    } else if (field->number == FLAT_INVOLVED_DIM) {
        flp_et_put_packed(&upgrader->list, ET_BOOL, field->value);
    } else {
        struct et_attribute attribute = { flp_bytes_of(flat_names[field->number]), ET_UINT64,
                                          et_value_of(field) };
        modernize(&attribute, ET_FLAT);
        flp_et_put_attribute(&upgrader->attributes, ET_NODE_ATTRIBUTE, &attribute);
    }
    return field->type == FLP_WIRE_VARINT;
}

static bool take_common_field(const struct flp_field *field, struct et_node *node)
{
    if (field->number == ET_NODE_NAME)
        node->name = field->bytes;
    else if (field->number != PARENT)
        *(field->number == ET_NODE_ID ? &node->id : &node->type) = field->value;
    return field->number == PARENT ||
           field->type == (field->number == ET_NODE_NAME ? FLP_WIRE_BYTES : FLP_WIRE_VARINT);
}

static void put_io(struct flp_buffer *out, enum et_node_field field, const struct flp_bytes *texts)
{
    if (texts[0].size || texts[1].size || texts[2].size)
        flp_et_put_io(out, field, &(struct et_io){ texts[0], texts[1], texts[2] });
}

/* Fields beyond the layout's own are beyond the current one's too, and stay as they are. */
static bool take_fields(struct et_upgrader *upgrader, struct flp_bytes record, struct et_node *node)
{
    const bool is_flat = upgrader->layout == ET_FLAT;
    struct flp_bytes texts[ET_TYPED_ATTRIBUTE] = { 0 };
    struct flp_cursor fields = flp_cursor_over(record);
    struct flp_field field;
    bool is_sound = true;
    for (const uint8_t *at = fields.at; is_sound && flp_take_whole_field(&fields, &field);
         at = fields.at) {
        if (field.number <= PARENT)
            is_sound = take_common_field(&field, node);
        else if (field.number > (is_flat ? FLP_COUNT(flat_names) - 1 : ET_TYPED_ATTRIBUTE))
            flp_put_bytes(&upgrader->attributes,
                          (struct flp_bytes){ at, (size_t)(fields.at - at) });
        else if (is_flat)
            is_sound = take_flat_field(upgrader, &field, node);
        else if (field.type != FLP_WIRE_BYTES)
            is_sound = false;
        else if (field.number == ET_TYPED_ATTRIBUTE)
            is_sound = take_typed_attribute(upgrader, field.bytes, node);
        else
            texts[field.number] = field.bytes;
    }
    put_io(&upgrader->rest, ET_NODE_INPUTS, &texts[TYPED_INPUTS]);
    put_io(&upgrader->rest, ET_NODE_OUTPUTS, &texts[TYPED_OUTPUTS]);
    if (is_flat && upgrader->list.size)
        put_typed(upgrader, ET_NODE_ATTRIBUTE,
                  &(struct typed_attribute){
                      .plain = { .name = flp_et_keys[ET_INVOLVED_DIM].name, .member = ET_BOOL },
                      .is_list = true });
    return is_sound && flp_cursor_at_end(&fields);
}

static enum flp_status take_parents(struct et_upgrader *upgrader, struct flp_bytes record,
                                    struct et_node *node)
{
    struct et_values values = et_values_in(record, PARENT, ET_UINT64);
    for (struct et_value parent; flp_et_next_value(&values, &parent);) {
        uint64_t *slot = flp_array_push(&upgrader->parents);
        if (!slot)
            return FLP_ERR_MEMORY;
        *slot = parent.number;
    }
    node->data_deps = (struct et_ids){ upgrader->parents.at, upgrader->parents.count };
    return values.is_malformed ? FLP_ERR_FORMAT : FLP_OK;
}

static void restart(struct et_upgrader *upgrader)
{
    upgrader->record.size = upgrader->attributes.size = upgrader->rest.size = 0;
    upgrader->list.size = upgrader->parents.count = 0;
}

static enum flp_status status_of(const struct et_upgrader *upgrader)
{
    return upgrader->record.failed || upgrader->attributes.failed || upgrader->rest.failed ||
                   upgrader->list.failed
               ? FLP_ERR_MEMORY
               : FLP_OK;
}

enum flp_status flp_et_upgrade_node(struct et_upgrader *upgrader, struct flp_bytes record)
{
    struct et_node node = { 0 };
    restart(upgrader);
    const enum flp_status status = take_fields(upgrader, record, &node)
                                       ? take_parents(upgrader, record, &node)
                                       : FLP_ERR_FORMAT;
    if (status != FLP_OK)
        return status;
    if (upgrader->layout != ET_TYPED && node.type > ET_INVALID_NODE &&
        node.type < ET_COMM_COLL_NODE)
        node.type++;
    flp_put_bytes(&upgrader->rest, flp_buffer_bytes(&upgrader->attributes));
    node.rest = flp_buffer_bytes(&upgrader->rest);
    flp_et_put_node(&upgrader->record, &node);
    return status_of(upgrader);
}

enum flp_status flp_et_upgrade_header(struct et_upgrader *upgrader, struct flp_bytes record)
{
    restart(upgrader);
    struct et_values messages = et_values_in(record, ET_TYPED_HEADER_ATTRIBUTE, ET_BYTES);
    for (struct et_value message; flp_et_next_value(&messages, &message);) {
        struct typed_attribute attribute;
        if (!read_typed(upgrader, message.bytes, &attribute))
            return FLP_ERR_FORMAT;
        put_typed(upgrader, ET_HEADER_ATTRIBUTE, &attribute);
    }
    flp_put_bytes(&upgrader->record, flp_buffer_bytes(&upgrader->attributes));
    return status_of(upgrader);
}

void flp_et_upgrader_free(struct et_upgrader *upgrader)
{
    flp_buffer_free(&upgrader->record);
    flp_buffer_free(&upgrader->attributes);
    flp_buffer_free(&upgrader->rest);
    flp_buffer_free(&upgrader->list);
    free(upgrader->parents.at);
}
