/* The bodies of <flowprof/flowprof.h>: each tests the switch and calls into the library.
 *
 * This is the ABI, which only bindings for other languages need. Each flp_NAME() is exported, with
 * the same contract, as flp_record_NAME() by libflowprof or flp_trace_NAME() by libflowprof-trace.
 * One that fills a struct also takes its size, and leaves the fields that it does not know alone;
 * the caller has set those to unknown. */
#ifndef FLOWPROF_INLINE_H
#define FLOWPROF_INLINE_H

#include <flowprof/flowprof.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Points to a word that is not 0 while a collector listens. A fork changes the pointer. */
FLP_API extern const volatile uint32_t *flp_switch;

#if defined(FLOWPROF_DISABLE)
#define FLP_ON 0
#elif defined(__GNUC__)
#define FLP_ON (__atomic_load_n(flp_switch, __ATOMIC_RELAXED) != 0)
#else
#define FLP_ON (*flp_switch != 0)
#endif

/* The jump through the PLT is a measurable part of a span. */
#if defined(__GNUC__) && !defined(__clang__)
#define FLP_HOT_API FLP_API __attribute__((noplt))
#else
#define FLP_HOT_API FLP_API
#endif

FLP_API uint32_t flp_record_version(void);
FLP_API flp_stage flp_record_declare_stage(const char *name, const struct flp_stage_opts *opts);
FLP_API flp_stage flp_record_declare_source(const char *name, const struct flp_stage_opts *opts);
FLP_API flp_stream flp_record_declare_stream(const char *name, const struct flp_stream_opts *opts);
FLP_API flp_key flp_record_declare_key(const char *name);
FLP_API void flp_record_metadata(const char *key, const char *value);
FLP_API flp_item flp_record_born(flp_stage source);
FLP_API flp_item flp_record_born_due(flp_stage source, int64_t due_ns);
FLP_API flp_item flp_record_derive(const flp_item *parents, size_t count);
FLP_API flp_item flp_record_derive_part(flp_item whole, uint32_t index);
FLP_API void flp_record_send(flp_stream stream, flp_item item);
FLP_API void flp_record_receive(flp_stream stream, flp_item item);
FLP_API void flp_record_done(flp_stage sink, flp_item item);
FLP_API void flp_record_drop(flp_place where, flp_item item, enum flp_drop_reason reason);
FLP_API void flp_record_release(flp_item item);
FLP_HOT_API void flp_record_begin(flp_stage stage, flp_item item);
FLP_API void flp_record_begin_kind(flp_stage stage, flp_item item, enum flp_span_kind kind);
FLP_HOT_API void flp_record_end(void);
FLP_API void flp_record_worked(flp_stage stage, flp_item item, uint64_t ns);
FLP_API flp_async flp_record_async_begin(flp_stage stage, flp_item item);
FLP_API void flp_record_async_end(flp_async span);
FLP_API void flp_record_wait(enum flp_wait_reason reason, flp_place on);
FLP_API void flp_record_resume(void);
FLP_API void flp_record_waited(enum flp_wait_reason reason, flp_place on, uint64_t ns);
FLP_API void flp_record_attribute_int(flp_key key, int64_t value);
FLP_API void flp_record_attribute_real(flp_key key, double value);
FLP_API void flp_record_attribute_text(flp_key key, const char *value);
FLP_API void flp_record_counter(flp_key counter, double value);
FLP_API void flp_record_sample_cpu(void);

static inline uint32_t flp_version(void)
{
    return FLP_COMPILED_IN ? flp_record_version() : 0;
}

static inline bool flp_recording(void)
{
    return FLP_ON;
}

static inline flp_stage flp_declare_stage(const char *name, const struct flp_stage_opts *opts)
{
    return FLP_COMPILED_IN ? flp_record_declare_stage(name, opts) : 0;
}

