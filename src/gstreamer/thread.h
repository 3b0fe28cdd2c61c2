/* A streaming thread: the calls that it is inside of, and how it spent the time between hooks.
 *
 * The hooks cut a thread's time into stretches. Each belongs to the innermost open call or, where
 * there is none, to the element that runs the thread. */
#ifndef FLP_GSTREAMER_THREAD_H
#define FLP_GSTREAMER_THREAD_H

#include "gstreamer/inlet.h"

enum cargo { CARGO_BUFFER, CARGO_EVENT, CARGO_PULL };

/* What was recorded as the call began, and has to be closed. */
enum call_record {
    CALL_PASSING, /* nothing: it has reached a ghost pad, or no pad */
    CALL_SILENT,  /* nothing: a minor event, as a rule over at once */
    CALL_BARE,    /* nothing, though it has reached a stream: any wait is described afterwards */
    CALL_PROBE,   /* a span of the probes before a stream */
    CALL_SPAN,
    CALL_WAIT
};

/* How to read the time that a thread spends off the CPU. */
struct sleep {
    bool is_waiting; /* otherwise it is work, as for a device */
    enum flp_wait_reason reason;
    flp_place on;
    int64_t except_ns; /* this much of it is work all the same */
};

static inline struct sleep waiting_for(enum flp_wait_reason reason, flp_place on)
{
    return (struct sleep){ .is_waiting = true, .reason = reason, .on = on };
}

/* What took longest in a call or in those inside it; see turns.h. */
struct obstacle {
    int64_t ns;
    enum flp_wait_reason reason;
    flp_place on;
};

struct call {
    const GstPad *pad;  /* that pushed or pulled; only ever compared */
    const void *runner; /* set in the outermost call */
    enum cargo cargo;
    enum call_record record;
    struct port *inlet;  /* a reference to the other end, or NULL */
    struct port *origin; /* the outlet that a buffer left, before any ghost pads */
    flp_place caller;    /* that pushes or pulls */
    flp_item item;
    flp_item offered;    /* the copy of it that an appsink keeps for the application, or 0 */
    const void *address; /* of the buffer; only ever compared */
    uint64_t serial;     /* of the input in the inlet's backlog; 0 if it is not there */
    int64_t sync_time;   /* the running time that a sink would wait for */
    int64_t began, self_ns;
    struct sleep sleep;
    struct obstacle obstacle; /* these two are kept only in a turn */
    int64_t nested_ns;
    bool in_turn;
    bool samples_cpu;
    bool meters;      /* its sleep may turn out to have been a wait */
    bool pooled;      /* the buffer is from a pool, and may still be in use in this call */
    bool passed_on;   /* the item has left the element as it came */
    bool late;        /* the sink has said that it drops the buffer */
    bool app_asked;   /* the application has asked for the item, to describe its own work */
    bool samples_gap; /* the element that runs the thread is slow */
    bool ends_stream; /* the thread may rest for any time afterwards */
    bool meters_gap;  /* the element that runs the thread may sleep before its next push */
};

/* The items that one output is made from. Kept here so that the memory is used again. */
struct lineage {
    GArray *parents;  /* of flp_item */
    GArray *receipts; /* of struct receipt */
    GArray *spent;    /* of flp_item: to release once the output exists */
};

struct receipt {
    flp_stream stream;
    flp_item item;
};

struct thread {
    struct call *calls;
    size_t depth, capacity;
    int64_t since;      /* the start of this stretch */
    const void *runner; /* outside any call: whose stretch it is, or NULL if that is unknown */
    int64_t cpu_ns, cpu_read_at;
    int64_t slept;         /* in this stretch, as of that reading */
    const GstPad *queried; /* the pad of the latest serialized query, until that returns */
    int64_t queried_at;
    struct lineage lineage;
    struct batch batch; /* the latest that the thread pushed */
    unsigned epoch;
};

/* NULL on a thread that has recorded nothing. */
extern _Thread_local struct thread *this_thread;

struct thread *thread_prepare(void);

static inline struct thread *thread_get(void)
{
    struct thread *thread = this_thread;
    return G_LIKELY(thread && thread->epoch == recording_epoch) ? thread : thread_prepare();
}

static inline struct call *thread_top(const struct thread *thread)
{
    return thread->depth ? &thread->calls[thread->depth - 1] : NULL;
}

/* The innermost call if it is the one that a post hook reports, or else NULL: recording can
 * begin in the middle of a call. */
static inline struct call *thread_returning(const GstPad *pad, enum cargo cargo)
{
    struct call *call = this_thread ? thread_top(this_thread) : NULL;
    return call && call->pad == pad && call->cargo == cargo ? call : NULL;
}

/* Pointers to the thread's other calls do not survive this. */
struct call *thread_open_call(struct thread *thread, const GstPad *pad, enum cargo cargo,
                              int64_t now);

/* Closes what the innermost call recorded, and starts the next stretch. With `flow` other than
 * success the thread's own element may stop, so that the gap says nothing about it. */
void thread_close_call(struct thread *thread, GstFlowReturn flow, int64_t now);

/* Records the start of the innermost call, and starts its first stretch. */
void thread_begin_span(struct thread *thread, enum flp_span_kind kind, int64_t now);
void thread_begin_wait(struct thread *thread, flp_stream stream, int64_t now);

void thread_start_stretch(struct thread *thread, int64_t now);

/* Accounts for the stretch of the innermost call, if there is one. */
void thread_end_stretch(struct thread *thread, int64_t now);

/* Whether it is in a span, or has been held up in a call that has none. */
bool thread_has_time_to_tell(struct thread *thread, int64_t now);

/* How much of this stretch was spent off the CPU. */
int64_t thread_slept(struct thread *thread, int64_t now);

/* Stands for the element that pushes on `pad`, as `runner`. */
static inline const void *runner_of(const GstPad *pad)
{
    const GstObject *parent = pad->object.parent;
    return parent ? (const void *)parent : pad;
}

#endif
