/* Perfetto's protobuf: track events on one sequence, with names interned. */
#include "formats/perfetto/writer.h"

#include "base/protobuf.h"
#include "formats/symbols.h"
#include "formats/timeline/timeline.h"

#include <stdlib.h>

/* Field numbers and values of perfetto_trace.proto. */
enum { TRACE_PACKET = 1 };
enum {
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED_DATA = 12,
    PACKET_SEQUENCE_FLAGS = 13,
    PACKET_TRACK_DESCRIPTOR = 60,
    PACKET_TRACE_ATTRIBUTES = 126,
};
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
};
enum { PROCESS_PID = 1, PROCESS_NAME = 6 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };
enum {
    EVENT_CATEGORY_IID = 3,
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_IID = 10,
    EVENT_TRACK = 11,
    EVENT_REAL_VALUE = 44,
    EVENT_FLOW = 47,
    EVENT_TERMINATING_FLOW = 48,
};
enum { TYPE_BEGIN = 1, TYPE_END = 2, TYPE_INSTANT = 3, TYPE_COUNTER = 4 };
enum { ANNOTATION_NAME_IID = 1, ANNOTATION_INT = 4, ANNOTATION_REAL = 5, ANNOTATION_TEXT = 6 };
enum table { INTERNED_CATEGORY = 1, INTERNED_NAME = 2, INTERNED_ANNOTATION_NAME = 3, TABLES };
enum { INTERNED_IID = 1, INTERNED_TEXT = 2 };
enum { ATTRIBUTES_ENTRY = 1, ATTRIBUTE_KEY = 1, ATTRIBUTE_TEXT = 3 };

/* A lane's uuid is its pid and tid side by side, and a process's has a tid of 0. The run's own
 * track and the counters count up from here. */
#define RUN_TRACK 1

struct writer {
    struct flp_timeline_format format;
    const struct flp_catalog *catalog;
    FILE *out;
    int64_t origin;
    struct flp_buffer packet, interned; /* the second is what the packet adds to the tables */
    size_t packet_start;
    struct flp_symbols tables[TABLES]; /* a symbol is an iid */
    struct flp_map counters;
};

static uint64_t uuid_of(uint32_t pid, uint32_t tid)
{
    return (uint64_t)pid << 32 | tid;
}

static void put_text_field(struct flp_buffer *out, uint32_t number, const char *text)
{
    flp_put_bytes_field(out, number, flp_bytes_of(text));
}

/* Starts a packet and, in it, the message `number`. */
static size_t begin_packet(struct writer *self, uint32_t number)
{
    self->packet.size = self->interned.size = 0;
    self->packet_start = flp_begin_message(&self->packet, TRACE_PACKET);
    flp_put_varint_field(&self->packet, PACKET_SEQUENCE, 1);
    return flp_begin_message(&self->packet, number);
}

static bool send_packet(struct writer *self)
{
    if (self->interned.size)
        flp_put_bytes_field(&self->packet, PACKET_INTERNED_DATA, flp_buffer_bytes(&self->interned));
    flp_end_message(&self->packet, self->packet_start);
    if (self->packet.failed || self->interned.failed)
        return false;
    fwrite_unlocked(self->packet.data, 1, self->packet.size, self->out);
    return true;
}

/* A want of memory fails the packet. */
static uint64_t intern(struct writer *self, enum table table, const char *text)
{
    struct flp_symbols *symbols = &self->tables[table];
    const size_t known = symbols->entries.count;
    const uint32_t iid = flp_symbol_of_string(symbols, text);
    self->packet.failed |= symbols->failed;
    if (iid <= known)
        return iid;
    const size_t begun = flp_begin_message(&self->interned, table);
    flp_put_varint_field(&self->interned, INTERNED_IID, iid);
    put_text_field(&self->interned, INTERNED_TEXT, text);
    flp_end_message(&self->interned, begun);
    return iid;
}

/* ---- Tracks ---- */

static size_t begin_track(struct writer *self, uint64_t uuid)
{
    const size_t track = begin_packet(self, PACKET_TRACK_DESCRIPTOR);
    flp_put_varint_field(&self->packet, TRACK_UUID, uuid);
    return track;
}

static bool send_track(struct writer *self, size_t track)
{
    flp_end_message(&self->packet, track);
    return send_packet(self);
}

