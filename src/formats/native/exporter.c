#include "formats/native/exporter.h"

#include "formats/native/writer.h"

#include <stdlib.h>

struct exporter {
    struct flp_writer base;
    const struct flp_export *export;
    struct flp_native_writer *writer; /* NULL until the trace's start is known */
};

static enum flp_status start(struct exporter *self, int64_t time, struct flp_error *err)
{
    const struct flp_native_target target = { .fd = fileno(self->export->out),
                                              .path = self->export->path,
                                              .start = time,
                                              .flush_ns = FLP_TIME_LIMIT };
    return self->writer ? FLP_OK
                        : flp_native_writer_new(&self->writer, &target, self->export->catalog, err);
}

static enum flp_status on_events(struct flp_consumer *consumer, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct exporter *self = (struct exporter *)consumer;
    const enum flp_status status = count ? start(self, events[0].time, err) : FLP_OK;
    if (status != FLP_OK || count == 0)
        return status;
    struct flp_consumer *out = flp_native_writer_consumer(self->writer);
    return out->events(out, events, count, err);
}

static enum flp_status on_watermark(struct flp_consumer *consumer, int64_t time,
                                    struct flp_error *err)
{
    struct exporter *self = (struct exporter *)consumer;
    const enum flp_status status = start(self, time, err);
    return status == FLP_OK
               ? flp_consume_watermark(flp_native_writer_consumer(self->writer), time, err)
               : status;
}

static enum flp_status finish(struct flp_writer *base, struct flp_error *err)
{
    struct exporter *self = (struct exporter *)base;
    const enum flp_status status = start(self, 0, err);
    return status == FLP_OK ? flp_native_writer_finish(self->writer, err) : status;
}

static void free_exporter(struct flp_writer *base)
{
    flp_native_writer_free(((struct exporter *)base)->writer);
    free(base);
}

static struct flp_writer *open_exporter(const struct flp_export *export)
{
    struct exporter *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct exporter){
        { { .events = on_events, .watermark = on_watermark }, finish, free_exporter }, export, NULL
    };
    return &self->base;
}

const struct flp_exporter flp_native_exporter = {
    .name = "flowprof",
    .suffixes = ".flowprof",
    .purpose = "flowprof's own, which holds everything",
    .open = open_exporter,
};
