#include "analysis/whatif/doubts.h"

#define NOTABLE 0.05
#define GRAVE 0.25
#define MOSTLY 0.5
/* Cores that are used less are not saturated, though threads that wake together wait for them. */
#define LEAST_SATURATING_USE 0.25
/* A stage that waited for its clock with fewer of its items does not show what that clock allows.
 */
#define MOSTLY_ON_TIME 0.8
/* With fewer on every path, a run is all start and end. */
#define FEWEST_ITEMS 20

/* Threads that hardly run may wait longer than that to wake, on an idle machine. */
double flp_waiting_for_cores(const struct flp_script *script, int64_t ready_ns, int64_t running_ns)
{
    const int64_t basis = FLP_MAX(running_ns, (script->end - script->start) / 2);
    return basis > 0 ? (double)ready_ns / (double)basis : 0;
}

static double share_of_run(const struct flp_script *script, int64_t ns)
{
    return script->end > script->start ? (double)ns / (double)(script->end - script->start) : 0;
}

static uint64_t most_items(const struct flp_outcome *figures)
{
    uint64_t most = 0;
    for (size_t i = 0; i < figures->paths.count; i++)
        most = FLP_MAX(most, figures->paths.at[i].items);
    return most;
}

static void doubt_stage(struct flp_doubts *doubts, const struct flp_script *script, uint32_t id)
{
    const struct flp_script_stage *stage = &script->stages.at[id];
    if (stage->timing_drops)
        doubts->timing_dropper = id;
    if (stage->is_offloaded)
        doubts->offloaded_stage = id;
    if (share_of_run(script, stage->starved_ns) >= NOTABLE)
        doubts->starved_stage = id;
    if (flp_source_is_undated(stage) &&
        (double)stage->scheduled_births < (1 - NOTABLE) * (double)stage->births - 1)
        doubts->undated_source = id;
}

static double share_dropped_for_timing(const struct flp_script *script)
{
    uint64_t drops = 0, births = 0;
    for (size_t id = 1; id < script->stages.count; id++) {
        drops += script->stages.at[id].timing_drops;
        births += script->stages.at[id].births;
    }
    return births ? flp_ratio(drops, births) : 0;
}

/* An event loop takes whatever comes first, but its actor keeps the recorded order. */
static void doubt_event_loop(struct flp_doubts *doubts, const struct flp_script *script,
                             const struct flp_actor *actor)
{
    uint32_t stage = 0;
    for (size_t i = 0; !actor->stateless && i < actor->ops.count; i++) {
        const struct flp_op *op = &actor->ops.at[i];
        if (op->kind == FLP_OP_OFFLOAD && script->stages.at[op->subject].offloads_overlap)
            stage = op->subject;
        if (op->kind == FLP_OP_DONE && stage)
            doubts->looping_stage = stage;
    }
}

bool flp_doubts_are_grave(const struct flp_doubts *doubts)
{
    return doubts->idle_share >= GRAVE || doubts->timing_drops >= GRAVE ||
           doubts->contention >= GRAVE || doubts->unknown_share >= GRAVE || doubts->outrun_source ||
           doubts->looping_stage;
}

void flp_doubt_script(struct flp_doubts *doubts, const struct flp_script *script,
                      const struct flp_outcome *recorded)
{
    const double contention = flp_ratio((uint64_t)script->contention_ns, (uint64_t)script->work_ns);
    const uint64_t items = most_items(recorded);
    doubts->contention = contention >= NOTABLE ? contention : 0;
    doubts->timing_drops = share_dropped_for_timing(script);
    doubts->few_items = items < FEWEST_ITEMS ? items : 0;
    doubts->untimed_calls = script->untimed_calls;
    doubts->was_saturated =
        flp_waiting_for_cores(script, script->ready_ns, script->running_ns) >= FLP_SATURATED;
    for (uint32_t id = 1; id < script->stages.count; id++)
        doubt_stage(doubts, script, id);
    for (size_t i = 0; i < script->actors.count; i++) {
        const struct flp_actor *actor = &script->actors.at[i];
        if (actor->has_uneven_batches && actor->stage)
            doubts->batching_stage = actor->stage;
        doubt_event_loop(doubts, script, actor);
    }
}

static bool is_mostly_asleep(const struct flp_script *script, uint32_t stage)
{
    const struct flp_script_stage *use = &script->stages.at[stage];
    const int64_t perhaps_on_cpu = use->work_ns - use->cpu_known_ns + use->cpu_ns;
    return (double)perhaps_on_cpu < MOSTLY * (double)use->work_ns &&
           (double)use->work_ns >= NOTABLE * (double)script->work_ns;
}

