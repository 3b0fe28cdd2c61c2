#include "formats/pytorch/names.h"

#include "base/ascii.h"
#include "model/execution.h"

#include <ctype.h>

struct word {
    const char *text;
    int value;
};

enum flp_pt_category flp_pt_category_named(struct flp_bytes name)
{
    static const struct word categories[] = {
        { "cpu_op", FLP_PT_OPERATOR },
        { "Operator", FLP_PT_OPERATOR },
        { "user_annotation", FLP_PT_ANNOTATION },
        { "cuda_runtime", FLP_PT_CALL },
        { "cuda_driver", FLP_PT_CALL },
        { "Runtime", FLP_PT_CALL },
        { "mtia_runtime", FLP_PT_CALL },
        { "xpu_runtime", FLP_PT_CALL },
        { "xpu_driver", FLP_PT_CALL },
        { "privateuse1_runtime", FLP_PT_CALL },
        { "privateuse1_driver", FLP_PT_CALL },
        { "kernel", FLP_PT_KERNEL },
        { "Kernel", FLP_PT_KERNEL },
        { "mtia_ccp_events", FLP_PT_KERNEL },
        { "gpu_memcpy", FLP_PT_COPY },
        { "Memcpy", FLP_PT_COPY },
        { "gpu_memset", FLP_PT_COPY },
        { "Memset", FLP_PT_COPY },
        { "cuda_sync", FLP_PT_SYNC },
    };
    for (size_t i = 0; i < FLP_COUNT(categories); i++)
        if (flp_is_word(name, categories[i].text))
            return (enum flp_pt_category)categories[i].value;
    return FLP_PT_COVER;
}

/* Of a call's name without the `cuda`, `cu` or `hip` before it. */
static enum flp_pt_meaning meaning_of_call(struct flp_bytes name)
{
    static const struct word beginnings[] = {
        { "EventRecord", FLP_PT_EVENT_RECORD },
        { "StreamWaitEvent", FLP_PT_STREAM_WAIT },
        { "DeviceSynchronize", FLP_PT_DEVICE_SYNC },
        { "CtxSynchronize", FLP_PT_DEVICE_SYNC },
        { "StreamSynchronize", FLP_PT_STREAM_SYNC },
        { "EventSynchronize", FLP_PT_EVENT_SYNC },
        { "Memcpy", FLP_PT_BLOCKING_COPY },
        { "Free", FLP_PT_DEVICE_SYNC }, /* it lets the device finish first */
    };
    for (size_t i = 0; i < FLP_COUNT(beginnings); i++)
        if (flp_begins_with(name, beginnings[i].text) && !flp_contains(name, "Async"))
            return (enum flp_pt_meaning)beginnings[i].value;
    return FLP_PT_PLAIN;
}

enum flp_pt_meaning flp_pt_meaning_named(struct flp_bytes name)
{
    static const char *const runtimes[] = { "cuda", "cu", "hip" };
    static const struct word beginnings[] = {
        { "ProfilerStep#", FLP_PT_STEP },
        { "Optimizer.step", FLP_PT_OPTIMIZER },
        { "autograd::engine::evaluate_function", FLP_PT_BACKWARD },
        { "[pytorch|profiler|", FLP_PT_MARKER },
        { "## process_group:init", FLP_PT_GROUP_LIST },
        { "dma_request", FLP_PT_DMA },
        { "c10d::", FLP_PT_REQUEST },
        { "record_param_comms", FLP_PT_PARAMETERS },
        { "nccl:", FLP_PT_NCCL_LAUNCH },
        { "nccl", FLP_PT_NCCL_KERNEL },
        { "void nccl", FLP_PT_NCCL_KERNEL },
        { "rccl", FLP_PT_NCCL_KERNEL },
        { "void rccl", FLP_PT_NCCL_KERNEL },
        { "mscclKernel", FLP_PT_NCCL_KERNEL },
        { "gloo:", FLP_PT_HOST_EXCHANGE },
        { "mpi:", FLP_PT_HOST_EXCHANGE },
        { "ucc:", FLP_PT_HOST_EXCHANGE },
        { "hccl:", FLP_PT_HOST_EXCHANGE },
    };
    for (size_t i = 0; i < FLP_COUNT(beginnings); i++)
        if (flp_begins_with(name, beginnings[i].text))
            return (enum flp_pt_meaning)beginnings[i].value;
    for (size_t i = 0; i < FLP_COUNT(runtimes); i++)
        if (flp_begins_with(name, runtimes[i]))
            return meaning_of_call(flp_bytes_after(name, strlen(runtimes[i])));
    return flp_begins_with(name, "Memcpy") && flp_contains(name, "Pageable") ? FLP_PT_PAGEABLE_COPY
                                                                             : FLP_PT_PLAIN;
}

