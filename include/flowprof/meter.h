/* Meters: the frame rate and latency of a model and of each source that feeds it, as they are now.
 * They count whether or not anything records, and `flowprof top` and `flowprof serve` show them.
 *
 *   Time:      `now_ns` is on CLOCK_MONOTONIC. Given FLP_NOW, the call reads that clock itself.
 *   Threads:   any; not in a signal handler. One thread at a time may mark a given source of a
 *              meter. Every other call may run beside any other.
 *   Cost:      marking takes no lock, allocates nothing and never waits for a reader.
 *   Fork:      handles carry over, and the child counts from nothing.
 *   Ownership: text is copied before the call returns. errno is preserved.
 *
 * With FLOWPROF_DISABLE every call is compiled out, and every reading is unknown. */
#ifndef FLOWPROF_METER_H
#define FLOWPROF_METER_H

#include <flowprof/flowprof.h>

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FLP_NOW (-INT64_C(1))
#define FLP_METER_SOURCES 4096     /* ids from here up count for the model, and as overflow */
#define FLP_ALL_SOURCES UINT32_MAX /* the model as a whole, for reading and clearing */
#define FLP_NO_BATCH UINT64_MAX

typedef uint32_t flp_meter; /* zero means "none", which every call accepts */

struct flp_meter_opts { /* only grows; zero selects a field's default */
    uint64_t size;      /* sizeof this struct */
    int64_t window_ns;  /* 5 s by default; less than 1 s counts as 1 s */
    uint64_t version;   /* of the model; 1 by default */
};

enum flp_meter_state {
    FLP_METER_UNKNOWN = 0,  /* no frame has been seen */
    FLP_METER_STARTING = 1, /* frames have been seen, but too few or too lately to give a rate */
    FLP_METER_FLOWING = 2,
    FLP_METER_STALLED = 3 /* there were frames once, but none in this window */
};

/* The figures of one window. What is not known is FLP_UNKNOWN, and NAN for `fps`; never zero.
 * The struct only grows. */
struct flp_meter_reading {
    enum flp_meter_state state;
    double fps;
    uint64_t frames, samples; /* in the window; a sample is a frame whose latency is known */
    uint64_t total_frames;    /* since the start or the last clearing */
    uint64_t overflow_frames; /* those of the total that no source's figures include */
    int64_t window_ns;        /* its true length */
    int64_t end_ns;           /* when it closed */
    int64_t silent_ns;        /* from the latest frame to `end_ns` */
    int64_t latency_mean_ns;  /* exact; the rest are within 1% */
    int64_t latency_p50_ns, latency_p95_ns, latency_p99_ns, latency_max_ns;
};

/* ---- Meters ---- */

/* The same name and version give the same meter; declaring again updates the options, which may be
 * NULL. Names are cut at 255 bytes. The result is 0 once a process has 256 meters. Takes a lock. */
static inline flp_meter flp_declare_meter(const char *model, const struct flp_meter_opts *opts);

/* A batch enters the model. `batch` is any number that tells it from the others in flight, such as
 * its buffer's address or a count. Batches may leave in any order, or never. */
static inline void flp_meter_in(flp_meter meter, uint64_t batch, int64_t now_ns);

/* One frame of that batch leaves. If the batch was not marked in, it counts as a frame only. */
static inline void flp_meter_out(flp_meter meter, uint64_t batch, uint32_t source, int64_t now_ns);

/* The same for a frame whose latency the caller knows. Zero or less counts as a frame only. */
static inline void flp_meter_add(flp_meter meter, uint32_t source, int64_t latency_ns,
                                 int64_t now_ns);

/* Closes the window if it has run its length, and says whether it did. Call it once a window or
 * more often. The first window may close after 1 s. Watchers keep their own windows and need no
 * tick. This and the three calls below share a lock that marking never takes. */
static inline bool flp_meter_tick(flp_meter meter, int64_t now_ns);

/* The last window that closed, for a source or for FLP_ALL_SOURCES. */
static inline struct flp_meter_reading flp_meter_read(flp_meter meter, uint32_t source);

/* Stores the lowest `capacity` ids of the known sources, in order, and returns how many exist. */
static inline size_t flp_meter_sources(flp_meter meter, uint32_t *ids, size_t capacity);

/* Forgets a source that was removed, or everything: it is then unknown rather than stalled. */
static inline void flp_meter_clear(flp_meter meter, uint32_t source);

/* ---- The counter underneath ----
 * Both structs start zeroed, belong to the caller and hold no pointers, so a counter may lie in
 * memory that processes on the same release share. It has one writer, and any number of readers
 * with a cursor each. The sizes never change, and include room to spare. */

struct flp_frame_counter {
    uint64_t opaque[1280];
};

struct flp_frame_cursor {
    uint64_t opaque[1280];
};