static bool gets_more_threads(const struct flp_trial *trial, uint32_t stage)
{
    for (size_t i = 0; i < trial->script->actors.count; i++)
        if (trial->cast->actors[i].workers * trial->cast->actors[i].copies > 1 &&
            flp_actor_runs(&trial->script->actors.at[i], stage))
            return true;
    return false;
}

static bool meets_its_copies(const struct flp_script *script, const struct flp_cast *cast)
{
    for (size_t i = 0; i < script->actors.count; i++) {
        const struct flp_actor *actor = &script->actors.at[i];
        for (size_t lane = 1; actor->joins && lane < actor->lanes.count; lane++)
            if (cast->channels[actor->lanes.at[lane].channel].feeders > 1)
                return true;
    }
    return false;
}

static void doubt_threads(struct flp_doubts *doubts, const struct flp_trial *trial)
{
    const struct flp_script *script = trial->script;
    const bool knows_cpu = flp_script_knows_cpu(script) && trial->cast->cores;
    for (size_t i = 0; i < trial->changes.count; i++) {
        const enum flp_change_kind kind = trial->changes.at[i].kind;
        doubts->lacks_cpu_time |=
            !knows_cpu &&
            (kind == FLP_CHANGE_CORES || kind == FLP_CHANGE_WORKERS || kind == FLP_CHANGE_COPIES);
        if (kind == FLP_CHANGE_COPIES && meets_its_copies(script, trial->cast))
            doubts->bundled_source = trial->changes.at[i].subject;
    }
    int64_t most_ns = 0;
    for (uint32_t id = 1; id < script->stages.count; id++)
        if (script->stages.at[id].work_ns > most_ns && is_mostly_asleep(script, id) &&
            gets_more_threads(trial, id)) {
            doubts->asleep_stage = id;
            most_ns = script->stages.at[id].work_ns;
        }
}

static void doubt_cores(struct flp_doubts *doubts, const struct flp_trial *trial)
{
    const struct flp_script *script = trial->script;
    const struct flp_play_report *report = trial->after.report;
    doubts->would_saturate |=
        flp_waiting_for_cores(script, report->ready_ns, report->running_ns) >= FLP_SATURATED &&
        !(trial->after.figures->cpu_cores < LEAST_SATURATING_USE * trial->cast->cores);
    doubts->has_coarse_cpu_time = (doubts->would_saturate || doubts->was_saturated) &&
                                  script->cpu_sampled_ns < script->work_ns / 2;
}

static bool has_other_work(const struct flp_trial *trial, const struct flp_actor *actor)
{
    for (const struct flp_op *op = actor->ops.at; op != actor->ops.at + actor->ops.count; op++)
        if (op->kind == FLP_OP_WORK && trial->cast->stages[op->subject].slowness != 1)
            return true;
    return false;
}

/* A GStreamer sink waits for each item's own time, but a program may wait for the next tick. */
static bool may_wait_for_ticks(const struct flp_script *script, const struct flp_actor *actor)
{
    if (!flp_catalog_is_from_api(script->catalog))
        return false;
    for (size_t i = 0; i < actor->ops.count; i++)
        if (flp_op_is_fixed_pace(&actor->ops.at[i]))
            return true;
    return false;
}

/* A source that sleeps until a time and one that sleeps for a while look alike, until its thread
 * is held up or has other work. A new rate replaces either habit. */
static void doubt_pace(struct flp_doubts *doubts, const struct flp_trial *trial,
                       const struct flp_actor *actor)
{
    const struct flp_script *script = trial->script;
    const uint32_t source = actor->source < script->stages.count ? actor->source : 0;
    if (source && trial->cast->stages[source].interval_ns > 0)
        return;
    const double idle = share_of_run(script, actor->unexplained_ns);
    if (actor->stage && idle >= NOTABLE && idle > doubts->idle_share) {
        doubts->idle_stage = actor->stage;
        doubts->idle_share = idle;
    }
    if (source && flp_source_is_undated(&script->stages.at[source]) &&
        (trial->before.report->held_up_source == source ||
         trial->after.report->held_up_source == source || has_other_work(trial, actor)))
        doubts->undated_source = source;
    if (source && !script->stages.at[source].scheduled_births &&
        may_wait_for_ticks(script, actor) && has_other_work(trial, actor))
        doubts->ticking_source = source;
    if (source && trial->before.figures->bottleneck == source &&
        !script->stages.at[source].scheduled_births && trial->cast->stages[source].slowness < 1 &&
        is_mostly_asleep(script, source))
        doubts->asleep_source = source;
}

