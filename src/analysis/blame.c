#include "analysis/blame.h"

/* Threads that block one another in a ring would be followed for ever. */
#define MAX_BLOCKAGES_FOLLOWED 256

static const struct flp_cause unknown = { .kind = FLP_CAUSE_UNKNOWN };

static struct flp_moment moment_at(const struct flp_blame *blame, uint32_t track, int64_t time)
{
    return flp_timelines_at(blame->timelines, track, time,
                            &blame->usage->tracks.at[track].activity);
}

static bool is_stream(const struct flp_blame *blame, uint32_t id)
{
    return blame->catalog->names.at[id].kind == FLP_NAME_STREAM;
}

/* A pool is blamed as a stream is, if the wait names the stream whose items hold its buffers. */
static bool is_blocked(const struct flp_blame *blame, const struct flp_moment *moment)
{
    return moment->doing == FLP_WAITING &&
           (moment->reason == FLP_WAIT_FULL ||
            (moment->reason == FLP_WAIT_POOL && is_stream(blame, moment->on)));
}

/* Why an item in `stream` waits, if its consumer's thread is doing this and is not blocked.
 * `consumer` is 0 where the caller will fill it in. */
static FLP_ALWAYS_INLINE struct flp_cause cause_behind(const struct flp_blame *blame,
                                                       const struct flp_moment *moment,
                                                       uint32_t stream, uint32_t consumer)
{
    if (moment->doing == FLP_IDLE)
        return (struct flp_cause){ FLP_CAUSE_WAKE, consumer, 0 };
    if (moment->doing == FLP_WORKING)
        return (struct flp_cause){ FLP_CAUSE_QUEUE, moment->stage, 0 };
    const uint32_t named = is_stream(blame, moment->on) ? 0 : moment->on;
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
        return (struct flp_cause){ FLP_CAUSE_QUEUE, named ? named : waiter, 0 };
    default:
        return (struct flp_cause){ FLP_CAUSE_QUEUE, waiter, 0 };
    }
}

/* The cause that holds from `time` on for what waits on `track`, following blockages downstream.
 * It lasts until `end` at most. */
