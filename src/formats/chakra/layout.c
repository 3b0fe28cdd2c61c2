#include "formats/chakra/layout.h"

#include "base/ascii.h"
#include "formats/chakra/decoder.h"
#include "formats/chakra/legacy.h"

#define MAX_SURVEYED_NODES 1000
#define MAX_WORD_BYTES 64
#define MAX_LIKELY_TYPE 15

/* Things that only a Chakra file would have: a few suffice if nothing speaks against them, and more
 * outweigh a fault, which the reader can then point to. */
#define SOME_EVIDENCE 2
#define AMPLE_EVIDENCE 4

#define BIT(number) (UINT32_C(1) << (number))

/* What the fields of one record are like. */
struct shape {
    uint32_t numbers, sized; /* a bit for each field number below 32, by wire type */
    uint64_t type;
    bool is_sound, is_empty;
    bool has_version, has_attribute, has_typed_attribute;
    bool has_runtime, has_comm_type; /* among its typed attributes */
};

static bool is_word(struct flp_bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < ' ')
            return false;
    return text.size > 0 && text.size <= MAX_WORD_BYTES;
}

static bool is_version(struct flp_bytes text)
{
    return is_word(text) && text.size >= 3 && text.data[0] >= '0' && text.data[0] <= '9' &&
           text.data[1] == '.';
}

static bool is_attribute(struct flp_bytes message)
{
    struct et_attribute attribute;
    return flp_et_decode_attribute(message, &attribute) && is_word(attribute.name);
}

static void look_into(struct shape *shape, const struct flp_field *field)
{
    struct et_attribute typed;
    shape->has_version |= field->number == ET_HEADER_VERSION && is_version(field->bytes);
    if (field->number == ET_HEADER_ATTRIBUTE || field->number == ET_NODE_ATTRIBUTE)
        shape->has_attribute |= is_attribute(field->bytes);
    if ((field->number == ET_TYPED_HEADER_ATTRIBUTE || field->number == ET_TYPED_ATTRIBUTE) &&
        flp_et_is_typed_attribute(field->bytes) && flp_et_decode_attribute(field->bytes, &typed)) {
        shape->has_typed_attribute = true;
        shape->has_runtime |= flp_is_word(typed.name, "runtime");
        shape->has_comm_type |= flp_is_word(typed.name, "comm_type");
    }
}

static struct shape shape_of(struct flp_bytes record)
{
    struct shape shape = { .is_empty = record.size == 0 };
    struct flp_cursor fields = flp_cursor_over(record);
    for (struct flp_field field; flp_take_whole_field(&fields, &field);) {
        const uint32_t bit = field.number < 32 ? BIT(field.number) : 0;
        *(field.type == FLP_WIRE_BYTES ? &shape.sized : &shape.numbers) |= bit;
        if (field.type == FLP_WIRE_BYTES)
            look_into(&shape, &field);
        else if (field.number == ET_NODE_TYPE)
            shape.type = field.value;
    }
    shape.is_sound = flp_cursor_at_end(&fields);
    return shape;
}

/* A node's first field is a number, and its second a name, which is no attribute. */
static bool is_header(const struct shape *shape)
{
    const uint32_t of_nodes = BIT(ET_TYPED_ATTRIBUTE + 1) - BIT(ET_NODE_TYPE);
    if (!shape->is_sound || shape->numbers & BIT(ET_NODE_ID))
        return false;
    return shape->sized & BIT(ET_HEADER_VERSION) ||
           (shape->has_attribute && !(shape->sized & BIT(ET_NODE_ATTRIBUTE))) ||
           !((shape->numbers | shape->sized) & of_nodes);
}

bool flp_et_is_header(struct flp_bytes record)
{
    const struct shape shape = shape_of(record);
    return is_header(&shape) && !shape.has_typed_attribute;
}

/* Negative if it cannot be a node. */
static int evidence_of_node(const struct shape *shape)
{
    if (!shape->is_sound || shape->numbers & BIT(ET_NODE_NAME) ||
        shape->sized & (BIT(ET_NODE_ID) | BIT(ET_NODE_TYPE)))
        return -1;
    const bool has_type = shape->type > 0 && shape->type <= MAX_LIKELY_TYPE;
    const bool has_name = shape->sized & BIT(ET_NODE_NAME);
    return has_type + (has_type && has_name) + shape->has_attribute + shape->has_typed_attribute;
}

/* What the nodes so far say of the layout. */
struct signs {
    bool of_current, of_typed;
    bool of_early_types, of_later_types;
};

static void read_signs(struct signs *signs, const struct shape *node)
{
    const uint32_t only_typed = BIT(ET_NODE_START) | BIT(ET_NODE_DURATION);
    const uint32_t never_flat = BIT(ET_NODE_ATTRIBUTE + 1) - BIT(ET_NODE_CTRL_DEPS);
    signs->of_typed |=
        node->sized & only_typed || (node->has_typed_attribute && !node->has_attribute);
    /* The older layouts write an id even if it is 0. */
    signs->of_current |= node->sized & never_flat || !(node->numbers & BIT(ET_NODE_ID));
    signs->of_early_types |= (node->type == ET_COMP_NODE - 1 && node->has_runtime) ||
                             (node->type == ET_COMM_COLL_NODE - 1 && node->has_comm_type);
    signs->of_later_types |=
        node->type == ET_COMM_COLL_NODE || (node->type == ET_COMP_NODE && node->has_runtime);
}

static enum et_layout layout_of(const struct signs *signs, const struct shape *header)
{
    if (header ? header->has_typed_attribute || (header->is_empty && signs->of_typed)
               : signs->of_typed)
        return signs->of_early_types && !signs->of_later_types ? ET_EARLY_TYPED : ET_TYPED;
    return header || signs->of_current ? ET_CURRENT : ET_FLAT;
}

struct et_survey flp_et_survey(struct flp_bytes start)
{
    struct flp_cursor records = flp_cursor_over(start);
    const struct shape first = shape_of(flp_take_sized(&records));
    const bool has_header = !records.overrun && is_header(&first);
    int evidence = 0, of_node = 0;
    if (!has_header)
        records = flp_cursor_over(start);
    else if (first.has_version || first.has_attribute || first.has_typed_attribute)
        evidence = AMPLE_EVIDENCE;
    struct signs signs = { 0 };
    for (size_t i = 0; i < MAX_SURVEYED_NODES; i++) {
        const struct shape node = shape_of(flp_take_sized(&records));
        if (records.overrun || (of_node = evidence_of_node(&node)) < 0)
            break;
        evidence += of_node;
        read_signs(&signs, &node);
    }
    const bool is_whole = of_node >= 0 && flp_cursor_at_end(&records);
    return (struct et_survey){ layout_of(&signs, has_header ? &first : NULL), has_header,
                               evidence >= (is_whole ? SOME_EVIDENCE : AMPLE_EVIDENCE) };
}