static inline flp_stage flp_declare_source(const char *name, const struct flp_stage_opts *opts)
{
    return FLP_COMPILED_IN ? flp_record_declare_source(name, opts) : 0;
}

static inline flp_stream flp_declare_stream(const char *name, const struct flp_stream_opts *opts)
{
    return FLP_COMPILED_IN ? flp_record_declare_stream(name, opts) : 0;
}

static inline flp_key flp_declare_key(const char *name)
{
    return FLP_COMPILED_IN ? flp_record_declare_key(name) : 0;
}

static inline void flp_metadata(const char *key, const char *value)
{
    if (FLP_COMPILED_IN)
        flp_record_metadata(key, value);
}

static inline flp_item flp_born(flp_stage source)
{
    return FLP_ON ? flp_record_born(source) : 0;
}

static inline flp_item flp_born_due(flp_stage source, int64_t due_ns)
{
    return FLP_ON ? flp_record_born_due(source, due_ns) : 0;
}

static inline flp_item flp_derive(const flp_item *parents, size_t count)
{
    return FLP_ON ? flp_record_derive(parents, count) : 0;
}

static inline flp_item flp_derive_part(flp_item whole, uint32_t index)
{
    return FLP_ON ? flp_record_derive_part(whole, index) : 0;
}

static inline void flp_send(flp_stream stream, flp_item item)
{
    if (FLP_ON)
        flp_record_send(stream, item);
}

static inline void flp_receive(flp_stream stream, flp_item item)
{
    if (FLP_ON)
        flp_record_receive(stream, item);
}

static inline void flp_done(flp_stage sink, flp_item item)
{
    if (FLP_ON)
        flp_record_done(sink, item);
}

static inline void flp_drop(flp_place where, flp_item item, enum flp_drop_reason reason)
{
    if (FLP_ON)
        flp_record_drop(where, item, reason);
}

static inline void flp_release(flp_item item)
{
    if (FLP_ON)
        flp_record_release(item);
}

static inline void flp_begin(flp_stage stage, flp_item item)
{
    if (FLP_ON)
        flp_record_begin(stage, item);
}

static inline void flp_begin_kind(flp_stage stage, flp_item item, enum flp_span_kind kind)
{
    if (FLP_ON)
        flp_record_begin_kind(stage, item, kind);
}

static inline void flp_end(void)
{
    if (FLP_ON)
        flp_record_end();
}

static inline void flp_worked(flp_stage stage, flp_item item, uint64_t ns)
{
    if (FLP_ON)
        flp_record_worked(stage, item, ns);
}

static inline flp_async flp_async_begin(flp_stage stage, flp_item item)
{
    return FLP_ON ? flp_record_async_begin(stage, item) : 0;
}

static inline void flp_async_end(flp_async span)
{
    if (FLP_ON)
        flp_record_async_end(span);
}

static inline void flp_wait(enum flp_wait_reason reason, flp_place on)
{
    if (FLP_ON)
        flp_record_wait(reason, on);
}

static inline void flp_resume(void)
{
    if (FLP_ON)
        flp_record_resume();
}

static inline void flp_waited(enum flp_wait_reason reason, flp_place on, uint64_t ns)
{
    if (FLP_ON)
        flp_record_waited(reason, on, ns);
}

static inline void flp_attribute_int(flp_key key, int64_t value)
{
    if (FLP_ON)
        flp_record_attribute_int(key, value);
}

static inline void flp_attribute_real(flp_key key, double value)
{
    if (FLP_ON)
        flp_record_attribute_real(key, value);
}

static inline void flp_attribute_text(flp_key key, const char *value)
{
    if (FLP_ON)
        flp_record_attribute_text(key, value);
}

static inline void flp_counter(flp_key counter, double value)
{
    if (FLP_ON)
        flp_record_counter(counter, value);
}

static inline void flp_sample_cpu(void)
{
    if (FLP_ON)
        flp_record_sample_cpu();
}

#ifdef __cplusplus
}
#endif

#endif
