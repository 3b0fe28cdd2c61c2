#include "formats/chakra/schema.h"

#define KEY(name, member)                                                                          \
    {                                                                                              \
        { (const uint8_t *)(name), sizeof(name) - 1 }, member                                      \
    }

const struct et_known_key flp_et_keys[ET_KEYS] = {
    [ET_IS_CPU_OP] = KEY("is_cpu_op", ET_BOOL),
    [ET_PID] = KEY("pid", ET_INT64),
    [ET_TID] = KEY("tid", ET_INT64),
    [ET_STREAM] = KEY("stream", ET_INT64),
    [ET_COMM_TYPE] = KEY("comm_type", ET_INT64),
    [ET_COMM_SIZE] = KEY("comm_size", ET_INT64),
    [ET_COMM_SRC] = KEY("comm_src", ET_INT32),
    [ET_COMM_DST] = KEY("comm_dst", ET_INT32),
    [ET_COMM_TAG] = KEY("comm_tag", ET_INT32),
    [ET_COMM_PRIORITY] = KEY("comm_priority", ET_INT32),
    [ET_PG_NAME] = KEY("pg_name", ET_STRING),
    [ET_INVOLVED_DIM] = KEY("involved_dim", ET_LIST_OF(ET_BOOL)),
    [ET_NUM_OPS] = KEY("num_ops", ET_INT64),
    [ET_TENSOR_SIZE] = KEY("tensor_size", ET_UINT64),
    [ET_ROLE] = KEY("flowprof.role", ET_STRING),
    [ET_ON_HOST] = KEY("flowprof.on_host", ET_BOOL),
};

enum et_key flp_et_key_named(struct flp_bytes name)
{
#pragma GCC unroll 32 /* so that each comparison is with a constant */
    for (enum et_key key = 0; key < ET_KEYS; key++)
        if (name.size == flp_et_keys[key].name.size &&
            memcmp(name.data, flp_et_keys[key].name.data, flp_et_keys[key].name.size) == 0)
            return key;
    return ET_KEYS;
}

const char *flp_et_type_name(uint64_t type)
{
    static const char *const names[ET_NODE_TYPES] = {
        "INVALID_NODE", "METADATA_NODE",  "MEM_LOAD_NODE",  "MEM_STORE_NODE",
        "COMP_NODE",    "COMM_SEND_NODE", "COMM_RECV_NODE", "COMM_COLL_NODE",
    };
    return type < ET_NODE_TYPES ? names[type] : NULL;
}
