/* What the reader gathers from the files of one run, and the steps that make events of it:
 *
 *   config.c    names the nodes and joins them up
 *   records.c   unfolds each record into the marks that MediaPipe logged
 *   profiles.c  sums the histograms
 *   calls.c     after the last file: pairs marks into calls, and packets with their consumers
 *   bounds.c    finds the call behind each input that had no packet
 *   events.c    tells all that in the model's terms */
#ifndef FLP_FORMATS_MEDIAPIPE_RUN_H
#define FLP_FORMATS_MEDIAPIPE_RUN_H

#include "formats/mediapipe/graph.h"
#include "formats/mediapipe/schema.h"
#include "model/consumer.h"

/* One packet taken as a call started or handed on as it finished, or an event with no packet. */
struct mp_mark {
    int64_t time;      /* ns */
    int64_t timestamp; /* the call's */
    int64_t packet_timestamp;
    int64_t queue_length;   /* negative if it is not known */
    uint32_t order, record; /* as they were read */
    uint32_t node, stream, edge;
    int32_t thread;
    uint8_t type; /* enum mp_event_type */
    bool is_finish;
    bool is_folded; /* into a record that another call began, whose thread it has */

    /* Set by calls.c. */
    uint32_t call;
    uint32_t next;                    /* input, or output, of the same call */
    uint32_t first_taker, next_taker; /* the inputs that are this output's packet */
    uint32_t sender;                  /* of an input: the call that made its packet, or 0 */
};

struct mp_call {
    uint32_t start, finish; /* its first mark of each kind, or 0 */
    uint32_t last_start, last_finish;
    uint32_t held;     /* an earlier call that took a packet in, which this one lets out */
    bool is_held;      /* it is such an earlier call */
    bool is_running;   /* for all that is known, as the last file ends */
    bool is_split;     /* over two records */
    int64_t handed_on; /* its finish, or sooner if a consumer says so */
    int64_t left_by; /* for a call with no finish: when its thread was next seen, or FLP_UNKNOWN */

    /* Set by bounds.c. */
    uint32_t first_bound, bound_count; /* that it took */
    uint32_t first_bound_sent;
    bool had_all_inputs; /* nothing upstream was still at work on its timestamp */
};

/* What a call had on an input in place of a packet: word that none would come. */
struct mp_bound {
    int64_t sent;
    uint32_t sender; /* a call */
    uint32_t edge;
    uint32_t next_of_sender;
};

struct mp_sum {
    uint32_t node, edge;
    struct flp_binned histogram;
};

/* Entry 0 of each array stands for "none". */
struct mp_run {
    struct mp_graph graph;
    FLP_ARRAY(struct mp_mark) marks;
    FLP_ARRAY(struct mp_call) calls;
    FLP_ARRAY(struct mp_bound) bounds;
    FLP_ARRAY(struct mp_sum) sums;
    struct flp_symbols sum_keys;
    uint32_t records;
    bool has_threads;         /* more than one */
    int64_t base_time;        /* FLP_UNKNOWN before the first record */
    struct flp_symbols files; /* a fingerprint of each */
};

/* One file, in the binary form and checked. */
struct mp_file {
    const char *path;
    struct flp_bytes bytes;
    bool was_text;             /* so offsets in `bytes` would mean nothing to its owner */
    FLP_ARRAY(uint32_t) nodes; /* the graph's number for each of the file's */
    FLP_ARRAY(uint32_t) streams;
};

enum flp_status flp_mp_refuse(const struct mp_file *file, struct flp_bytes place, const char *cause,
                              struct flp_error *err);

/* Those that return bool fail only for want of memory. */
bool flp_mp_read_config(struct mp_graph *graph, struct mp_file *file);
enum flp_status flp_mp_read_trace(struct mp_run *run, struct mp_file *file, struct flp_bytes trace,
                                  struct flp_error *err);
enum flp_status flp_mp_read_profile(struct mp_run *run, const struct mp_file *file,
                                    struct flp_bytes profile, struct flp_error *err);
enum flp_status flp_mp_declare_sums(struct mp_run *run, struct flp_catalog *catalog,
                                    struct flp_error *err);
bool flp_mp_find_calls(struct mp_run *run);
/* `calls` has the latest of each node, type and timestamp. */
bool flp_mp_find_bounds(struct mp_run *run, const struct mp_index *calls);
enum flp_status flp_mp_tell(const struct mp_run *run, struct flp_catalog *catalog,
                            struct flp_consumer *out, struct flp_error *err);

static inline const struct mp_mark *mp_first_mark(const struct mp_run *run,
                                                  const struct mp_call *call)
{
    return &run->marks.at[call->start ? call->start : call->finish];
}

/* Of an input's packet. INT64_MIN if that is not known, or it came round by a back edge. */
static inline int64_t mp_time_sent(const struct mp_run *run, const struct mp_mark *input)
{
    return input->sender && !run->graph.edges.at[input->edge].is_back_edge
               ? run->calls.at[input->sender].handed_on
               : INT64_MIN;
}

/* Headers, and what Open and Close hand on, would spoil a source's rate and a path's latency. */
static inline bool mp_is_frame(const struct mp_mark *mark)
{
    return mark->type == MP_PROCESS && mark->timestamp != MP_PRE_STREAM;
}

/* Steps to a file's next field. A trace that is cut short counts, for the records that it has. */
static inline bool mp_next_part(struct flp_cursor *file, struct flp_field *part)
{
    const enum flp_field_result result = flp_take_field(file, part);
    if (result == FLP_FIELD_CUT)
        file->at = file->end;
    return result == FLP_FIELD_READ ||
           (result == FLP_FIELD_CUT && part->number == MP_PROFILE_TRACE);
}

/* The last field of that number. If there is none, it is empty and its number is 0. */
static inline struct flp_field mp_field_in(struct flp_bytes message, uint32_t number)
{
    struct flp_field field, found = { 0 };
    for (struct flp_cursor fields = flp_cursor_over(message); mp_next(&fields, &field);)
        if (field.number == number)
            found = field;
    return found;
}

#endif
