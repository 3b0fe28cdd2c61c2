#include "collect/rotation.h"

#include "collect/context.h"

#include <unistd.h>

#define FILES 10
#define DIGITS 6
/* More than a full chunk takes, but for one that holds a lot of text. */
#define USUAL_SPARE_BYTES (UINT64_C(1) << 20)

static enum flp_status make_room(struct flp_rotation *rotation, struct flp_error *err)
{
    struct flp_series_file *file = flp_series_last(&rotation->series);
    const uint64_t bytes = flp_native_writer_size(rotation->writer);
    if (bytes == file->bytes)
        return FLP_OK;
    rotation->spare_bytes = FLP_MAX(rotation->spare_bytes, 2 * (bytes - file->bytes));
    file->bytes = bytes;
    const uint64_t spare = FLP_MIN(rotation->spare_bytes, rotation->max_bytes);
    return flp_series_trim(&rotation->series, rotation->max_bytes - spare, err);
}

static enum flp_status begin_file(struct flp_rotation *rotation, struct flp_error *err)
{
    struct flp_native_target *target = &rotation->target;
    enum flp_status status = flp_series_create(&rotation->series, &target->fd, err);
    if (status != FLP_OK)
        return status;
    target->path = flp_series_last(&rotation->series)->path;
    target->start = rotation->now;
    flp_native_writer_free(rotation->writer);
    status = flp_native_writer_new(&rotation->writer, target, rotation->catalog, err);
    return status == FLP_OK ? make_room(rotation, err) : status;
}

enum flp_status flp_rotation_finish(struct flp_rotation *rotation, struct flp_error *err)
{
    if (!flp_context_note_duration(rotation->catalog, rotation->now - rotation->start))
        return flp_fail_memory(err);
    enum flp_status status = flp_native_writer_finish(rotation->writer, err);
    if (status == FLP_OK)
        status = make_room(rotation, err);
    return status == FLP_OK ? flp_series_close_file(&rotation->series, &rotation->target.fd, err)
                            : status;
}

static enum flp_status rotate_if_full(struct flp_rotation *rotation, struct flp_error *err)
{
    enum flp_status status = make_room(rotation, err);
    if (status != FLP_OK || flp_series_last(&rotation->series)->bytes < rotation->max_bytes / FILES)
        return status;
    status = flp_rotation_finish(rotation, err);
    /* It would be wrong in the next file, should that be cut short. */
    flp_pairs_remove(&rotation->catalog->metadata, FLP_CONTEXT_DURATION);
    rotation->target.part.number++;
    return status == FLP_OK ? begin_file(rotation, err) : status;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_rotation *rotation = (struct flp_rotation *)self;
    if (count == 0)
        return FLP_OK;
    rotation->now = events[count - 1].time;
    const enum flp_status status =
        flp_consume(flp_native_writer_consumer(rotation->writer), events, count, err);
    return status == FLP_OK ? rotate_if_full(rotation, err) : status;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_rotation *rotation = (struct flp_rotation *)self;
    rotation->now = time;
    if (!rotation->writer) {
        rotation->start = time;
        return begin_file(rotation, err);
    }
    const enum flp_status status =
        flp_consume_watermark(flp_native_writer_consumer(rotation->writer), time, err);
    return status == FLP_OK ? rotate_if_full(rotation, err) : status;
}

enum flp_status flp_rotation_open(struct flp_rotation *rotation, struct flp_catalog *catalog,
                                  const char *path, uint64_t max_bytes, int64_t flush_ns,
                                  struct flp_error *err)
{
    *rotation = (struct flp_rotation){
        .consumer = { .events = on_events, .watermark = on_watermark },
        .catalog = catalog,
        .target = { .fd = -1,
                    .flush_ns = flush_ns,
                    .part.recording = (uint64_t)flp_clock_ns(CLOCK_REALTIME) | 1 },
        .max_bytes = max_bytes,
        .spare_bytes = FLP_MIN(USUAL_SPARE_BYTES, max_bytes / 2),
    };
    return flp_series_open(&rotation->series, path, '.', DIGITS, err);
}

void flp_rotation_free(struct flp_rotation *rotation)
{
    if (rotation->catalog && rotation->target.fd >= 0)
        close(rotation->target.fd);
    flp_native_writer_free(rotation->writer);
    flp_series_free(&rotation->series);
}
