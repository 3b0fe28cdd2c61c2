#include "analysis/why/blame.h"

/* Threads that block one another in a ring would be followed for ever. */
#define MAX_BLOCKAGES_FOLLOWED 256

static const struct flp_cause unknown = { .kind = FLP_CAUSE_UNKNOWN };

static struct flp_moment moment_at(const struct flp_blame *blame, uint32_t track, int64_t time)
{
    return flp_timelines_at(blame->timelines, track, time,
                            &blame->usage->tracks.at[track].activity);
}

/* A pool is blamed as a stream is, if the wait names the stream whose items hold its buffers. */
static bool is_blocked(const struct flp_blame *blame, const struct flp_moment *moment)
{
    return moment->doing == FLP_WAITING &&
           (moment->reason == FLP_WAIT_FULL ||
            (moment->reason == FLP_WAIT_POOL && flp_catalog_is_stream(blame->catalog, moment->on)));
}

/* Why an item in `stream` waits, if its consumer's thread is doing this and is not blocked.
 * `consumer` is 0 where the caller will fill it in. */
static FLP_ALWAYS_INLINE struct flp_cause cause_behind(const struct flp_blame *blame,
                                                       const struct flp_moment *moment,
                                                       uint32_t stream, uint32_t consumer)
{
    if (moment->doing == FLP_IDLE)
        return moment->on ? (struct flp_cause){ FLP_CAUSE_QUEUE, moment->on, 0 }
                          : (struct flp_cause){ FLP_CAUSE_WAKE, consumer, 0 };
    if (moment->doing == FLP_WORKING)
        return (struct flp_cause){ FLP_CAUSE_QUEUE, moment->stage, 0 };
    const uint32_t named = flp_catalog_is_stream(blame->catalog, moment->on) ? 0 : moment->on;
    const uint32_t waiter = moment->stage ? moment->stage : named ? named : consumer;
    switch (moment->reason) {
    case FLP_WAIT_CLOCK:
    case FLP_WAIT_PAUSED:
        return (struct flp_cause){ FLP_CAUSE_PACE, named ? named : waiter, 0 };
    case FLP_WAIT_JOIN:
        return (struct flp_cause){ FLP_CAUSE_HOLD, named ? named : waiter, 0 };
    case FLP_WAIT_EMPTY:
        if (moment->on && !named && moment->on != stream)
            return (struct flp_cause){ FLP_CAUSE_HOLD, waiter, moment->on };
        return (struct flp_cause){ FLP_CAUSE_WAKE, consumer, 0 };
    case FLP_WAIT_POOL:
    case FLP_WAIT_LOCK:
        return (struct flp_cause){ FLP_CAUSE_QUEUE, named ? named : waiter, 0 };
    default:
        return (struct flp_cause){ FLP_CAUSE_QUEUE, waiter, 0 };
    }
}

/* The cause that holds from `time` on for what waits on `track`, following blockages downstream.
 * It lasts until `end` at most. */
static FLP_ALWAYS_INLINE struct flp_piece piece_behind(const struct flp_blame *blame,
                                                       uint32_t track, uint32_t stream,
                                                       int64_t time, int64_t end)
{
    struct flp_cause cause = unknown;
    uint32_t consumer = 0;
    for (int hops = 0; track && hops < MAX_BLOCKAGES_FOLLOWED; hops++) {
        const struct flp_moment moment = moment_at(blame, track, time);
        end = FLP_MIN(end, moment.end);
        const int64_t unseen_until = blame->usage->tracks.at[track].activity.unseen_until;
        if (FLP_UNLIKELY(time < unseen_until) && moment.doing == FLP_IDLE)
            return (struct flp_piece){ FLP_MIN(end, unseen_until), unknown };
        if (!is_blocked(blame, &moment)) {
            cause = cause_behind(blame, &moment, stream, consumer);
            break;
        }
        stream = moment.on;
        const struct flp_taker taker = blame->timelines->takers.at[stream];
        const uint32_t declared = blame->catalog->names.at[stream].traits.to;
        consumer = taker.stage ? taker.stage : declared;
        track = stream && taker.track != track ? taker.track : 0;
        if (!track && consumer) /* its thread records nothing, but whose it is is known */
            cause = (struct flp_cause){ FLP_CAUSE_QUEUE, consumer, 0 };
    }
    return (struct flp_piece){ end, cause };
}

