/* Which turn a worker plays next. */
#include "analysis/whatif/play.h"

static bool begin_turn(struct flp_worker *worker, const struct flp_actor *author, uint32_t turn)
{
    worker->turns++;
    worker->op = author->ops.at + author->turns.at[turn].first_op;
    worker->turn_end = author->ops.at + author->turns.at[turn + 1].first_op;
    return true;
}

static bool wind_up(struct flp_play *play, struct flp_worker *worker)
{
    const struct flp_actor *actor = worker->actor;
    const bool has_epilogue = actor->epilogue + 1 < actor->turns.count;
    if (worker->turn == FLP_NO_INDEX || !has_epilogue) {
        flp_play_retire(play, worker);
        return false;
    }
    worker->turn = FLP_NO_INDEX;
    return begin_turn(worker, actor, actor->epilogue);
}

/* The lane whose next item was sent first, or NULL. Sets whether any may yet bring one. */
static struct flp_queue *first_in_line(struct flp_play *play, struct flp_worker *worker,
                                       bool *is_open)
{
    struct flp_queue *first = NULL;
    *is_open = false;
    for (size_t lane = 1; lane < worker->actor->lanes.count; lane++) {
        struct flp_queue *queue = flp_play_lane(play, worker, lane);
        const struct flp_parcel *parcel = flp_play_peek(play, worker, queue);
        *is_open |= queue->senders > 0;
        if (parcel && (!first || parcel->sent < first->ring[first->head].sent))
            first = queue;
    }
    return first;
}

/* An item plays the turn that it had in the recording, or else borrows another's. */
static bool play_own_turn(struct flp_play *play, struct flp_worker *worker, struct flp_queue *queue)
{
    const struct flp_actor *actors = play->script->actors.at;
    worker->parcel = flp_queue_claim(queue);
    worker->claimed_from = queue;
    const struct flp_op *sending = worker->parcel.sending;
    if (sending->detail == FLP_TAKEN && actors[sending->ns].stateless)
        return begin_turn(worker, &actors[sending->ns], sending->turn);
    /* The first turn warms up, so it is lent only if there is no other. */
    const size_t count = queue->channel->lenders.count;
    if (count == 0) { /* its sender's turns were all of another kind */
        flp_play_make_room(play, queue);
        worker->claimed_from = NULL;
        return true;
    }
    const struct flp_turn_id lender =
        queue->channel->lenders.at[count > 1 ? 1 + queue->next_lender++ % (count - 1) : 0];
    return begin_turn(worker, &actors[lender.actor], lender.turn);
}

static bool lacks(struct flp_play *play, struct flp_worker *worker, struct flp_queue *queue)
{
    flp_play_peek(play, worker, queue);
    return queue->count < queue->feeders && flp_queue_may_bring_more(queue);
}

static bool gather(struct flp_play *play, struct flp_worker *worker, uint32_t turn)
{
    const struct flp_actor *actor = worker->actor;
    for (uint32_t at = actor->turns.at[turn].first_op; at < actor->turns.at[turn + 1].first_op;
         at++) {
        const struct flp_op *op = &actor->ops.at[at];
        struct flp_queue *queue =
            op->kind == FLP_OP_TAKE ? flp_play_lane(play, worker, op->subject) : NULL;
        if (queue && actor->joins && lacks(play, worker, queue))
            return flp_play_starve(play, worker, queue);
    }
    return true;
}

static int64_t beat_of(const struct flp_parcel *parcel)
{
    return parcel->token.beat == FLP_UNKNOWN ? parcel->sent : parcel->token.beat;
}

static const struct flp_parcel *head_of(const struct flp_queue *queue)
{
    return queue->count ? &queue->ring[queue->head] : NULL;
}

/* As in start_of_wait() for the recording. */
static int64_t start_of_gathering(const struct flp_play *play, const struct flp_worker *worker)
{
    int64_t last_needed = FLP_UNKNOWN, first = play->now;
    for (uint32_t lane = 1; lane < worker->actor->lanes.count; lane++) {
        const struct flp_parcel *head = head_of(flp_play_lane(play, worker, lane));
        first = head ? FLP_MIN(first, beat_of(head)) : first;
        if (head && worker->actor->lanes.at[lane].patience_ns == FLP_UNKNOWN)
            last_needed = FLP_MAX(last_needed, beat_of(head));
    }
    return FLP_MAX(0, last_needed == FLP_UNKNOWN ? first : last_needed);
}

/* Waits for the inputs that it cannot do without, and for each of the others as long as it did in
 * the recording. Then sets `*turn` to one that takes just what has come. */
static bool gather_impatiently(struct flp_play *play, struct flp_worker *worker, uint32_t *turn)
{
    const struct flp_actor *actor = worker->actor;
    if (*turn <= actor->opening_turns)
        return true; /* no other turn can stand in for it */
    const int64_t from = start_of_gathering(play, worker);
    int64_t deadline = 0;
    uint64_t lanes = 0;
    for (uint32_t i = 1; i < actor->lanes.count; i++) {
        const struct flp_input_lane *lane = &actor->lanes.at[i];
        struct flp_queue *queue = flp_play_lane(play, worker, i);
        const bool is_lacking = lacks(play, worker, queue) && !lane->is_one_off;
        if (is_lacking && lane->patience_ns == FLP_UNKNOWN)
            return flp_play_starve(play, worker, queue);
        if (is_lacking ||
            (queue->count && lane->stale_ns > 0 && from - beat_of(head_of(queue)) > lane->stale_ns))
            deadline = FLP_MAX(deadline, flp_later(from, lane->patience_ns));
        lanes += queue->count ? flp_lane_mark(i) : 0;
    }
    if (deadline > play->now) {
        flp_agenda_set(&play->agenda, worker->index, deadline);
        return flp_play_starve(play, worker, NULL);
    }
    const struct flp_map_entry *alike = flp_map_find(&actor->turn_by_lanes, lanes | 1);
    if (actor->turns.at[*turn].lanes != lanes)
        *turn = alike ? (uint32_t)alike->index : actor->fullest_turn;
    return true;
}

/* A worker with a memory plays its turns in order, and goes round again if there is more input. */
static bool play_next_turn(struct flp_play *play, struct flp_worker *worker)
{
    const struct flp_actor *actor = worker->actor;
    const bool goes_round = worker->turn + 1 == actor->epilogue;
    if (goes_round && (actor->source || !worker->has_taken))
        return wind_up(play, worker);
    const uint32_t next = goes_round ? actor->seam : worker->turn + 1;
    uint32_t played = next;
    if (actor->is_impatient && !actor->source
            ? !gather_impatiently(play, worker, &played)
            : actor->turns.at[next].gathers && !gather(play, worker, next))
        return false;
    worker->turn = next;
    worker->has_taken &= !goes_round;
    return begin_turn(worker, actor, played);
}

bool flp_play_next_turn(struct flp_play *play, struct flp_worker *worker)
{
    const struct flp_actor *actor = worker->actor;
    flp_play_unlock_all(play, worker);
    if (actor->stateless)
        flp_play_let_go(play, worker);
    play->report->is_stuck |= worker->turns > play->most_turns;
    if (worker->turn == FLP_NO_INDEX || worker->turns > play->most_turns)
        return wind_up(play, worker);
    if (actor->source)
        return play_next_turn(play, worker);
    bool is_open;
    struct flp_queue *queue = first_in_line(play, worker, &is_open);
    if (!queue)
        return is_open ? flp_play_starve(play, worker, NULL) : wind_up(play, worker);
    return actor->stateless ? play_own_turn(play, worker, queue) : play_next_turn(play, worker);
}
