/* What only the whole recording shows: the bounds of queues, which turns can
 * stand in for others, and how much of the work needed a core. */
#include "analysis/whatif/scribe.h"

#include <math.h>
#include <stdlib.h>

/* A queue is full at the least depth from which this share of the sends blocked. */
#define BLOCKED_WHEN_FULL 0.8
#define FEWEST_BLOCKED_SENDS 2
/* A thread that waits for the clock in fewer of its turns only lost its core inside the call. One
 * such wait, kept at its recorded time, would hold back the whole run. */
#define LEAST_PACING 0.1
/* Slower hand-offs were waiting for a core, which the simulation works out for itself. */
#define WAKE_PERCENTILE 40

static int by_place(const void *left, const void *right)
{
    const struct flp_insertion *a = left, *b = right;
    return a->after != b->after ? FLP_COMPARE(a->after, b->after) : FLP_COMPARE(a->order, b->order);
}

/* From the back, so that each op moves once. */
static bool insert_sends(struct flp_actor *actor, struct flp_noted_actor *notes)
{
    size_t left = notes->insertions.count, from = actor->ops.count, turn = actor->turns.count;
    if (from + left >= FLP_NO_INDEX || !flp_array_reserve(&actor->ops, from + left))
        return false;
    flp_array_sort(&notes->insertions, by_place);
    actor->ops.count += left;
    while (left > 0) {
        const size_t place = FLP_MIN((size_t)notes->insertions.at[left - 1].after + 1, from);
        memmove(actor->ops.at + place + left, actor->ops.at + place,
                (from - place) * sizeof *actor->ops.at);
        for (; turn > 1 && actor->turns.at[turn - 1].first_op >= place; turn--)
            actor->turns.at[turn - 1].first_op += (uint32_t)left;
        left--;
        actor->ops.at[place + left] = notes->insertions.at[left].op;
        from = place;
    }
    return true;
}

/* Two turns are alike if the actor then holds as many items, of the same ages. */
static uint32_t find_seam(struct flp_actor *actor)
{
    struct flp_turn *turns = actor->turns.at;
    for (size_t i = 1; i < actor->turns.count; i++) {
        turns[i].held += turns[i - 1].held;
        turns[i].held_since += turns[i - 1].held_since;
    }
    const struct flp_turn *end = &turns[actor->epilogue];
    const int64_t ages = end->held * actor->epilogue - end->held_since;
    uint32_t as_many = 0;
    /* The first turn warms up, so it comes round again only if no other will do. */
    for (uint32_t i = 2; i < actor->epilogue; i++) {
        if (turns[i].held == end->held && turns[i].held * i - turns[i].held_since == ages)
            return i;
        as_many = as_many == 0 && turns[i].held == end->held ? i : as_many;
    }
    return as_many ? as_many : 1;
}

static bool lend_turns(struct flp_script *script, uint32_t index)
{
    const struct flp_actor *actor = &script->actors.at[index];
    for (uint32_t turn = 1, at = 0; turn < actor->epilogue; turn++) {
        for (at = FLP_MAX(at, actor->turns.at[turn].first_op);
             actor->ops.at[at].kind != FLP_OP_TAKE;)
            at++;
        struct flp_channel *channel =
            &script->channels.at[actor->lanes.at[actor->ops.at[at].subject].channel];
        struct flp_turn_id *lender = flp_array_push(&channel->lenders);
        if (!lender)
            return false;
        *lender = (struct flp_turn_id){ index, turn };
    }
    return true;
}

static bool study_turns(struct flp_script *script, uint32_t index)
{
    struct flp_actor *actor = &script->actors.at[index];
    const uint32_t last = (uint32_t)actor->turns.count - 2;
    actor->epilogue = last > 0 && actor->turns.at[last].inputs == 0 ? last : last + 1;
    actor->stateless = actor->source == 0 && actor->epilogue > 1;
    for (uint32_t i = 1; i <= last; i++) {
        actor->joins |= actor->turns.at[i].inputs > 1;
        actor->stateless &= !actor->turns.at[i].looks_back && !actor->joins;
    }
    actor->seam = find_seam(actor);
    if (actor->stateless)
        script->local_depth = FLP_MAX(script->local_depth, actor->lanes.at[0].depth);
    return actor->stateless ? lend_turns(script, index) : !actor->joins || flp_study_join(actor);
}

static bool is_fixed_pace(const struct flp_op *op)
{
    return op->kind == FLP_OP_PACE && op->detail == FLP_PACE_CLOCK;
}

static bool has_no_schedule(const struct flp_script_stage *source)
{
    return !source->has_due_times &&
           (double)source->scheduled_births < LEAST_PACING * (double)source->births;
}

static void forget_stray_paces(struct flp_script *script, struct flp_actor *actor)
{
    size_t paces = 0, rounds = actor->epilogue;
    for (size_t i = 0; i < actor->ops.count; i++) {
        paces += is_fixed_pace(&actor->ops.at[i]);
        rounds += actor->ops.at[i].kind == FLP_OP_BORN;
    }
    for (size_t i = 0; i < actor->ops.count; i++) {
        struct flp_op *op = &actor->ops.at[i];
        if (is_fixed_pace(op) && (double)paces < LEAST_PACING * (double)rounds)
            op->kind = FLP_OP_NOTHING;
        if (op->kind == FLP_OP_BORN && has_no_schedule(&script->stages.at[op->subject]))
            op->ns = 0;
    }
}

