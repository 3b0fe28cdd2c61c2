/* flowprof's record API: tell the profiler about stages and the items that flow through them.
 *
 * Unless a function says otherwise:
 *   Threads:   any, concurrently; not in a signal handler.
 *   Cost:      a load and a branch while nothing records. Otherwise no lock and no allocation.
 *   Overload:  with the pool full an event is dropped, and the recording counts the drop.
 *   Ownership: text and options are copied before the call returns. errno is preserved.
 *
 * Define FLOWPROF_DISABLE to compile every call out; the library is then not needed.
 * For C++, <flowprof/flowprof.hpp> adds scope guards. */
#ifndef FLOWPROF_FLOWPROF_H
#define FLOWPROF_FLOWPROF_H

#include <flowprof/common.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Handles last as long as the process, and carry over a fork. Zero means "none". */
typedef uint32_t flp_stage;  /* a named kind of work; a source is a stage too */
typedef uint32_t flp_stream; /* a queue between stages */
typedef uint32_t flp_place;  /* a stage or a stream */
typedef uint32_t flp_key;    /* the name of an attribute or a counter */
typedef uint64_t flp_item;   /* something that flows; unique across processes */
typedef uint64_t flp_async;  /* a span that may end on another thread */

/* The enumerations are open lists: later releases add values. */
enum flp_span_kind {
    FLP_SPAN_PROCESS = 0, /* the stage's regular work: the only kind that counts as a call */
    FLP_SPAN_OPEN = 1,    /* setting up */
    FLP_SPAN_CLOSE = 2    /* draining and tearing down */
};

enum flp_wait_reason {
    FLP_WAIT_OTHER = 0,  /* for a disk, a network or the like, which occupies the stage */
    FLP_WAIT_CLOCK = 1,  /* on purpose, to keep a pace */
    FLP_WAIT_FULL = 2,   /* for room in a stream */
    FLP_WAIT_EMPTY = 3,  /* for an item to work on */
    FLP_WAIT_POOL = 4,   /* for a free buffer */
    FLP_WAIT_DEVICE = 5, /* for an accelerator to finish */
    FLP_WAIT_JOIN = 6,   /* for the other inputs, or for a batch to fill */
    FLP_WAIT_PAUSED = 7, /* for the pipeline to be started or resumed */
    FLP_WAIT_LOCK = 8    /* for a turn at something that threads share */
};

enum flp_drop_reason {
    FLP_DROP_OTHER = 0,
    FLP_DROP_OVERFLOW = 1, /* a stream was full */
    FLP_DROP_LATE = 2,     /* too late to be of use */
    FLP_DROP_RATE = 3,     /* to lower the rate, by design */
    FLP_DROP_FILTER = 4,   /* not wanted */
    FLP_DROP_FLUSH = 5,    /* discarded by a seek or a shutdown */
    FLP_DROP_ERROR = 6
};

enum flp_full_policy { FLP_FULL_BLOCKS = 0, FLP_FULL_DROPS_OLDEST = 1, FLP_FULL_DROPS_NEWEST = 2 };

/* Option structs only grow. Set `size` to the struct's sizeof, or all its options are ignored.
 * Zero selects a field's default. */
struct flp_stage_opts {
    uint64_t size;
    const char *scope; /* where it lives, as "pipeline/bin"; shown only to tell namesakes apart */
    const char *type;  /* what it is, as "x264enc" */
};

struct flp_stream_opts {
    uint64_t size;
    const char *scope;
    flp_stage from, to;
    uint64_t capacity; /* in items; each limit is 0 where there is none or it is not known */
    uint64_t capacity_bytes;
    uint64_t capacity_ns;
    uint32_t when_full; /* enum flp_full_policy */
    uint32_t back_edge; /* nonzero if it feeds results back upstream */
};

/* The FLOWPROF_VERSION_NUMBER of the library that is loaded; 0 under FLOWPROF_DISABLE. */
static inline uint32_t flp_version(void);

/* True while a collector is listening. Use it to skip work done only for the profiler's sake. */
static inline bool flp_recording(void);

/* ---- Declarations ----
 * These work whether or not anything records, and take a short lock. The same name and scope give
 * the same handle, in every process of a recording; declaring again updates the options, which may
 * be NULL. Names are cut at 1023 bytes. The result is 0 once the table of names is full. */

