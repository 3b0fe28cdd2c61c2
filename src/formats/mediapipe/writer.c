/* The exporter. As in MediaPipe's own files, the first chunk has the names and the config. */
#include "formats/mediapipe/log.h"
#include "formats/mediapipe/mediapipe.h"

#include <stdlib.h>

struct writer {
    struct flp_writer base;
    const struct flp_export *export;
    struct mp_log log;
    struct flp_buffer chunk;
    size_t written;
};

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!flp_mp_log_take(&((struct writer *)self)->log, &events[i]))
            return flp_fail_memory(err);
    return FLP_OK;
}

static enum flp_status flush(struct writer *writer, struct flp_error *err)
{
    struct flp_buffer *chunk = &writer->chunk;
    const char *path = writer->export->path;
    if (chunk->failed)
        return flp_fail_memory(err);
    writer->written += chunk->size;
    if (writer->written > MP_MAX_FILE_BYTES)
        return flp_fail(err, FLP_ERR_LIMIT,
                        "%.256s: a GraphProfile is at most 2 GiB; --from and --to-time select less",
                        path);
    if (fwrite(chunk->data, 1, chunk->size, writer->export->out) != chunk->size)
        return flp_fail_errno(err, "%.256s: cannot write", path);
    chunk->size = 0;
    return FLP_OK;
}

static enum flp_status finish(struct flp_writer *self, struct flp_error *err)
{
    struct writer *writer = (struct writer *)self;
    const struct flp_export *export = writer->export;
    if (export->bucket_ns % FLP_US)
        return flp_fail(err, FLP_ERR_ARGUMENT, "MediaPipe's buckets are whole microseconds wide");
    if (!flp_mp_log_wire(&writer->log))
        return flp_fail_memory(err);
    uint32_t next = 1;
    flp_mp_put_trace(&writer->chunk, &writer->log, &next);
    enum flp_status status = flp_mp_put_profiles(&writer->chunk, &writer->log, export, err);
    flp_mp_put_config(&writer->chunk, &writer->log, export);
    if (status == FLP_OK)
        status = flush(writer, err);
    while (status == FLP_OK && next < writer->log.entries.count) {
        flp_mp_put_trace(&writer->chunk, &writer->log, &next);
        status = flush(writer, err);
    }
    return status;
}

static void free_writer(struct flp_writer *self)
{
    struct writer *writer = (struct writer *)self;
    flp_mp_log_free(&writer->log);
    flp_buffer_free(&writer->chunk);
    free(writer);
}

static struct flp_writer *open_writer(const struct flp_export *export)
{
    struct writer *writer = malloc(sizeof *writer);
    if (!writer)
        return NULL;
    *writer = (struct writer){ .base = { { .events = on_events }, finish, free_writer },
                               .export = export };
    if (flp_mp_log_init(&writer->log, export->catalog))
        return &writer->base;
    free_writer(&writer->base);
    return NULL;
}

const struct flp_exporter flp_mediapipe_exporter = {
    .name = "mediapipe",
    .suffixes = ".binarypb",
    .purpose = "a GraphProfile, for MediaPipe's tools",
    .open = open_writer,
};
