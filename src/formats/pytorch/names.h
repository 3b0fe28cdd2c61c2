/* What the names and categories in PyTorch's traces mean. */
#ifndef FLP_FORMATS_PYTORCH_NAMES_H
#define FLP_FORMATS_PYTORCH_NAMES_H

#include "base/bytes.h"

enum flp_pt_category {
    FLP_PT_COVER, /* anything else: it only spans other events, and is no node */
    FLP_PT_SYNC,  /* the same, but it tells what a call waited for */
    FLP_PT_OPERATOR,
    FLP_PT_ANNOTATION,
    FLP_PT_CALL, /* into the device's runtime or driver */
    FLP_PT_KERNEL,
    FLP_PT_COPY, /* or a fill */
};

static inline bool flp_pt_is_operator(unsigned category)
{
    return category == FLP_PT_OPERATOR || category == FLP_PT_ANNOTATION;
}

static inline bool flp_pt_is_on_device(unsigned category)
{
    return category >= FLP_PT_KERNEL;
}

enum flp_pt_meaning {
    FLP_PT_PLAIN,
    FLP_PT_STEP,
    FLP_PT_OPTIMIZER,
    FLP_PT_BACKWARD,   /* the autograd engine runs a function */
    FLP_PT_MARKER,     /* stands for a process or a thread, in a host trace */
    FLP_PT_GROUP_LIST, /* holds the process groups, in a host trace */
    FLP_PT_DMA,
    FLP_PT_PAGEABLE_COPY,

    /* Communication, from the outside in: */
    FLP_PT_REQUEST,     /* c10d::allreduce_ */
    FLP_PT_PARAMETERS,  /* record_param_comms */
    FLP_PT_NCCL_LAUNCH, /* nccl:all_reduce */
    FLP_PT_NCCL_KERNEL,
    FLP_PT_HOST_EXCHANGE, /* gloo:all_reduce */

    /* Calls: */
    FLP_PT_EVENT_RECORD,
    FLP_PT_STREAM_WAIT,
    FLP_PT_DEVICE_SYNC,
    FLP_PT_STREAM_SYNC,
    FLP_PT_EVENT_SYNC,
    FLP_PT_BLOCKING_COPY,
};

static inline bool flp_pt_is_communication(enum flp_pt_meaning meaning)
{
    return meaning >= FLP_PT_REQUEST && meaning <= FLP_PT_HOST_EXCHANGE;
}

enum flp_pt_category flp_pt_category_named(struct flp_bytes name);
enum flp_pt_meaning flp_pt_meaning_named(struct flp_bytes name);

/* The enum flp_operation in any spelling: "c10d::allreduce_", "ncclKernel_AllReduce_RING". */
uint32_t flp_pt_operation_named(struct flp_bytes name);

/* The bytes in an element of the type "Float" or "c10::Half", or FLP_UNKNOWN. */
int64_t flp_pt_size_of_type(struct flp_bytes name);

#endif
