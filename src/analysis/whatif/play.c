#include "analysis/whatif/play.h"

#include <stdlib.h>

/* A queue with no known bound may grow by this much, and by half, before that is in doubt. */
#define SWELLING_ALLOWED 2

uint32_t flp_play_tracks(const struct flp_script *script, const struct flp_cast *cast)
{
    uint32_t tracks = 1;
    for (size_t i = 0; i < script->actors.count; i++)
        tracks += cast->actors[i].workers * cast->actors[i].copies;
    return tracks;
}

void flp_play_flush(struct flp_play *play)
{
    if (play->status == FLP_OK && play->batched)
        play->status = flp_consume(play->out, play->batch, play->batched, play->err);
    play->batched = 0;
}

static bool set_out_queues(struct flp_play *play)
{
    for (size_t i = 0; i < play->script->channels.count; i++) {
        const struct flp_cast_channel *cast = &play->cast->channels[i];
        play->first_queue[i] = (uint32_t)play->queues.count;
        if (!flp_array_reserve(&play->queues, play->queues.count + cast->copies))
            return false;
        for (uint32_t copy = 0; copy < cast->copies; copy++)
            play->queues.at[play->queues.count++] =
                (struct flp_queue){ .channel = &play->script->channels.at[i],
                                    .capacity = FLP_MIN(cast->capacity, UINT32_MAX) * cast->feeders,
                                    .feeders = cast->feeders };
    }
    return true;
}

/* A stateless worker may play any other's turns, and needs a history only for the one input. */
static bool give_histories(const struct flp_play *play, struct flp_worker *worker)
{
    const struct flp_actor *actor = worker->actor;
    worker->lanes = calloc(actor->lanes.count, sizeof *worker->lanes);
    for (size_t i = 0; worker->lanes && i < actor->lanes.count; i++) {
        const uint32_t depth =
            actor->stateless && i == 0 ? play->script->local_depth : actor->lanes.at[i].depth;
        struct flp_token_ring *history = &worker->lanes[i];
        while (history->mask + 1 < depth)
            history->mask = 2 * history->mask + 1;
        history->at = calloc((size_t)history->mask + 1, sizeof *history->at);
        if (!history->at)
            return false;
    }
    return worker->lanes != NULL;
}

static bool hire(struct flp_play *play, const struct flp_actor *actor, uint32_t copy)
{
    const uint32_t index = (uint32_t)play->workers.count++;
    struct flp_worker *worker = &play->workers.at[index];
    *worker =
        (struct flp_worker){ .actor = actor,
                             .op = actor->ops.at,
                             .turn_end = actor->ops.at + actor->turns.at[1].first_op,
                             .index = index,
                             .copy = copy,
                             .beat = FLP_UNKNOWN,
                             .core = play->cores.count ? index % (uint32_t)play->cores.count : 0 };
    for (size_t i = 1; i < actor->lanes.count; i++) {
        if (!flp_array_add(&flp_play_lane(play, worker, i)->takers, worker))
            return false;
    }
    for (size_t i = 0; i < actor->outputs.count; i++)
        flp_play_queue(play, worker, actor->outputs.at[i])->senders++;
    play->sources_left += actor->source != 0;
    flp_agenda_set(&play->agenda, index, actor->start);
    return give_histories(play, worker);
}

static bool set_out_locks(struct flp_play *play)
{
    for (size_t i = 0; i < play->script->stages.count; i++)
        if (flp_stage_is_exclusive(&play->script->stages.at[i]))
            return (play->locks = calloc(play->script->stages.count, sizeof *play->locks)) != NULL;
    return true;
}

static bool set_up(struct flp_play *play)
{
    const struct flp_script *script = play->script;
    const uint32_t workers = flp_play_tracks(script, play->cast) - 1, cores = play->cast->cores;
    play->first_queue = calloc(script->channels.count + 1, sizeof *play->first_queue);
    play->free_at = calloc(script->stages.count, sizeof *play->free_at);
    if (!play->first_queue || !play->free_at ||
        !flp_agenda_init(&play->agenda, workers + cores + 1) ||
        !flp_array_reserve(&play->workers, workers) || !set_out_queues(play) ||
        !set_out_locks(play) ||
        (cores > 0 && cores < workers && !flp_array_cover(&play->cores, cores - 1)))
        return false;
    for (size_t i = 0; i < script->actors.count; i++) {
        const struct flp_cast_actor *cast = &play->cast->actors[i];
        play->most_turns += 2 * script->actors.at[i].ops.count * cast->copies;
        for (uint32_t n = 0; n < cast->workers * cast->copies; n++)
            if (!hire(play, &script->actors.at[i], n / cast->workers))
                return false;
    }
    return true;
}

static void run(struct flp_play *play)
{
    while (play->status == FLP_OK && play->agenda.count) {
        const struct flp_appointment next = play->agenda.heap[1];
        flp_agenda_cancel(&play->agenda, next.party);
        play->now = FLP_MAX(play->now, next.time);
        struct flp_worker *worker =
            next.party < play->workers.count
                ? &play->workers.at[next.party]
                : flp_play_core_due(play, next.party - (uint32_t)play->workers.count);
        if (worker)
            flp_play_act(play, worker);
    }
    flp_play_flush(play);
}

static void write_report(const struct flp_play *play, struct flp_play_report *report)
{
    report->is_stuck |= play->sources_left > 0;
    for (uint32_t stage = 0; play->locks && stage < play->script->stages.count; stage++) {
        const struct flp_lock *lock = &play->locks[stage];
        report->is_stuck |= lock->holder != NULL;
        report->crowded_stage = lock->waits > lock->calls / 2 ? stage : report->crowded_stage;
    }
    for (size_t i = 0; i < play->queues.count; i++) {
        const struct flp_queue *queue = &play->queues.at[i];
        const struct flp_channel *channel = queue->channel;
        const uint64_t peak = queue->peak / queue->feeders;
        const uint32_t place = channel->stream ? channel->stream : channel->taker;
        if (place && !channel->is_bound_known && peak > report->swollen_to &&
            peak > channel->peak + channel->peak / 2 + SWELLING_ALLOWED &&
            !play->cast->channels[channel - play->script->channels.at].is_changed) {
            report->swollen_place = place;
            report->swollen_to = peak;
        }
    }
}

static void clear_up(struct flp_play *play)
{
    for (size_t i = 0; i < play->workers.count; i++) {
        const struct flp_worker *worker = &play->workers.at[i];
        for (size_t lane = 0; worker->lanes && lane < worker->actor->lanes.count; lane++)
            free(worker->lanes[lane].at);
        free(worker->lanes);
    }
    for (size_t i = 0; i < play->queues.count; i++) {
        free(play->queues.at[i].ring);
        free(play->queues.at[i].takers.at);
    }
    free(play->workers.at);
    free(play->queues.at);
    free(play->cores.at);
    free(play->first_queue);
    free(play->free_at);
    free(play->locks);
    flp_agenda_free(&play->agenda);
}

enum flp_status flp_play(const struct flp_script *script, const struct flp_cast *cast,
                         bool frees_preempted, struct flp_consumer *out,
                         struct flp_play_report *report, struct flp_error *err)
{
    *report = (struct flp_play_report){ 0 };
    struct flp_play play = { .script = script,
                             .cast = cast,
                             .frees_preempted = frees_preempted,
                             .now = script->start,
                             .report = report,
                             .out = out,
                             .err = err };
    play.status =
        set_up(&play) ? flp_consume_watermark(out, script->start, err) : flp_fail_memory(err);
    run(&play);
    write_report(&play, report);
    clear_up(&play);
    return play.status;
}