static bool put_process(struct writer *self, uint32_t pid, const char *name)
{
    const size_t track = begin_track(self, uuid_of(pid, 0));
    const size_t process = flp_begin_message(&self->packet, TRACK_PROCESS);
    flp_put_varint_field(&self->packet, PROCESS_PID, pid);
    if (*name)
        put_text_field(&self->packet, PROCESS_NAME, name);
    flp_end_message(&self->packet, process);
    return send_track(self, track);
}

static bool put_lane(struct flp_timeline_format *format, const struct flp_timeline_lane *lane,
                     const char *name, const char *process)
{
    struct writer *self = (struct writer *)format;
    if (lane->leads_process && !put_process(self, lane->pid, process))
        return false;
    const size_t track = begin_track(self, uuid_of(lane->pid, lane->tid));
    if (lane->ordinal) {
        flp_put_varint_field(&self->packet, TRACK_PARENT, uuid_of(lane->pid, 0));
        put_text_field(&self->packet, TRACK_NAME, name);
        return send_track(self, track);
    }
    const size_t thread = flp_begin_message(&self->packet, TRACK_THREAD);
    flp_put_varint_field(&self->packet, THREAD_PID, lane->pid);
    flp_put_varint_field(&self->packet, THREAD_TID, lane->tid);
    if (*name)
        put_text_field(&self->packet, THREAD_NAME, name);
    flp_end_message(&self->packet, thread);
    return send_track(self, track);
}

/* A counter has a track in each process that sets it. Gives 0 for want of memory. */
static uint64_t counter_track(struct writer *self, const struct flp_mark *mark)
{
    struct flp_map_entry *entry =
        flp_map_insert(&self->counters, flp_map_pair(mark->lane->pid, mark->subject));
    if (!entry || entry->id)
        return entry ? entry->id : 0;
    entry->id = RUN_TRACK + self->counters.count;
    const size_t track = begin_track(self, entry->id);
    flp_put_varint_field(&self->packet, TRACK_PARENT, uuid_of(mark->lane->pid, 0));
    put_text_field(&self->packet, TRACK_NAME, mark->name);
    put_text_field(&self->packet, TRACK_COUNTER, "");
    return send_track(self, track) ? entry->id : 0;
}

/* ---- Events ---- */

static size_t begin_event(struct writer *self, uint64_t type, uint64_t track)
{
    const size_t event = begin_packet(self, PACKET_TRACK_EVENT);
    flp_put_varint_field(&self->packet, EVENT_TYPE, type);
    flp_put_varint_field(&self->packet, EVENT_TRACK, track);
    return event;
}

static bool send_event(struct writer *self, size_t event, int64_t time)
{
    flp_end_message(&self->packet, event);
    flp_put_varint_field(&self->packet, PACKET_TIMESTAMP, (uint64_t)time);
    flp_put_varint_field(&self->packet, PACKET_SEQUENCE_FLAGS, NEEDS_STATE);
    return send_packet(self);
}

static void put_name(struct writer *self, const char *name, const char *category)
{
    flp_put_varint_field(&self->packet, EVENT_NAME_IID, intern(self, INTERNED_NAME, name));
    flp_put_varint_field(&self->packet, EVENT_CATEGORY_IID,
                         intern(self, INTERNED_CATEGORY, category));
}

static void put_argument(struct writer *self, struct flp_argument argument)
{
    struct flp_buffer *out = &self->packet;
    const size_t annotation = flp_begin_message(out, EVENT_ANNOTATION);
    flp_put_varint_field(out, ANNOTATION_NAME_IID,
                         intern(self, INTERNED_ANNOTATION_NAME, argument.name));
    if (argument.type == FLP_VALUE_TEXT)
        put_text_field(out, ANNOTATION_TEXT, argument.text);
    else if (argument.type == FLP_VALUE_REAL)
        flp_put_fixed64_field(out, ANNOTATION_REAL, argument.value);
    else
        flp_put_varint_field(out, ANNOTATION_INT, argument.value);
    flp_end_message(out, annotation);
}

static bool put_counter(struct writer *self, const struct flp_mark *mark)
{
    const uint64_t track = counter_track(self, mark);
    if (!track)
        return false;
    const size_t event = begin_event(self, TYPE_COUNTER, track);
    flp_put_fixed64_field(&self->packet, EVENT_REAL_VALUE, flp_real_to_bits(mark->value));
    return send_event(self, event, mark->start);
}