static FLP_ALWAYS_INLINE struct flp_part piece_behind(const struct flp_blame *blame, uint32_t track,
                                                      uint32_t stream, int64_t time, int64_t end)
{
    struct flp_cause cause = unknown;
    uint32_t consumer = 0;
    for (int hops = 0; track && hops < MAX_BLOCKAGES_FOLLOWED; hops++) {
        const struct flp_moment moment = moment_at(blame, track, time);
        end = FLP_MIN(end, moment.end);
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
    return (struct flp_part){ .ns = end - time, .cause = cause };
}

/* Adds to the total of the piece's cause, and removes a total that comes to nothing. */
static FLP_ALWAYS_INLINE bool add_to_totals(struct flp_parts *totals, struct flp_cause cause,
                                            int64_t ns)
{
    for (size_t i = 0; i < totals->count; i++) {
        if (!flp_same_cause(totals->at[i].cause, cause))
            continue;
        totals->at[i].ns += ns;
        if (totals->at[i].ns == 0)
            totals->at[i] = totals->at[--totals->count];
        return true;
    }
    struct flp_part *total = flp_array_push(totals);
    if (total)
        *total = (struct flp_part){ .ns = ns, .cause = cause };
    return total != NULL;
}

static void slide_start(struct flp_backlog *backlog, int64_t start)
{
    while (backlog->start < start) {
        struct flp_part *piece = &backlog->pieces.at[backlog->first];
        const int64_t ns = FLP_MIN(piece->ns, start - backlog->start);
        (void)add_to_totals(&backlog->totals, piece->cause, -ns); /* the total exists */
        backlog->start += ns;
        piece->ns -= ns;
        backlog->first += piece->ns == 0;
    }
    if (backlog->first * 2 > backlog->pieces.count) {
        backlog->pieces.count -= backlog->first;
        memmove(backlog->pieces.at, backlog->pieces.at + backlog->first,
                backlog->pieces.count * sizeof *backlog->pieces.at);
        backlog->first = 0;
    }
}

/* One wait for one consumer. Each sink has backlogs of its own, since arrivals at different sinks
 * would pull a shared one back and forth. */
struct wait {
    uint32_t track, stream, sink;
    int64_t start, end;
};

static const struct flp_parts *causes_of_wait(struct flp_blame *blame, struct wait wait)
{
    const uint64_t key =
        UINT64_C(1) << 63 | (uint64_t)wait.track << 40 | (uint64_t)wait.stream << 20 | wait.sink;
    struct flp_backlog *backlog = flp_keyed_get(&blame->backlogs, key);
    if (!backlog)
        return NULL;
    if (wait.start < backlog->start || wait.start >= backlog->end || wait.end < backlog->end) {
        backlog->start = backlog->end = wait.start;
        backlog->first = backlog->pieces.count = backlog->totals.count = 0;
    }
    slide_start(backlog, wait.start);
    while (backlog->end < wait.end) {
        struct flp_part *piece = flp_array_push(&backlog->pieces);
        if (!piece)
            return NULL;
        *piece = piece_behind(blame, wait.track, wait.stream, backlog->end, wait.end);
        backlog->end += piece->ns;
        if (!add_to_totals(&backlog->totals, piece->cause, piece->ns))
            return NULL;
    }
    return &backlog->totals;
}

/* The walk along a trail, from its end to its start. */
struct walk {
    struct flp_blame *blame;
    struct flp_parts *out;
    size_t leg_begins; /* in `out` */
    uint32_t sink;
    uint32_t stage; /* that the leg is in, or waits for */
    uint32_t join_stage, awaited;
};

static FLP_ALWAYS_INLINE bool emit(struct walk *walk, struct flp_cause cause, uint32_t stream,
                                   int64_t ns)
{
    if (ns == 0)
        return true;
    if (!cause.stage && cause.kind != FLP_CAUSE_UNKNOWN)
        cause.stage = walk->stage;
    if (cause.kind == FLP_CAUSE_HOLD && walk->awaited && cause.stage == walk->join_stage)
        cause.awaited = walk->awaited;
    struct flp_parts *out = walk->out;
    if (out->count > walk->leg_begins && flp_same_cause(out->at[out->count - 1].cause, cause)) {
        out->at[out->count - 1].ns += ns;
        return true;
    }
    struct flp_part *part = flp_array_push(out);
    if (part)
        *part = (struct flp_part){ ns, cause, stream };
    return part != NULL;
}

static bool blame_stream(struct walk *walk, struct wait wait)
{
    const struct flp_parts *totals = causes_of_wait(walk->blame, wait);
    for (size_t i = 0; totals && i < totals->count; i++)
        if (!emit(walk, totals->at[i].cause, wait.stream, totals->at[i].ns))
            return false;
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
    if (behind.kind == FLP_CAUSE_QUEUE &&
        !(moment->doing == FLP_WAITING && moment->reason == FLP_WAIT_POOL))
        behind.kind = FLP_CAUSE_WORK;
    else if (behind.kind == FLP_CAUSE_WAKE && (leg->stage || moment->doing == FLP_WAITING))
        behind = (struct flp_cause){ FLP_CAUSE_HOLD, walk->stage, 0 };
    return behind;
}

static bool blame_track(struct walk *walk, const struct flp_leg *leg, bool attended, int64_t time,
                        int64_t end)
{
    const struct flp_cause held = { FLP_CAUSE_HOLD, walk->stage, 0 };
    while (time < end) {
        const struct flp_moment moment = moment_at(walk->blame, leg->track, time);
        const bool is_own = is_for_this_item(leg, attended, &moment);
        if (!is_own && !attended && moment.depth <= leg->depth)
            break; /* the thread has left it in the stage */
        struct flp_part piece = { .ns = FLP_MIN(moment.end, end) - time, .cause = held };
        if ((is_own || attended) && is_blocked(walk->blame, &moment)) {
            piece = piece_behind(walk->blame, leg->track, 0, time, end);
        } else if (is_own || attended) {
            piece.cause = cause_behind(walk->blame, &moment, 0, 0);
            if (is_own || moment.depth == 0)
                piece.cause = own_cause(walk, leg, &moment, piece.cause);
        }
        if (!emit(walk, piece.cause, 0, piece.ns))
            return false;
        time += piece.ns;
    }
    return emit(walk, held, 0, end - time);
}

static bool blame_leg(struct walk *walk, const struct flp_leg *leg, const struct flp_leg *next,
                      int64_t end)
{
    if (leg->kind == FLP_LEG_ASYNC)
        return emit(walk, (struct flp_cause){ FLP_CAUSE_WORK, leg->stage, 0 }, 0, end - leg->start);
    const int64_t known = FLP_MIN(FLP_MAX(leg->start, walk->blame->timelines->known_from), end);
    if (!emit(walk, unknown, 0, known - leg->start))
        return false;
    if (known == end)
        return true;
    if (leg->kind == FLP_LEG_IN_STREAM)
        return blame_stream(walk,
                            (struct wait){ next->track, leg->stream, walk->sink, known, end });
    return blame_track(walk, leg, next->attended, known, end);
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
        if (next->awaited) {
            walk.awaited = next->awaited;
            walk.join_stage = walk.stage;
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
    const int64_t known = FLP_MIN(FLP_MAX(due, blame->timelines->known_from), origin->born);
    struct walk walk = { .blame = blame, .out = out, .stage = origin->source };
    out->count = 0;
    if (!emit(&walk, unknown, 0, known - due) ||
        (known < origin->born && !blame_stream(&walk, (struct wait){ first->track, origin->source,
                                                                     sink, known, origin->born })))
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
    for (size_t i = 0; i < blame->backlogs.count; i++) {
        free(blame->backlogs.at[i].pieces.at);
        free(blame->backlogs.at[i].totals.at);
    }
    flp_keyed_free(&blame->backlogs);
    memset(&blame->backlogs, 0, sizeof blame->backlogs);
}
