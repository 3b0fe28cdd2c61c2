/* A recording as a script that can be acted out again under other conditions.
 *
 * Each thread is an actor, whose events are cut into turns: what it did from taking one input to
 * taking the next. Work keeps its recorded length. Waiting for input, room, a lock or a core is
 * left out, for the simulation to work out afresh. Turns name items only by how long ago the actor
 * came by them, so that a turn can be played with whichever items turn up. */
#ifndef FLP_ANALYSIS_WHATIF_SCRIPT_H
#define FLP_ANALYSIS_WHATIF_SCRIPT_H

#include "base/array.h"
#include "model/catalog.h"
#include "model/event.h"

#define FLP_NO_INDEX UINT32_MAX

/* An item: its lane, and how many more have come by that lane since. Lane 0 has the items that
 * the actor makes, and each other lane those from one channel. */
typedef uint32_t flp_ref;

#define FLP_REF_AGE_BITS 19
#define FLP_MAX_LANES ((UINT32_C(1) << (32 - FLP_REF_AGE_BITS)) - 1)
#define FLP_NO_REF UINT32_MAX
#define FLP_NEW_REF (UINT32_MAX - 1) /* the next of lane 0 */

static inline uint32_t flp_ref_lane(flp_ref ref)
{
    return ref >> FLP_REF_AGE_BITS;
}

static inline uint32_t flp_ref_age(flp_ref ref)
{
    return ref & ((UINT32_C(1) << FLP_REF_AGE_BITS) - 1);
}

enum flp_op_kind {
    /*                 subject  ns                       other       detail                    */
    FLP_OP_NOTHING,
    FLP_OP_BEGIN,   /* stage                                         enum flp_span_kind        */
    FLP_OP_END,     /* stage                                                                   */
    FLP_OP_WORK,    /* stage    its length               cpu_share                             */
    FLP_OP_DELAY,   /* channel  its length                           enum flp_delay_flag       */
    FLP_OP_PACE,    /*          until when                           enum flp_pace             */
    FLP_OP_BORN,    /* source   not before; 0 for any    lag_ns      1 if it has a due time    */
    FLP_OP_DERIVE,  /*          the part's index         parent      enum flp_event_kind       */
    FLP_OP_TAKE,    /* lane     the item's beat or sending                                     */
    FLP_OP_SEND,    /* channel  the actor that took it   its turn    enum flp_delivery         */
    FLP_OP_DONE,    /* sink                                                                    */
    FLP_OP_DROP,    /* place                                         enum flp_drop_reason      */
    FLP_OP_OFFLOAD, /* stage    until the item is back                                         */
};

enum flp_delay_flag {
    FLP_DELAY_BEFORE_BIRTH = 1,
    FLP_DELAY_CONTENDED = 2, /* a wait for a pool or a lock; any other has no known cause */
    FLP_DELAY_FOR_ROOM = 4,  /* it followed a send, and ended as an item left that channel */
    FLP_DELAY_FOR_LOCK = 8,  /* its subject is no channel, but what runs under the lock */
};

/* An item's beat is the time at which its source's schedule had it. */
enum flp_pace { FLP_PACE_CLOCK, FLP_PACE_AFTER_BEAT, FLP_PACE_PAUSE };

/* What became of a sent item in the recording. */
enum flp_delivery { FLP_LEFT_BEHIND, FLP_TAKEN, FLP_CROWDED_OUT };

struct flp_op {
    int64_t ns;
    uint32_t subject;
    flp_ref item;
    union {
        flp_ref parent;
        uint32_t turn;
        float cpu_share; /* negative if it is unknown */
        float lag_ns;
    };
    uint8_t kind; /* enum flp_op_kind */
    uint8_t detail;
};

static inline bool flp_op_is_fixed_pace(const struct flp_op *op)
{
    return op->kind == FLP_OP_PACE && op->detail == FLP_PACE_CLOCK;
}

struct flp_turn {
    uint32_t first_op; /* it lasts until the next turn's */
    uint32_t inputs;
    int64_t fired;   /* when it had all that it waited for */
    uint64_t lanes;  /* the sum of flp_lane_mark() over those that it takes from */
    bool looks_back; /* it uses an item of an earlier turn */
    bool gathers;    /* it works before it takes its inputs, which must be there by then */
    /* Of the items that the actor holds at its start: how many, and the sum of their turns. */
    int64_t held, held_since;
};

static inline uint64_t flp_lane_mark(uint32_t lane)
{
    const uint64_t mixed = (lane + UINT64_C(1)) * FLP_MAP_SPREAD;
    return (mixed ^ mixed >> 29) * UINT64_C(0xd6e8feb86659fd93);
}

struct flp_input_lane {
    uint32_t channel;
    uint32_t depth;      /* one more than the greatest age in any reference to it */
    int64_t patience_ns; /* how long a join waits for it; FLP_UNKNOWN if it never gave up */
    int64_t stale_ns;    /* an item this far behind the others ends no wait; 0 if any does */
    bool is_one_off;     /* only the opening turns of an impatient join took from it */
};

