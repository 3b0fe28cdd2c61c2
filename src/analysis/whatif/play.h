/* A discrete-event simulation: workers act out a script, and a consumer gets the events that a
 * recording of them would hold. play.c sets it up and runs it, play_turns.c picks each worker's
 * next turn, play_ops.c performs it, play_queues.c moves items, play_locks.c makes workers take
 * turns, and play_cores.c shares the CPU. */
#ifndef FLP_ANALYSIS_WHATIF_PLAY_H
#define FLP_ANALYSIS_WHATIF_PLAY_H

#include "analysis/whatif/agenda.h"
#include "analysis/whatif/cast.h"
#include "model/consumer.h"

struct flp_play_report {
    int64_t running_ns, ready_ns; /* on a core, and waiting for one */
    /* A stream, or the stage behind an undeclared queue, that outgrew the recording with no bound
     * known; or 0. */
    uint32_t swollen_place;
    uint64_t swollen_to;
    uint32_t held_up_source; /* one without due times that a full queue blocked; or 0 */
    uint32_t crowded_stage;  /* one at whose lock most calls had to wait; or 0 */
    bool is_stuck;           /* a source never finished, or a loop never ended */
};

/* How many tracks the events of such a play have, track 0 included. */
uint32_t flp_play_tracks(const struct flp_script *script, const struct flp_cast *cast);

/* `frees_preempted` takes the recording's waits for a core out of the work, for the play to put in
 * its own; otherwise they are taken for other programs' doing, and kept. */
enum flp_status flp_play(const struct flp_script *script, const struct flp_cast *cast,
                         bool frees_preempted, struct flp_consumer *out,
                         struct flp_play_report *report, struct flp_error *err);

/* ---- Between its files ---- */

struct flp_token {
    flp_item id; /* 0 for an item that is not there */
    int64_t beat, ready;
    bool is_gone; /* sent on or ended, so it is not for its holder to release */
};

struct flp_parcel {
    struct flp_token token;
    const struct flp_op *sending; /* which tells what became of the recorded item */
    int64_t sent;
};

/* The latest items of a lane, in a ring of a power of two. */
struct flp_token_ring {
    struct flp_token *at;
    uint32_t mask, count;
};

enum flp_worker_state { FLP_WORKER_BUSY, FLP_WORKER_STARVED, FLP_WORKER_BLOCKED, FLP_WORKER_DONE };

struct flp_worker {
    const struct flp_actor *actor;
    const struct flp_op *op, *turn_end;
    struct flp_token_ring *lanes;
    uint32_t index, copy;
    uint32_t turn;
    enum flp_worker_state state;
    struct flp_queue *awaited; /* NULL for any of its own */
    struct flp_parcel parcel;  /* claimed for this turn, or waiting for room */
    struct flp_queue *claimed_from;
    struct flp_worker *next_blocked;
    uint32_t locks; /* that it holds */
    int64_t beat;   /* of its latest input */
    int64_t first_birth;
    uint64_t births, turns;
    int64_t sleep_ns; /* that follows its time on a core */
    bool is_waiting;  /* as far as the events go */
    bool has_taken;   /* since it last went round */

    uint32_t core, earlier_core; /* that it ran on last, and that it woke from before that */
    bool is_on_core;
    double cpu_left;
    struct flp_worker *next_on_core;
};

/* Blocked workers, first come first. */
struct flp_line {
    struct flp_worker *first, *last;
};

/* NULL if it is empty. */
static inline struct flp_worker *flp_line_pop(struct flp_line *line)
{
    struct flp_worker *first = line->first;
    if (first)
        line->first = first->next_blocked;
    return first;
}

struct flp_lock {
    struct flp_worker *holder;
    uint32_t depth; /* of the holder's calls; 0 until one that was handed the lock has woken */
    struct flp_line waiting;
    uint64_t calls, waits;
};

struct flp_queue {
    const struct flp_channel *channel;
    uint64_t capacity, occupied, peak; /* an item that is claimed still takes its room */
    uint64_t admitted;
    uint32_t feeders;
    struct flp_parcel *ring;
    size_t head, count, size;
    struct flp_line blocked;
    FLP_ARRAY(struct flp_worker *) takers;
    size_t next_taker, next_lender;
    uint32_t senders; /* that have yet to finish */
};

/* Whether a join should wait for it. Notices are inferred from the calls that were recorded, so
 * there are none for a backlog that only the play gets to. */
static inline bool flp_queue_may_bring_more(const struct flp_queue *queue)
{
    const uint64_t end = queue->channel->notices_end * queue->feeders;
    return queue->senders > 0 && (end == 0 || queue->admitted < end);
}

