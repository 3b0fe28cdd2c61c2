/* MediaPipe logs one event for each packet, and then folds all that share a node, a type and a
 * timestamp into one record. This undoes the folding, so that the default mode, the instant-events
 * mode and calls split over chunks all come out alike. */
#include "formats/mediapipe/run.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_MARKS INT32_MAX
#define MAX_TIME_US (FLP_TIME_LIMIT / 2 / FLP_US - 1)

/* A record's or a hop's numbers, by field. */
struct numbers {
    uint64_t at[MP_RECORD_THREAD + 1];
    bool has[MP_RECORD_THREAD + 1];
};

struct unfolder {
    struct mp_run *run;
    struct mp_file *file;
    uint64_t base_time, base_timestamp;
    struct flp_bytes record;
    struct mp_mark common; /* what all marks of the record share */
    bool out_of_range, out_of_room;
};

static struct numbers numbers_of(struct flp_bytes message)
{
    struct numbers numbers = { 0 };
    struct flp_field field;
    for (struct flp_cursor fields = flp_cursor_over(message); mp_next(&fields, &field);) {
        if (field.number < FLP_COUNT(numbers.at)) {
            numbers.at[field.number] = field.value;
            numbers.has[field.number] = true;
        }
    }
    return numbers;
}

static bool next_hop(struct flp_cursor *record, uint32_t list, struct numbers *hop)
{
    struct flp_field field;
    while (mp_next(record, &field)) {
        if (field.number == list) {
            *hop = numbers_of(field.bytes);
            return true;
        }
    }
    return false;
}

static int64_t time_of(struct unfolder *unfolder, uint64_t stored)
{
    int64_t us;
    if (!__builtin_add_overflow((int64_t)unfolder->base_time, (int64_t)stored, &us) &&
        us >= -MAX_TIME_US && us <= MAX_TIME_US)
        return us * FLP_US;
    unfolder->out_of_range = true;
    return 0;
}

/* The base was taken from the special values too, which wrapped round. */
static int64_t timestamp_of(const struct unfolder *unfolder, uint64_t stored)
{
    return (int64_t)(stored + unfolder->base_timestamp);
}

static uint32_t node_of(struct unfolder *unfolder, int32_t id)
{
    if (id < 0 || (size_t)id < unfolder->file->nodes.count)
        return id < 0 ? 0 : unfolder->file->nodes.at[id];
    char name[32];
    snprintf(name, sizeof name, "node_%" PRId32, id);
    return flp_mp_node(&unfolder->run->graph, flp_bytes_of(name));
}

static uint32_t stream_of(struct unfolder *unfolder, int32_t id)
{
    if (id <= 0 || (size_t)id < unfolder->file->streams.count)
        return id <= 0 ? 0 : unfolder->file->streams.at[id];
    char name[32];
    snprintf(name, sizeof name, "stream_%" PRId32, id);
    return flp_mp_stream(&unfolder->run->graph, flp_bytes_of(name));
}

/* `hop` is NULL for a mark with no packet. */
static void add_mark(struct unfolder *unfolder, struct mp_mark mark, const struct numbers *hop)
{
    struct mp_run *run = unfolder->run;
    mark.order = (uint32_t)run->marks.count;
    mark.stream = hop ? stream_of(unfolder, (int32_t)hop->at[MP_HOP_STREAM]) : 0;
    mark.packet_timestamp = hop ? timestamp_of(unfolder, hop->at[MP_HOP_TIMESTAMP]) : MP_UNSET;
    mark.queue_length = hop && hop->has[MP_HOP_DATA] ? (int64_t)hop->at[MP_HOP_DATA] : -1;
    if (mark.is_finish)
        flp_mp_set_producer(&run->graph, mark.stream, mark.node);
    else
        mark.edge = flp_mp_edge(&run->graph, mark.stream, mark.node);
    struct mp_mark *slot = run->marks.count < MAX_MARKS ? flp_array_push(&run->marks) : NULL;
    unfolder->out_of_room |= !slot;
    if (slot)
        *slot = mark;
}

static int64_t earliest_input(const struct unfolder *unfolder)
{
    int64_t earliest = INT64_MAX;
    struct numbers hop;
    for (struct flp_cursor hops = flp_cursor_over(unfolder->record);
         next_hop(&hops, MP_RECORD_INPUT, &hop);)
        if (hop.has[MP_HOP_FINISH])
            earliest = FLP_MIN(earliest, (int64_t)hop.at[MP_HOP_FINISH]);
    return earliest;
}

/* An input that was taken later than the first belongs to another call. Adds those inputs, or the
 * others, and returns whether there were any. */
static bool add_inputs(struct unfolder *unfolder, struct mp_mark mark, bool folded)
{
    const int64_t earliest = earliest_input(unfolder);
    bool any = false;
    struct numbers hop;
    for (struct flp_cursor hops = flp_cursor_over(unfolder->record);
         next_hop(&hops, MP_RECORD_INPUT, &hop);) {
        mark.is_folded = hop.has[MP_HOP_FINISH] && (int64_t)hop.at[MP_HOP_FINISH] > earliest;
        if (mark.is_folded != folded)
            continue;
        if (folded)
            mark.time = time_of(unfolder, hop.at[MP_HOP_FINISH]);
        add_mark(unfolder, mark, &hop);
        any = true;
    }
    return any;
}

