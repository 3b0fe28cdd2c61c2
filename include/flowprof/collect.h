/* For programs that write their own recording: the collector of `flowprof record`, on a thread.
 * Link with libflowprof-trace. Unlike `flowprof record`, a crash loses what was not yet flushed
 * (under a second), and child processes are not recorded. */
#ifndef FLOWPROF_COLLECT_H
#define FLOWPROF_COLLECT_H

#include <flowprof/error.h>
#include <flowprof/export.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct flp_recording;

struct flp_collect_opts { /* only grows; zero selects a field's default */
    uint64_t size;        /* sizeof this struct, as the caller compiled it */
    uint64_t flush_ms;    /* the longest that an event stays out of the file; 500 by default */
};

/* Record this process into `path` from now on. `opts` and `err` may be NULL.
 * Threads: any. One recording at a time: a second, or one under `flowprof record`, gets
 *          FLP_ERR_BUSY. The collector's thread receives no signals. */
FLP_API enum flp_status flp_collect_start(struct flp_recording **out, const char *path,
                                          const struct flp_collect_opts *opts,
                                          struct flp_error *err);

/* Write what is left, close the file and free `recording`, which may be NULL. Returns the first
 * failure since the start, such as a full disk. In a forked child it leaves the file alone. */
FLP_API enum flp_status flp_collect_stop(struct flp_recording *recording, struct flp_error *err);

#ifdef __cplusplus
}
#endif

#endif
