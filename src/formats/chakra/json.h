/* Records as JSON, under protobuf's own mapping. What that cannot hold, such as an unknown field or
 * a string that is not UTF-8, is in one more member of its message: its bytes in base64. */
#ifndef FLP_FORMATS_CHAKRA_JSON_H
#define FLP_FORMATS_CHAKRA_JSON_H

#include "formats/chakra/value.h"

#include <stdio.h>

#define ET_JSON_MARK "chakraJson" /* the member that tells our document, and its version */
#define ET_JSON_UNKNOWN "unknownFields"
#define ET_BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

#define ET_MAX_NESTING 3 /* a list in an attribute of a node */

/* They follow the members, of which each list is a message too. */
enum et_message {
    ET_MESSAGE_HEADER = ET_LAST_MEMBER + 2,
    ET_MESSAGE_NODE = ET_MESSAGE_HEADER + 2,
    ET_MESSAGE_IO = ET_MESSAGE_NODE + 2,
    ET_MESSAGE_ATTRIBUTE = ET_MESSAGE_IO + 2,
};

struct et_json_field {
    const char *name; /* NULL if the message has no such field */
    uint32_t type;    /* enum et_member or enum et_message */
    bool is_repeated;
};

static inline bool et_type_is_message(uint32_t type)
{
    return et_member_is_list(type);
}

static inline bool et_field_is_node_type(uint32_t message, uint32_t number)
{
    return message == ET_MESSAGE_NODE && number == ET_NODE_TYPE;
}

struct et_json_field flp_et_json_field(uint32_t message, uint32_t number);

/* The number of the field, by its name in JSON or in the schema; or 0. */
uint32_t flp_et_json_number(uint32_t message, struct flp_bytes name);

/* On one line. Fails only for want of memory. */
bool flp_et_print_json(FILE *out, enum et_message message, struct flp_bytes record,
                       struct flp_buffer *scratch);

#endif