/* The thread that takes an item for a pooled stage may have been idle, while the stage was busy on
 * another or lacked an input. */
static FLP_ALWAYS_INLINE struct flp_piece piece_in_stream(const struct flp_blame *blame,
                                                          uint32_t track, uint32_t stream,
                                                          int64_t time, int64_t end)
{
    const uint32_t consumer = blame->catalog->names.at[stream].traits.to;
    if (blame->catalog->names.at[consumer].traits.flags & FLP_NAME_POOLED) {
        const struct flp_moment moment = flp_timelines_of_stage(blame->timelines, consumer, time);
        end = FLP_MIN(end, moment.end);
        if (moment.doing == FLP_WORKING)
            return (struct flp_piece){ end, { FLP_CAUSE_QUEUE, consumer, 0 } };
        if (moment.doing == FLP_WAITING)
            return (struct flp_piece){ end, { FLP_CAUSE_HOLD, consumer, 0 } };
    }
    return piece_behind(blame, track, stream, time, end);
}

/* One wait for one consumer. Arrivals at different sinks, or the two halves of a wait at a join,
 * would pull a shared backlog back and forth, so each has its own. */
struct wait {
    uint32_t track, stream, sink;
    bool incomplete;
    int64_t start, end;
};

static const struct flp_parts *causes_of_wait(struct flp_blame *blame, const struct wait *wait)
{
    const uint64_t key = UINT64_C(1) << 63 | (uint64_t)wait->incomplete << 62 |
                         (uint64_t)wait->track << 40 | (uint64_t)wait->stream << 20 | wait->sink;
    struct flp_backlog *backlog = flp_keyed_get(&blame->backlogs, key);
    if (!backlog)
        return NULL;
    flp_backlog_aim(backlog, wait->start, wait->end, blame->timelines->known_from);
    for (int64_t time = flp_backlog_end(backlog); time < wait->end;) {
        struct flp_piece *piece = flp_array_push(&backlog->pieces);
        if (!piece)
            return NULL;
        *piece = piece_in_stream(blame, wait->track, wait->stream, time, wait->end);
        time = piece->end;
    }
    return flp_backlog_slide(backlog, wait->start, wait->end) ? &backlog->totals : NULL;
}

/* The walk along a trail, from its end to its start. */
struct walk {
    struct flp_blame *blame;
    struct flp_parts *out;
    size_t leg_begins; /* in `out` */
    uint32_t sink;
    uint32_t stage; /* that the leg is in, or waits for */
    uint32_t join_stage, awaited;
    int64_t complete;   /* when that join had all its inputs */
    bool incomplete;    /* the present stretch lies before then */
    bool join_was_free; /* until then, so whatever kept it busy earlier cost this item nothing */
};

static FLP_ALWAYS_INLINE bool emit(struct walk *walk, struct flp_cause cause, uint32_t stream,
                                   int64_t ns)
{
    if (ns == 0)
        return true;
    if (!cause.stage && cause.kind != FLP_CAUSE_UNKNOWN)
        cause.stage = walk->stage;
    if (cause.kind == FLP_CAUSE_WAKE && walk->incomplete && cause.stage == walk->join_stage)
        cause.kind = FLP_CAUSE_HOLD;
    if (cause.kind == FLP_CAUSE_QUEUE && walk->incomplete && walk->join_was_free && stream &&
        walk->stage == walk->join_stage)
        cause = (struct flp_cause){ FLP_CAUSE_HOLD, walk->join_stage, 0 };
    if (cause.kind == FLP_CAUSE_HOLD && walk->awaited && cause.stage == walk->join_stage)
        cause.awaited = walk->awaited;
    struct flp_parts *out = walk->out;
    if (out->count > walk->leg_begins && flp_same_cause(out->at[out->count - 1].cause, cause)) {
        out->at[out->count - 1].ns += ns;
        return true;
    }
    return flp_array_add(out, (struct flp_part){ ns, cause, stream });
}

static bool blame_stream(struct walk *walk, uint32_t track, uint32_t stream, int64_t start,
                         int64_t end)
{
    const struct flp_parts *totals = causes_of_wait(
        walk->blame, &(struct wait){ track, stream, walk->sink, walk->incomplete, start, end });
    for (size_t i = 0; totals && i < totals->count; i++) {
        struct flp_cause cause = totals->at[i].cause;
        if (!stream && cause.kind == FLP_CAUSE_WAKE) /* nothing says that it had been handed over */
            cause = (struct flp_cause){ FLP_CAUSE_HOLD, walk->stage, 0 };
        if (!emit(walk, cause, stream, totals->at[i].ns))
            return false;
    }
    return totals != NULL;
}

