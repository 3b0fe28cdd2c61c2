/* Sorts an actor's time into what it would spend again, and what others made it spend. */
#include "analysis/whatif/scribe.h"

/* Deeper queues are not told apart. */
#define MAX_DEPTH_NOTED 65535
/* What keeps an item longer from an idle thread is left out, for the replay's error to show. */
#define LONGEST_HAND_OFF_NS (2 * FLP_MS)

static void write_delay(const struct flp_pen *pen, int64_t ns, uint8_t flags, uint32_t subject)
{
    if (ns > 0)
        flp_pen_write(
            pen,
            (struct flp_op){ .kind = FLP_OP_DELAY, .subject = subject, .ns = ns, .detail = flags });
}

void flp_pen_end_idling(const struct flp_pen *pen)
{
    write_delay(pen, pen->notes->idle_ns, 0, 0);
    pen->notes->idle_ns = 0;
    pen->notes->waiting_from = FLP_UNKNOWN;
}

static void write_work(const struct flp_pen *pen, uint32_t stage, int64_t ns, bool may_run)
{
    struct flp_script *script = &pen->scribe->script;
    struct flp_turn *turn = &pen->actor->turns.at[flp_pen_turn(pen)];
    flp_pen_end_idling(pen);
    turn->gathers |= turn->inputs == 0;
    script->stages.at[stage].work_ns = flp_later(script->stages.at[stage].work_ns, ns);
    pen->notes->work_ns = flp_later(pen->notes->work_ns, may_run ? ns : 0);
    flp_pen_write(
        pen, (struct flp_op){
                 .kind = FLP_OP_WORK, .subject = stage, .ns = ns, .cpu_share = may_run ? -1 : 0 });
}

static void write_pace(const struct flp_pen *pen, const struct flp_slice *slice, enum flp_pace pace)
{
    const bool follows_beat = pace == FLP_PACE_CLOCK && pen->notes->beat != FLP_UNKNOWN;
    if (slice->end - slice->start < FLP_REAL_WAIT_NS) {
        pen->notes->idle_ns += slice->end - slice->start; /* its time had come already */
        return;
    }
    pen->scribe->script.stages.at[slice->on].real_clock_waits += pace == FLP_PACE_CLOCK;
    flp_pen_end_idling(pen);
    flp_pen_write(
        pen, (struct flp_op){ .kind = FLP_OP_PACE,
                              .ns = slice->end - (follows_beat ? pen->notes->beat : 0),
                              .detail = (uint8_t)(follows_beat ? FLP_PACE_AFTER_BEAT : pace) });
}

static void wait_for_input(const struct flp_pen *pen, const struct flp_slice *slice)
{
    if (flp_pen_turn(pen) == 0) { /* it has had none, so this may be for something outside */
        write_pace(pen, slice, FLP_PACE_CLOCK);
        return;
    }
    if (pen->actor->turns.at[flp_pen_turn(pen)].inputs && pen->notes->has_output) {
        flp_pen_end_idling(pen);
        flp_pen_open_turn(pen);
    }
    if (!pen->notes->has_output)
        pen->actor->turns.at[flp_pen_turn(pen)].fired = slice->end;
    if (pen->notes->waiting_from == FLP_UNKNOWN)
        pen->notes->waiting_from = slice->start;
}

static void note_send(const struct flp_pen *pen, bool blocked)
{
    struct flp_noted_channel *channel = &pen->scribe->channels.at[pen->notes->sending];
    pen->notes->sending = FLP_NO_INDEX;
    /* Until a known item has come through, unknown ones may be taking up the room. */
    if (pen->scribe->has_broken && channel->last_take == 0)
        return;
    const size_t depth = FLP_MIN(pen->notes->found_queued, MAX_DEPTH_NOTED);
    struct flp_sends_at_depth *sends = flp_array_slot(&channel->depths, depth);
    pen->scribe->failed |= !sends;
    if (sends) {
        sends->all++;
        sends->blocked += blocked;
    }
}

/* With no bound declared and no wait marked, only a habit can show that a send blocked. */
static bool may_have_blocked(const struct flp_pen *pen, const struct flp_slice *slice,
                             int64_t room_came)
{
    return pen->scribe->script.channels.at[pen->notes->sending].capacity == 0 &&
           pen->notes->found_queued > 0 && slice->doing == FLP_IDLE &&
           room_came - slice->start >= FLP_REAL_WAIT_NS && room_came <= slice->end &&
           slice->end - room_came <= LONGEST_HAND_OFF_NS;
}

