#include "analysis/why/cpu.h"

/* A figure for a stretch, or for a whole thread, is a stage's if the stage did this much of the
 * work. */
#define NEARLY_ALL 0.9

struct stretch {
    uint32_t stage; /* the one at its middle */
    uint64_t stage_ns, other_ns;
};

static struct stretch survey(const struct flp_cpu *cpu, uint32_t track, int64_t time, int64_t end)
{
    const struct flp_activity *now = &cpu->usage->tracks.at[track].activity;
    struct stretch stretch = {
        .stage = flp_timelines_at(cpu->timelines, track, time + (end - time) / 2, now).stage
    };
    while (time < end) {
        const struct flp_moment moment = flp_timelines_at(cpu->timelines, track, time, now);
        const uint64_t ns = (uint64_t)(FLP_MIN(moment.end, end) - time);
        if (moment.doing == FLP_WORKING && moment.stage == stretch.stage)
            stretch.stage_ns += ns;
        else if (moment.doing != FLP_WAITING) /* a wait uses no CPU, but unmarked code may */
            stretch.other_ns += ns;
        time += (int64_t)ns;
    }
    return stretch;
}

static bool add_share(struct flp_cpu *cpu, struct flp_cpu_share more)
{
    struct flp_cpu_share *share = flp_keyed_get(&cpu->shares, flp_map_pair(more.track, more.stage));
    if (share)
        *share = (struct flp_cpu_share){ more.track, more.stage, share->self_ns + more.self_ns,
                                         share->cpu_ns + FLP_MIN(more.cpu_ns, more.self_ns) };
    return share != NULL;
}

static bool settle(struct flp_cpu *cpu, uint32_t track, const struct flp_cpu_sample samples[2])
{
    if (samples[0].time < cpu->timelines->known_from || samples[1].time <= samples[0].time ||
        samples[1].cpu_ns < samples[0].cpu_ns)
        return true;
    const struct stretch stretch = survey(cpu, track, samples[0].time, samples[1].time);
    if (!(flp_ratio(stretch.stage_ns, stretch.stage_ns + stretch.other_ns) >= NEARLY_ALL))
        return true;
    return add_share(cpu, (struct flp_cpu_share){ track, stretch.stage, stretch.stage_ns,
                                                  samples[1].cpu_ns - samples[0].cpu_ns });
}

static bool settle_until(struct flp_cpu *cpu, uint32_t track, struct flp_cpu_track *state,
                         int64_t time)
{
    while (state->pending_count > 1 && state->pending[1].time <= time) {
        if (!settle(cpu, track, state->pending))
            return false;
        memmove(state->pending, state->pending + 1,
                --state->pending_count * sizeof *state->pending);
    }
    return true;
}

bool flp_cpu_take(struct flp_cpu *cpu, const struct flp_event *event)
{
    struct flp_cpu_track *state = flp_keyed_get(&cpu->tracks, flp_map_pair(0, event->track));
    if (!state)
        return false;
    if (event->kind == FLP_EVENT_SCHEDULED) {
        if (state->scheduled_at && event->time > state->scheduled_at) {
            state->scheduled_ns += (uint64_t)(event->time - state->scheduled_at);
            state->running_ns += (uint64_t)event->detail * FLP_US;
            state->ready_ns = flp_add_saturating(state->ready_ns, event->value);
        }
        state->scheduled_at = event->time;
        return true;
    }
    state->has_samples = true;
    if (!settle_until(cpu, event->track, state,
                      cpu->usage->tracks.at[event->track].activity.cursor))
        return false;
    state->pending_count -= state->pending_count == FLP_CPU_PENDING;
    state->pending[state->pending_count++] = (struct flp_cpu_sample){ event->time, event->value };
    return true;
}

/* Without samples around its spans, a thread that does little but one stage still tells of it. */
static bool estimate_from_thread(struct flp_cpu *cpu, const struct flp_thread_row *thread,
                                 const struct flp_cpu_track *state)
{
    if (state->has_samples || !state->scheduled_ns ||
        !(flp_ratio(thread->top_stage_ns, thread->ns[FLP_USE_BUSY]) >= NEARLY_ALL))
        return true;
    const double running_ns =
        flp_ratio(state->running_ns, state->scheduled_ns) * (double)thread->active_ns;
    return add_share(
        cpu, (struct flp_cpu_share){ thread->track, thread->top_stage, thread->top_stage_ns,
                                     (uint64_t)fmin(running_ns, (double)thread->top_stage_ns) });
}

static struct flp_cpu_track *state_of(const struct flp_cpu *cpu, uint32_t track)
{
    return flp_keyed_find(&cpu->tracks, flp_map_pair(0, track));
}

/* The scheduler counts waits for a core by thread. They are shared among its stages as its CPU
 * time is. The row holds nanoseconds until flp_cpu_finish() divides them. */
static void add_to_row(const struct flp_cpu *cpu, const struct flp_cpu_share *share,
                       struct flp_cpu_row *row)
{
    const struct flp_cpu_track *state = state_of(cpu, share->track);
    const double off_core = (double)(share->self_ns - share->cpu_ns);
    const double ready = (double)share->cpu_ns * flp_ratio(state->ready_ns, state->running_ns);
    row->stage = share->stage;
    row->running += (double)share->cpu_ns;
    row->ready += isnan(ready) ? ready : fmin(ready, off_core);
    row->sleeping += off_core;
}

static int by_stage(const void *left, const void *right)
{
    return FLP_COMPARE(((const struct flp_cpu_share *)left)->stage,
                       ((const struct flp_cpu_share *)right)->stage);
}

bool flp_cpu_finish(struct flp_cpu *cpu, struct flp_why *why)
{
    for (size_t i = 0; i < why->summary.threads.count; i++) {
        const struct flp_thread_row *thread = &why->summary.threads.at[i];
        struct flp_cpu_track *state = state_of(cpu, thread->track);
        if (state && !(settle_until(cpu, thread->track, state, INT64_MAX) &&
                       estimate_from_thread(cpu, thread, state)))
            return false;
    }
    flp_array_sort(&cpu->shares, by_stage);
    for (size_t i = 0; i < cpu->shares.count; i++) {
        const bool is_new = i == 0 || cpu->shares.at[i].stage != cpu->shares.at[i - 1].stage;
        const size_t rows = why->cpu.count;
        if (is_new && !flp_array_cover(&why->cpu, rows))
            return false;
        add_to_row(cpu, &cpu->shares.at[i], &why->cpu.at[why->cpu.count - 1]);
    }
    for (size_t i = 0; i < why->cpu.count; i++) {
        struct flp_cpu_row *row = &why->cpu.at[i];
        const double all = row->running + row->sleeping;
        *row = (struct flp_cpu_row){ row->stage, row->running / all, row->ready / all,
                                     (row->sleeping - row->ready) / all, all };
    }
    return true;
}

void flp_cpu_free(struct flp_cpu *cpu)
{
    flp_keyed_free(&cpu->tracks);
    flp_keyed_free(&cpu->shares);
}