/* At that sink, or with 0 at any. */
static bool comes_sooner(const struct flp_trial *trial, uint32_t sink)
{
    const struct flp_outcome *figures = trial->before.figures;
    for (size_t i = 0; i < figures->paths.count; i++) {
        const struct flp_path_row *before = &figures->paths.at[i];
        const struct flp_path_row *after =
            !sink || before->sink == sink ? flp_outcome_path(trial->after.figures, before) : NULL;
        if (after && (after->fps > (1 + FLP_RATE_TOLERANCE) * before->fps ||
                      (double)after->latency.p50 <
                          (1 - FLP_LATENCY_TOLERANCE) * (double)before->latency.p50))
            return true;
    }
    return false;
}

static bool keeps_time(const struct flp_script_stage *stage)
{
    return !stage->births &&
           (stage->waits_in_calls ||
            (stage->arrivals && (double)stage->clock_waits >= MOSTLY * (double)stage->arrivals));
}

static bool was_often_late(const struct flp_script_stage *stage)
{
    return (double)stage->real_clock_waits <
           MOSTLY_ON_TIME * (double)FLP_MAX(stage->arrivals, stage->clock_waits);
}

static void doubt_clocks(struct flp_doubts *doubts, const struct flp_trial *trial)
{
    const struct flp_script *script = trial->script;
    bool rate_changes =
        fabs(flp_outcome_compare(trial->after.figures, trial->before.figures).fps) > NOTABLE;
    bool gains_schedule = false; /* which the waits after it, kept at their times, do not follow */
    for (size_t i = 0; i < trial->changes.count; i++) {
        const struct flp_change *change = &trial->changes.at[i];
        rate_changes |= change->kind == FLP_CHANGE_RATE;
        gains_schedule |=
            change->kind == FLP_CHANGE_RATE && !script->stages.at[change->subject].scheduled_births;
    }
    for (uint32_t id = 1; id < script->stages.count; id++) {
        const struct flp_script_stage *stage = &script->stages.at[id];
        if (stage->rate_drops && rate_changes)
            doubts->rate_dropper = id;
        if (!keeps_time(stage))
            continue;
        if (was_often_late(stage) && comes_sooner(trial, stage->arrivals ? id : 0))
            doubts->late_stage = id;
        if (stage->real_clock_waits && gains_schedule)
            doubts->pacing_stage = id;
    }
}

/* The stretch or the recording began with items on their way, whose work held up the first. */
static void doubt_backlogs(struct flp_doubts *doubts, const struct flp_trial *trial)
{
    for (size_t i = 0; i < trial->changes.count; i++)
        if (trial->changes.at[i].kind == FLP_CHANGE_RATE ||
            trial->changes.at[i].kind == FLP_CHANGE_COPIES)
            return;
    for (size_t i = 0; i < trial->after.figures->paths.count; i++) {
        const struct flp_path_row *after = &trial->after.figures->paths.at[i];
        const struct flp_path_row *before = flp_outcome_path(trial->before.figures, after);
        const struct flp_script_stage *source = &trial->script->stages.at[after->source];
        const double most = (1 + NOTABLE) * flp_script_rate(trial->script, after->source);
        if (source->has_due_times && after->items <= source->births && after->fps > most &&
            before && before->fps <= most)
            doubts->outrun_source = after->source;
    }
}

static uint64_t overflowed(const struct flp_outcome *outcome)
{
    uint64_t items = 0;
    for (size_t i = 0; i < outcome->drops.count; i++)
        items += outcome->drops.at[i].reason == FLP_DROP_OVERFLOW ? outcome->drops.at[i].items : 0;
    return items;
}

static void doubt_filling(struct flp_doubts *doubts, const struct flp_trial *trial,
                          const struct flp_actor *actor)
{
    if (actor->filler && overflowed(trial->after.figures) != overflowed(trial->before.figures))
        doubts->filling_stage = actor->filler;
}

void flp_doubt_trial(struct flp_doubts *doubts, const struct flp_trial *trial)
{
    const struct flp_play_report *report = trial->after.report;
    doubt_threads(doubts, trial);
    doubt_cores(doubts, trial);
    doubt_clocks(doubts, trial);
    doubt_backlogs(doubts, trial);
    for (size_t i = 0; i < trial->script->actors.count; i++) {
        doubt_pace(doubts, trial, &trial->script->actors.at[i]);
        doubt_filling(doubts, trial, &trial->script->actors.at[i]);
    }
    doubts->is_stuck |= report->is_stuck;
    if (report->crowded_stage)
        doubts->crowded_stage = report->crowded_stage;
    if (report->swollen_to > doubts->swollen_to) {
        doubts->swollen_place = report->swollen_place;
        doubts->swollen_to = report->swollen_to;
    }
}
