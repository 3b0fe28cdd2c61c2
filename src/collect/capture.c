#include "collect/capture.h"

#include "collect/context.h"

#include <fcntl.h>
#include <stdio.h>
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

static bool add_features(struct flp_capture *capture)
{
    struct flp_catalog *catalog = &capture->catalog;
    const char *clock = capture->clock.source == FLP_SWITCH_COUNTER ? "counter" : "monotonic";
    char format[16];
    snprintf(format, sizeof format, "%d", FLP_NATIVE_VERSION);
    return flp_catalog_put(catalog, FLP_FEATURE_VERSION, FLOWPROF_VERSION) &&
           flp_catalog_put(catalog, FLP_FEATURE_FORMAT, format) &&
           flp_catalog_put(catalog, FLP_FEATURE_INSTRUMENTATION, "api") &&
           flp_catalog_put(catalog, FLP_FEATURE_CLOCK, clock) &&
           flp_catalog_put(catalog, FLP_FEATURE_LOST, "0");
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
    capture->start = capture->clock.latest.time;
    enum flp_status status = flp_catalog_init(&capture->catalog, err);
    if (status == FLP_OK && !add_features(capture))
        status = flp_fail_memory(err);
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

static bool gather_context(struct flp_pairs *out, int64_t start, const struct flp_subject *subject)
{
    return flp_context_add_start(out, start) &&
           (subject->argv ? flp_context_add_command(out, subject->argv)
                          : flp_context_add_process(out, subject->pid)) &&
           flp_context_add_machine(out);
}

enum flp_status flp_capture_describe(struct flp_capture *capture, const struct flp_subject *subject,
                                     struct flp_error *err)
{
    struct flp_catalog *catalog = &capture->catalog;
    const char *way = subject->argv              ? "launched"
                      : subject->pid == getpid() ? "in-process"
                                                 : "attached";
    capture->joins_late = !subject->argv;
    struct flp_pairs context = { 0 };
    bool ok = flp_catalog_put(catalog, FLP_FEATURE_COLLECTOR, way) &&
              (subject->no_context || gather_context(&context, capture->start, subject));
    for (size_t i = 0; ok && i < context.count; i++)
        if (!flp_catalog_metadata(catalog, context.at[i].key))
            ok = flp_catalog_put(catalog, context.at[i].key, context.at[i].value);
    flp_pairs_free(&context);
    return ok ? FLP_OK : flp_fail_memory(err);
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
    const int64_t duration = flp_clock_ns(CLOCK_MONOTONIC) - capture->start;
    if (status == FLP_OK && !flp_context_note_duration(&capture->catalog, duration))
        status = flp_fail_memory(err);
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
