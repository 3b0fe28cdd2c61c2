/* How a trace of any origin tells of a job's execution: operators and kernels that depend on each
 * other, on the tracks of one or more ranks. FLP_FEATURE_EXECUTION marks such a trace.
 *
 * A span is a node if FLP_EVENT_NODE follows its beginning, and then its links and facts follow
 * that. Other spans are only for the eye. Ids and links stay within a rank; a link may name a later
 * node, or none. Unless a track is FLP_TRACK_UNORDERED, each of its nodes also follows the one
 * before it and lies within the one around it, which needs no link.
 *
 * The native format stores all these numbers. */
#ifndef FLP_MODEL_EXECUTION_H
#define FLP_MODEL_EXECUTION_H

#include <stdbool.h>
#include <stdint.h>

enum flp_node_role {
    FLP_NODE_COMPUTE = 0,  /* an operator on the host, or a kernel on a device */
    FLP_NODE_MEMORY = 1,   /* copies, fills, loads or stores */
    FLP_NODE_EXCHANGE = 2, /* lasts while data moves between ranks; what launches it does not */
    FLP_NODE_RUNTIME = 3,  /* a call into a device's runtime or driver */
    FLP_NODE_RANGE = 4,    /* names a stretch of a thread; its own time is between operators */
    FLP_NODE_STEP = 5,     /* a range around one step; its stage is the same on all ranks */
    FLP_NODE_NOTE = 6,     /* does nothing */
    FLP_NODE_STEP_END = 7, /* where nothing nests: the last piece of its rank's latest step */
    FLP_NODE_ROLES
};

enum flp_link_kind {
    /* The node starts after the other ends: */
    FLP_LINK_DATA = 0,
    FLP_LINK_CONTROL = 1,
    FLP_LINK_ORDER = 2, /* one stream or thread waits for another */

    FLP_LINK_LAUNCH = 3, /* it starts after the other starts */
    FLP_LINK_AWAIT = 4,  /* it ends after the other ends, as a call that blocks does */

    FLP_LINK_INFERRED = 128, /* added to a kind that the input suggests but does not record */
};

/* From the detail of FLP_EVENT_LINK. */
static inline uint32_t flp_link_kind_of(uint32_t detail)
{
    return detail & ~(uint32_t)FLP_LINK_INFERRED;
}

/* Of an exchange. A fact that is not told is unknown. */
enum flp_fact {
    FLP_FACT_OPERATION = 0, /* enum flp_operation */
    FLP_FACT_BYTES = 1,     /* of its input on this rank */
    FLP_FACT_GROUP = 2,     /* named by the event's key; without one, all ranks take part */
    FLP_FACT_PEER = 3,      /* the rank in the whole job that it sends to or receives from */
    FLP_FACT_TAG = 4,
};

/* The collectives have Chakra's numbers. */
enum flp_operation {
    FLP_ALL_REDUCE = 0,
    FLP_REDUCE = 1,
    FLP_ALL_GATHER = 2,
    FLP_GATHER = 3,
    FLP_SCATTER = 4,
    FLP_BROADCAST = 5,
    FLP_ALL_TO_ALL = 6,
    FLP_REDUCE_SCATTER = 7,
    FLP_REDUCE_SCATTER_BLOCK = 8,
    FLP_BARRIER = 9,
    FLP_SEND = 32,
    FLP_RECEIVE = 33,
    FLP_UNKNOWN_OPERATION = 255, /* it is matched as a collective */
};

static inline bool flp_operation_is_message(uint32_t operation)
{
    return operation == FLP_SEND || operation == FLP_RECEIVE;
}

/* Whether no member can finish before all have started. */
static inline bool flp_operation_is_rendezvous(uint32_t operation)
{
    return operation == FLP_ALL_REDUCE || operation == FLP_ALL_GATHER ||
           operation == FLP_ALL_TO_ALL || operation == FLP_REDUCE_SCATTER ||
           operation == FLP_REDUCE_SCATTER_BLOCK || operation == FLP_BARRIER;
}

/* Whether all who take part give the same size. In the others a root's part, or the splits, may
 * differ. */
static inline bool flp_operation_has_one_size(uint32_t operation)
{
    return operation == FLP_ALL_REDUCE || operation == FLP_REDUCE || operation == FLP_BROADCAST ||
           operation == FLP_ALL_GATHER || operation == FLP_REDUCE_SCATTER ||
           operation == FLP_REDUCE_SCATTER_BLOCK || flp_operation_is_message(operation);
}

static inline bool flp_node_role_is_range(uint32_t role)
{
    return role == FLP_NODE_RANGE || role == FLP_NODE_STEP || role == FLP_NODE_STEP_END;
}

/* "all_reduce", or "unknown". */
const char *flp_operation_name(uint32_t operation);

/* "compute", "step_end" and so on. */
const char *flp_node_role_name(enum flp_node_role role);

/* "data", "control" and so on. */
const char *flp_link_kind_name(enum flp_link_kind kind);

#endif
