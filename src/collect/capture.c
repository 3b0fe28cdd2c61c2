#include "collect/capture.h"

#include "model/features.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static enum flp_status open_file(struct flp_capture *capture, struct flp_error *err)
{
    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC;
    capture->fd = open(capture->path, flags | O_EXCL, 0666);
    capture->created = capture->fd >= 0;
    if (capture->fd < 0 && errno == EEXIST)
        capture->fd = open(capture->path, flags, 0666);
    return capture->fd >= 0 ? FLP_OK : flp_fail_errno(err, "%.256s: cannot create", capture->path);
}

static enum flp_status describe(struct flp_capture *capture, const char *key, const char *value,
                                struct flp_error *err)
{
    return flp_catalog_set_metadata(&capture->catalog, flp_bytes_of(key), flp_bytes_of(value), err);
}

static enum flp_status fan_events(struct flp_consumer *self, const struct flp_event *events,
                                  size_t count, struct flp_error *err)
{
    const struct flp_capture *capture = (struct flp_capture *)self;
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < capture->outputs.count; i++)
        status = flp_consume(capture->outputs.at[i], events, count, err);
    return status;
}

static enum flp_status fan_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    const struct flp_capture *capture = (struct flp_capture *)self;
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < capture->outputs.count; i++)
        status = flp_consume_watermark(capture->outputs.at[i], time, err);
    return status;
}

enum flp_status flp_capture_open(struct flp_capture *capture, const char *path,
                                 struct flp_error *err)
{
    *capture = (struct flp_capture){ .fan = { .events = fan_events, .watermark = fan_watermark },
                                     .path = path ? strdup(path) : NULL,
                                     .fd = -1 };
    if (path && !capture->path)
        return flp_fail_memory(err);
    flp_clock_init(&capture->clock);
    const char *clock = capture->clock.source == FLP_SWITCH_COUNTER ? "counter" : "monotonic";
    enum flp_status status = flp_catalog_init(&capture->catalog, err);
    if (status == FLP_OK)
        status = describe(capture, FLP_FEATURE_VERSION, FLOWPROF_VERSION, err);
    if (status == FLP_OK)
        status = describe(capture, FLP_FEATURE_CLOCK, clock, err);
    if (status == FLP_OK)
        status = flp_collector_new(&capture->collector, &capture->clock, &capture->catalog, err);
    return status == FLP_OK && path ? open_file(capture, err) : status;
}

enum flp_status flp_capture_add(struct flp_capture *capture, struct flp_consumer *consumer,
                                struct flp_error *err)
{
    struct flp_consumer **slot = flp_array_push(&capture->outputs);
    if (!slot)
        return flp_fail_memory(err);
    *slot = consumer;
    return FLP_OK;
}

static enum flp_status start_file(struct flp_capture *capture, int64_t flush_ns,
                                  struct flp_error *err)
{
    struct stat file;
    if (fstat(capture->fd, &file) != 0 || (S_ISREG(file.st_mode) && ftruncate(capture->fd, 0) != 0))
        return flp_fail_errno(err, "%.256s: cannot write", capture->path);
    const struct flp_native_target target = { .fd = capture->fd,
                                              .path = capture->path,
                                              .start = capture->clock.latest.time,
                                              .flush_ns = flush_ns };
    const enum flp_status status =
        flp_native_writer_new(&capture->writer, &target, &capture->catalog, err);
    return status == FLP_OK
               ? flp_capture_add(capture, flp_native_writer_consumer(capture->writer), err)
               : status;
}

enum flp_status flp_capture_start(struct flp_capture *capture, int64_t flush_ns,
                                  struct flp_error *err)
{
    const int64_t start = capture->clock.latest.time;
    flp_sampler_init(&capture->sampler, &capture->catalog, &capture->fan);
    enum flp_status status = capture->path ? start_file(capture, flush_ns, err) : FLP_OK;
    if (status == FLP_OK)
        status = flp_consume_watermark(&capture->fan, start, err);
    /* So that the end of a span that began unseen is no fault. */
    return status == FLP_OK && capture->joins_late ? flp_consume_break(&capture->fan, start, err)
                                                   : status;
}

static enum flp_status run_round(struct flp_capture *capture, struct flp_listener *listener,
                                 bool last, struct flp_error *err)
{
    flp_collector_begin_round(capture->collector, last);
    if (listener)
        flp_listener_admit(listener, capture->collector);
    return flp_collector_drain(capture->collector, &capture->sampler.consumer, err);
}

enum flp_status flp_capture_poll(struct flp_capture *capture, struct flp_listener *listener,
                                 struct flp_error *err)
{
    return run_round(capture, listener, false, err);
}

enum flp_status flp_capture_finish(struct flp_capture *capture, struct flp_listener *listener,
                                   struct flp_error *err)
{
    enum flp_status status = run_round(capture, listener, true, err);
    if (status != FLP_OK || !capture->writer)
        return status;
    status = flp_native_writer_finish(capture->writer, err);
    if (status != FLP_OK)
        return status;
    const int result = close(capture->fd); /* a network file system may report a full disk here */
    capture->fd = -1;
    return result == 0 ? FLP_OK : flp_fail_errno(err, "%.256s: cannot write", capture->path);
}

void flp_capture_release(struct flp_capture *capture)
{
    flp_collector_free(capture->collector);
    capture->collector = NULL;
    if (capture->fd >= 0)
        close(capture->fd);
    capture->fd = -1;
}

void flp_capture_close(struct flp_capture *capture)
{
    if (capture->created && !capture->writer)
        unlink(capture->path);
    flp_capture_release(capture);
    free(capture->outputs.at);
    flp_sampler_free(&capture->sampler);
    flp_native_writer_free(capture->writer);
    flp_catalog_free(&capture->catalog);
    free(capture->path);
    *capture = (struct flp_capture){ .fd = -1 };
}
