/* The syntax of trace-event JSON: hands on each event as it is written, and gives none a meaning.
 * Here and in the files beside it, `te` stands for trace event. */
#ifndef FLP_FORMATS_TRACE_EVENT_PARSER_H
#define FLP_FORMATS_TRACE_EVENT_PARSER_H

#include "formats/symbols.h"
#include "formats/trace_event/args.h"

/* Times and durations lie within this of zero, which is 73 years. */
#define FLP_TE_TIME_LIMIT (INT64_C(1) << 61)

struct flp_te_event {
    int64_t ts, dur;              /* ns, or FLP_UNKNOWN */
    uint64_t id, bind_id;         /* numbers as they are, other texts hashed */
    uint32_t name, cat, pid, tid; /* symbols, as is the next */
    uint32_t scope;
    uint8_t phase; /* 0 if there is none */
    bool has_id, id_is_local, has_bind_id;
    bool binds_enclosing, flow_in, flow_out;
    struct flp_bytes args; /* for flp_te_next_arg() */
};

/* Which members of `args` are wanted. Picking a few is much quicker than taking all. */
struct flp_te_keys {
    size_t count;
    struct flp_bytes names[3];
};

extern const struct flp_te_keys flp_te_all_keys;

/* Embed it as the first member. What it is given lasts for the call. */
struct flp_te_listener {
    /* A trace begins. A file can hold several, one after another. */
    enum flp_status (*trace)(struct flp_te_listener *self, struct flp_error *err);
    enum flp_status (*event)(struct flp_te_listener *self, const struct flp_te_event *event,
                             struct flp_error *err);
    /* A top-level member other than the events, or a member of `metadata` or `otherData`. */
    enum flp_status (*metadata)(struct flp_te_listener *self, const struct flp_te_arg *member,
                                struct flp_error *err);
    /* Asked on reaching `args`, of an event that has only the fields written before them. NULL
     * for none of them. */
    const struct flp_te_keys *(*wants_args)(struct flp_te_listener *self,
                                            const struct flp_te_event *so_far);
    size_t max_metadata_bytes; /* in place of FLP_TE_MAX_TEXT_BYTES, for an array or object */
    struct flp_symbols symbols;
};

/* After FLP_ERR_DAMAGED the listener has had every whole event. */
enum flp_status flp_te_parse(struct flp_input *in, struct flp_te_listener *listener,
                             struct flp_error *err);

#endif