/* The time after a send is waiting for room, marked so or not, if it found the channel full and
 * an item left it meanwhile. Leaves the rest in the slice. */
static void follow_send(const struct flp_pen *pen, struct flp_slice *slice)
{
    const struct flp_channel *channel = &pen->scribe->script.channels.at[pen->notes->sending];
    const int64_t room_came = pen->scribe->channels.at[pen->notes->sending].last_take;
    const bool is_marked = slice->doing == FLP_WAITING && slice->reason == FLP_WAIT_FULL;
    const bool is_long = slice->end - slice->start >= FLP_REAL_WAIT_NS;
    const bool was_full = channel->capacity && pen->notes->found_queued >= channel->capacity &&
                          channel->policy == FLP_FULL_BLOCKS;
    if (slice->doing != FLP_WAITING && !is_long && room_came <= slice->start)
        return; /* the way to the call that may block */
    /* A mixer may tell of taking an item only after it has made room. */
    const bool blocked = (is_marked && is_long) || (was_full && room_came > slice->start &&
                                                    (is_marked || slice->doing != FLP_WAITING));
    const bool is_doubtful = may_have_blocked(pen, slice, room_came);
    if (is_doubtful)
        write_delay(pen, room_came - slice->start, FLP_DELAY_FOR_ROOM, pen->notes->sending);
    note_send(pen, blocked || is_doubtful);
    if (blocked || is_doubtful)
        slice->start = is_marked ? slice->end : FLP_MIN(room_came, slice->end);
}

static void pass_waiting(const struct flp_pen *pen, const struct flp_slice *slice)
{
    struct flp_script *script = &pen->scribe->script;
    const int64_t ns = slice->end - slice->start;
    switch (slice->reason) {
    case FLP_WAIT_EMPTY:
    case FLP_WAIT_JOIN:
        wait_for_input(pen, slice);
        break;
    case FLP_WAIT_CLOCK:
    case FLP_WAIT_PAUSED:
        write_pace(pen, slice, slice->reason == FLP_WAIT_CLOCK ? FLP_PACE_CLOCK : FLP_PACE_PAUSE);
        break;
    case FLP_WAIT_FULL: /* with room to spare: the call's own cost, or else a wait for a core */
        flp_pen_end_idling(pen);
        write_delay(pen, ns < FLP_REAL_WAIT_NS ? ns : 0, 0, 0);
        break;
    case FLP_WAIT_POOL:
        flp_pen_end_idling(pen);
        write_delay(pen, ns, FLP_DELAY_CONTENDED, 0);
        break;
    case FLP_WAIT_LOCK:
        flp_pen_end_idling(pen);
        write_delay(pen, ns, FLP_DELAY_CONTENDED | FLP_DELAY_FOR_LOCK, slice->on);
        break;
    default: {
        const bool names_stage = script->catalog->names.at[slice->on].kind == FLP_NAME_STAGE;
        write_work(pen, names_stage ? slice->on : slice->stage, ns, false);
    }
    }
}

void flp_pen_pass(const struct flp_pen *pen, struct flp_slice slice)
{
    struct flp_noted_actor *notes = pen->notes;
    if (slice.end > slice.start && notes->sending != FLP_NO_INDEX)
        follow_send(pen, &slice);
    if (slice.end <= slice.start)
        return;
    if (slice.doing == FLP_WORKING) {
        write_work(pen, slice.stage, slice.end - slice.start, true);
    } else if (slice.doing == FLP_WAITING) {
        pass_waiting(pen, &slice);
    } else {
        notes->idle_ns += slice.end - slice.start;
        notes->waiting_from =
            notes->waiting_from == FLP_UNKNOWN ? slice.start : notes->waiting_from;
    }
}

void flp_pen_catch_up(const struct flp_pen *pen)
{
    struct flp_activity *activity = &pen->notes->activity;
    const struct flp_slice slice = flp_activity_current(activity, pen->now);
    activity->cursor = pen->now;
    activity->started = true;
    flp_pen_pass(pen, slice);
}

static void forget_outside_waits(const struct flp_pen *pen)
{
    for (size_t i = pen->actor->ops.count; i-- > 0;) {
        struct flp_op *op = &pen->actor->ops.at[i];
        if (flp_op_is_fixed_pace(op))
            op->kind = FLP_OP_NOTHING;
    }
    if (pen->actor->ops.count == 0)
        pen->actor->start = pen->scribe->script.start;
}

