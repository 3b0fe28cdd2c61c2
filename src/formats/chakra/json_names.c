#include "formats/chakra/json.h"

#include <ctype.h>

static const struct et_json_field header_fields[] = {
    [ET_HEADER_VERSION] = { "version", ET_STRING, false },
    [ET_HEADER_ATTRIBUTE] = { "attr", ET_MESSAGE_ATTRIBUTE, true },
};

static const struct et_json_field node_fields[] = {
    [ET_NODE_ID] = { "id", ET_UINT64, false },
    [ET_NODE_NAME] = { "name", ET_STRING, false },
    [ET_NODE_TYPE] = { "type", ET_INT32, false },
    [ET_NODE_CTRL_DEPS] = { "ctrlDeps", ET_UINT64, true },
    [ET_NODE_DATA_DEPS] = { "dataDeps", ET_UINT64, true },
    [ET_NODE_START] = { "startTimeMicros", ET_UINT64, false },
    [ET_NODE_DURATION] = { "durationMicros", ET_UINT64, false },
    [ET_NODE_INPUTS] = { "inputs", ET_MESSAGE_IO, false },
    [ET_NODE_OUTPUTS] = { "outputs", ET_MESSAGE_IO, false },
    [ET_NODE_ATTRIBUTE] = { "attr", ET_MESSAGE_ATTRIBUTE, true },
};

static const struct et_json_field io_fields[] = {
    [ET_IO_VALUES] = { "values", ET_STRING, false },
    [ET_IO_SHAPES] = { "shapes", ET_STRING, false },
    [ET_IO_TYPES] = { "types", ET_STRING, false },
};

#define MEMBERS(type, name)                                                                        \
    [type] = { name "Val", type, false },                                                          \
    [ET_LIST_OF(type)] = { name "List", ET_LIST_OF(type), false }

static const struct et_json_field attribute_fields[] = {
    [ET_ATTRIBUTE_NAME] = { "name", ET_STRING, false },
    [ET_ATTRIBUTE_DOC] = { "docString", ET_STRING, false },
    MEMBERS(ET_DOUBLE, "double"),
    MEMBERS(ET_FLOAT, "float"),
    MEMBERS(ET_INT32, "int32"),
    MEMBERS(ET_INT64, "int64"),
    MEMBERS(ET_UINT32, "uint32"),
    MEMBERS(ET_UINT64, "uint64"),
    MEMBERS(ET_SINT32, "sint32"),
    MEMBERS(ET_SINT64, "sint64"),
    MEMBERS(ET_FIXED32, "fixed32"),
    MEMBERS(ET_FIXED64, "fixed64"),
    MEMBERS(ET_SFIXED32, "sfixed32"),
    MEMBERS(ET_SFIXED64, "sfixed64"),
    MEMBERS(ET_BOOL, "bool"),
    MEMBERS(ET_STRING, "string"),
    MEMBERS(ET_BYTES, "bytes"),
};

#define FIELD_IN(fields, number) ((number) < FLP_COUNT(fields) ? (fields)[number] : none)

struct et_json_field flp_et_json_field(uint32_t message, uint32_t number)
{
    static const struct et_json_field none;
    switch (message) {
    case ET_MESSAGE_HEADER:
        return FIELD_IN(header_fields, number);
    case ET_MESSAGE_NODE:
        return FIELD_IN(node_fields, number);
    case ET_MESSAGE_IO:
        return FIELD_IN(io_fields, number);
    case ET_MESSAGE_ATTRIBUTE:
        return FIELD_IN(attribute_fields, number);
    default:
        return number == ET_LIST_VALUES
                   ? (struct et_json_field){ "values", et_member_type(message), true }
                   : none;
    }
}

/* "dataDeps" is also spelt "data_deps". */
static bool spells(struct flp_bytes text, const char *name)
{
    for (size_t i = 0; i < text.size; i++, name++) {
        const bool starts_word = text.data[i] == '_' && i + 1 < text.size;
        const int letter = starts_word ? toupper(text.data[++i]) : text.data[i];
        if (letter != *name || letter == '\0')
            return false;
    }
    return *name == '\0';
}

uint32_t flp_et_json_number(uint32_t message, struct flp_bytes name)
{
    const char *known;
    for (uint32_t number = 1; (known = flp_et_json_field(message, number).name); number++)
        if (spells(name, known))
            return number;
    return 0;
}
