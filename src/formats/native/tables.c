#include "formats/native/tables.h"

#include "formats/native/chunk.h"

#include <stdlib.h>

static void put_text(struct flp_buffer *row, const char *text)
{
    flp_put_sized(row, flp_bytes_of(text));
}

static void put_name(struct flp_buffer *row, size_t id, const struct flp_name *name)
{
    flp_put_varint(row, id);
    flp_put_varint(row, name->kind);
    put_text(row, name->name);
    put_text(row, name->scope);
    put_text(row, name->type);
    flp_put_varint(row, name->traits.flags);
    flp_put_varint(row, name->traits.from);
    flp_put_varint(row, name->traits.to);
    flp_put_varint(row, name->traits.when_full);
    flp_put_varint(row, name->traits.capacity);
    flp_put_varint(row, name->traits.capacity_bytes);
    flp_put_varint(row, name->traits.capacity_ns);
}

static void put_track(struct flp_buffer *row, size_t id, const struct flp_track *track)
{
    flp_put_varint(row, id);
    flp_put_varint(row, track->pid);
    flp_put_varint(row, track->tid);
    put_text(row, track->name);
    put_text(row, track->process);
    if (track->rank || track->flags) {
        flp_put_varint(row, track->rank);
        flp_put_varint(row, track->flags);
    }
}

static void put_histogram(struct flp_buffer *row, size_t id, const struct flp_binned *histogram)
{
    flp_put_varint(row, id);
    flp_put_varint(row, histogram->stage);
    flp_put_varint(row, histogram->measure);
    flp_put_varint(row, histogram->stream);
    flp_put_varint(row, histogram->sum_ns);
    flp_put_varint(row, histogram->bucket_ns);
    flp_put_varint(row, histogram->buckets.count);
    for (size_t i = 0; i < histogram->buckets.count; i++)
        flp_put_varint(row, histogram->buckets.at[i]);
}

void flp_table_put_pair(struct flp_buffer *out, const struct flp_pair *pair)
{
    const size_t key = strlen(pair->key), value = strlen(pair->value);
    flp_put_varint(out, flp_varint_size(key) + key + flp_varint_size(value) + value);
    put_text(out, pair->key);
    put_text(out, pair->value);
}

bool flp_table_put_row(struct flp_buffer *out, const struct flp_catalog *catalog, uint32_t type,
                       size_t index, uint64_t since)
{
    struct flp_buffer row = { 0 };
    const size_t id = index + 1; /* entry 0 of the names and the tracks is "none" */
    if (type == FLP_CHUNK_NAMES && id < catalog->names.count) {
        if (catalog->names.at[id].revision > since)
            put_name(&row, id, &catalog->names.at[id]);
    } else if (type == FLP_CHUNK_TRACKS && id < catalog->tracks.count) {
        if (catalog->tracks.at[id].revision > since)
            put_track(&row, id, &catalog->tracks.at[id]);
    } else if (type == FLP_CHUNK_METADATA && index < catalog->metadata.count) {
        if (catalog->metadata.at[index].revision > since)
            flp_table_put_pair(out, &catalog->metadata.at[index]);
    } else if (type == FLP_CHUNK_HISTOGRAMS && index < catalog->histograms.count) {
        if (catalog->histograms.at[index].revision > since)
            put_histogram(&row, id, &catalog->histograms.at[index]);
    } else {
        return false;
    }
    if (row.size)
        flp_put_sized(out, flp_buffer_bytes(&row));
    out->failed |= row.failed;
    flp_buffer_free(&row);
    return true;
}

enum flp_status flp_file_ids_name(struct flp_file_ids *ids, uint64_t file_id, uint32_t *id,
                                  struct flp_error *err)
{
    if (file_id >= FLP_MAX_NAMES)
        return FLP_ERR_FORMAT;
    uint32_t *slot = flp_array_slot(&ids->names, file_id);
    if (!slot)
        return flp_fail_memory(err);
    const enum flp_status status =
        file_id && !*slot ? flp_catalog_placeholder(ids->catalog, slot, err) : FLP_OK;
    *id = *slot;
    return status;
}