struct flp_actor {
    uint32_t track;
    int64_t start;
    FLP_ARRAY(struct flp_op) ops;
    /* The first has what came before any input. The last is empty, and marks the end. */
    FLP_ARRAY(struct flp_turn) turns;
    FLP_ARRAY(struct flp_input_lane) lanes;
    FLP_ARRAY(uint32_t) outputs; /* channels */
    uint32_t epilogue;           /* the turn that follows its last input */
    uint32_t seam;               /* a turn from which it can go round again for more input */
    struct flp_map turn_by_lanes;
    uint32_t fullest_turn;
    uint32_t opening_turns; /* up to the last that took from a one-off lane */
    uint32_t stage;         /* with which it began to work on items, to call it by; or 0 */
    uint32_t source;        /* that it gives birth for; 0 for none, FLP_NO_INDEX for several */
    bool stateless;         /* each turn takes one item and needs no other, so any order will do */
    bool joins;             /* a turn takes from several lanes */
    bool is_impatient;      /* and may go ahead without some */
    bool is_pooled;         /* a scheduler calls it once it has all that it needs */
    bool has_uneven_batches;
    uint32_t filler;  /* a joining stage that often makes outputs from old inputs alone; or 0 */
    double preempted; /* the share of its work's time off a core that it was waiting for one */
    int64_t unexplained_ns; /* in no span or wait although it had input, if that was its habit */
};

struct flp_turn_id {
    uint32_t actor, turn;
};

/* A stream, or a hand-off between threads that was not declared as one. */
struct flp_channel {
    uint32_t stream;   /* in the catalog, or 0 */
    uint32_t taker;    /* the stage that it leads to, if it is no stream; or 0 */
    uint32_t policy;   /* enum flp_full_policy */
    uint64_t capacity; /* 0 for none */
    bool is_bound_known;
    uint64_t peak;
    uint64_t notices_end; /* how many sends it had, if the last was a notice; or 0 */
    int64_t wake_ns;      /* the usual hand-off to a thread that waits */
    FLP_ARRAY(struct flp_turn_id) lenders; /* turns for items that have none of their own */
};

struct flp_script_stage {
    int64_t work_ns;
    int64_t cpu_known_ns, cpu_ns; /* of that, how much has a known share of CPU time; that share */
    int64_t starved_ns;           /* of its work, that which ended just as its input came */
    uint64_t timing_drops;        /* that depend on when items come */
    uint64_t rate_drops;          /* to keep a rate */
    uint64_t arrivals;            /* at it as a sink */
    uint64_t clock_waits, real_clock_waits; /* all that were marked; those that were not overdue */
    bool waits_in_calls;                    /* for the clock */
    bool is_offloaded, offloads_overlap;
    bool has_lock; /* a wait for one named it */
    bool calls_overlap;
    int64_t last_call_end;
    uint32_t last_caller; /* one more than that call's actor */
    /* Of a source: */
    uint64_t births, scheduled_births;
    int64_t first_scheduled, last_scheduled;
    uint64_t births_between_scheduled; /* from the first to the last */
    int64_t least_lag;
    bool has_due_times;
};

/* With calls that overlap, the lock is a semaphore or there are several, and which is not known. */
static inline bool flp_stage_is_exclusive(const struct flp_script_stage *stage)
{
    return stage->has_lock && stage->last_caller && !stage->calls_overlap;
}

/* Its schedule is known only from when its waits for the clock ended. */
static inline bool flp_source_is_undated(const struct flp_script_stage *source)
{
    return source->scheduled_births && !source->has_due_times;
}

struct flp_script {
    const struct flp_catalog *catalog;
    FLP_ARRAY(struct flp_actor) actors;
    FLP_ARRAY(struct flp_channel) channels;
    FLP_ARRAY(struct flp_script_stage) stages; /* by catalog id */
    int64_t start, end;
    uint32_t cores;       /* that the recording could use; 0 if that is unknown */
    uint32_t local_depth; /* the greatest of any stateless actor's lane 0 */

    /* Sums over all actors. */
    int64_t work_ns, cpu_known_ns; /* all work; that of which the CPU time is known */
    int64_t cpu_sampled_ns;        /* and measured span by span */
    int64_t running_ns, ready_ns;  /* by the scheduler: on a core, and waiting for one */
    int64_t contention_ns;         /* the waiting for locks and pools that is kept as it was */
    uint64_t untimed_calls;
};

/* Items a second by the source's schedule; NAN if it has none. */
double flp_script_rate(const struct flp_script *script, uint32_t source);

static inline bool flp_script_knows_cpu(const struct flp_script *script)
{
    return script->cpu_known_ns >= script->work_ns / 2;
}

/* Whether the actor has any work of the stage. */
bool flp_actor_runs(const struct flp_actor *actor, uint32_t stage);

void flp_script_free(struct flp_script *script);

#endif
