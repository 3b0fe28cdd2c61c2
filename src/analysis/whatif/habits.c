/* What only the whole recording shows of each thread: which turns can stand in for others, whether
 * it keeps a pace, and how much of its work needed a core. */
#include "analysis/whatif/scribe.h"

#include <math.h>
#include <stdlib.h>

/* A thread that waits for the clock in fewer of its turns only lost its core inside the call. One
 * such wait, kept at its recorded time, would hold back the whole run. */
#define LEAST_PACING 0.1
/* What happens in fewer rounds is an accident. */
#define HABITUAL 0.1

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
        if (!flp_array_add(&channel->lenders, (struct flp_turn_id){ index, turn }))
            return false;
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

static bool has_no_schedule(const struct flp_script_stage *source)
{
    return !source->has_due_times &&
           (double)source->scheduled_births < LEAST_PACING * (double)source->births;
}

static void forget_stray_paces(struct flp_script *script, struct flp_actor *actor)
{
    size_t paces = 0, rounds = actor->epilogue;
    for (size_t i = 0; i < actor->ops.count; i++) {
        paces += flp_op_is_fixed_pace(&actor->ops.at[i]);
        rounds += actor->ops.at[i].kind == FLP_OP_BORN;
    }
    for (size_t i = 0; i < actor->ops.count; i++) {
        struct flp_op *op = &actor->ops.at[i];
        if (flp_op_is_fixed_pace(op) && (double)paces < LEAST_PACING * (double)rounds)
            op->kind = FLP_OP_NOTHING;
        if (op->kind == FLP_OP_BORN && has_no_schedule(&script->stages.at[op->subject]))
            op->ns = 0;
    }
}

static void study_contention(struct flp_script *script, struct flp_op *delay)
{
    if (delay->detail & FLP_DELAY_FOR_LOCK &&
        flp_stage_is_exclusive(&script->stages.at[delay->subject]))
        delay->kind = FLP_OP_NOTHING;
    else
        script->contention_ns = flp_later(script->contention_ns, delay->ns);
}

/* Drops the delays that a queue's bound or a lock accounts for, and sums those that nothing does.
 */
static void study_delays(struct flp_script *script, struct flp_actor *actor)
{
    size_t count = 0, rounds = 0;
    int64_t ns = 0;
    for (struct flp_op *op = actor->ops.at; op != actor->ops.at + actor->ops.count; op++) {
        rounds += op->kind == FLP_OP_BORN || op->kind == FLP_OP_TAKE;
        if (op->kind == FLP_OP_BORN || (op->kind == FLP_OP_WORK && rounds))
            actor->stage = actor->stage ? actor->stage : op->subject;
        if (op->kind != FLP_OP_DELAY)
            continue;
        if (op->detail & FLP_DELAY_CONTENDED) {
            study_contention(script, op);
        } else if (op->detail & FLP_DELAY_FOR_ROOM &&
                   script->channels.at[op->subject].is_bound_known) {
            op->kind = FLP_OP_NOTHING;
        } else if (rounds && op->ns >= FLP_REAL_WAIT_NS) {
            ns = flp_later(ns, op->ns);
            count++;
        }
    }
    actor->unexplained_ns = count > 1 && (double)count >= HABITUAL * (double)rounds ? ns : 0;
}

/* Batches that differ in size were cut short by a timeout or an empty queue. The last may differ
 * in any case. */
static bool has_uneven_batches(const struct flp_actor *actor)
{
    size_t size = 0, size_before = 0, batches = 0, changes = 0;
    for (const struct flp_op *op = actor->ops.at; op != actor->ops.at + actor->ops.count; op++) {
        if (op->kind != FLP_OP_DERIVE || op->parent == FLP_NO_REF || !flp_ref_lane(op->parent))
            continue;
        if (op->item == FLP_NEW_REF) {
            changes += size_before && size != size_before;
            size_before = size;
            size = 0;
            batches++;
        }
        size++;
    }
    return changes > 1 && (double)changes >= HABITUAL * (double)batches;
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
        stage->cpu_known_ns = flp_later(stage->cpu_known_ns, op->ns);
        script->cpu_known_ns = flp_later(script->cpu_known_ns, op->ns);
    }
}

bool flp_scribe_infer_habits(struct flp_scribe *scribe)
{
    struct flp_script *script = &scribe->script;
    for (size_t i = 0; i < script->channels.count; i++)
        flp_study_channel(&script->channels.at[i], &scribe->channels.at[i],
                          &script->catalog->names.at[script->channels.at[i].stream].traits);
    for (uint32_t i = 0; i < script->actors.count; i++) {
        struct flp_actor *actor = &script->actors.at[i];
        actor->turns.at[actor->turns.count - 1].first_op = (uint32_t)actor->ops.count;
        if (!actor->source && actor->lanes.count == 1)
            actor->source = scribe->actors.at[i].untraced_source;
        actor->lanes.at[0].depth = FLP_MAX(actor->lanes.at[0].depth, 1);
        if (!flp_array_reserve(&actor->ops, 1) || !insert_sends(actor, &scribe->actors.at[i]) ||
            !study_turns(script, i))
            return false;
        forget_stray_paces(script, actor);
        study_delays(script, actor);
        actor->has_uneven_batches = !actor->joins && has_uneven_batches(actor);
        study_cpu(script, actor, &scribe->actors.at[i].scheduler);
    }
    for (size_t i = 0; i < script->stages.count; i++)
        if (has_no_schedule(&script->stages.at[i]))
            script->stages.at[i].scheduled_births = 0;
    return true;
}
