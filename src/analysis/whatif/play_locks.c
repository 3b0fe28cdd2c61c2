/* Stages that run under a lock: one worker at a time, in the order in which they came. */
#include "analysis/whatif/play.h"

bool flp_play_lock(struct flp_play *play, struct flp_worker *worker, uint32_t stage)
{
    struct flp_lock *lock = &play->locks[stage];
    if (lock->holder && lock->holder != worker) {
        lock->waits++;
        flp_play_block(play, worker, &lock->waiting, FLP_WAIT_LOCK, stage);
        return false;
    }
    lock->holder = worker;
    lock->calls++;
    worker->locks += lock->depth++ == 0;
    return true;
}

static void hand_on(struct flp_play *play, struct flp_lock *lock)
{
    lock->holder->locks--;
    lock->depth = 0;
    lock->holder = flp_line_pop(&lock->waiting);
    if (lock->holder)
        flp_agenda_set(&play->agenda, lock->holder->index, play->now);
}

void flp_play_unlock(struct flp_play *play, const struct flp_worker *worker, uint32_t stage)
{
    struct flp_lock *lock = &play->locks[stage];
    if (lock->holder == worker && --lock->depth == 0)
        hand_on(play, lock);
}

void flp_play_unlock_all(struct flp_play *play, const struct flp_worker *worker)
{
    for (size_t stage = 0; worker->locks && stage < play->script->stages.count; stage++)
        if (play->locks[stage].holder == worker)
            hand_on(play, &play->locks[stage]);
}