/* As flp_meter_add(). */
static inline void flp_frame_counter_add(struct flp_frame_counter *counter, int64_t latency_ns,
                                         int64_t now_ns);

/* Closes the window that began at this cursor's previous reading, or at the first frame. Within a
 * second of the previous reading it returns that one again. It does not write to the counter. */
static inline struct flp_meter_reading
flp_frame_counter_read(const struct flp_frame_counter *counter, struct flp_frame_cursor *cursor,
                       int64_t now_ns);

/* ---- The bodies, as in <flowprof/inline.h> ---- */

FLP_API flp_meter flp_record_declare_meter(const char *model, const struct flp_meter_opts *opts);
FLP_HOT_API void flp_record_meter_in(flp_meter meter, uint64_t batch, int64_t now_ns);
FLP_HOT_API void flp_record_meter_out(flp_meter meter, uint64_t batch, uint32_t source,
                                      int64_t now_ns);
FLP_HOT_API void flp_record_meter_add(flp_meter meter, uint32_t source, int64_t latency_ns,
                                      int64_t now_ns);
FLP_API bool flp_record_meter_tick(flp_meter meter, int64_t now_ns);
FLP_API void flp_record_meter_read(flp_meter meter, uint32_t source, struct flp_meter_reading *out,
                                   size_t size);
FLP_API size_t flp_record_meter_sources(flp_meter meter, uint32_t *ids, size_t capacity);
FLP_API void flp_record_meter_clear(flp_meter meter, uint32_t source);
FLP_HOT_API void flp_record_frame_counter_add(struct flp_frame_counter *counter, int64_t latency_ns,
                                              int64_t now_ns);
FLP_API void flp_record_frame_counter_read(const struct flp_frame_counter *counter,
                                           struct flp_frame_cursor *cursor, int64_t now_ns,
                                           struct flp_meter_reading *out, size_t size);

static inline struct flp_meter_reading flp_meter_unknown(void)
{
    struct flp_meter_reading none;
    none.state = FLP_METER_UNKNOWN;
    none.fps = FLP_CAST(double, NAN);
    none.frames = none.samples = none.total_frames = none.overflow_frames = 0;
    none.window_ns = none.end_ns = none.silent_ns = none.latency_mean_ns = FLP_UNKNOWN;
    none.latency_p50_ns = none.latency_p95_ns = FLP_UNKNOWN;
    none.latency_p99_ns = none.latency_max_ns = FLP_UNKNOWN;
    return none;
}

static inline flp_meter flp_declare_meter(const char *model, const struct flp_meter_opts *opts)
{
    return FLP_COMPILED_IN ? flp_record_declare_meter(model, opts) : 0;
}

static inline void flp_meter_in(flp_meter meter, uint64_t batch, int64_t now_ns)
{
    if (FLP_COMPILED_IN)
        flp_record_meter_in(meter, batch, now_ns);
}

static inline void flp_meter_out(flp_meter meter, uint64_t batch, uint32_t source, int64_t now_ns)
{
    if (FLP_COMPILED_IN)
        flp_record_meter_out(meter, batch, source, now_ns);
}

static inline void flp_meter_add(flp_meter meter, uint32_t source, int64_t latency_ns,
                                 int64_t now_ns)
{
    if (FLP_COMPILED_IN)
        flp_record_meter_add(meter, source, latency_ns, now_ns);
}

static inline bool flp_meter_tick(flp_meter meter, int64_t now_ns)
{
    return FLP_COMPILED_IN ? flp_record_meter_tick(meter, now_ns) : false;
}

static inline struct flp_meter_reading flp_meter_read(flp_meter meter, uint32_t source)
{
    struct flp_meter_reading reading = flp_meter_unknown();
    if (FLP_COMPILED_IN)
        flp_record_meter_read(meter, source, &reading, sizeof reading);
    return reading;
}

static inline size_t flp_meter_sources(flp_meter meter, uint32_t *ids, size_t capacity)
{
    return FLP_COMPILED_IN ? flp_record_meter_sources(meter, ids, capacity) : 0;
}

static inline void flp_meter_clear(flp_meter meter, uint32_t source)
{
    if (FLP_COMPILED_IN)
        flp_record_meter_clear(meter, source);
}

static inline void flp_frame_counter_add(struct flp_frame_counter *counter, int64_t latency_ns,
                                         int64_t now_ns)
{
    if (FLP_COMPILED_IN)
        flp_record_frame_counter_add(counter, latency_ns, now_ns);
}

static inline struct flp_meter_reading
flp_frame_counter_read(const struct flp_frame_counter *counter, struct flp_frame_cursor *cursor,
                       int64_t now_ns)
{
    struct flp_meter_reading reading = flp_meter_unknown();
    if (FLP_COMPILED_IN)
        flp_record_frame_counter_read(counter, cursor, now_ns, &reading, sizeof reading);
    return reading;
}

#ifdef __cplusplus
}
#endif

#endif