static bool put_mark(struct flp_timeline_format *format, const struct flp_mark *mark)
{
    static const uint64_t types[] = {
        [FLP_MARK_BEGIN] = TYPE_BEGIN, [FLP_MARK_END] = TYPE_END, [FLP_MARK_INSTANT] = TYPE_INSTANT
    };
    struct writer *self = (struct writer *)format;
    if (mark->type == FLP_MARK_COUNTER)
        return put_counter(self, mark);
    const size_t event = begin_event(
        self, types[mark->type],
        mark->topic == FLP_TOPIC_BREAK ? RUN_TRACK : uuid_of(mark->lane->pid, mark->lane->tid));
    for (size_t i = 0; i < mark->arguments.count; i++)
        put_argument(self, mark->arguments.at[i]);
    /* The category may have been written before this was known. */
    if (mark->topic == FLP_TOPIC_UNFINISHED)
        put_argument(self, (struct flp_argument){ mark->category, FLP_VALUE_INT, 1, NULL });
    if (mark->type == FLP_MARK_END)
        return send_event(self, event, mark->end);
    put_name(self, mark->name, mark->category);
    for (size_t i = 0; i < mark->flows_in.count; i++)
        flp_put_fixed64_field(&self->packet, EVENT_TERMINATING_FLOW, mark->flows_in.at[i]);
    for (size_t i = 0; i < mark->flows_out.count; i++)
        flp_put_fixed64_field(&self->packet, EVENT_FLOW, mark->flows_out.at[i]);
    return send_event(self, event, mark->start);
}

/* ---- The run ---- */

static bool start(struct flp_timeline_format *format, int64_t origin)
{
    struct writer *self = (struct writer *)format;
    self->origin = origin;
    const size_t track = begin_track(self, RUN_TRACK);
    put_text_field(&self->packet, TRACK_NAME, "run");
    flp_end_message(&self->packet, track);
    flp_put_varint_field(&self->packet, PACKET_SEQUENCE_FLAGS, STATE_CLEARED);
    return send_packet(self);
}

static bool put_trace_attributes(struct writer *self)
{
    const size_t attributes = begin_packet(self, PACKET_TRACE_ATTRIBUTES);
    for (size_t i = 0; i < self->catalog->metadata.count; i++) {
        const size_t entry = flp_begin_message(&self->packet, ATTRIBUTES_ENTRY);
        put_text_field(&self->packet, ATTRIBUTE_KEY, self->catalog->metadata.at[i].key);
        put_text_field(&self->packet, ATTRIBUTE_TEXT, self->catalog->metadata.at[i].value);
        flp_end_message(&self->packet, entry);
    }
    flp_end_message(&self->packet, attributes);
    return send_packet(self);
}

/* Releases before v55 know no trace attributes, so the metadata is an instant's arguments too. */
static bool finish(struct flp_timeline_format *format)
{
    struct writer *self = (struct writer *)format;
    if (self->catalog->metadata.count == 0)
        return true;
    const size_t event = begin_event(self, TYPE_INSTANT, RUN_TRACK);
    put_name(self, "metadata", "flowprof.metadata");
    for (size_t i = 0; i < self->catalog->metadata.count; i++) {
        const struct flp_pair *pair = &self->catalog->metadata.at[i];
        put_argument(self, (struct flp_argument){ pair->key, FLP_VALUE_TEXT, 0, pair->value });
    }
    return send_event(self, event, self->origin) && put_trace_attributes(self);
}

static void free_writer(struct flp_timeline_format *format)
{
    struct writer *self = (struct writer *)format;
    for (size_t i = 0; i < TABLES; i++)
        flp_symbols_free(&self->tables[i]);
    flp_map_free(&self->counters);
    flp_buffer_free(&self->packet);
    flp_buffer_free(&self->interned);
    free(self);
}

static struct flp_writer *open_writer(const struct flp_export *export)
{
    struct writer *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct writer){ .format = { start, put_lane, put_mark, finish, free_writer },
                             .catalog = export->catalog,
                             .out = export->out };
    return flp_timeline_open(export, &self->format);
}

const struct flp_exporter flp_perfetto_exporter = {
    .name = "perfetto",
    .suffixes = ".pftrace .perfetto-trace",
    .purpose = "a timeline in Perfetto's protobuf, a third of the size",
    .open = open_writer,
};
