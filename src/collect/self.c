/* <flowprof/collect.h>: the collector on a thread of the recorded program. */
#include "base/options.h"
#include "base/thread.h"
#include "collect/capture.h"

#include <flowprof/collect.h>

#include <stdlib.h>
#include <unistd.h>

#define MAX_FLUSH_MS 1000

struct flp_collection {
    struct flp_capture capture;
    pthread_t thread;
    pid_t pid;
    atomic_bool stopping;
    enum flp_status status;
    struct flp_error error;
};

static void *collect(void *argument)
{
    struct flp_collection *collection = argument;
    struct flp_capture *capture = &collection->capture;
    (void)pthread_setname_np(pthread_self(), "flowprof");
    enum flp_status status = FLP_OK;
    while (status == FLP_OK && !atomic_load(&collection->stopping)) {
        nanosleep(&(struct timespec){ .tv_nsec = flp_collector_rest_ns(capture->collector) }, NULL);
        status = flp_capture_poll(capture, NULL, &collection->error);
    }
    if (status == FLP_OK)
        status = flp_capture_finish(capture, NULL, &collection->error);
    flp_capture_close(capture);
    collection->status = status;
    return NULL;
}

static enum flp_status start_thread(struct flp_collection *collection, struct flp_error *err)
{
    errno = flp_thread_start(&collection->thread, collect, collection);
    return errno ? flp_fail_errno(err, "cannot start the collector's thread") : FLP_OK;
}

static enum flp_status read_options(const struct flp_collect_opts *given,
                                    struct flp_collect_opts *opts, struct flp_error *err)
{
    const enum flp_status status = flp_options_copy(opts, sizeof *opts, given);
    if (status == FLP_ERR_ARGUMENT)
        return flp_fail(err, status, "options: set .size to sizeof the struct");
    if (status != FLP_OK)
        return flp_fail(err, status, "options: a field needs a newer libflowprof-trace");
    if (opts->flush_ms > MAX_FLUSH_MS)
        return flp_fail(err, FLP_ERR_ARGUMENT, "options: flush_ms is at most %d", MAX_FLUSH_MS);
    return FLP_OK;
}

static enum flp_status start(struct flp_collection *collection, const char *path,
                             const struct flp_collect_opts *opts, struct flp_error *err)
{
    struct flp_control *control = flp_record_control();
    if (!control)
        return flp_fail_errno(err, "this process could not get shared memory");
    struct flp_capture *capture = &collection->capture;
    const struct flp_subject self = { .pid = collection->pid, .no_context = opts->no_context != 0 };
    const int64_t flush_ns =
        opts->flush_ms ? (int64_t)opts->flush_ms * FLP_MS : FLP_DEFAULT_FLUSH_NS;
    enum flp_status status = flp_capture_open(capture, path, err);
    if (status == FLP_OK)
        status = flp_capture_describe(capture, &self, err);
    if (status == FLP_OK)
        status = flp_collector_attach(capture->collector, control, collection->pid, err);
    if (status == FLP_OK)
        status = flp_capture_start(capture, flush_ns, err);
    if (status == FLP_OK)
        status = start_thread(collection, err);
    if (status != FLP_OK)
        flp_capture_close(capture);
    return status;
}

enum flp_status flp_trace_collect_start(struct flp_collection **out, const char *path,
                                        const struct flp_collect_opts *opts, struct flp_error *err)
{
    if (out)
        *out = NULL;
    if (!out || !path)
        return flp_fail(err, FLP_ERR_ARGUMENT, "flp_collect_start: `out` and `path` are needed");
    struct flp_collect_opts known;
    enum flp_status status = read_options(opts, &known, err);
    if (status != FLP_OK)
        return status;
    struct flp_collection *collection = calloc(1, sizeof *collection);
    if (!collection)
        return flp_fail_memory(err);
    collection->pid = getpid();
    status = start(collection, path, &known, err);
    if (status == FLP_OK)
        *out = collection;
    else
        free(collection);
    return status;
}

enum flp_status flp_trace_collect_stop(struct flp_collection *collection, struct flp_error *err)
{
    if (!collection || collection->pid != getpid())
        return FLP_OK; /* a forked child has neither the thread nor a sound copy of its state */
    atomic_store(&collection->stopping, true);
    pthread_join(collection->thread, NULL);
    const enum flp_status status = collection->status;
    if (status != FLP_OK && err)
        *err = collection->error;
    free(collection);
    return status;
}