static bool add_outputs(struct unfolder *unfolder, struct mp_mark mark)
{
    bool any = false;
    struct numbers hop;
    for (struct flp_cursor hops = flp_cursor_over(unfolder->record);
         next_hop(&hops, MP_RECORD_OUTPUT, &hop); any = true)
        add_mark(unfolder, mark, &hop);
    return any;
}

/* An entry with another timestamp only names the head of the queue. */
static bool add_arrivals(struct unfolder *unfolder, struct mp_mark mark)
{
    struct numbers hop;
    for (struct flp_cursor hops = flp_cursor_over(unfolder->record);
         next_hop(&hops, MP_RECORD_INPUT, &hop);) {
        if (timestamp_of(unfolder, hop.at[MP_HOP_TIMESTAMP]) != mark.timestamp)
            continue;
        if (hop.has[MP_HOP_FINISH])
            mark.time = time_of(unfolder, hop.at[MP_HOP_FINISH]);
        add_mark(unfolder, mark, &hop);
        mark.is_folded = true;
    }
    return mark.is_folded;
}

static void unfold(struct unfolder *unfolder, const struct numbers *record)
{
    const bool has_packets = mp_is_call(unfolder->common.type);
    struct mp_mark start = unfolder->common, finish = unfolder->common;
    if (record->has[MP_RECORD_START]) {
        start.time = time_of(unfolder, record->at[MP_RECORD_START]);
        if (!(start.type == MP_PACKET_QUEUED ? add_arrivals(unfolder, start)
                                             : has_packets && add_inputs(unfolder, start, false)))
            add_mark(unfolder, start, NULL);
    }
    if (record->has[MP_RECORD_FINISH]) {
        finish.time = time_of(unfolder, record->at[MP_RECORD_FINISH]);
        finish.is_finish = true;
        if (!has_packets || !add_outputs(unfolder, finish))
            add_mark(unfolder, finish, NULL);
    }
    if (record->has[MP_RECORD_START] && has_packets)
        (void)add_inputs(unfolder, start, true);
}

static void read_record(struct unfolder *unfolder)
{
    const struct numbers record = numbers_of(unfolder->record);
    const uint64_t type = record.at[MP_RECORD_TYPE];
    unfolder->common = (struct mp_mark){
        .timestamp = record.has[MP_RECORD_TIMESTAMP]
                         ? timestamp_of(unfolder, record.at[MP_RECORD_TIMESTAMP])
                         : MP_UNSET,
        .record = ++unfolder->run->records,
        .node = node_of(unfolder, (int32_t)record.at[MP_RECORD_NODE]),
        .thread = (int32_t)record.at[MP_RECORD_THREAD],
        .type = type < MP_EVENT_TYPES ? (uint8_t)type : 0,
    };
    unfold(unfolder, &record);
}

/* Each chunk has the whole table of streams so far. */
static bool read_heading(struct unfolder *unfolder, struct flp_bytes trace)
{
    struct mp_file *file = unfolder->file;
    struct flp_field field;
    size_t id = 0;
    for (struct flp_cursor fields = flp_cursor_over(trace); mp_next(&fields, &field);) {
        if (field.number == MP_TRACE_BASE_TIME) {
            unfolder->base_time = field.value;
        } else if (field.number == MP_TRACE_BASE_TIMESTAMP) {
            unfolder->base_timestamp = field.value;
        } else if (field.number == MP_TRACE_STREAM_NAME) {
            if (!flp_array_cover(&file->streams, id))
                return false;
            file->streams.at[id++] = flp_mp_stream(&unfolder->run->graph, field.bytes);
        }
    }
    return true;
}

enum flp_status flp_mp_read_trace(struct mp_run *run, struct mp_file *file, struct flp_bytes trace,
                                  struct flp_error *err)
{
    struct unfolder unfolder = { .run = run, .file = file };
    if (!read_heading(&unfolder, trace))
        return flp_fail_memory(err);
    struct flp_field field;
    for (struct flp_cursor fields = flp_cursor_over(trace); mp_next(&fields, &field);) {
        if (field.number != MP_TRACE_RECORD)
            continue;
        if (run->base_time != FLP_UNKNOWN && run->base_time != (int64_t)unfolder.base_time)
            return flp_mp_refuse(file, trace,
                                 "its base_time shows that it is from another run than what came "
                                 "before; name the files of one run",
                                 err);
        run->base_time = (int64_t)unfolder.base_time;
        unfolder.record = field.bytes;
        read_record(&unfolder);
        if (unfolder.out_of_range)
            return flp_mp_refuse(file, field.bytes, "a time lies over 73 years from 1970", err);
        if (unfolder.out_of_room || run->graph.failed)
            return flp_fail_memory(err);
    }
    return FLP_OK;
}
