/* Whether a join goes ahead without some of its inputs, as a live mixer does, and when. */
#include "analysis/whatif/scribe.h"

#include <stdlib.h>

/* A join goes ahead without an input if it did so this often, in number and in share. */
#define FEWEST_ABSENCES 2
#define LEAST_ABSENCE 0.02
/* A join waits on behind a late input if it did in this share of such turns, nearly to the end. */
#define NEARLY_ALWAYS 0.8
#define NEARLY_TO_THE_END 0.95
/* Of outputs beyond one a turn. */
#define LEAST_FILLING 0.1

struct attendance {
    uint32_t first, last, turns; /* that took from the lane */
    FLP_ARRAY(int64_t) waits;    /* of the turns between them that did not */
    int64_t beat;                /* of its item in the turn in hand */
    uint32_t stale,
        waited_on; /* turns in which it was far behind; those that waited all the same */
    bool is_optional;
};

static const struct flp_op *turn_begin(const struct flp_actor *actor, uint32_t turn)
{
    return actor->ops.at + actor->turns.at[turn].first_op;
}

static void take_attendance(struct flp_actor *actor, struct attendance *lanes)
{
    for (uint32_t turn = 1; turn < actor->epilogue; turn++)
        for (const struct flp_op *op = turn_begin(actor, turn); op < turn_begin(actor, turn + 1);
             op++) {
            struct attendance *lane = op->kind == FLP_OP_TAKE ? &lanes[op->subject] : NULL;
            if (!lane || lane->last == turn)
                continue;
            lane->first = lane->first ? lane->first : turn;
            lane->last = turn;
            lane->turns++;
        }
    for (size_t i = 1; i < actor->lanes.count; i++) {
        const uint32_t span = lanes[i].last - lanes[i].first + 1, absences = span - lanes[i].turns;
        lanes[i].is_optional =
            !actor->is_pooled && absences >= FEWEST_ABSENCES && absences >= LEAST_ABSENCE * span;
        actor->is_impatient |= lanes[i].is_optional;
        /* The first item of each input may come before its stream is declared. */
        actor->lanes.at[i].is_one_off =
            lanes[i].last < FLP_MIN(actor->lanes.count, actor->epilogue / 2);
        if (actor->lanes.at[i].is_one_off)
            actor->opening_turns = FLP_MAX(actor->opening_turns, lanes[i].last);
        lanes[i].turns = 0; /* from here on, the latest turn that took from it */
    }
}

/* A join counts from the last of the inputs that it cannot do without, or else from its first. */
static int64_t start_of_wait(const struct flp_actor *actor, uint32_t turn, struct attendance *lanes)
{
    int64_t last_needed = FLP_UNKNOWN, first = actor->turns.at[turn].fired;
    for (const struct flp_op *op = turn_begin(actor, turn); op < turn_begin(actor, turn + 1);
         op++) {
        if (op->kind != FLP_OP_TAKE || lanes[op->subject].turns == turn)
            continue;
        lanes[op->subject].turns = turn;
        lanes[op->subject].beat = op->ns;
        first = FLP_MIN(first, op->ns);
        if (!lanes[op->subject].is_optional)
            last_needed = FLP_MAX(last_needed, op->ns);
    }
    return last_needed == FLP_UNKNOWN ? first : last_needed;
}

static bool time_patience(struct flp_actor *actor, struct attendance *lanes)
{
    for (uint32_t turn = 1; turn < actor->epilogue; turn++) {
        const int64_t waited = actor->turns.at[turn].fired - start_of_wait(actor, turn, lanes);
        for (struct attendance *lane = lanes; lane < lanes + actor->lanes.count; lane++) {
            if (!lane->is_optional || lane->turns == turn || turn < lane->first ||
                turn > lane->last)
                continue;
            int64_t *slot = flp_array_push(&lane->waits);
            if (!slot)
                return false;
            *slot = FLP_MAX(waited, 0);
        }
    }
    for (size_t i = 1; i < actor->lanes.count; i++) {
        flp_array_sort(&lanes[i].waits, flp_compare_ns);
        if (lanes[i].waits.count)
            actor->lanes.at[i].patience_ns = lanes[i].waits.at[lanes[i].waits.count / 2];
    }
    return true;
}

/* A mixer that is given a frame from long ago keeps waiting for the one that is due. */
static void judge_staleness(struct flp_actor *actor, struct attendance *lanes)
{
    const struct flp_turn *turns = actor->turns.at;
    const int64_t interval = (turns[actor->epilogue - 1].fired - turns[1].fired) / actor->epilogue;
    for (size_t i = 1; i < actor->lanes.count; i++)
        lanes[i].turns = 0;
    for (uint32_t turn = 1; turn < actor->epilogue; turn++) {
        const int64_t from = start_of_wait(actor, turn, lanes);
        for (size_t i = 1; i < actor->lanes.count; i++) {
            if (!lanes[i].is_optional || lanes[i].turns != turn || from - lanes[i].beat <= interval)
                continue;
            lanes[i].stale++;
            lanes[i].waited_on += (double)(turns[turn].fired - from) >=
                                  NEARLY_TO_THE_END * (double)actor->lanes.at[i].patience_ns;
        }
    }
    for (size_t i = 1; i < actor->lanes.count; i++)
        if (lanes[i].stale && actor->lanes.at[i].patience_ns != FLP_UNKNOWN &&
            lanes[i].waited_on >= NEARLY_ALWAYS * lanes[i].stale)
            actor->lanes.at[i].stale_ns = interval;
}

/* A turn from the middle of the run stands for those that take from the same lanes. */
static bool index_turns(struct flp_actor *actor)
{
    for (uint32_t turn = 1; turn < actor->epilogue; turn++) {
        struct flp_map_entry *entry =
            flp_map_insert(&actor->turn_by_lanes, actor->turns.at[turn].lanes | 1);
        if (!entry)
            return false;
        if (entry->index == 0 || turn <= actor->epilogue / 2)
            entry->index = turn;
        if (actor->fullest_turn <= actor->opening_turns ||
            actor->turns.at[turn].inputs > actor->turns.at[actor->fullest_turn].inputs)
            actor->fullest_turn = turn;
    }
    return true;
}

static uint32_t find_filler(const struct flp_actor *actor)
{
    size_t outputs = 0;
    uint32_t at_work = 0, maker = 0;
    for (const struct flp_op *op = actor->ops.at; op != actor->ops.at + actor->ops.count; op++) {
        at_work = op->kind == FLP_OP_WORK ? op->subject : at_work;
        if (op->kind == FLP_OP_DERIVE && op->item == FLP_NEW_REF && op->parent != FLP_NO_REF &&
            flp_ref_lane(op->parent)) {
            maker = at_work;
            outputs++;
        }
    }
    return (double)outputs > (1 + LEAST_FILLING) * actor->epilogue ? maker : 0;
}

bool flp_study_join(struct flp_actor *actor)
{
    struct attendance *lanes = calloc(actor->lanes.count, sizeof *lanes);
    if (!lanes)
        return false;
    take_attendance(actor, lanes);
    actor->filler = find_filler(actor);
    /* Going round again through those would wait for ever on lanes that bring nothing more. */
    if (actor->seam <= actor->opening_turns && actor->opening_turns + 1 < actor->epilogue)
        actor->seam = actor->opening_turns + 1;
    const bool ok = !actor->is_impatient || (time_patience(actor, lanes) && index_turns(actor));
    if (ok && actor->is_impatient)
        judge_staleness(actor, lanes);
    for (size_t i = 0; i < actor->lanes.count; i++)
        free(lanes[i].waits.at);
    free(lanes);
    return ok;
}
