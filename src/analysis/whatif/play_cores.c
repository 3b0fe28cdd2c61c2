/* Shares a limited number of cores as Linux does. Each has its own queue of threads, which share it
 * evenly, so of three threads on two cores one has a core to itself. A thread wakes on a core that
 * it used lately, and looks further for an idle one only while the machine is not busy. A core that
 * falls idle takes a thread from the fullest; any other imbalance lasts until the next tick. */
#include "analysis/whatif/play.h"

#include <math.h>

/* The kernel's own figures, at its usual 250 ticks a second. */
#define TICK_NS (4 * FLP_MS)
#define UTILISATION_HALF_LIFE_NS (32 * FLP_MS)
#define TOO_BUSY_TO_LOOK 0.85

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

static void count_busy(struct flp_play *play, uint32_t busy_cores)
{
    const double kept =
        exp2((double)(play->utilisation_at - play->now) / (double)UTILISATION_HALF_LIFE_NS);
    play->utilisation =
        kept * play->utilisation + (1 - kept) * play->busy_cores / (double)play->cores.count;
    play->utilisation_at = play->now;
    play->busy_cores = busy_cores;
}

static void join(struct flp_play *play, struct flp_worker *worker, uint32_t index)
{
    struct flp_core *core = &play->cores.at[index];
    settle(play, core);
    worker->next_on_core = core->first;
    worker->core = index;
    worker->is_on_core = true;
    core->first = worker;
    if (core->count++ == 0)
        count_busy(play, play->busy_cores + 1);
}

static void part(struct flp_play *play, struct flp_worker *worker)
{
    struct flp_core *core = &play->cores.at[worker->core];
    settle(play, core);
    struct flp_worker **link = &core->first;
    while (*link != worker)
        link = &(*link)->next_on_core;
    *link = worker->next_on_core;
    worker->is_on_core = false;
    if (--core->count == 0)
        count_busy(play, play->busy_cores - 1);
}

static uint32_t emptiest_core(const struct flp_play *play, uint32_t emptiest)
{
    for (uint32_t i = 0; i < play->cores.count && play->cores.at[emptiest].count > 0; i++)
        emptiest = play->cores.at[i].count < play->cores.at[emptiest].count ? i : emptiest;
    return emptiest;
}

static uint32_t fullest_core(const struct flp_play *play)
{
    uint32_t fullest = 0;
    for (uint32_t i = 1; i < play->cores.count; i++)
        fullest = play->cores.at[i].count > play->cores.at[fullest].count ? i : fullest;
    return fullest;
}

static bool looks_for_idle_cores(const struct flp_play *play)
{
    const double load = play->utilisation / TOO_BUSY_TO_LOOK;
    return (double)play->cores.count * (1 - load * load) >= 1;
}

static uint32_t core_to_wake_on(const struct flp_play *play, const struct flp_worker *worker)
{
    const struct flp_core *cores = play->cores.at;
    if (cores[worker->core].count == 0)
        return worker->core;
    if (cores[worker->earlier_core].count == 0)
        return worker->earlier_core;
    const uint32_t emptiest = emptiest_core(play, worker->core);
    return cores[emptiest].count == 0 && looks_for_idle_cores(play) ? emptiest : worker->core;
}

static void await_tick(struct flp_play *play)
{
    const uint32_t party = (uint32_t)(play->workers.count + play->cores.count);
    if (flp_agenda_time_of(&play->agenda, party) == INT64_MAX)
        flp_agenda_set(&play->agenda, party,
                       flp_later(play->now, TICK_NS - (play->now - play->script->start) % TICK_NS));
}

/* Returns whether the fullest core had two threads more, and gave one up. */
static bool pull(struct flp_play *play, uint32_t core)
{
    const uint32_t fullest = fullest_core(play);
    if (play->cores.at[fullest].count < play->cores.at[core].count + 2)
        return false;
    struct flp_worker *moved = play->cores.at[fullest].first;
    part(play, moved);
    join(play, moved, core);
    plan(play, fullest);
    plan(play, core);
    return true;
}

static void wake(struct flp_play *play, struct flp_worker *worker)
{
    const uint32_t core = core_to_wake_on(play, worker);
    worker->earlier_core = worker->core;
    join(play, worker, core);
    if (play->cores.at[core].count > 1 && play->cores.count > 1)
        await_tick(play);
}

bool flp_play_compute(struct flp_play *play, struct flp_worker *worker, int64_t ns)
{
    if (!worker->is_on_core)
        wake(play, worker);
    struct flp_core *core = &play->cores.at[worker->core];
    settle(play, core);
    worker->cpu_left = (double)ns;
    if (core->count == 1 && flp_later(play->now, ns) < flp_agenda_next_time(&play->agenda)) {
        play->now = flp_later(play->now, ns); /* nothing can come between */
        return true;
    }
    plan(play, worker->core);
    return false;
}

void flp_play_leave_core(struct flp_play *play, struct flp_worker *worker)
{
    if (!worker->is_on_core)
        return;
    part(play, worker);
    plan(play, worker->core);
    if (play->cores.at[worker->core].count == 0 && play->busy_cores > 0)
        pull(play, worker->core);
    else if (play->busy_cores > 0)
        await_tick(play);
}

struct flp_worker *flp_play_core_due(struct flp_play *play, uint32_t core)
{
    if (core == play->cores.count) {
        while (pull(play, emptiest_core(play, 0)))
            continue;
        return NULL;
    }
    settle(play, &play->cores.at[core]);
    return nearest_done(&play->cores.at[core]);
}
