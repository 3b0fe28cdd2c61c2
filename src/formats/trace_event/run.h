/* The traces of one run, as rows. gather.c adds them as they are written, pair.c sorts them and
 * matches beginnings with ends, flows.c links the flows, and replay.c delivers the model's events.
 */
#ifndef FLP_FORMATS_TRACE_EVENT_RUN_H
#define FLP_FORMATS_TRACE_EVENT_RUN_H

#include "formats/trace_event/parser.h"
#include "model/catalog.h"
#include "model/consumer.h"
#include "model/spans.h"

/* A row's `name` is a symbol and its `track` is an index into the threads. Its `data` is: */
enum flp_te_kind {
    FLP_TE_NOTHING,     /* (a row that has been merged into another) */
    FLP_TE_SPAN,        /* its attributes */
    FLP_TE_OPENING,     /* the same; FLP_SPAN_OPEN */
    FLP_TE_CLOSING,     /* the same; FLP_SPAN_CLOSE */
    FLP_TE_ASYNC,       /* the same; made of the two below */
    FLP_TE_ASYNC_BEGIN, /* an index into the async marks */
    FLP_TE_ASYNC_END,   /* the same */
    FLP_TE_BEGIN,       /* its attributes; becomes a span */
    FLP_TE_END,         /* the same; after pairing, a stray one */
    FLP_TE_INSTANT,     /* the same */
    FLP_TE_UNTIMED,     /* the same; a span of unknown length */
    FLP_TE_WAIT,        /* enum flp_wait_reason */
    FLP_TE_GAP,         /* how many events were lost */
    FLP_TE_COUNTER,     /* the bits of a double */
    FLP_TE_HOP,         /* an index into the hops */
};

#define FLP_TE_NONE UINT32_MAX /* in place of an index */

struct flp_te_async_mark {
    uint64_t key; /* of its category, scope and id */
    uint64_t attributes;
    uint32_t below, namesake_below; /* the rows that were open when it began */
};

/* In the order that they take at one time. */
enum flp_te_role {
    FLP_TE_START,
    FLP_TE_RELAY /* a step, or else a start */,
    FLP_TE_STEP,
    FLP_TE_FINISH
};

/* One place that a flow touches. */
struct flp_te_hop {
    uint64_t key;
    uint32_t span;         /* the row that it binds to */
    uint32_t first;        /* the row of the flow's first hop */
    uint32_t item;         /* the row that its item is known by: `first`, except on a branch */
    uint32_t branch;       /* a copy of it, from which a further item leaves; a list */
    uint32_t previous;     /* the hop before it */
    uint32_t sink;         /* a symbol, if it is the last */
    uint32_t to;           /* the thread of the hop after it */
    uint32_t next_waiting; /* on the same span's end, or for the same thread's next span */
    uint32_t held_on;      /* the thread that has yet to send the item on */
    uint8_t role;          /* enum flp_te_role */
    bool is_anchored;      /* it was written as a part of its span, or right after it */
    bool may_fan_out;      /* it has a `bind_id`, which any number of spans may take in */
    bool binds_next, is_last;
};

/* A thread, or the process of some threads. */
struct flp_te_thread {
    uint32_t pid, tid, name, labels; /* symbols */
    uint32_t process;
    uint32_t same_as;     /* itself, or the thread of an earlier trace that it continues */
    uint32_t group;       /* that of its trace */
    uint32_t rank, flags; /* of its track */
};

/* One trace. Its rows and its threads lie together. */
struct flp_te_part {
    uint32_t first_row, end_row, first_thread, end_thread;
    uint32_t group;  /* traces that continue one another are a group, and share their ids */
    int64_t base_ns; /* what its times count from, or FLP_UNKNOWN */
    bool is_clang;
};

/* What did not become a span or a link. */
enum flp_te_oddity {
    FLP_TE_NO_TIME,
    FLP_TE_NO_DURATION,
    FLP_TE_UNCLOSED,
    FLP_TE_STRAY_END,
    FLP_TE_STRAY_ASYNC_END,
    FLP_TE_STRAY_HOP,
    FLP_TE_REUSED_FLOW_ID,
    FLP_TE_ODDITIES
};

struct flp_te_outlet;

