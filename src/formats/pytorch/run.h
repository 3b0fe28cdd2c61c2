/* The files of one PyTorch run. Here and in the files beside it, `pt` stands for PyTorch.
 *
 * Kineto traces are gathered as the rows of a trace-event run, and some rows are nodes. Host traces
 * are gathered apart. After the last file each host trace joins its partner's rows, or becomes rows
 * itself. Then the traces get their ranks and the nodes their links, and the rows are replayed.
 *
 * Want of memory sets `failed`. The steps then do less, and reader.c checks between them. */
#ifndef FLP_FORMATS_PYTORCH_RUN_H
#define FLP_FORMATS_PYTORCH_RUN_H

#include "base/keyed.h"
#include "formats/format.h"
#include "formats/pytorch/terms.h"
#include "formats/trace_event/run.h"
#include "model/execution.h"

#define FLP_PT_NONE FLP_TE_NONE

struct flp_pt_node {
    uint32_t id;         /* counts up within a rank, in the order of the starts */
    uint32_t parent;     /* the row around it; on a device, the row that launched it */
    uint32_t first_link; /* a list; 0 for none */
    uint32_t record;     /* the low bits of its `Record function id`; 0 for none */
    uint32_t sequence;   /* the same, of its `Sequence number` plus one */
    uint8_t role;        /* enum flp_node_role */
};

struct flp_pt_link {
    uint32_t row, next;
    uint8_t kind; /* enum flp_link_kind */
};

/* What is known of a row that takes part in communication. */
struct flp_pt_talk {
    struct flp_pt_terms terms;
    uint32_t group;         /* of an exchange: a symbol, or 0 for all ranks */
    uint32_t request;       /* of an exchange on the host: the row that asked for it */
    uint32_t next_in_batch; /* the row of a further message that the same kernel carries */
    uint32_t id_in_batch;   /* of the node that stands for such a message */
};

/* What a `cuda_sync` event says of the call with its correlation id. */
struct flp_pt_sync {
    uint32_t stream, awaited_stream; /* symbols of tids; 0 for none */
    int64_t awaited_record;          /* the correlation id of the call that recorded the event */
};

/* What either kind of file says of the process that wrote it. Figures may be FLP_UNKNOWN. */
struct flp_pt_origin {
    char *file_name;
    int64_t pid, rank;
    int64_t first, last; /* when it was written, to tell windows of one process */
    uint32_t machine;    /* a symbol */
    uint32_t first_step; /* the same */
    uint64_t operators;  /* a digest of their names, whatever their order */
    FLP_ARRAY(struct flp_pt_group_terms) groups;
};

/* One for each part of the trace-event run. */
struct flp_pt_trace {
    struct flp_pt_origin origin;
    uint32_t host; /* the host trace that tells of its rows, or FLP_PT_NONE */
    uint32_t rank;
    FLP_ARRAY(uint32_t) nodes; /* rows, in the order of their starts */
    /* Calls, what they launched and their `cuda_sync` events, in the order of the calls. */
    FLP_ARRAY(uint32_t) issued;
};

struct flp_pt_host_node {
    uint64_t id, parent_id, attributes;
    int64_t start, duration;       /* in a linked trace; otherwise FLP_UNKNOWN */
    uint32_t name, thread, device; /* symbols; on a device the thread is its stream */
    uint32_t parent, row;          /* an earlier index and a row, or FLP_PT_NONE */
    uint32_t record, sequence;
    size_t first_tensor;
    uint32_t inputs, outputs; /* how many tensors */
    uint32_t terms;           /* an index plus one, or 0 */
    uint8_t category;
};

struct flp_pt_host {
    struct flp_pt_origin origin;
    FLP_ARRAY(struct flp_pt_host_node) nodes; /* in the order of their ids */
    FLP_ARRAY(uint64_t) tensors;              /* keys, never 0 */
    FLP_ARRAY(struct flp_pt_terms) terms;
    struct flp_buffer header; /* as args */
    bool is_linked;           /* it has times */
    bool is_repeat;           /* another file has the same recording in a better form */
    uint32_t trace;           /* the first that it tells of, or FLP_PT_NONE */
};

enum flp_pt_caveat {
    FLP_PT_CUT_SHORT,
    FLP_PT_NO_PARTNER,
    FLP_PT_OTHER_RUN,
    FLP_PT_PARTLY_JOINED,
    FLP_PT_GUESSED_TIMES,
    FLP_PT_RANK_TAKEN,
    FLP_PT_RANK_GUESSED,
    FLP_PT_RANK_RESTARTED,
    FLP_PT_UNKNOWN_GROUP,
    FLP_PT_UNNAMED_GROUP,
    FLP_PT_CAVEATS
};