/* A span that is opened before its input is fetched has the wait for it inside. */
static void note_starved_work(const struct flp_pen *pen, int64_t ready)
{
    const size_t count = pen->actor->ops.count;
    const struct flp_op *last = count ? &pen->actor->ops.at[count - 1] : NULL;
    const int64_t since = pen->now - ready;
    if (!last || last->kind != FLP_OP_WORK || pen->notes->waiting_from != FLP_UNKNOWN ||
        since < 0 || since > LONGEST_HAND_OFF_NS || last->ns - since < FLP_REAL_WAIT_NS)
        return;
    struct flp_script_stage *stage = &pen->scribe->script.stages.at[last->subject];
    stage->starved_ns = flp_later(stage->starved_ns, last->ns - since);
}

void flp_pen_await(const struct flp_pen *pen, uint32_t channel, int64_t ready)
{
    struct flp_noted_actor *notes = pen->notes;
    note_starved_work(pen, ready);
    if (flp_pen_turn(pen) == 0 && pen->actor->source == 0) {
        notes->idle_ns = 0;
        forget_outside_waits(pen);
    } else if (notes->waiting_from != FLP_UNKNOWN && ready > notes->waiting_from) {
        notes->idle_ns = 0;
        /* A join may have been waiting for another input. */
        if (pen->now - ready <= LONGEST_HAND_OFF_NS && pen->actor->lanes.count <= 2)
            pen->scribe->failed |= !flp_histogram_add(&pen->scribe->channels.at[channel].wakes,
                                                      (uint64_t)FLP_MAX(pen->now - ready, 0));
    }
    flp_pen_end_idling(pen);
}

static bool moves_an_item(const struct flp_op *op)
{
    return op->kind >= FLP_OP_BORN;
}

bool flp_pen_unwait(const struct flp_pen *pen, bool is_due)
{
    bool waited = false;
    for (size_t i = pen->actor->ops.count; i-- > 0 && !moves_an_item(&pen->actor->ops.at[i]);) {
        struct flp_op *op = &pen->actor->ops.at[i];
        if (op->kind == FLP_OP_DELAY)
            op->detail |= FLP_DELAY_BEFORE_BIRTH;
        if ((op->kind == FLP_OP_PACE && op->detail != FLP_PACE_PAUSE) ||
            (op->kind == FLP_OP_DELAY && is_due && op->ns >= FLP_REAL_WAIT_NS)) {
            op->kind = FLP_OP_NOTHING;
            waited = true;
        }
    }
    return waited;
}

/* The CPU time between two samples is shared evenly over the work between them. */
static void share_cpu(const struct flp_pen *pen, uint64_t cpu_ns)
{
    struct flp_op *const first = pen->actor->ops.at + pen->notes->first_unsampled,
                         *const end = pen->actor->ops.at + pen->actor->ops.count;
    int64_t work_ns = 0;
    for (const struct flp_op *op = first; op < end; op++)
        if (op->kind == FLP_OP_WORK && op->cpu_share < 0)
            work_ns = flp_later(work_ns, op->ns);
    for (struct flp_op *op = first; op < end; op++)
        if (op->kind == FLP_OP_WORK && op->cpu_share < 0)
            op->cpu_share = cpu_ns < (uint64_t)work_ns ? (float)cpu_ns / (float)work_ns : 1;
    pen->scribe->script.cpu_sampled_ns = flp_later(pen->scribe->script.cpu_sampled_ns, work_ns);
}

static void note_scheduler(struct flp_noted_actor *notes, const struct flp_event *event)
{
    struct flp_scheduler_figures *figures = &notes->scheduler;
    const struct flp_slice current = flp_activity_current(&notes->activity, event->time);
    figures->work_after =
        flp_later(notes->work_ns, current.doing == FLP_WORKING ? current.end - current.start : 0);
    if (!figures->has_begun) {
        figures->work_before = figures->work_after;
        figures->has_begun = true;
        return;
    }
    figures->running_ns = flp_later(figures->running_ns, event->detail * FLP_US);
    figures->ready_ns = flp_later(figures->ready_ns, (int64_t)FLP_MIN(event->value, INT64_MAX));
}

void flp_pen_sample(const struct flp_pen *pen, const struct flp_event *event)
{
    struct flp_noted_actor *notes = pen->notes;
    if (event->kind == FLP_EVENT_SCHEDULED) {
        note_scheduler(notes, event);
        return;
    }
    flp_pen_catch_up(pen);
    if (notes->first_unsampled < pen->actor->ops.count && event->value >= notes->cpu_ns)
        share_cpu(pen, event->value - notes->cpu_ns);
    notes->first_unsampled = (uint32_t)pen->actor->ops.count;
    notes->cpu_ns = event->value;
}
