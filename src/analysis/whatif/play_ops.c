/* A worker performs the ops of its turn. */
#include "analysis/whatif/play.h"

#include <math.h>

/* Less time off the core than both of these is an interrupt, and no sleep. */
#define SHORTEST_SLEEP_NS (50 * FLP_US)
#define LEAST_SLEEP 0.03

static bool sleep_until(struct flp_play *play, struct flp_worker *worker, int64_t time)
{
    if (time <= play->now)
        return true;
    if (worker->is_on_core)
        flp_play_leave_core(play, worker);
    if (time < flp_agenda_next_time(&play->agenda)) {
        play->now = time;
        return true;
    }
    flp_agenda_set(&play->agenda, worker->index, time);
    return false;
}

static bool sleep_for(struct flp_play *play, struct flp_worker *worker, int64_t ns)
{
    return sleep_until(play, worker, flp_later(play->now, ns));
}

void flp_play_mark_wait(struct flp_play *play, struct flp_worker *worker, uint32_t reason,
                        uint32_t on)
{
    flp_play_emit(play, worker, FLP_EVENT_WAIT, on, 0)->detail = reason;
    worker->is_waiting = true;
}

void flp_play_block(struct flp_play *play, struct flp_worker *worker, struct flp_line *line,
                    uint32_t reason, uint32_t on)
{
    worker->state = FLP_WORKER_BLOCKED;
    worker->next_blocked = NULL;
    *(line->first ? &line->last->next_blocked : &line->first) = worker;
    line->last = worker;
    flp_play_mark_wait(play, worker, reason, on);
    flp_play_leave_core(play, worker);
}

static bool keep_time(struct flp_play *play, struct flp_worker *worker, int64_t time,
                      uint32_t reason)
{
    if (time > play->now)
        flp_play_mark_wait(play, worker, reason, 0);
    return sleep_until(play, worker, FLP_MIN(time, FLP_TIME_LIMIT - 1));
}

static struct flp_token *token_at(struct flp_worker *worker, flp_ref ref)
{
    const uint32_t lane = worker->actor->stateless ? flp_ref_lane(ref) > 0 : flp_ref_lane(ref);
    if (ref == FLP_NO_REF || lane >= worker->actor->lanes.count)
        return NULL;
    const struct flp_token_ring *history = &worker->lanes[lane];
    struct flp_token *token = &history->at[(history->count - 1 - flp_ref_age(ref)) & history->mask];
    return token->id ? token : NULL;
}

static void release(struct flp_play *play, struct flp_worker *worker, struct flp_token *token)
{
    if (token->id && !token->is_gone)
        flp_play_emit(play, worker, FLP_EVENT_RELEASED, 0, token->id);
    token->id = 0;
}

/* An item is released when no op can reach back to it any more. */
static void remember(struct flp_play *play, struct flp_worker *worker, uint32_t lane,
                     struct flp_token token)
{
    struct flp_token_ring *history = &worker->lanes[lane];
    struct flp_token *slot = &history->at[history->count++ & history->mask];
    release(play, worker, slot);
    *slot = token;
}

void flp_play_let_go(struct flp_play *play, struct flp_worker *worker)
{
    for (struct flp_token_ring *history = worker->lanes; history < worker->lanes + 2; history++) {
        for (uint32_t i = 0; i < history->count && i <= history->mask; i++)
            release(play, worker, &history->at[i]);
        history->count = 0;
    }
}

static bool spend(struct flp_play *play, struct flp_worker *worker, int64_t ns)
{
    return worker->is_on_core && ns < SHORTEST_SLEEP_NS ? flp_play_compute(play, worker, ns)
                                                        : sleep_for(play, worker, ns);
}

static bool work(struct flp_play *play, struct flp_worker *worker, const struct flp_op *op)
{
    const double ns = (double)op->ns * play->cast->stages[op->subject].slowness;
    if (op->cpu_share <= 0)
        return spend(play, worker, flp_length_of(ns));
    const double cpu = ns * op->cpu_share;
    const double asleep = (ns - cpu) * (play->frees_preempted ? 1 - worker->actor->preempted : 1);
    if (play->cores.count == 0) {
        play->report->running_ns = flp_later(play->report->running_ns, flp_length_of(cpu));
        return sleep_for(play, worker, flp_length_of(cpu + asleep));
    }
    const bool sleeps = asleep >= (double)SHORTEST_SLEEP_NS && asleep >= LEAST_SLEEP * ns;
    worker->sleep_ns = sleeps ? flp_length_of(asleep) : 0;
    return flp_play_compute(play, worker, flp_length_of(sleeps ? cpu : cpu + asleep));
}

static bool delay(struct flp_play *play, struct flp_worker *worker, const struct flp_op *op)
{
    const uint32_t source = worker->actor->source;
    const bool is_repaced = op->detail & FLP_DELAY_BEFORE_BIRTH &&
                            source < play->script->stages.count &&
                            play->cast->stages[source].interval_ns > 0;
    return is_repaced || spend(play, worker, op->ns);
}