uint32_t flp_pt_operation_named(struct flp_bytes name)
{
    /* The first that is found counts. NCCL's barrier is an all-reduce, and it has one kernel for
     * sends, receives and all-to-all. */
    static const struct word operations[] = {
        { "sendrecv", FLP_UNKNOWN_OPERATION },
        { "allreduce", FLP_ALL_REDUCE },
        { "reducescatter", FLP_REDUCE_SCATTER },
        { "allgather", FLP_ALL_GATHER },
        { "alltoall", FLP_ALL_TO_ALL },
        { "broadcast", FLP_BROADCAST },
        { "barrier", FLP_BARRIER },
        { "reduce", FLP_REDUCE },
        { "gather", FLP_GATHER },
        { "scatter", FLP_SCATTER },
        { "send", FLP_SEND },
        { "recv", FLP_RECEIVE },
    };
    char letters[64];
    size_t count = 0;
    for (size_t i = 0; i < name.size && name.data[i] != '(' && count + 1 < sizeof letters; i++)
        if (isalpha(name.data[i]))
            letters[count++] = (char)tolower(name.data[i]);
    letters[count] = '\0';
    for (size_t i = 0; i < FLP_COUNT(operations); i++)
        if (strstr(letters, operations[i].text))
            return (uint32_t)operations[i].value;
    return FLP_UNKNOWN_OPERATION;
}

int64_t flp_pt_size_of_type(struct flp_bytes name)
{
    /* PyTorch's own names, and those of the compiler for the C++ types. */
    static const struct word sizes[] = {
        { "Bool", 1 },
        { "bool", 1 },
        { "Byte", 1 },
        { "unsigned char", 1 },
        { "Char", 1 },
        { "signed char", 1 },
        { "Short", 2 },
        { "short", 2 },
        { "short int", 2 },
        { "UInt16", 2 },
        { "unsigned short", 2 },
        { "short unsigned int", 2 },
        { "Half", 2 },
        { "BFloat16", 2 },
        { "Int", 4 },
        { "int", 4 },
        { "UInt32", 4 },
        { "unsigned int", 4 },
        { "Float", 4 },
        { "float", 4 },
        { "Long", 8 },
        { "long", 8 },
        { "long int", 8 },
        { "long long", 8 },
        { "UInt64", 8 },
        { "unsigned long", 8 },
        { "long unsigned int", 8 },
        { "Double", 8 },
        { "double", 8 },
        { "ComplexHalf", 4 },
        { "complex<c10::Half>", 4 },
        { "ComplexFloat", 8 },
        { "complex<float>", 8 },
        { "ComplexDouble", 16 },
        { "complex<double>", 16 },
    };
    if (flp_begins_with(name, "c10::"))
        name = flp_bytes_after(name, strlen("c10::"));
    for (size_t i = 0; i < FLP_COUNT(sizes); i++)
        if (flp_is_word(name, sizes[i].text))
            return sizes[i].value;
    return flp_begins_with(name, "Float8_") || flp_begins_with(name, "Float4_") ? 1 : FLP_UNKNOWN;
}
