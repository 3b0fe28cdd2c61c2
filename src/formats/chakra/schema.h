/* The numbers and names of Chakra's protobuf schema, in its current layout. */
#ifndef FLP_FORMATS_CHAKRA_SCHEMA_H
#define FLP_FORMATS_CHAKRA_SCHEMA_H

#include "base/protobuf.h"

#define ET_SCHEMA_VERSION "1.0.0"
#define ET_MAX_RECORD_BYTES ((size_t)256 << 20)

enum et_header_field { ET_HEADER_VERSION = 1, ET_HEADER_ATTRIBUTE = 2 };

enum et_node_field {
    ET_NODE_ID = 1,
    ET_NODE_NAME = 2,
    ET_NODE_TYPE = 3,
    ET_NODE_CTRL_DEPS = 4,
    ET_NODE_DATA_DEPS = 5,
    ET_NODE_START = 6,
    ET_NODE_DURATION = 7,
    ET_NODE_INPUTS = 8,
    ET_NODE_OUTPUTS = 9,
    ET_NODE_ATTRIBUTE = 10,
};

enum et_io_field { ET_IO_VALUES = 1, ET_IO_SHAPES = 2, ET_IO_TYPES = 3 };
enum et_attribute_field { ET_ATTRIBUTE_NAME = 1, ET_ATTRIBUTE_DOC = 2 }; /* then the members */
enum et_list_field { ET_LIST_VALUES = 1 };

enum et_node_type {
    ET_INVALID_NODE,
    ET_METADATA_NODE,
    ET_MEM_LOAD_NODE,
    ET_MEM_STORE_NODE,
    ET_COMP_NODE,
    ET_COMM_SEND_NODE,
    ET_COMM_RECV_NODE,
    ET_COMM_COLL_NODE,
    ET_NODE_TYPES
};

/* The types of values, each with the number of the attribute's member that holds one. The next
 * number is the member that holds a list of them. */
enum et_member {
    ET_NO_MEMBER = 0,
    ET_DOUBLE = 3,
    ET_FLOAT = 5,
    ET_INT32 = 7,
    ET_INT64 = 9,
    ET_UINT32 = 11,
    ET_UINT64 = 13,
    ET_SINT32 = 15,
    ET_SINT64 = 17,
    ET_FIXED32 = 19,
    ET_FIXED64 = 21,
    ET_SFIXED32 = 23,
    ET_SFIXED64 = 25,
    ET_BOOL = 27,
    ET_STRING = 29,
    ET_BYTES = 31,
    ET_LAST_MEMBER = 32,
};

#define ET_LIST_OF(type) ((type) + 1U)

static inline bool et_member_is_list(uint32_t member)
{
    return member != ET_NO_MEMBER && member % 2 == 0;
}

/* Of the member's value, or of each in its list. */
static inline uint32_t et_member_type(uint32_t member)
{
    return member - et_member_is_list(member);
}

static inline uint32_t et_member_wire_type(uint32_t member)
{
    const uint64_t fixed64 = 1 << ET_DOUBLE | 1 << ET_FIXED64 | 1 << ET_SFIXED64;
    const uint64_t fixed32 = 1 << ET_FLOAT | 1 << ET_FIXED32 | 1 << ET_SFIXED32;
    if (member % 2 == 0 || member >= ET_STRING)
        return FLP_WIRE_BYTES;
    return fixed64 >> member & 1   ? FLP_WIRE_FIXED64
           : fixed32 >> member & 1 ? FLP_WIRE_FIXED32
                                   : FLP_WIRE_VARINT;
}

/* The attributes that Chakra's consumers give a meaning to. */
enum et_key {
    ET_IS_CPU_OP,
    ET_PID,
    ET_TID,
    ET_STREAM,
    ET_COMM_TYPE,
    ET_COMM_SIZE,
    ET_COMM_SRC,
    ET_COMM_DST,
    ET_COMM_TAG,
    ET_COMM_PRIORITY,
    ET_PG_NAME,
    ET_INVOLVED_DIM,
    ET_NUM_OPS,
    ET_TENSOR_SIZE,
    ET_ROLE,    /* ours: the role of a COMP_NODE that does not compute */
    ET_ON_HOST, /* ours: an exchange ran there, although is_cpu_op must deny it */
    ET_KEYS
};

struct et_known_key {
    struct flp_bytes name; /* also a C string */
    uint32_t member;       /* Chakra's feeder reads only this one, and takes any other for 0 */
};

extern const struct et_known_key flp_et_keys[ET_KEYS];

static inline const char *et_key_name(enum et_key key)
{
    return (const char *)flp_et_keys[key].name.data;
}

/* The model's attributes for the texts of a node's inputs, and then for those of its outputs. */
#define ET_IO_KEYS (2 * ET_IO_TYPES)
extern const char *const flp_et_io_keys[ET_IO_KEYS];

/* ET_KEYS for any other name. */
enum et_key flp_et_key_named(struct flp_bytes name);

/* "COMP_NODE"; NULL for a type of a later schema. */
const char *flp_et_type_name(uint64_t type);

/* ASTRA-sim takes a group's name for an int. */
static inline bool et_group_is_numbered(const char *name)
{
    const size_t digits = strspn(name, "0123456789");
    return digits > 0 && digits <= 9 && !name[digits];
}

static inline bool et_type_is_exchange(uint64_t type)
{
    return type >= ET_COMM_SEND_NODE && type <= ET_COMM_COLL_NODE;
}

/* With a key behind it: an attribute of the header in which an export keeps a pair. */
#define ET_METADATA_PREFIX "flowprof.metadata."

#endif