/* Attributes are an offset into `attributes`, or 0 for none. There lie the offset of more of them
 * as eight bytes, and the event's args as a sized string. */
struct flp_te_run {
    struct flp_te_listener listener;
    struct flp_catalog *catalog;
    bool keeps_attributes;
    bool names_ranks; /* in front of each thread and process */
    /* If set, it follows the beginning of each span with all that is to be told of it. */
    void (*describe)(struct flp_te_outlet *outlet, uint32_t row);

    struct flp_spans rows;
    struct flp_buffer attributes;
    FLP_ARRAY(struct flp_te_async_mark) async_marks;
    FLP_ARRAY(struct flp_te_hop) hops;
    FLP_ARRAY(struct flp_te_thread) threads;
    FLP_ARRAY(uint32_t) categories; /* by a span's name, the first that it came with */

    FLP_ARRAY(struct flp_te_part) parts; /* that have ended */
    struct flp_te_part part;             /* that is being read */
    struct flp_map part_threads;         /* by pid and tid */
    bool in_part;
    int64_t base_ns;  /* of the first trace that gave one */
    int64_t earliest; /* of all rows */
    struct {
        uint32_t number;
        int64_t latest; /* time in it */
    } group;

    uint64_t phases[256], oddities[FLP_TE_ODDITIES];
    struct flp_buffer text; /* for putting names together */
};

static inline enum flp_te_kind flp_te_kind_of(const struct flp_te_run *run, uint32_t row)
{
    return (enum flp_te_kind)(run->rows.kind[row] & ~FLP_SPAN_DETACHED);
}

static inline struct flp_bytes flp_te_text(const struct flp_te_run *run, uint32_t symbol)
{
    return flp_symbol_text(&run->listener.symbols, symbol);
}

/* Folds a part into a key, one to one for either given the other. */
static inline uint64_t flp_te_mix(uint64_t key, uint64_t part)
{
    key = (key ^ key >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return (key ^ key >> 29) * UINT64_C(0xd6e8feb86659fd93) + part;
}

/* A key that only the traces of this row's group share. It is never 0, as a map needs. */
static inline uint64_t flp_te_key_in_group(const struct flp_te_run *run, uint32_t row, uint64_t key)
{
    key = flp_te_mix(key, run->threads.at[run->rows.track[row]].group);
    return key ? key : 1;
}

/* gather.c. The run is then a listener for the parser. */
void flp_te_run_init(struct flp_te_run *run, struct flp_catalog *catalog, bool keeps_attributes);
void flp_te_run_free(struct flp_te_run *run);
/* Keeps `args` as attributes. 0 if there are none, or none are wanted. */
uint64_t flp_te_keep_attributes(struct flp_te_run *run, struct flp_bytes args);

/* Puts `second` behind `first`, which has nothing behind it yet. Gives the whole. */
static inline uint64_t flp_te_chain_attributes(struct flp_te_run *run, uint64_t first,
                                               uint64_t second)
{
    if (first)
        flp_store_le64(run->attributes.data + first, second);
    return first ? first : second;
}

/* parts.c. Beginning a part ends the one before it. */
enum flp_status flp_te_begin_part(struct flp_te_run *run, struct flp_error *err);
enum flp_status flp_te_end_part(struct flp_te_run *run, struct flp_error *err);
/* FLP_TE_NONE for want of memory. */
uint32_t flp_te_thread_of(struct flp_te_run *run, uint32_t pid, uint32_t tid);

/* reader.c. After the last part has ended, takes the three steps below, and accounts in the
 * metadata for what was read. `yields` is for flp_spans_nest(). */
enum flp_status flp_te_arrange(struct flp_te_run *run, const bool *yields, struct flp_error *err);

/* parts.c, pair.c and flows.c. They fail only for want of memory. */
bool flp_te_merge_threads(struct flp_te_run *run);
bool flp_te_pair(struct flp_te_run *run, const bool *yields);
bool flp_te_link_flows(struct flp_te_run *run);

/* flows.c, after those: leaves out each start that nothing follows. */
void flp_te_drop_lone_starts(struct flp_te_run *run);

/* replay.c */
enum flp_status flp_te_replay(struct flp_te_run *run, struct flp_consumer *out,
                              struct flp_error *err);

#endif