struct flp_core {
    struct flp_worker *first;
    uint32_t count;
    int64_t settled; /* the time up to which `cpu_left` is right */
};

struct flp_play {
    const struct flp_script *script;
    const struct flp_cast *cast;
    bool frees_preempted;
    int64_t now;
    struct flp_agenda agenda; /* the workers, then the cores, and then the kernel's tick */
    FLP_ARRAY(struct flp_worker) workers;
    FLP_ARRAY(struct flp_queue) queues;
    uint32_t *first_queue;            /* by channel */
    FLP_ARRAY(struct flp_core) cores; /* none if there are enough for all */
    uint32_t busy_cores;
    double utilisation; /* of all cores, lately */
    int64_t utilisation_at;
    int64_t *free_at;       /* by stage, for a device that takes one request at a time */
    struct flp_lock *locks; /* by stage; NULL if none is exclusive */
    uint32_t sources_left;
    uint64_t most_turns; /* for a worker; beyond it, items are going round a loop for ever */
    flp_item last_item;
    struct flp_play_report *report;

    struct flp_consumer *out;
    struct flp_error *err;
    enum flp_status status;
    size_t batched;
    struct flp_event batch[FLP_EVENT_BATCH];
};

void flp_play_flush(struct flp_play *play);

/* A new event of the worker's, now, whose other fields are zero. */
static FLP_ALWAYS_INLINE struct flp_event *flp_play_emit(struct flp_play *play,
                                                         const struct flp_worker *worker,
                                                         enum flp_event_kind kind, uint32_t subject,
                                                         flp_item item)
{
    if (FLP_UNLIKELY(play->batched == FLP_EVENT_BATCH))
        flp_play_flush(play);
    struct flp_event *event = &play->batch[play->batched++];
    *event = (struct flp_event){ .time = play->now,
                                 .item = item,
                                 .track = worker->index + 1,
                                 .subject = subject,
                                 .kind = kind };
    return event;
}

static inline struct flp_queue *flp_play_queue(const struct flp_play *play,
                                               const struct flp_worker *worker, uint32_t channel)
{
    return &play->queues
                .at[play->first_queue[channel] +
                    (worker->copy < play->cast->channels[channel].copies ? worker->copy : 0)];
}

static inline struct flp_queue *flp_play_lane(const struct flp_play *play,
                                              const struct flp_worker *worker, size_t lane)
{
    return flp_play_queue(play, worker, worker->actor->lanes.at[lane].channel);
}

/* Each of these that returns a bool says whether the worker can go on at once. If not, the agenda
 * or another worker will rouse it. */

/* play_turns.c */
bool flp_play_next_turn(struct flp_play *play, struct flp_worker *worker);

/* play_ops.c */
void flp_play_act(struct flp_play *play, struct flp_worker *worker);
void flp_play_mark_wait(struct flp_play *play, struct flp_worker *worker, uint32_t reason,
                        uint32_t on);
void flp_play_block(struct flp_play *play, struct flp_worker *worker, struct flp_line *line,
                    uint32_t reason, uint32_t on);
void flp_play_let_go(struct flp_play *play, struct flp_worker *worker);

/* play_queues.c */
bool flp_play_send(struct flp_play *play, struct flp_worker *worker, struct flp_queue *queue);
bool flp_play_starve(struct flp_play *play, struct flp_worker *worker, struct flp_queue *awaited);
/* The next parcel, or NULL. */
const struct flp_parcel *flp_play_peek(struct flp_play *play, struct flp_worker *worker,
                                       struct flp_queue *queue);
struct flp_parcel flp_queue_claim(struct flp_queue *queue);
void flp_play_make_room(struct flp_play *play, struct flp_queue *queue);
void flp_play_retire(struct flp_play *play, struct flp_worker *worker);

/* play_locks.c */
bool flp_play_lock(struct flp_play *play, struct flp_worker *worker, uint32_t stage);
void flp_play_unlock(struct flp_play *play, const struct flp_worker *worker, uint32_t stage);
/* Between turns, since the next need not be the one that ended the call. */
void flp_play_unlock_all(struct flp_play *play, const struct flp_worker *worker);

/* play_cores.c */
bool flp_play_compute(struct flp_play *play, struct flp_worker *worker, int64_t ns);
void flp_play_leave_core(struct flp_play *play, struct flp_worker *worker);
/* At a core's appointment, or the tick's: the worker whose work is done, or NULL. */
struct flp_worker *flp_play_core_due(struct flp_play *play, uint32_t core);

#endif