enum flp_status flp_file_ids_track(struct flp_file_ids *ids, uint64_t file_id, uint32_t *id,
                                   struct flp_error *err)
{
    if (file_id >= FLP_MAX_TRACKS)
        return FLP_ERR_FORMAT;
    uint32_t *slot = flp_array_slot(&ids->tracks, file_id);
    if (!slot)
        return flp_fail_memory(err);
    enum flp_status status = FLP_OK;
    if (file_id && !*slot)
        status = flp_catalog_set_track(ids->catalog, slot, 0, 0, flp_bytes_of("(unknown)"),
                                       flp_bytes_of(""), err);
    *id = *slot;
    return status;
}

/* The first fields of a name's row. It returns the name's id in the file. */
static uint64_t take_identity(struct flp_cursor *row, struct flp_declaration *declaration)
{
    const uint64_t file_id = flp_take_varint(row);
    declaration->kind = (uint32_t)flp_take_varint(row);
    declaration->name = flp_take_sized(row);
    declaration->scope = flp_take_sized(row);
    return file_id;
}

/* A row may refer to a later one. If an earlier part of the run declared that name, a placeholder
 * for it would become its twin. Fails only for want of memory. */
static bool recall_names(struct flp_file_ids *ids, struct flp_cursor rows)
{
    while (!flp_cursor_at_end(&rows)) {
        struct flp_cursor row = flp_cursor_over(flp_take_sized(&rows));
        struct flp_declaration declaration;
        const uint64_t file_id = take_identity(&row, &declaration);
        if (row.overrun || file_id == 0 || file_id >= FLP_MAX_NAMES)
            break;
        uint32_t *slot = flp_array_slot(&ids->names, file_id);
        if (!slot)
            return false;
        *slot = *slot ? *slot : flp_catalog_find(ids->catalog, &declaration);
    }
    return true;
}

static enum flp_status read_name(struct flp_file_ids *ids, struct flp_cursor *row,
                                 struct flp_error *err)
{
    struct flp_declaration declaration;
    const uint64_t file_id = take_identity(row, &declaration);
    declaration.type = flp_take_sized(row);
    declaration.traits.flags = (uint32_t)flp_take_varint(row);
    const uint64_t from = flp_take_varint(row);
    const uint64_t to = flp_take_varint(row);
    declaration.traits.when_full = (uint32_t)flp_take_varint(row);
    declaration.traits.capacity = flp_take_varint(row);
    declaration.traits.capacity_bytes = flp_take_varint(row);
    declaration.traits.capacity_ns = flp_take_varint(row);
    if (row->overrun || file_id == 0 || file_id >= FLP_MAX_NAMES)
        return FLP_ERR_FORMAT;

    enum flp_status status = flp_file_ids_name(ids, from, &declaration.traits.from, err);
    if (status == FLP_OK)
        status = flp_file_ids_name(ids, to, &declaration.traits.to, err);
    if (status != FLP_OK)
        return status;
    uint32_t *slot = flp_array_slot(&ids->names, file_id);
    return slot ? flp_catalog_declare(ids->catalog, &declaration, slot, err) : flp_fail_memory(err);
}

static enum flp_status read_track(struct flp_file_ids *ids, struct flp_cursor *row,
                                  struct flp_error *err)
{
    const uint64_t file_id = flp_take_varint(row);
    const uint64_t pid = flp_take_varint(row);
    const uint64_t tid = flp_take_varint(row);
    const struct flp_bytes name = flp_take_sized(row);
    const struct flp_bytes process = flp_take_sized(row);
    const bool is_placed = !flp_cursor_at_end(row);
    const uint64_t rank = is_placed ? flp_take_varint(row) : 0;
    const uint64_t flags = is_placed ? flp_take_varint(row) : 0;
    if (row->overrun || file_id == 0 || rank >= FLP_MAX_RANKS)
        return FLP_ERR_FORMAT;
    uint32_t id;
    const enum flp_status status = flp_file_ids_track(ids, file_id, &id, err);
    if (status != FLP_OK)
        return status;
    flp_catalog_place_track(ids->catalog, id, (uint32_t)rank, (uint32_t)flags);
    return flp_catalog_set_track(ids->catalog, &id, pid, tid, name, process, err);
}

static enum flp_status read_pair(struct flp_file_ids *ids, struct flp_cursor *row,
                                 struct flp_error *err)
{
    const struct flp_bytes key = flp_take_sized(row);
    const struct flp_bytes value = flp_take_sized(row);
    return row->overrun ? FLP_ERR_FORMAT : flp_catalog_set_metadata(ids->catalog, key, value, err);
}

