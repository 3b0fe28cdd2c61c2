/* The devices' streams as the host's calls fill them. streams.c follows what is recorded, and
 * waits.c infers the rest. */
#ifndef FLP_FORMATS_PYTORCH_STREAMS_H
#define FLP_FORMATS_PYTORCH_STREAMS_H

#include "formats/pytorch/run.h"

#define FLP_PT_MAX_PENDING 64

/* Work that a stream was given, or another stream's that it was told to wait for. */
struct flp_pt_entry {
    int64_t serial;
    uint32_t row;
    bool is_own;
};

struct flp_pt_stream {
    FLP_ARRAY(struct flp_pt_entry) entries;
    uint32_t last;       /* its latest work, or FLP_PT_NONE */
    int64_t last_serial; /* of that work */
    bool is_listed;      /* among the busy */
};

/* A thread that makes calls. */
struct flp_pt_caller {
    uint32_t stream;         /* that it used last, not counting NCCL's; or FLP_PT_NONE */
    uint32_t compute_stream; /* the same, counting only kernels */
    uint32_t recorded;       /* the last work on `stream` when it last recorded an event */
    uint32_t just_issued;    /* an exchange after which it has launched nothing */
    int64_t in_wait_until;   /* the end of its latest `wait` */
};

/* An exchange that nothing has waited for yet. */
struct flp_pt_pending {
    uint32_t row;
    uint32_t waiter; /* the track of a thread whose next launch waits for it, or FLP_PT_NONE */
};

struct flp_pt_device {
    struct flp_pt_run *run;
    FLP_KEYED(struct flp_pt_stream) streams;
    FLP_KEYED(struct flp_pt_caller) callers; /* by track plus one */
    FLP_ARRAY(uint32_t) busy;   /* streams that were given work since the device was last awaited */
    FLP_ARRAY(uint32_t) by_end; /* all the work */
    struct flp_pt_pending pending[FLP_PT_MAX_PENDING]; /* oldest first */
    size_t pending_count;
    size_t issued;            /* how much work has been entered */
    int64_t unexplained_wait; /* the serial of the last stream wait whose event is not recorded */
    bool has_syncs, has_wait_calls;
};

static inline uint32_t flp_pt_last_on(const struct flp_pt_device *device, uint32_t stream)
{
    return stream == FLP_PT_NONE ? FLP_PT_NONE : device->streams.at[stream].last;
}

/* waits.c. A `wait` operator, or a stream wait with no `cuda_sync` event. */
void flp_pt_infer_wait(struct flp_pt_device *device, struct flp_pt_caller *caller, uint32_t row);

/* For work that is about to be entered on `stream`. The caller is NULL if the launch is missing. */
void flp_pt_infer_order(struct flp_pt_device *device, struct flp_pt_caller *caller, uint32_t stream,
                        uint32_t row);

/* For a call that blocks until a stream or an event is done. */
void flp_pt_infer_await(struct flp_pt_device *device, const struct flp_pt_caller *caller,
                        uint32_t call);

/* Links a call that blocked to the work that ended just before it, if nothing else explains it. */
void flp_pt_explain_await(struct flp_pt_device *device, uint32_t call);

/* The same for any other call, if the device's queue was so long that it may have been full. */
void flp_pt_explain_slow_call(struct flp_pt_device *device, uint32_t call);

/* The host knows that this work is done, and so all before it on its stream. */
void flp_pt_retire(struct flp_pt_device *device, uint32_t row);

#endif