static bool is_for_this_item(const struct flp_leg *leg, bool attended,
                             const struct flp_moment *moment)
{
    if (moment->depth == 0 || moment->item != leg->alias)
        return attended && moment->depth > 0 && moment->item == 0;
    return leg->alias || attended || (leg->depth > 0 && moment->depth >= leg->depth);
}

/* What would keep a queued item waiting is, for the thread's own item, work or holding. */
static FLP_ALWAYS_INLINE struct flp_cause own_cause(const struct walk *walk,
                                                    const struct flp_leg *leg,
                                                    const struct flp_moment *moment,
                                                    struct flp_cause behind)
{
    const bool waits = moment->doing == FLP_WAITING;
    const bool waits_its_turn =
        waits && (moment->reason == FLP_WAIT_POOL || moment->reason == FLP_WAIT_LOCK);
    const bool is_served = moment->depth > 0 || (waits && moment->on);
    if (behind.kind == FLP_CAUSE_QUEUE && waits_its_turn)
        return moment->on ? behind : (struct flp_cause){ FLP_CAUSE_HOLD, behind.stage, 0 };
    if (behind.kind == FLP_CAUSE_QUEUE && is_served)
        return (struct flp_cause){ FLP_CAUSE_WORK, behind.stage, 0 };
    if (behind.kind == FLP_CAUSE_QUEUE || (behind.kind == FLP_CAUSE_WAKE && (leg->stage || waits)))
        return (struct flp_cause){ FLP_CAUSE_HOLD, walk->stage, 0 };
    return behind;
}

/* An item that another thread takes up next was handed over by a queue that nobody declared. */
static bool blame_left_behind(struct walk *walk, const struct flp_leg *leg,
                              const struct flp_leg *next, int64_t time, int64_t end)
{
    if (time < end && next->track && next->track != leg->track && next->depth > 0 &&
        next->stage != walk->stage)
        return blame_stream(walk, next->track, 0, time, end);
    return emit(walk, (struct flp_cause){ FLP_CAUSE_HOLD, walk->stage, 0 }, 0, end - time);
}

/* Another thread carries on with the item in the same stage, as in a muxer that has no thread of
 * its own. If the first is still in its call, it is asleep there, and has yet to tell of that. */
static bool is_taken_over(const struct flp_leg *leg, const struct flp_leg *next)
{
    return next->kind == FLP_LEG_ON_TRACK && next->track != leg->track && leg->stage &&
           next->stage == leg->stage;
}

static bool blame_track(struct walk *walk, const struct flp_leg *leg, const struct flp_leg *next,
                        int64_t time, int64_t end)
{
    const bool attended = next->attended;
    while (time < end) {
        const struct flp_moment moment = moment_at(walk->blame, leg->track, time);
        const bool is_own = is_for_this_item(leg, attended, &moment);
        if (!is_own && !attended && moment.depth <= leg->depth)
            break;
        struct flp_piece piece = { FLP_MIN(moment.end, end), { FLP_CAUSE_HOLD, walk->stage, 0 } };
        if ((is_own || attended) && is_blocked(walk->blame, &moment)) {
            piece = piece_behind(walk->blame, leg->track, 0, time, end);
        } else if (is_own || attended) {
            piece.cause = cause_behind(walk->blame, &moment, 0, 0);
            if (is_own || moment.depth == 0)
                piece.cause = own_cause(walk, leg, &moment, piece.cause);
        }
        if (piece.cause.kind == FLP_CAUSE_WORK && moment.end >= end && is_taken_over(leg, next))
            piece.cause = (struct flp_cause){ FLP_CAUSE_HOLD, leg->stage, 0 };
        if (!emit(walk, piece.cause, 0, piece.end - time))
            return false;
        time = piece.end;
    }
    return blame_left_behind(walk, leg, next, time, end);
}

static bool blame_stretch(struct walk *walk, const struct flp_leg *leg, const struct flp_leg *next,
                          int64_t start, int64_t end)
{
    if (start == end)
        return true;
    walk->incomplete = start < walk->complete;
    return leg->kind == FLP_LEG_IN_STREAM ? blame_stream(walk, next->track, leg->stream, start, end)
                                          : blame_track(walk, leg, next, start, end);
}