static bool pace(struct flp_play *play, struct flp_worker *worker, const struct flp_op *op)
{
    if (op->detail == FLP_PACE_AFTER_BEAT)
        return worker->beat == FLP_UNKNOWN ||
               keep_time(play, worker, worker->beat + op->ns, FLP_WAIT_CLOCK);
    return keep_time(play, worker, op->ns,
                     op->detail == FLP_PACE_PAUSE ? FLP_WAIT_PAUSED : FLP_WAIT_CLOCK);
}

/* When the item may be born; 0 for any time. A new rate stretches the recorded schedule, bursts
 * and all, and gives an even one to a source that had none. */
static int64_t gate_of(struct flp_play *play, const struct flp_worker *worker,
                       const struct flp_op *op)
{
    const struct flp_script_stage *source = &play->script->stages.at[op->subject];
    const double interval = play->cast->stages[op->subject].interval_ns;
    if (interval == 0)
        return op->ns;
    if (source->scheduled_births < source->births / 2 ||
        source->last_scheduled <= source->first_scheduled)
        return worker->births ? flp_later(worker->first_birth,
                                          flp_length_of(interval * (double)worker->births))
                              : play->now;
    const double stretch =
        interval * flp_script_rate(play->script, op->subject) / (double)FLP_SECOND;
    const double since = fmax(0, (double)(op->ns - source->first_scheduled) - op->lag_ns);
    return op->ns ? FLP_MAX(1, source->first_scheduled + flp_length_of(since * stretch) +
                                   (int64_t)op->lag_ns)
                  : 0;
}

static bool give_birth(struct flp_play *play, struct flp_worker *worker, const struct flp_op *op)
{
    const int64_t gate = gate_of(play, worker, op);
    if (gate > play->now && play->now < FLP_TIME_LIMIT - 1)
        return keep_time(play, worker, gate, FLP_WAIT_CLOCK); /* and comes back to this op */
    worker->op++;
    worker->first_birth = worker->births++ ? worker->first_birth : play->now;
    worker->beat = gate ? gate - (int64_t)op->lag_ns : FLP_UNKNOWN;
    struct flp_event *born =
        flp_play_emit(play, worker, FLP_EVENT_BORN, op->subject, ++play->last_item);
    born->detail = gate != 0;
    born->value = gate ? (uint64_t)(play->now - worker->beat) : 0;
    remember(play, worker, 0, (struct flp_token){ .id = play->last_item, .beat = worker->beat });
    return true;
}

static void inherit(struct flp_play *play, struct flp_worker *worker, struct flp_token *child,
                    const struct flp_token *parent, const struct flp_op *how)
{
    struct flp_event *event = flp_play_emit(play, worker, how->detail, 0, child->id);
    event->detail = (uint32_t)how->ns;
    event->value = parent ? parent->id : 0;
    if (parent) {
        child->beat = FLP_MAX(child->beat, parent->beat);
        child->ready = FLP_MAX(child->ready, parent->ready);
    }
}

static void derive(struct flp_play *play, struct flp_worker *worker, const struct flp_op *op)
{
    struct flp_token fresh = { .beat = FLP_UNKNOWN };
    struct flp_token *child = op->item == FLP_NEW_REF ? &fresh : token_at(worker, op->item);
    fresh.id = child == &fresh ? ++play->last_item : 0;
    if (child)
        inherit(play, worker, child, token_at(worker, op->parent), op);
    if (child == &fresh)
        remember(play, worker, 0, fresh);
}

/* A join takes an item from each copy of a source, and they go on as one. */
static struct flp_token take_from_copies(struct flp_play *play, struct flp_worker *worker,
                                         struct flp_queue *queue)
{
    struct flp_token bundle = { .id = ++play->last_item, .beat = FLP_UNKNOWN };
    for (uint32_t i = 0; i < queue->feeders && queue->count; i++) {
        struct flp_token token = flp_queue_claim(queue).token;
        flp_play_make_room(play, queue);
        inherit(play, worker, &bundle, &token, &(struct flp_op){ .detail = FLP_EVENT_JOINED });
        release(play, worker, &token);
    }
    return bundle;
}

static void receive(struct flp_play *play, struct flp_worker *worker, uint32_t lane,
                    struct flp_token token)
{
    worker->beat = token.beat;
    worker->has_taken |= token.id != 0;
    remember(play, worker, lane, token);
}

