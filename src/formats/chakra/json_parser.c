#include "formats/chakra/json_parser.h"

#include "formats/json/decimal.h"

/* A message that is being parsed. */
struct level {
    uint32_t message;
    uint32_t array; /* the number of the repeated field of messages that is open, or 0 */
    size_t begun;
};

struct parser {
    struct flp_json_reader *json;
    struct flp_buffer *out;
    struct level levels[ET_MAX_NESTING];
    size_t depth;
};

/* Takes both alphabets, with or without padding, as protobuf does. */
static bool put_base64(struct flp_buffer *out, struct flp_bytes text)
{
    static const char digits[] = ET_BASE64_DIGITS;
    while (text.size && text.data[text.size - 1] == '=')
        text.size--;
    uint32_t bits = 0, count = 0;
    for (size_t i = 0; i < text.size; i++) {
        const int digit = text.data[i] == '-' ? '+' : text.data[i] == '_' ? '/' : text.data[i];
        const char *found = memchr(digits, digit, sizeof digits - 1);
        if (!found)
            return false;
        bits = bits << 6 | (uint32_t)(found - digits);
        count += 6;
        if (count >= 8) {
            count -= 8;
            flp_put_bytes(out, (struct flp_bytes){ &(uint8_t){ (uint8_t)(bits >> count) }, 1 });
        }
    }
    return count < 6;
}

static bool number_of(uint32_t type, struct flp_json_value value, uint64_t *number)
{
    if (value.kind == FLP_JSON_TRUE || value.kind == FLP_JSON_FALSE) {
        *number = value.kind == FLP_JSON_TRUE;
        return type == ET_BOOL;
    }
    return type < ET_STRING && (value.kind == FLP_JSON_NUMBER || value.kind == FLP_JSON_STRING) &&
           flp_et_number_from_text(type, value.text, number);
}

static bool put_scalar(struct flp_buffer *out, uint32_t field, uint32_t type,
                       struct flp_json_value value)
{
    struct et_value wire = { .bytes = value.text };
    if (type == ET_BYTES) {
        const size_t begun = flp_begin_message(out, field);
        const bool is_sound = value.kind == FLP_JSON_STRING && put_base64(out, value.text);
        flp_end_message(out, begun);
        return is_sound;
    }
    if (type == ET_STRING ? value.kind != FLP_JSON_STRING : !number_of(type, value, &wire.number))
        return false;
    flp_et_put_field(out, field, type, &wire);
    return true;
}

/* The array has been entered. */
static bool put_scalars(struct flp_json_reader *json, struct flp_buffer *out, uint32_t field,
                        uint32_t type)
{
    bool is_sound = true;
    size_t begun = 0;
    while (is_sound && flp_json_next_element(json)) {
        const struct flp_json_value value = flp_json_read_scalar(json);
        uint64_t number = 0;
        if (type >= ET_STRING) {
            is_sound = put_scalar(out, field, type, value);
            continue;
        }
        is_sound = number_of(type, value, &number);
        begun = begun ? begun : flp_begin_message(out, field);
        flp_et_put_packed(out, type, number);
    }
    if (begun)
        flp_end_message(out, begun);
    return is_sound;
}

static bool put_node_type(struct flp_buffer *out, struct flp_json_value value)
{
    for (uint64_t type = 0; value.kind == FLP_JSON_STRING && type < ET_NODE_TYPES; type++) {
        if (flp_is_word(value.text, flp_et_type_name(type))) {
            flp_put_varint_field(out, ET_NODE_TYPE, type);
            return true;
        }
    }
    return put_scalar(out, ET_NODE_TYPE, ET_INT32, value);
}

static uint32_t type_for(struct flp_json_value value)
{
    int64_t integer;
    uint64_t large;
    if (value.kind == FLP_JSON_TRUE || value.kind == FLP_JSON_FALSE)
        return ET_BOOL;
    if (value.kind != FLP_JSON_NUMBER)
        return ET_STRING;
    return flp_decimal_signed(value.text, &integer)   ? ET_INT64
           : flp_decimal_unsigned(value.text, &large) ? ET_UINT64
                                                      : ET_DOUBLE;
}

/* A known attribute gets its usual member; any other array or object becomes text. */
void flp_et_parse_loose_member(struct flp_json_reader *json, struct flp_bytes name, uint32_t field,
                               struct flp_buffer *out)
{
    const enum et_key key = flp_et_key_named(name);
    const uint32_t usual = key == ET_KEYS ? ET_STRING : flp_et_keys[key].member;
    const size_t begun = flp_begin_message(out, field);
    flp_put_bytes_field(out, ET_ATTRIBUTE_NAME, name);
    if (et_member_is_list(usual) && flp_json_peek_byte(json) == '[') {
        const size_t list = flp_begin_message(out, usual);
        (void)flp_json_read(json);
        if (!put_scalars(json, out, ET_LIST_VALUES, et_member_type(usual)))
            flp_json_fail(json, FLP_ERR_FORMAT, "this is no value for `%s`",
                          (const char *)flp_et_keys[key].name.data);
        flp_end_message(out, list);
    } else {
        const struct flp_json_value value = flp_json_read_whole(json, ET_MAX_RECORD_BYTES);
        const uint32_t own = type_for(value);
        if (value.kind != FLP_JSON_NULL &&
            (et_member_is_list(usual) || !put_scalar(out, usual, usual, value)) &&
            !put_scalar(out, own, own, value))
            flp_et_put_field(out, ET_STRING, ET_STRING, &(struct et_value){ .bytes = value.text });
    }
    flp_end_message(out, begun);
}

