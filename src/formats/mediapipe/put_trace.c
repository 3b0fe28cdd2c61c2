/* Entries as records, folded as MediaPipe folds them. */
#include "base/ascii.h"
#include "formats/json/decimal.h"
#include "formats/mediapipe/log.h"

#define ENTRIES_PER_CHUNK 20000

static void put_time(struct flp_buffer *out, const struct mp_log *log, uint32_t field, int64_t time)
{
    if (time != FLP_UNKNOWN)
        flp_put_varint_field(out, field, (uint64_t)(time / FLP_US - log->origin / FLP_US));
}

static void put_packet(struct flp_buffer *out, int64_t timestamp, uint32_t stream)
{
    flp_put_varint_field(out, MP_HOP_TIMESTAMP, (uint64_t)timestamp);
    flp_put_varint_field(out, MP_HOP_STREAM, stream);
}

static void put_arrival(struct flp_buffer *out, const struct mp_log *log,
                        const struct mp_entry *entry)
{
    const size_t hop = flp_begin_message(out, MP_RECORD_INPUT);
    put_time(out, log, MP_HOP_FINISH, entry->start);
    put_packet(out, entry->timestamp, entry->stream);
    if (entry->queue_length >= 0)
        flp_put_varint_field(out, MP_HOP_DATA, (uint64_t)entry->queue_length);
    flp_end_message(out, hop);
}

static void put_inputs(struct flp_buffer *out, const struct mp_log *log,
                       const struct mp_entry *entry)
{
    if (entry->stream)
        put_arrival(out, log, entry);
    for (uint32_t id = entry->first_input; id; id = log->inputs.at[id].next) {
        if (!log->inputs.at[id].packet)
            continue;
        const struct mp_packet *packet = &log->packets.at[log->inputs.at[id].packet];
        const size_t hop = flp_begin_message(out, MP_RECORD_INPUT);
        if (packet->sender)
            put_time(out, log, MP_HOP_START, log->entries.at[packet->sender].finish);
        put_time(out, log, MP_HOP_FINISH, entry->start);
        put_packet(out, packet->timestamp, packet->stream);
        flp_end_message(out, hop);
    }
}

/* The items that one packet became, one for each consumer, were sent in a row. */
static void put_outputs(struct flp_buffer *out, const struct mp_log *log,
                        const struct mp_entry *entry)
{
    const struct mp_packet *packets = log->packets.at, *previous = NULL;
    for (uint32_t id = entry->first_output; id; previous = &packets[id], id = packets[id].next) {
        if (previous && previous->stream == packets[id].stream &&
            previous->timestamp == packets[id].timestamp)
            continue;
        const size_t hop = flp_begin_message(out, MP_RECORD_OUTPUT);
        put_packet(out, packets[id].timestamp, packets[id].stream);
        flp_end_message(out, hop);
    }
}

/* MediaPipe numbers its threads from 0. A track that has such a number keeps it. */
static uint64_t thread_id_of(const struct mp_log *log, uint32_t id)
{
    const struct flp_track *track = &log->catalog->tracks.at[id];
    const struct flp_bytes name = flp_bytes_of(track->name);
    int64_t number;
    const bool is_its_own =
        track->pid == 0 && flp_begins_with(name, MP_THREAD_PREFIX) &&
        flp_decimal_signed(flp_bytes_after(name, strlen(MP_THREAD_PREFIX)), &number);
    return is_its_own ? (uint64_t)number : id ? id - 1 : 0;
}

/* A record for the entries folded from `first` on: with their starts, their finishes, or both. */
static void put_record(struct flp_buffer *out, const struct mp_log *log, uint32_t first,
                       int64_t start, int64_t finish)
{
    const struct mp_entry *entries = log->entries.at, *head = &entries[first];
    const size_t record = flp_begin_message(out, MP_TRACE_RECORD);
    const uint64_t node = head->is_the_graphs ? 0 : log->stages.at[head->stage].node;
    flp_put_varint_field(out, MP_RECORD_NODE, node - 1);
    if (head->timestamp != MP_UNSET)
        flp_put_varint_field(out, MP_RECORD_TIMESTAMP, (uint64_t)head->timestamp);
    flp_put_varint_field(out, MP_RECORD_TYPE, head->type);
    put_time(out, log, MP_RECORD_START, start);
    put_time(out, log, MP_RECORD_FINISH, finish);
    for (uint32_t id = first; id && start != FLP_UNKNOWN; id = entries[id].next_folded)
        put_inputs(out, log, &entries[id]);
    for (uint32_t id = first; id && finish != FLP_UNKNOWN; id = entries[id].next_folded)
        put_outputs(out, log, &entries[id]);
    flp_put_varint_field(out, MP_RECORD_THREAD, thread_id_of(log, head->track));
    flp_end_message(out, record);
}

static void put_entry(struct flp_buffer *out, const struct mp_log *log, uint32_t first)
{
    const struct mp_entry *entries = log->entries.at, *finisher = &entries[first];
    while (finisher->finish == FLP_UNKNOWN && finisher->next_folded)
        finisher = &entries[finisher->next_folded];
    const int64_t start = entries[first].start, finish = finisher->finish;
    if (finisher->is_split && start != FLP_UNKNOWN && finish != FLP_UNKNOWN) {
        put_record(out, log, first, start, FLP_UNKNOWN);
        put_record(out, log, first, FLP_UNKNOWN, finish);
    } else {
        put_record(out, log, first, start, finish);
    }
}

void flp_mp_put_trace(struct flp_buffer *out, const struct mp_log *log, uint32_t *next)
{
    const size_t trace = flp_begin_message(out, MP_PROFILE_TRACE);
    flp_put_varint_field(out, MP_TRACE_BASE_TIME, (uint64_t)(log->origin / FLP_US));
    flp_put_varint_field(out, MP_TRACE_BASE_TIMESTAMP, 0);
    for (size_t id = 0; *next == 1 && id < log->stages.count; id++)
        if (log->stages.at[id].node)
            flp_put_bytes_field(out, MP_TRACE_NODE_NAME, flp_bytes_of(log->labels.at[id]));
    for (uint32_t id = 0; id < log->streams.count; id++)
        flp_put_bytes_field(out, MP_TRACE_STREAM_NAME, mp_stream_name(log, id));
    /* Each chunk repeats the streams' names, so it must outweigh them. */
    const size_t end = FLP_MIN(*next + ENTRIES_PER_CHUNK + log->streams.count, log->entries.count);
    for (; *next < end; ++*next)
        if (!log->entries.at[*next].is_folded)
            put_entry(out, log, *next);
    flp_end_message(out, trace);
}
