/* For programs that write their own recording: the collector of `flowprof record`, on a thread.
 * Link with libflowprof-trace. Unlike `flowprof record`, a crash loses what was not yet flushed
 * (under a second), and child processes are not recorded.
 *
 * With FLOWPROF_DISABLE both calls succeed, no file is written, and the library is not needed. */
#ifndef FLOWPROF_COLLECT_H
#define FLOWPROF_COLLECT_H

#include <flowprof/common.h>
#include <flowprof/error.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct flp_collection;

struct flp_collect_opts { /* only grows; zero selects a field's default */
    uint64_t size;        /* sizeof this struct */
    uint64_t flush_ms;    /* how long an event may stay out of the file: up to 1000, or else 500 */
    uint64_t no_context;  /* if not 0, the file says nothing of the program or the machine */
};

/* Records this process into `path` from now on. `opts` and `err` may be NULL.
 * Threads:   any. One recording at a time: a second, or one under `flowprof record`, gets
 *            FLP_ERR_BUSY. The collector's thread receives no signals.
 * Ownership: `*out` is the caller's, to pass to flp_collect_stop(); after a failure it is NULL.
 *            `path` and `opts` are not kept. */
static inline enum flp_status flp_collect_start(struct flp_collection **out, const char *path,
                                                const struct flp_collect_opts *opts,
                                                struct flp_error *err);

/* Writes what is left and closes the file. Returns the first failure since the start, such as a
 * full disk. In a forked child it leaves the file alone. Both arguments may be NULL.
 * Threads:   any, once. It waits for the file; other threads may go on recording meanwhile.
 * Ownership: `collection` is freed, whatever the result. */
static inline enum flp_status flp_collect_stop(struct flp_collection *collection,
                                               struct flp_error *err);

/* ---- The bodies, as in <flowprof/inline.h> ---- */

FLP_API enum flp_status flp_trace_collect_start(struct flp_collection **out, const char *path,
                                                const struct flp_collect_opts *opts,
                                                struct flp_error *err);
FLP_API enum flp_status flp_trace_collect_stop(struct flp_collection *collection,
                                               struct flp_error *err);

static inline enum flp_status flp_collect_start(struct flp_collection **out, const char *path,
                                                const struct flp_collect_opts *opts,
                                                struct flp_error *err)
{
    if (FLP_COMPILED_IN)
        return flp_trace_collect_start(out, path, opts, err);
    if (out)
        *out = FLP_NULL;
    return FLP_OK;
}

static inline enum flp_status flp_collect_stop(struct flp_collection *collection,
                                               struct flp_error *err)
{
    return FLP_COMPILED_IN ? flp_trace_collect_stop(collection, err) : FLP_OK;
}

#ifdef __cplusplus
}
#endif

#endif