/* The feeder's JSON has names of its own. */
static uint32_t number_named(uint32_t message, struct flp_bytes name)
{
    static const char *const aliases[] = { [ET_NODE_ID] = "Id",
                                           [ET_NODE_NAME] = "Name",
                                           [ET_NODE_TYPE] = "NodeType",
                                           [ET_NODE_DURATION] = "runtime" };
    const uint32_t number = flp_et_json_number(message, name);
    for (uint32_t i = 0; !number && message == ET_MESSAGE_NODE && i < FLP_COUNT(aliases); i++)
        if (aliases[i] && flp_is_word(name, aliases[i]))
            return i;
    return number;
}

static bool enter(struct parser *parser, uint32_t field, uint32_t message,
                  struct flp_json_value value)
{
    if (value.kind == FLP_JSON_OBJECT)
        parser->levels[parser->depth++] =
            (struct level){ message, 0, field ? flp_begin_message(parser->out, field) : 0 };
    return value.kind == FLP_JSON_OBJECT;
}

static bool take_value(struct parser *parser, struct level *level, uint32_t number,
                       const struct et_json_field *known)
{
    const struct flp_json_value value = flp_json_read(parser->json);
    if (value.kind == FLP_JSON_NULL)
        return true;
    if (known->is_repeated && value.kind != FLP_JSON_ARRAY)
        return false;
    if (known->is_repeated && et_type_is_message(known->type)) {
        level->array = number;
        return true;
    }
    if (known->is_repeated)
        return put_scalars(parser->json, parser->out, number, known->type);
    if (et_type_is_message(known->type))
        return enter(parser, number, known->type, value);
    return et_field_is_node_type(level->message, number)
               ? put_node_type(parser->out, value)
               : put_scalar(parser->out, number, known->type, value);
}

static void take_unknown_fields(struct parser *parser)
{
    const size_t before = parser->out->size;
    const struct flp_json_value value = flp_json_read_scalar(parser->json);
    if (value.kind != FLP_JSON_STRING || !put_base64(parser->out, value.text) ||
        (parser->out->size > before &&
         !flp_et_is_message(
             (struct flp_bytes){ parser->out->data + before, parser->out->size - before })))
        flp_json_fail(parser->json, FLP_ERR_FORMAT,
                      "`" ET_JSON_UNKNOWN "` must be protobuf fields in base64");
}

static void take_member(struct parser *parser, struct level *level, struct flp_bytes name)
{
    const uint32_t number = number_named(level->message, name);
    const struct et_json_field known = flp_et_json_field(level->message, number);
    if (number) {
        if (!take_value(parser, level, number, &known))
            flp_json_fail(parser->json, FLP_ERR_FORMAT, "this is no value for `%s`", known.name);
    } else if (flp_is_word(name, ET_JSON_UNKNOWN)) {
        take_unknown_fields(parser);
    } else if (parser->depth == 1) {
        flp_et_parse_loose_member(parser->json, name,
                                  level->message == ET_MESSAGE_NODE ? ET_NODE_ATTRIBUTE
                                                                    : ET_HEADER_ATTRIBUTE,
                                  parser->out);
    } else {
        flp_json_fail(parser->json, FLP_ERR_FORMAT, "Chakra's schema has no `%.*s` here",
                      (int)FLP_MIN(name.size, 64), (const char *)name.data);
    }
}

static void take_element(struct parser *parser, struct level *level)
{
    const struct et_json_field known = flp_et_json_field(level->message, level->array);
    if (!flp_json_next_element(parser->json))
        level->array = 0;
    else if (!enter(parser, level->array, known.type, flp_json_read(parser->json)))
        flp_json_fail(parser->json, FLP_ERR_FORMAT, "`%s` must hold objects", known.name);
}

void flp_et_parse_json(struct flp_json_reader *json, enum et_message message,
                       struct flp_buffer *out)
{
    struct parser parser = { .json = json, .out = out };
    if (!enter(&parser, 0, message, flp_json_read(json)))
        flp_json_fail(json, FLP_ERR_FORMAT, "a %s must be an object",
                      message == ET_MESSAGE_NODE ? "node" : "header");
    while (parser.depth && json->status == FLP_OK) {
        struct level *level = &parser.levels[parser.depth - 1];
        struct flp_bytes name;
        if (level->array)
            take_element(&parser, level);
        else if (flp_json_next_member(json, &name))
            take_member(&parser, level, name);
        else if (--parser.depth)
            flp_end_message(out, level->begun);
    }
    if (out->failed)
        flp_json_fail(json, FLP_ERR_MEMORY, "out of memory");
}