static int64_t clamp(int64_t time, int64_t earliest, int64_t latest)
{
    return FLP_MIN(FLP_MAX(time, earliest), latest);
}

static bool blame_leg(struct walk *walk, const struct flp_leg *leg, const struct flp_leg *next,
                      int64_t end)
{
    if (leg->kind == FLP_LEG_ASYNC)
        return emit(walk, (struct flp_cause){ FLP_CAUSE_WORK, leg->stage, 0 }, 0, end - leg->start);
    const int64_t known = clamp(walk->blame->timelines->known_from, leg->start, end);
    /* An unattended leg is walked in one go, since only its start can be the item's own. */
    const bool splits = leg->kind == FLP_LEG_IN_STREAM || next->attended;
    const int64_t complete = splits ? clamp(walk->complete, known, end) : known;
    return emit(walk, unknown, 0, known - leg->start) &&
           blame_stretch(walk, leg, next, known, complete) &&
           blame_stretch(walk, leg, next, complete, end);
}

static bool lacked_input(const struct flp_blame *blame, uint32_t track, int64_t time)
{
    if (!track || time < blame->timelines->known_from)
        return false;
    const struct flp_moment moment = moment_at(blame, track, time);
    return moment.doing == FLP_WAITING &&
           (moment.reason == FLP_WAIT_JOIN || moment.reason == FLP_WAIT_EMPTY);
}

static void reverse(struct flp_parts *parts, size_t first)
{
    for (size_t last = parts->count; first + 1 < last; first++, last--) {
        const struct flp_part swapped = parts->at[first];
        parts->at[first] = parts->at[last - 1];
        parts->at[last - 1] = swapped;
    }
}

bool flp_blame_latency(struct flp_blame *blame, const struct flp_leg *trail,
                       const struct flp_leg *last, struct flp_parts *out)
{
    struct walk walk = { .blame = blame, .out = out, .sink = last->stage, .stage = last->stage };
    int64_t end = last->start;
    out->count = 0;
    for (const struct flp_leg *leg = trail, *next = last; leg; next = leg, leg = leg->previous) {
        const uint32_t declared = blame->catalog->names.at[leg->stream].traits.to;
        walk.stage = leg->stage ? leg->stage : declared ? declared : walk.stage;
        if (next->awaited && walk.join_stage != walk.stage) {
            walk.awaited = next->awaited;
            walk.join_stage = walk.stage;
            walk.complete = next->complete;
            walk.join_was_free = lacked_input(blame, next->track, next->complete - 1);
        }
        if (leg->start >= end)
            continue;
        walk.leg_begins = out->count;
        if (!blame_leg(&walk, leg, next, end))
            return false;
        reverse(out, walk.leg_begins);
        end = leg->start;
    }
    reverse(out, 0);
    return true;
}

bool flp_blame_lag(struct flp_blame *blame, const struct flp_strand *strand, uint32_t sink,
                   struct flp_parts *out)
{
    const struct flp_origin *origin = strand->origin;
    const struct flp_leg *first = strand->trail;
    while (first->previous)
        first = first->previous;
    const int64_t due = origin->born - origin->lag;
    const int64_t known = clamp(blame->timelines->known_from, due, origin->born);
    struct walk walk = { .blame = blame, .out = out, .sink = sink, .stage = origin->source };
    out->count = 0;
    if (!emit(&walk, unknown, 0, known - due) ||
        (known < origin->born &&
         !blame_stream(&walk, first->track, origin->source, known, origin->born)))
        return false;
    for (size_t i = 0; i < out->count; i++) {
        struct flp_cause *cause = &out->at[i].cause;
        out->at[i].stream = 0;
        /* The source is not queued behind itself, and a sleep past the due time is no pacing. */
        if (cause->stage == origin->source && cause->kind == FLP_CAUSE_QUEUE)
            cause->kind = FLP_CAUSE_WORK;
        else if (cause->stage == origin->source && cause->kind == FLP_CAUSE_PACE)
            cause->kind = FLP_CAUSE_WAKE;
    }
    return true;
}

void flp_blame_forget(struct flp_blame *blame)
{
    for (size_t i = 0; i < blame->backlogs.count; i++)
        flp_backlog_free(&blame->backlogs.at[i]);
    flp_keyed_free(&blame->backlogs);
}