static inline flp_stage flp_declare_stage(const char *name, const struct flp_stage_opts *opts);
static inline flp_stage flp_declare_source(const char *name, const struct flp_stage_opts *opts);
static inline flp_stream flp_declare_stream(const char *name, const struct flp_stream_opts *opts);
static inline flp_key flp_declare_key(const char *name);

/* Describe the whole run. A later value replaces an earlier one; values are cut at 65535 bytes.
 * Keys that begin with "flowprof." are ignored, and passwords are masked. */
static inline void flp_metadata(const char *key, const char *value);

/* ---- Items ----
 * An item is in one place at a time: to send it two ways, derive an item for each. It ends with
 * one call of flp_done(), flp_drop() or flp_release(). While nothing records, new items are 0,
 * which every call accepts. */

/* `source` hands on a new item now. Given a stage that is not a source, the item counts as one
 * whose origin could not be traced, and joins no path. */
static inline flp_item flp_born(flp_stage source);

/* The same for a paced source, which should have handed it on at `due_ns` on CLOCK_MONOTONIC. */
static inline flp_item flp_born_due(flp_stage source, int64_t due_ns);

/* A new item made from others: a copy, a part, a batch or a mix. It inherits their births. The
 * parents live on, so release each after its last child. */
static inline flp_item flp_derive(const flp_item *parents, size_t count);

/* The same for taking a batch apart: the new item inherits only the births that came through
 * parents[index] when `whole`, or what it was made from, last had several parents. */
static inline flp_item flp_derive_part(flp_item whole, uint32_t index);

/* The item is ready for `stream`: call this before blocking on it, and before the consumer can
 * see the item. */
static inline void flp_send(flp_stream stream, flp_item item);

/* This thread took the item from `stream`. Beginning a span on the item implies it. */
static inline void flp_receive(flp_stream stream, flp_item item);

/* The item ends at `sink`. It arrives now, unless a span of `sink` is open: then it arrived as that
 * span began, or as the last span inside it that named an item ended. */
static inline void flp_done(flp_stage sink, flp_item item);

/* The item ends without reaching a sink. */
static inline void flp_drop(flp_place where, flp_item item, enum flp_drop_reason reason);

/* The item ends, and lives on in those derived from it. */
static inline void flp_release(flp_item item);

/* ---- Spans ---- */

/* `stage` starts work on `item` (or 0) now; flp_end() on this thread closes the span. They nest.
 * Recording may begin inside a span, so an end without a beginning is ignored. */
static inline void flp_begin(flp_stage stage, flp_item item);
static inline void flp_begin_kind(flp_stage stage, flp_item item, enum flp_span_kind kind);
static inline void flp_end(void);

/* A span known only afterwards: `stage` worked on this thread for the last `ns`. It reaches back
 * no further than the thread's previous span or wait. */
static inline void flp_worked(flp_stage stage, flp_item item, uint64_t ns);

/* A span that occupies no thread, such as a request to a device. Any thread may end it. */
static inline flp_async flp_async_begin(flp_stage stage, flp_item item);
static inline void flp_async_end(flp_async span);

/* ---- Waits ----
 * Waiting is not work: it is left out of the enclosing spans' times. `on` is the stream waited on,
 * the stage that waits, the stage that holds the lock or the pool's buffers, or 0. */

/* This thread waits from now until flp_resume(), or until it next begins or ends a span. Waits do
 * not nest: a second one takes the place of the first. */
static inline void flp_wait(enum flp_wait_reason reason, flp_place on);
static inline void flp_resume(void);

/* A wait known only afterwards: the first `ns` since this thread last began or ended a span or a
 * wait. Several in a row follow one another. */
static inline void flp_waited(enum flp_wait_reason reason, flp_place on, uint64_t ns);

/* ---- Values ---- */

/* Describe this thread's innermost open span. Text is cut at 488 bytes. */
static inline void flp_attribute_int(flp_key key, int64_t value);
static inline void flp_attribute_real(flp_key key, double value);
static inline void flp_attribute_text(flp_key key, const char *value);

/* The counter has this value from now on. */
static inline void flp_counter(flp_key counter, double value);

/* Note this thread's CPU time. Called on both sides of a span, it tells running from sleeping.
 * Cost: a system call, so keep it for spans of 100 microseconds and more. */
static inline void flp_sample_cpu(void);

#ifdef __cplusplus
}
#endif

#include <flowprof/inline.h>

#endif