static enum flp_status read_buckets(struct flp_cursor *row, struct flp_binned *histogram,
                                    struct flp_error *err)
{
    const uint64_t count = flp_take_varint(row);
    if (count > (uint64_t)(row->end - row->at))
        return FLP_ERR_FORMAT;
    if (!flp_array_reserve(&histogram->buckets, count))
        return flp_fail_memory(err);
    while (histogram->buckets.count < count)
        histogram->buckets.at[histogram->buckets.count++] = flp_take_varint(row);
    return row->overrun ? FLP_ERR_FORMAT : FLP_OK;
}

/* A histogram never changes, so its repeats are passed over. */
static enum flp_status read_histogram(struct flp_file_ids *ids, struct flp_cursor *row,
                                      struct flp_error *err)
{
    struct flp_binned histogram = { 0 };
    const uint64_t file_id = flp_take_varint(row);
    const uint64_t stage = flp_take_varint(row);
    histogram.measure = (uint32_t)flp_take_varint(row);
    const uint64_t stream = flp_take_varint(row);
    histogram.sum_ns = flp_take_varint(row);
    histogram.bucket_ns = flp_take_varint(row);
    if (file_id == 0 || file_id > FLP_MAX_HISTOGRAMS)
        return FLP_ERR_FORMAT;
    bool *entered = flp_array_slot(&ids->histograms, file_id);
    if (!entered || *entered)
        return entered ? FLP_OK : flp_fail_memory(err);
    enum flp_status status = read_buckets(row, &histogram, err);
    ids->kept_bytes += histogram.buckets.count * sizeof *histogram.buckets.at;
    if (status == FLP_OK)
        status = flp_file_ids_name(ids, stage, &histogram.stage, err);
    if (status == FLP_OK)
        status = flp_file_ids_name(ids, stream, &histogram.stream, err);
    if (status == FLP_OK)
        status = flp_catalog_add_histogram(ids->catalog, &histogram, err);
    *entered = status == FLP_OK;
    free(histogram.buckets.at);
    return status;
}

enum flp_status flp_table_read(struct flp_file_ids *ids, uint32_t type, struct flp_bytes payload,
                               struct flp_error *err)
{
    struct flp_cursor rows = flp_cursor_over(payload);
    if (type == FLP_CHUNK_NAMES && !recall_names(ids, rows))
        return flp_fail_memory(err);
    enum flp_status status = FLP_OK;
    while (status == FLP_OK && !flp_cursor_at_end(&rows)) {
        const uint64_t revision = ids->catalog->revision;
        const struct flp_bytes fields = flp_take_sized(&rows);
        struct flp_cursor row = flp_cursor_over(fields);
        status = type == FLP_CHUNK_NAMES        ? read_name(ids, &row, err)
                 : type == FLP_CHUNK_TRACKS     ? read_track(ids, &row, err)
                 : type == FLP_CHUNK_HISTOGRAMS ? read_histogram(ids, &row, err)
                                                : read_pair(ids, &row, err);
        if (ids->catalog->revision != revision) /* or it is a repeat */
            ids->kept_bytes += fields.size;
    }
    return status;
}

enum flp_status flp_file_ids_apply(struct flp_file_ids *ids, struct flp_event *events, size_t count,
                                   struct flp_error *err)
{
    for (struct flp_event *event = events; event != events + count; event++) {
        const uint32_t track = event->track, subject = event->subject;
        event->track = track < ids->tracks.count ? ids->tracks.at[track] : 0;
        event->subject = subject < ids->names.count ? ids->names.at[subject] : 0;
        if (FLP_LIKELY((event->track != 0) & ((event->subject != 0) == (subject != 0))))
            continue;
        enum flp_status status = flp_file_ids_track(ids, track, &event->track, err);
        if (status == FLP_OK)
            status = flp_file_ids_name(ids, subject, &event->subject, err);
        if (status != FLP_OK)
            return status;
    }
    return FLP_OK;
}

void flp_file_ids_free(struct flp_file_ids *ids)
{
    free(ids->names.at);
    free(ids->tracks.at);
    free(ids->histograms.at);
}