static bool take(struct flp_play *play, struct flp_worker *worker, const struct flp_op *op)
{
    const struct flp_actor *actor = worker->actor;
    struct flp_queue *queue =
        actor->stateless ? worker->claimed_from : flp_play_lane(play, worker, op->subject);
    if (actor->stateless) {
        worker->op++;
        receive(play, worker, 1, worker->parcel.token);
        flp_play_make_room(play, queue);
        return true;
    }
    const bool is_there = flp_play_peek(play, worker, queue) != NULL;
    const bool is_optional = actor->lanes.at[op->subject].patience_ns != FLP_UNKNOWN;
    if (queue->count < (actor->joins ? queue->feeders : 1) && flp_queue_may_bring_more(queue) &&
        !is_optional)
        return flp_play_starve(play, worker, queue); /* and comes back to this op */
    worker->op++;
    if (is_there && actor->joins && queue->feeders > 1) {
        receive(play, worker, op->subject, take_from_copies(play, worker, queue));
    } else if (is_there) {
        receive(play, worker, op->subject, flp_queue_claim(queue).token);
        flp_play_make_room(play, queue);
    } else if (!is_optional) {
        receive(play, worker, op->subject, (struct flp_token){ .beat = FLP_UNKNOWN });
    }
    return true;
}

static bool send(struct flp_play *play, struct flp_worker *worker, const struct flp_op *op,
                 struct flp_token *token)
{
    struct flp_queue *queue = flp_play_queue(play, worker, op->subject);
    worker->parcel = (struct flp_parcel){ *token, op, play->now };
    worker->parcel.token.is_gone = false;
    token->is_gone = true;
    if (play->script->catalog->names.at[queue->channel->stream].traits.flags & FLP_NAME_BACK_EDGE)
        flp_play_emit(play, worker, FLP_EVENT_SENT, queue->channel->stream, token->id);
    return flp_play_send(play, worker, queue);
}

static void offload(struct flp_play *play, const struct flp_op *op, struct flp_token *token)
{
    int64_t *free_at = &play->free_at[op->subject];
    const bool takes_turns = !play->script->stages.at[op->subject].offloads_overlap;
    const double ns = (double)FLP_MAX(op->ns, 0) * play->cast->stages[op->subject].slowness;
    token->ready = *free_at =
        flp_later(takes_turns ? FLP_MAX(*free_at, play->now) : play->now, flp_length_of(ns));
}

static bool needs_lock(const struct flp_play *play, const struct flp_op *op)
{
    return play->locks && flp_stage_is_exclusive(&play->script->stages.at[op->subject]);
}

/* An item that is away on a device holds up whatever needs it, but may be sent ahead. */
static bool handle(struct flp_play *play, struct flp_worker *worker, const struct flp_op *op)
{
    struct flp_token *token = token_at(worker, op->item);
    if (token && token->ready > play->now && op->kind != FLP_OP_SEND)
        return sleep_until(play, worker, token->ready); /* and comes back to this op */
    if (op->kind == FLP_OP_BEGIN && needs_lock(play, op) &&
        !flp_play_lock(play, worker, op->subject))
        return false; /* likewise */
    worker->op++;
    if (op->kind == FLP_OP_BEGIN) {
        flp_play_emit(play, worker, FLP_EVENT_BEGIN, op->subject, token ? token->id : 0)->detail =
            op->detail;
    } else if (token && op->kind == FLP_OP_SEND) {
        return send(play, worker, op, token);
    } else if (token && op->kind == FLP_OP_OFFLOAD) {
        offload(play, op, token);
    } else if (token && !token->is_gone) {
        const enum flp_event_kind kind =
            op->kind == FLP_OP_DONE ? FLP_EVENT_DONE : FLP_EVENT_DROPPED;
        flp_play_emit(play, worker, kind, op->subject, token->id)->detail = op->detail;
        token->is_gone = true;
    }
    return true;
}

static bool perform(struct flp_play *play, struct flp_worker *worker)
{
    const struct flp_op *op = worker->op;
    switch (op->kind) {
    case FLP_OP_WORK:
        return work(play, worker, worker->op++);
    case FLP_OP_DELAY:
        return delay(play, worker, worker->op++);
    case FLP_OP_PACE:
        return pace(play, worker, worker->op++);
    case FLP_OP_BORN:
        return give_birth(play, worker, op);
    case FLP_OP_TAKE:
        return take(play, worker, op);
    case FLP_OP_DERIVE:
        derive(play, worker, worker->op++);
        return true;
    case FLP_OP_END:
        flp_play_emit(play, worker, FLP_EVENT_END, 0, 0);
        if (needs_lock(play, op))
            flp_play_unlock(play, worker, op->subject);
        worker->op++;
        return true;
    case FLP_OP_NOTHING:
        worker->op++;
        return true;
    default:
        return handle(play, worker, op);
    }
}

void flp_play_act(struct flp_play *play, struct flp_worker *worker)
{
    worker->state = FLP_WORKER_BUSY;
    for (bool goes_on = true; goes_on && play->status == FLP_OK;) {
        const int64_t sleep_ns = worker->sleep_ns;
        if (worker->is_waiting)
            flp_play_emit(play, worker, FLP_EVENT_RESUME, 0, 0);
        worker->is_waiting = false;
        worker->sleep_ns = 0;
        goes_on = sleep_ns                         ? sleep_for(play, worker, sleep_ns)
                  : worker->op == worker->turn_end ? flp_play_next_turn(play, worker)
                                                   : perform(play, worker);
    }
}
