/* Bounded queues: who waits at either end, and what overflows. */
#include "analysis/whatif/play.h"

#include <stdlib.h>

static void rouse(struct flp_play *play, struct flp_worker *worker, const struct flp_queue *queue)
{
    const int64_t time = flp_later(play->now, queue->channel->wake_ns);
    worker->state = FLP_WORKER_BUSY;
    if (time < flp_agenda_time_of(&play->agenda, worker->index))
        flp_agenda_set(&play->agenda, worker->index, time);
}

static bool is_starved_of(const struct flp_worker *worker, const struct flp_queue *queue)
{
    return worker->state == FLP_WORKER_STARVED && (!worker->awaited || worker->awaited == queue);
}

/* Idle workers take it in turns. */
static void rouse_a_taker(struct flp_play *play, struct flp_queue *queue)
{
    for (size_t tried = 0; tried < queue->takers.count; tried++) {
        struct flp_worker *taker = queue->takers.at[queue->next_taker];
        queue->next_taker = queue->next_taker + 1 < queue->takers.count ? queue->next_taker + 1 : 0;
        if (is_starved_of(taker, queue)) {
            rouse(play, taker, queue);
            return;
        }
    }
}

static bool widen(struct flp_queue *queue)
{
    const size_t size = FLP_MAX(2 * queue->size, 4);
    struct flp_parcel *ring = calloc(size, sizeof *ring);
    if (!ring)
        return false;
    for (size_t i = 0; i < queue->count; i++)
        ring[i] = queue->ring[(queue->head + i) & (queue->size - 1)];
    free(queue->ring);
    queue->ring = ring;
    queue->size = size;
    queue->head = 0;
    return true;
}

static void admit(struct flp_play *play, struct flp_queue *queue, const struct flp_parcel *parcel)
{
    if (queue->count == queue->size && !widen(queue)) {
        play->status = flp_fail_memory(play->err);
        return;
    }
    queue->ring[(queue->head + queue->count++) & (queue->size - 1)] = *parcel;
    queue->occupied++;
    queue->admitted++;
    queue->peak = FLP_MAX(queue->peak, queue->occupied);
    rouse_a_taker(play, queue);
}

struct flp_parcel flp_queue_claim(struct flp_queue *queue)
{
    const struct flp_parcel parcel = queue->ring[queue->head];
    queue->head = (queue->head + 1) & (queue->size - 1);
    queue->count--;
    return parcel;
}

void flp_play_make_room(struct flp_play *play, struct flp_queue *queue)
{
    struct flp_worker *sender = flp_line_pop(&queue->blocked);
    queue->occupied--;
    if (!sender)
        return;
    admit(play, queue, &sender->parcel);
    rouse(play, sender, queue);
}

static void overflow(struct flp_play *play, const struct flp_worker *worker,
                     const struct flp_queue *queue, flp_item item)
{
    flp_play_emit(play, worker, FLP_EVENT_DROPPED, queue->channel->stream, item)->detail =
        FLP_DROP_OVERFLOW;
}

static bool block(struct flp_play *play, struct flp_worker *worker, struct flp_queue *queue)
{
    const uint32_t source = worker->actor->source;
    if (source < play->script->stages.count &&
        flp_source_is_undated(&play->script->stages.at[source]))
        play->report->held_up_source = source;
    flp_play_block(play, worker, &queue->blocked, FLP_WAIT_FULL, queue->channel->stream);
    return false;
}

bool flp_play_send(struct flp_play *play, struct flp_worker *worker, struct flp_queue *queue)
{
    if (queue->capacity && queue->occupied >= queue->capacity) {
        if (queue->channel->policy == FLP_FULL_BLOCKS)
            return block(play, worker, queue);
        if (queue->channel->policy == FLP_FULL_DROPS_NEWEST || queue->count == 0) {
            overflow(play, worker, queue, worker->parcel.token.id);
            return true;
        }
        overflow(play, worker, queue, flp_queue_claim(queue).token.id);
        queue->occupied--;
    }
    admit(play, queue, &worker->parcel);
    return true;
}

bool flp_play_starve(struct flp_play *play, struct flp_worker *worker, struct flp_queue *awaited)
{
    worker->state = FLP_WORKER_STARVED;
    worker->awaited = awaited;
    flp_play_leave_core(play, worker);
    return false;
}

/* What was still queued when the recording ended is left there again, once the sources stop. */
const struct flp_parcel *flp_play_peek(struct flp_play *play, struct flp_worker *worker,
                                       struct flp_queue *queue)
{
    while (queue->count && play->sources_left == 0 &&
           queue->ring[queue->head].sending->detail == FLP_LEFT_BEHIND) {
        flp_play_emit(play, worker, FLP_EVENT_RELEASED, 0, flp_queue_claim(queue).token.id);
        flp_play_make_room(play, queue);
    }
    return queue->count ? &queue->ring[queue->head] : NULL;
}

void flp_play_retire(struct flp_play *play, struct flp_worker *worker)
{
    worker->state = FLP_WORKER_DONE;
    play->sources_left -= worker->actor->source != 0;
    flp_play_leave_core(play, worker);
    for (size_t i = 0; i < worker->actor->outputs.count; i++) {
        struct flp_queue *queue = flp_play_queue(play, worker, worker->actor->outputs.at[i]);
        if (--queue->senders > 0)
            continue;
        for (size_t taker = 0; taker < queue->takers.count; taker++)
            if (is_starved_of(queue->takers.at[taker], queue))
                rouse(play, queue->takers.at[taker], queue);
    }
}
