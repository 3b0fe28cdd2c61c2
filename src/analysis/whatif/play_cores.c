/* Shares a limited number of cores as Linux does. Each has its own queue of threads, which share it
 * evenly. A thread that wakes goes to an idle core if there is one and otherwise stays where it
 * was, and a core that falls idle takes a thread from the fullest. So of three threads on two cores
 * one has a core to itself, which sharing all cores evenly would not show. */
#include "analysis/whatif/play.h"

#include <math.h>

static void settle(struct flp_play *play, struct flp_core *core)
{
    const int64_t ns = play->now - core->settled;
    core->settled = play->now;
    if (core->count == 0 || ns == 0)
        return;
    play->report->running_ns = flp_later(play->report->running_ns, ns);
    for (struct flp_worker *worker = core->first; worker; worker = worker->next_on_core) {
        worker->cpu_left -= (double)ns / core->count;
        play->report->ready_ns = flp_later(play->report->ready_ns, worker == core->first ? 0 : ns);
    }
}

static struct flp_worker *nearest_done(const struct flp_core *core)
{
    struct flp_worker *nearest = core->first;
    for (struct flp_worker *worker = nearest; worker; worker = worker->next_on_core)
        nearest = worker->cpu_left < nearest->cpu_left ? worker : nearest;
    return nearest;
}

static void plan(struct flp_play *play, uint32_t index)
{
    const struct flp_core *core = &play->cores.at[index];
    const uint32_t party = (uint32_t)play->workers.count + index;
    if (core->count == 0) {
        flp_agenda_cancel(&play->agenda, party);
        return;
    }
    const double ns =
        fmin(fmax(nearest_done(core)->cpu_left, 0) * core->count, (double)FLP_TIME_LIMIT);
    flp_agenda_set(&play->agenda, party, flp_later(play->now, (int64_t)(ns + 0.5)));
}

static void join(struct flp_play *play, struct flp_worker *worker, uint32_t index)
{
    struct flp_core *core = &play->cores.at[index];
    settle(play, core);
    worker->next_on_core = core->first;
    worker->core = index;
    worker->is_on_core = true;
    core->first = worker;
    core->count++;
}

static void part(struct flp_play *play, struct flp_worker *worker)
{
    struct flp_core *core = &play->cores.at[worker->core];
    settle(play, core);
    struct flp_worker **link = &core->first;
    while (*link != worker)
        link = &(*link)->next_on_core;
    *link = worker->next_on_core;
    core->count--;
    worker->is_on_core = false;
}

/* Its own, unless another is idle or has two threads fewer. */
static uint32_t core_to_wake_on(const struct flp_play *play, const struct flp_worker *worker)
{
    uint32_t emptiest = worker->core;
    for (uint32_t i = 0; i < play->cores.count && play->cores.at[emptiest].count > 0; i++)
        emptiest = play->cores.at[i].count < play->cores.at[emptiest].count ? i : emptiest;
    const uint32_t least = play->cores.at[emptiest].count;
    return least == 0 || play->cores.at[worker->core].count >= least + 2 ? emptiest : worker->core;
}

bool flp_play_compute(struct flp_play *play, struct flp_worker *worker, int64_t ns)
{
    if (!worker->is_on_core)
        join(play, worker, core_to_wake_on(play, worker));
    struct flp_core *core = &play->cores.at[worker->core];
    settle(play, core);
    if (core->count == 1 && flp_later(play->now, ns) < flp_agenda_next_time(&play->agenda)) {
        play->now = flp_later(play->now, ns); /* nothing can come between */
        worker->cpu_left = (double)ns;
        return true;
    }
    worker->cpu_left = (double)ns;
    plan(play, worker->core);
    return false;
}

void flp_play_leave_core(struct flp_play *play, struct flp_worker *worker)
{
    if (!worker->is_on_core)
        return;
    const uint32_t own = worker->core;
    part(play, worker);
    uint32_t fullest = own;
    for (uint32_t i = 0; i < play->cores.count && play->cores.at[own].count == 0; i++)
        fullest = play->cores.at[i].count > play->cores.at[fullest].count ? i : fullest;
    if (fullest != own && play->cores.at[fullest].count > 1) {
        struct flp_worker *moved = play->cores.at[fullest].first;
        part(play, moved);
        join(play, moved, own);
        plan(play, fullest);
    }
    plan(play, own);
}

struct flp_worker *flp_play_core_due(struct flp_play *play, uint32_t core)
{
    settle(play, &play->cores.at[core]);
    return nearest_done(&play->cores.at[core]);
}