/* What holds for all of a run's ranks, and goes into its metadata. */
struct flp_pt_overview {
    int64_t world_size; /* or FLP_UNKNOWN */
    bool is_untimed;
    struct {
        char sentence[600];
        size_t count;
    } caveats[FLP_PT_CAVEATS];
};

/* What the groups were resolved by, which further ranks might have changed. */
struct flp_pt_premises {
    int64_t world_size;   /* as stated, or else the least that will do */
    bool uses_world_size; /* some group depends on it */
    bool has_subgroups;
    bool assumes_no_subgroups; /* an exchange names no group, and that is no caveat */
};

/* What a symbol means as a category and as a name. Each is 0 until it is asked for. */
struct flp_pt_sense {
    uint8_t category_plus_one, meaning_plus_one;
};

struct flp_pt_run {
    struct flp_te_run te;
    struct flp_te_listener plain; /* the calls that `te` came with */
    const char *path;             /* of the file that is being read */
    bool wants_nodes; /* a summary does not, and then no args are read and no links made */
    bool is_apart;    /* the job has further ranks */
    bool failed;

    FLP_ARRAY(struct flp_pt_trace) traces;
    FLP_ARRAY(struct flp_pt_host) hosts;
    struct flp_pt_overview overview;
    struct flp_pt_premises premises;

    FLP_ARRAY(struct flp_pt_sense) senses; /* by symbol */
    FLP_ARRAY(uint8_t) categories;         /* by row */
    FLP_ARRAY(struct flp_pt_node) nodes;   /* by row, as far as they are wanted */
    FLP_ARRAY(int64_t) serials; /* by row: an operator's `External id`, or else `correlation` */
    FLP_ARRAY(struct flp_pt_link) links; /* from 1 */
    FLP_ARRAY(uint32_t) last_ids;        /* by rank */
    FLP_KEYED(struct flp_pt_talk) talks; /* by row plus one */
    FLP_KEYED(struct flp_pt_sync) syncs; /* the same */
};

/* Notes a failed allocation, as in `if (flp_pt_got(run, slot))`. */
static inline bool flp_pt_got(struct flp_pt_run *run, bool allocated)
{
    run->failed |= !allocated;
    return allocated;
}

#define flp_pt_append(run, array, ...)                                                             \
    ((void)(flp_pt_got(run, flp_array_reserve(array, (array)->count + 1)) &&                       \
            ((array)->at[(array)->count++] = (__VA_ARGS__), true)))

static inline uint32_t flp_pt_symbol(struct flp_pt_run *run, struct flp_bytes text)
{
    return flp_symbol_of(&run->te.listener.symbols, text);
}

static inline int64_t flp_pt_start(const struct flp_pt_run *run, uint32_t row)
{
    return run->te.rows.start[row];
}

static inline int64_t flp_pt_end(const struct flp_pt_run *run, uint32_t row)
{
    return flp_spans_last_known(&run->te.rows, row);
}

static inline uint32_t flp_pt_track(const struct flp_pt_run *run, uint32_t row)
{
    return run->te.rows.track[row];
}

static inline enum flp_pt_category flp_pt_category_of(const struct flp_pt_run *run, uint32_t row)
{
    return (enum flp_pt_category)run->categories.at[row];
}

static inline bool flp_pt_is_detached(const struct flp_pt_run *run, uint32_t row)
{
    return (run->te.rows.kind[row] & FLP_SPAN_DETACHED) != 0;
}

/* ---- run.c ---- */

struct flp_pt_sense flp_pt_learn(struct flp_pt_run *run, uint32_t symbol);

static inline struct flp_pt_sense flp_pt_sense(struct flp_pt_run *run, uint32_t symbol)
{
    const bool is_known = symbol < run->senses.count && run->senses.at[symbol].meaning_plus_one;
    return FLP_LIKELY(is_known) ? run->senses.at[symbol] : flp_pt_learn(run, symbol);
}

static inline enum flp_pt_category flp_pt_category(struct flp_pt_run *run, uint32_t symbol)
{
    return (enum flp_pt_category)(flp_pt_sense(run, symbol).category_plus_one - 1);
}

static inline enum flp_pt_meaning flp_pt_meaning(struct flp_pt_run *run, uint32_t symbol)
{
    return (enum flp_pt_meaning)(flp_pt_sense(run, symbol).meaning_plus_one - 1);
}

/* The row may be FLP_PT_NONE. */
static inline enum flp_pt_meaning flp_pt_meaning_of(struct flp_pt_run *run, uint32_t row)
{
    return row == FLP_PT_NONE ? FLP_PT_PLAIN : flp_pt_meaning(run, run->te.rows.name[row]);
}

