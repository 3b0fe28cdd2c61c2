/* Any trace, gathered into MediaPipe's terms: calls, the packets between them, and the scheduler's
 * notes. The writer needs it whole, since the graph comes first in the file.
 *
 *   log.c       gathers it from the events
 *   wiring.c    after the last: settles the nodes, the streams' names and the timestamps
 *   put_*.c     encode the three parts of a GraphProfile */
#ifndef FLP_FORMATS_MEDIAPIPE_LOG_H
#define FLP_FORMATS_MEDIAPIPE_LOG_H

#include "formats/format.h"
#include "formats/mediapipe/index.h"
#include "formats/mediapipe/schema.h"
#include "model/activity.h"
#include "model/labels.h"

/* A call or a note. Its times are ns, or FLP_UNKNOWN. A call lasts its self time, since in
 * MediaPipe it holds neither waits nor other calls. */
struct mp_entry {
    int64_t start, finish, born;
    int64_t timestamp;
    int64_t queue_length;
    uint32_t stage, track;
    uint32_t stream; /* of MP_PACKET_QUEUED */
    uint32_t first_input, last_input, first_output, last_output;
    uint32_t next_folded; /* into the same record */
    uint8_t type;         /* enum mp_event_type */
    bool has_timestamp;   /* from the trace; if not, it gets one that is made up */
    bool is_the_graphs;   /* and no node's */
    bool is_folded, is_split;
};

struct mp_packet {
    int64_t timestamp;
    uint32_t sender; /* an entry, or 0 */
    uint32_t stream;
    uint32_t next; /* of that sender */
};

struct mp_input {
    uint32_t packet; /* 0 if a later input replaced this one */
    uint32_t next;   /* of the same entry */
    uint32_t edge;
};

/* It has one producer, so a stream of the model can become several. */
struct mp_log_stream {
    uint32_t wanted_name, name; /* symbols in `wanted_names` and `stream_names` */
    uint32_t producer;          /* a stage */
    uint32_t next_of_producer;
    uint32_t last_packet;
    bool is_graph_output;
};

struct mp_log_edge {
    uint32_t stream, consumer;
    uint32_t next_of_consumer;
    bool is_back_edge;
};

/* What is known of an id in the catalog. */
struct mp_log_stage {
    uint32_t node;                      /* its node_id plus 1; 0 if it is no node */
    uint32_t first_input, first_output; /* an edge, and a stream */
    uint32_t in_flight, most_in_flight; /* calls at once */
    int64_t last_timestamp;
    bool has_entries, has_untimed_calls;

    /* If the id is a stream's. */
    uint32_t stream;       /* the log's, for its declared producer */
    bool has_other_sender; /* than that one */
};

struct mp_log_track {
    struct flp_activity activity; /* whose spans have entries in place of items */
    uint64_t era;
    uint32_t latest;   /* the entry that began or ended last */
    int64_t latest_at; /* when; FLP_UNKNOWN if that was a plain span, which the activity tracks */
};

struct mp_log_item {
    int64_t timestamp;
    uint32_t holder; /* the entry that had it last */
    uint32_t packet; /* that it travels as, until a call takes it */
    uint32_t stream; /* the model's that it was sent on */
    uint32_t input;  /* by which the holder took it */
    bool is_stray;   /* nothing told where it came from */
};

/* Entry 0 of each array stands for "none", except in those that go by catalog id. */
struct mp_log {
    const struct flp_catalog *catalog;
    FLP_ARRAY(struct mp_entry) entries;
    FLP_ARRAY(struct mp_packet) packets;
    FLP_ARRAY(struct mp_input) inputs;
    FLP_ARRAY(struct mp_log_stream) streams;
    FLP_ARRAY(struct mp_log_edge) edges;
    FLP_ARRAY(struct mp_log_stage) stages; /* by catalog id */
    struct flp_symbols wanted_names, stream_names, stream_keys, edge_keys;
    struct flp_labels labels;
    int64_t origin; /* the first event's time; FLP_UNKNOWN before it */
    bool failed;    /* for want of memory; what could not be added was given the number 0 */

    /* Only while it gathers. */
    FLP_ARRAY(struct mp_log_track) tracks; /* by catalog id */
    FLP_ARRAY(struct mp_log_item) items;
    struct flp_map live_items, async_spans;
    uint64_t era; /* counts breaks */
    int64_t era_start, last_birth;
    struct {
        uint32_t entry, packet;
    } described; /* by the attributes that follow */
};

/* Those that return bool fail only for want of memory. */
bool flp_mp_log_init(struct mp_log *log, const struct flp_catalog *catalog);
bool flp_mp_log_take(struct mp_log *log, const struct flp_event *event);
void flp_mp_log_free(struct mp_log *log);

/* What `producer` sends on the model's stream `id`, or hands over directly if that is 0. */
uint32_t flp_mp_log_stream(struct mp_log *log, uint32_t id, uint32_t producer);
uint32_t flp_mp_log_edge(struct mp_log *log, uint32_t stream, uint32_t consumer, uint32_t id);
bool flp_mp_log_wire(struct mp_log *log);

/* Puts a GraphTrace with some entries from `*next` on, and moves that past them. */
void flp_mp_put_trace(struct flp_buffer *out, const struct mp_log *log, uint32_t *next);
void flp_mp_put_config(struct flp_buffer *out, const struct mp_log *log,
                       const struct flp_export *export);
enum flp_status flp_mp_put_profiles(struct flp_buffer *out, const struct mp_log *log,
                                    const struct flp_export *export, struct flp_error *err);

static inline struct flp_bytes mp_stream_name(const struct mp_log *log, uint32_t stream)
{
    return flp_symbol_text(&log->stream_names, log->streams.at[stream].name);
}

static inline bool mp_has_type(const struct mp_log *log, uint32_t id, const char *type)
{
    return strcmp(log->catalog->names.at[id].type, type) == 0;
}

/* The type of event that the reader made this name for; MP_EVENT_TYPES if there is none. */
static inline uint32_t mp_type_of(const struct mp_log *log, uint32_t id)
{
    const uint32_t type = flp_mp_type_named(flp_bytes_of(log->catalog->names.at[id].type));
    return mp_is_call(type) ? MP_EVENT_TYPES : type;
}

#endif