/* Work with no samples around it is taken to use the CPU as its whole thread did. */
static void study_cpu(struct flp_script *script, struct flp_actor *actor,
                      const struct flp_scheduler_figures *figures)
{
    const double work = (double)(figures->work_after - figures->work_before);
    const double off_core = work - (double)figures->running_ns;
    const float share = work > 0 ? (float)fmin((double)figures->running_ns / work, 1) : -1;
    actor->preempted = off_core > 0 ? fmin((double)figures->ready_ns / off_core, 1) : 0;
    script->running_ns = flp_later(script->running_ns, figures->running_ns);
    script->ready_ns = flp_later(script->ready_ns, figures->ready_ns);
    for (struct flp_op *op = actor->ops.at; op != actor->ops.at + actor->ops.count; op++) {
        if (op->kind != FLP_OP_WORK)
            continue;
        op->cpu_share = op->cpu_share < 0 ? share : op->cpu_share;
        script->work_ns = flp_later(script->work_ns, op->ns);
        if (op->cpu_share < 0)
            continue;
        struct flp_script_stage *stage = &script->stages.at[op->subject];
        stage->cpu_ns = flp_later(stage->cpu_ns, (int64_t)((double)op->ns * op->cpu_share));
        script->cpu_known_ns = flp_later(script->cpu_known_ns, op->ns);
    }
}

/* 0 if it never blocked. */
static uint64_t depth_that_blocks(const struct flp_noted_channel *notes)
{
    uint64_t all = 0, blocked = 0, found = 0;
    for (size_t depth = notes->depths.count; depth-- > 1;) {
        const struct flp_sends_at_depth *sends = &notes->depths.at[depth];
        all += sends->all;
        blocked += sends->blocked;
        if (sends->blocked * 2 > sends->all && blocked >= FEWEST_BLOCKED_SENDS &&
            (double)blocked >= BLOCKED_WHEN_FULL * (double)all)
            found = depth;
    }
    return found;
}

static uint64_t tighter(uint64_t bound, uint64_t other)
{
    return bound && other ? FLP_MIN(bound, other) : bound + other;
}

/* 0 if the items have no schedule. */
static uint64_t items_in(const struct flp_noted_channel *notes, uint64_t ns)
{
    if (notes->first_beat == FLP_UNKNOWN || notes->last_beat <= notes->first_beat)
        return 0;
    const double interval =
        (double)(notes->last_beat - notes->first_beat) / (double)(notes->sends - 1);
    return (uint64_t)fmin(ceil((double)ns / interval - 0.01), UINT32_MAX);
}

/* A limit in bytes or in time, or one that was not declared, shows only where it was reached. */
static void study_channel(struct flp_channel *channel, const struct flp_noted_channel *notes,
                          const struct flp_traits *traits)
{
    const uint64_t seen = notes->overflow_depth ? notes->overflow_depth : depth_that_blocks(notes);
    const bool only_counts = traits->capacity && !traits->capacity_bytes && !traits->capacity_ns;
    channel->is_bound_known = only_counts || seen;
    channel->capacity =
        only_counts ? traits->capacity
                    : tighter(traits->capacity, seen ? seen : items_in(notes, traits->capacity_ns));
    channel->policy = traits->when_full;
    if (notes->overflow_depth && channel->policy == FLP_FULL_BLOCKS)
        channel->policy = notes->drops_newest ? FLP_FULL_DROPS_NEWEST : FLP_FULL_DROPS_OLDEST;
    if (notes->wakes.count)
        channel->wake_ns = (int64_t)FLP_MIN(
            flp_histogram_percentile(&notes->wakes, WAKE_PERCENTILE), (uint64_t)FLP_TIME_LIMIT);
}

bool flp_scribe_infer_habits(struct flp_scribe *scribe)
{
    struct flp_script *script = &scribe->script;
    for (uint32_t i = 0; i < script->actors.count; i++) {
        struct flp_actor *actor = &script->actors.at[i];
        actor->turns.at[actor->turns.count - 1].first_op = (uint32_t)actor->ops.count;
        actor->lanes.at[0].depth = FLP_MAX(actor->lanes.at[0].depth, 1);
        if (!flp_array_reserve(&actor->ops, 1) || !insert_sends(actor, &scribe->actors.at[i]) ||
            !study_turns(script, i))
            return false;
        forget_stray_paces(script, actor);
        study_cpu(script, actor, &scribe->actors.at[i].scheduler);
    }
    for (size_t i = 0; i < script->stages.count; i++)
        if (has_no_schedule(&script->stages.at[i]))
            script->stages.at[i].scheduled_births = 0;
    for (size_t i = 0; i < script->channels.count; i++)
        study_channel(&script->channels.at[i], &scribe->channels.at[i],
                      &script->catalog->names.at[script->channels.at[i].stream].traits);
    return true;
}