/* The row's own, which lasts until the next is added; or NULL. */
static inline struct flp_pt_talk *flp_pt_talk(const struct flp_pt_run *run, uint32_t row)
{
    const struct flp_map_entry *entry = flp_map_find(&run->talks.index, (uint64_t)row + 1);
    return entry ? &run->talks.at[entry->index] : NULL;
}

/* Gives the row a talk if it has none, and whichever of the terms it lacks. */
void flp_pt_tell(struct flp_pt_run *run, uint32_t row, const struct flp_pt_terms *terms);

/* Begins a part of the trace-event run, and its trace. */
enum flp_status flp_pt_begin_trace(struct flp_pt_run *run, struct flp_error *err);

void flp_pt_origin_init(struct flp_pt_run *run, struct flp_pt_origin *origin);
void flp_pt_origin_free(struct flp_pt_origin *origin);
void flp_pt_note_operator(struct flp_pt_run *run, struct flp_pt_origin *origin, uint32_t name);

/* Takes an array of process groups, as JSON. */
void flp_pt_note_groups(struct flp_pt_run *run, struct flp_pt_origin *origin,
                        struct flp_bytes list);

/* The first of each kind is told, and the others are counted. */
void flp_pt_caveat(struct flp_pt_run *run, enum flp_pt_caveat kind, const char *format, ...)
    FLP_PRINTF(3, 4);
void flp_pt_set_metadata(struct flp_pt_run *run, const char *key, struct flp_bytes value);

/* ---- Reading ---- */

/* kineto.c: makes the run listen for Kineto's events. */
void flp_pt_listen(struct flp_pt_run *run);
/* host.c: the trace starts `ahead` bytes on. */
enum flp_status flp_pt_read_host(struct flp_pt_run *run, struct flp_input *in, size_t ahead,
                                 struct flp_error *err);

/* ---- After the last file, in this order ---- */

void flp_pt_find_partners(struct flp_pt_run *run); /* partners.c */
/* join.c. False if too few operators agree, and then nothing is joined. */
bool flp_pt_join(struct flp_pt_run *run, uint32_t host, uint32_t trace);
/* Whether a Kineto trace of the same time would have the node. */
bool flp_pt_is_joinable(struct flp_pt_run *run, const struct flp_pt_host_node *node);
/* Gives the row all that the node tells. */
void flp_pt_attach(struct flp_pt_run *run, struct flp_pt_host *host, uint32_t index, uint32_t row);
/* lone.c: makes traces of the host traces that have no partner. */
enum flp_status flp_pt_adopt_lone_hosts(struct flp_pt_run *run, struct flp_error *err);
/* ranks.c. The number that a file's name gives for a rank, or FLP_UNKNOWN. */
int64_t flp_pt_number_in_name(const char *file_name);
void flp_pt_assign_ranks(struct flp_pt_run *run);
/* nodes.c, once the rows are in order: ids and parents. */
void flp_pt_index_nodes(struct flp_pt_run *run);

/* For each trace: launches.c, exchanges.c, streams.c and threads.c. */
void flp_pt_link_launches(struct flp_pt_run *run, struct flp_pt_trace *trace);
void flp_pt_gather_terms(struct flp_pt_run *run, const struct flp_pt_trace *trace);
void flp_pt_link_streams(struct flp_pt_run *run, const struct flp_pt_trace *trace);
void flp_pt_link_threads(struct flp_pt_run *run, const struct flp_pt_trace *trace);

void flp_pt_link_tensors(struct flp_pt_run *run, const struct flp_pt_host *host); /* tensors.c */
void flp_pt_resolve_groups(struct flp_pt_run *run);                               /* groups.c */

/* notes.c: the overview as metadata; in its place, what a rank that is read apart leaves. */
bool flp_pt_note_overview(const struct flp_pt_overview *overview, struct flp_catalog *catalog);
void flp_pt_leave_notes(const struct flp_pt_run *run, const struct flp_apart *apart);
extern const struct flp_joiner flp_pt_joiner;

/* ---- nodes.c ---- */

/* The row is in this category. Until then it is in none. */
void flp_pt_mark(struct flp_pt_run *run, uint32_t row, enum flp_pt_category category);

/* For a row that has been marked. NULL for want of memory. */
struct flp_pt_node *flp_pt_add_node(struct flp_pt_run *run, uint32_t row, int64_t serial);

void flp_pt_link(struct flp_pt_run *run, uint32_t row, uint32_t other, unsigned kind);

/* Links `row` to the end of `other`, which may be FLP_PT_NONE, and is true if the times agree. */
bool flp_pt_follow(struct flp_pt_run *run, uint32_t row, uint32_t other, unsigned kind);

/* describe.c: the hook of the trace-event run. */
void flp_pt_describe(struct flp_te_outlet *outlet, uint32_t row);

#endif
