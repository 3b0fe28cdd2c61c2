#include "formats/chakra/schema.h"

#include "base/ascii.h"

const struct et_known_key flp_et_keys[ET_KEYS] = {
    [ET_IS_CPU_OP] = { FLP_BYTES("is_cpu_op"), ET_BOOL },
    [ET_PID] = { FLP_BYTES("pid"), ET_INT64 },
    [ET_TID] = { FLP_BYTES("tid"), ET_INT64 },
    [ET_STREAM] = { FLP_BYTES("stream"), ET_INT64 },
    [ET_COMM_TYPE] = { FLP_BYTES("comm_type"), ET_INT64 },
    [ET_COMM_SIZE] = { FLP_BYTES("comm_size"), ET_INT64 },
    [ET_COMM_SRC] = { FLP_BYTES("comm_src"), ET_INT32 },
    [ET_COMM_DST] = { FLP_BYTES("comm_dst"), ET_INT32 },
    [ET_COMM_TAG] = { FLP_BYTES("comm_tag"), ET_INT32 },
    [ET_COMM_PRIORITY] = { FLP_BYTES("comm_priority"), ET_INT32 },
    [ET_PG_NAME] = { FLP_BYTES("pg_name"), ET_STRING },
    [ET_INVOLVED_DIM] = { FLP_BYTES("involved_dim"), ET_LIST_OF(ET_BOOL) },
    [ET_NUM_OPS] = { FLP_BYTES("num_ops"), ET_INT64 },
    [ET_TENSOR_SIZE] = { FLP_BYTES("tensor_size"), ET_UINT64 },
    [ET_ROLE] = { FLP_BYTES("flowprof.role"), ET_STRING },
    [ET_ON_HOST] = { FLP_BYTES("flowprof.on_host"), ET_BOOL },
};

const char *const flp_et_io_keys[ET_IO_KEYS] = {
    "inputs.values",  "inputs.shapes",  "inputs.types",
    "outputs.values", "outputs.shapes", "outputs.types",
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
