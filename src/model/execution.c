#include "model/execution.h"

#include "base/util.h"

const char *flp_operation_name(uint32_t operation)
{
    static const char *const names[] = {
        [FLP_ALL_REDUCE] = "all_reduce",
        [FLP_REDUCE] = "reduce",
        [FLP_ALL_GATHER] = "all_gather",
        [FLP_GATHER] = "gather",
        [FLP_SCATTER] = "scatter",
        [FLP_BROADCAST] = "broadcast",
        [FLP_ALL_TO_ALL] = "all_to_all",
        [FLP_REDUCE_SCATTER] = "reduce_scatter",
        [FLP_REDUCE_SCATTER_BLOCK] = "reduce_scatter_block",
        [FLP_BARRIER] = "barrier",
        [FLP_SEND] = "send",
        [FLP_RECEIVE] = "receive",
    };
    return operation < FLP_COUNT(names) && names[operation] ? names[operation] : "unknown";
}

const char *flp_node_role_name(enum flp_node_role role)
{
    static const char *const names[FLP_NODE_ROLES] = {
        "compute", "memory", "exchange", "runtime", "range", "step", "note", "step_end",
    };
    return (size_t)role < FLP_COUNT(names) ? names[role] : "unknown";
}

const char *flp_link_kind_name(enum flp_link_kind kind)
{
    static const char *const names[] = { "data", "control", "order", "launch", "await" };
    return (size_t)kind < FLP_COUNT(names) ? names[kind] : "unknown";
}
