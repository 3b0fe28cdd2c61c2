/* Flattens spans and the ways of their items. A span is cut where it calls another, waits, hands an
 * item on or takes one in. Data edges follow the items and the pieces of a span; control edges keep
 * the order of a thread. */
#include "formats/chakra/export.h"
#include "formats/chakra/export_graph.h"
#include "model/hops.h"

#include <stdlib.h>

struct thread {
    int64_t cursor;            /* it is cut into pieces up to here */
    uint32_t latest;           /* piece, plus one */
    bool is_running;           /* that piece has not ended */
    FLP_ARRAY(uint32_t) fresh; /* the pieces since its last beginning, end or wait */
    /* What opened nothing owns just the attributes that follow at once. */
    uint32_t marked;
    int64_t marked_at; /* plus one */
};

/* A span's handle is its main piece. That of a birth or a stream is a place in `parcels`, from
 * which on, up to ET_NO_PIECE, lie the pieces that the item there came from. */
struct flattener {
    struct et_maker base;
    struct flp_walk_listener listener;
    struct flp_walk walk;
    struct flp_hops hops;
    struct et_flat_graph graph;
    FLP_ARRAY(struct thread) threads;
    FLP_ARRAY(uint32_t) latest_pieces; /* by a span's main piece */
    FLP_ARRAY(uint32_t) parcels;
};

static struct flattener *flattener_of(struct flp_walk_listener *listener)
{
    return (struct flattener *)(void *)((char *)listener - offsetof(struct flattener, listener));
}

static const struct flp_stop *innermost(const struct flattener *self, uint32_t track)
{
    return flp_walk_innermost(&self->walk.tracks.at[track]);
}

static bool is_innermost(const struct flattener *self, const struct flp_stop *span)
{
    const struct flp_stop *open = innermost(self, span->track);
    return open && open->serial == span->serial;
}

static bool add_piece(struct flattener *self, const struct flp_stop *span, enum et_part part,
                      int64_t start, int64_t end)
{
    struct thread *thread = &self->threads.at[span->track];
    const bool is_async = span->role == FLP_STOP_ASYNC_SPAN;
    const uint32_t first = (uint32_t)span->handle;
    const uint32_t piece = flp_et_add_piece(
        &self->graph, (struct et_piece){
                          .start = start,
                          .end = end,
                          .item = span->item,
                          .span = first,
                          .track = span->track,
                          .stage = span->place,
                          .part = (uint8_t)part,
                          .kind = (uint8_t)span->detail,
                          .flags = (is_async ? ET_PIECE_OFF_HOST : 0) |
                                   (span->role == FLP_STOP_UNTIMED_SPAN ? ET_PIECE_UNTIMED : 0),
                      });
    if (piece == ET_NO_PIECE || !flp_array_cover(&self->latest_pieces, first) ||
        !flp_array_reserve(&thread->fresh, thread->fresh.count + 1))
        return false;
    flp_et_add_edge(&self->graph, thread->latest - 1, piece, ET_EDGE_CONTROL);
    if (part == ET_PART_REST)
        flp_et_add_edge(&self->graph, self->latest_pieces.at[first], piece, ET_EDGE_DATA);
    self->latest_pieces.at[first] = piece;
    if (!is_async) {
        thread->latest = piece + 1;
        thread->fresh.at[thread->fresh.count++] = piece;
    }
    return true;
}

/* Gives `owner`, which may be NULL, the thread's time up to `time`. */
static bool cut(struct flattener *self, uint32_t track, const struct flp_stop *owner, int64_t time)
{
    struct thread *thread = &self->threads.at[track];
    const int64_t start = thread->cursor;
    const bool was_running = thread->is_running;
    if (time < start)
        return true;
    thread->cursor = time;
    thread->is_running = false;
    if (was_running)
        self->graph.pieces.at[thread->latest - 1].end = time;
    return was_running || !owner || !et_lasts(start, time) ||
           add_piece(self, owner, ET_PART_REST, start, time);
}

/* The same at a beginning, an end or a wait. One that is told afterwards takes back any time that
 * was given out since. */
static bool settle(struct flattener *self, uint32_t track, const struct flp_stop *owner,
                   int64_t time)
{
    const bool ok = cut(self, track, owner, time);
    struct thread *thread = &self->threads.at[track];
    for (size_t i = 0; time < thread->cursor && i < thread->fresh.count; i++) {
        struct et_piece *piece = &self->graph.pieces.at[thread->fresh.at[i]];
        piece->start = FLP_MIN(piece->start, time);
        piece->end = FLP_MIN(piece->end, time);
    }
    thread->fresh.count = 0;
    thread->cursor = time;
    thread->is_running = false;
    return ok;
}

static bool on_opened(struct flp_walk_listener *listener, struct flp_stop *span,
                      const struct flp_stop *parent)
{
    struct flattener *self = flattener_of(listener);
    const bool nests = span->role == FLP_STOP_SPAN;
    if (!(nests ? settle(self, span->track, parent, span->start)
                : cut(self, span->track, innermost(self, span->track), span->start)))
        return false;
    span->handle = self->graph.pieces.count;
    self->threads.at[span->track].is_running = nests;
    return add_piece(self, span, ET_PART_MAIN, span->start, span->start);
}

static bool on_closed(struct flp_walk_listener *listener, const struct flp_stop *span, int64_t end,
                      int64_t self_ns)
{
    struct flattener *self = flattener_of(listener);
    struct et_piece *first = &self->graph.pieces.at[span->handle];
    first->flags |= self_ns == FLP_UNKNOWN ? ET_PIECE_UNFINISHED : 0;
    if (span->role != FLP_STOP_ASYNC_SPAN)
        return settle(self, span->track, span, end);
    first->end = end;
    return true;
}

static bool on_waited(struct flp_walk_listener *listener, uint32_t track,
                      const struct flp_slice *wait, const struct flp_stop *within)
{
    struct flattener *self = flattener_of(listener);
    const bool ok = settle(self, track, within, wait->start);
    self->threads.at[track].cursor = wait->end;
    return ok;
}

static bool push_parcel(struct flattener *self, uint32_t piece)
{
    uint32_t *slot = flp_array_push(&self->parcels);
    if (slot)
        *slot = piece;
    return slot != NULL;
}

/* Adds to the latest parcel. */
static bool pack(struct flattener *self, uint32_t piece)
{
    self->parcels.at[self->parcels.count - 1] = piece;
    return push_parcel(self, ET_NO_PIECE);
}

/* An item that is there only from the middle of a span on is needed by the rest of it. */
static bool hand_over(struct flattener *self, uint32_t piece, const struct flp_stop *to)
{
    if (to->role == FLP_STOP_STREAM || to->role == FLP_STOP_BIRTH)
        return pack(self, piece);
    const int64_t ready = self->graph.pieces.at[piece].end, now = self->walk.now;
    uint32_t taker = (uint32_t)to->handle;
    if (ready > to->start && is_innermost(self, to)) {
        const uint32_t *latest = &self->latest_pieces.at[to->handle];
        if (self->graph.pieces.at[*latest].start < ready && !cut(self, to->track, to, now))
            return false;
        if (self->graph.pieces.at[*latest].start < ready) {
            if (!add_piece(self, to, ET_PART_REST, now, now))
                return false;
            self->threads.at[to->track].is_running = true;
        }
        taker = *latest;
    }
    flp_et_add_edge(&self->graph, piece, taker, ET_EDGE_DATA);
    return true;
}

static bool on_hopped(void *context, const struct flp_stop *from, const struct flp_stop *to)
{
    struct flattener *self = context;
    if (to->role == FLP_STOP_ARRIVAL || to->role == FLP_STOP_DROP)
        return true;
    if (from->serial) {
        const bool has_just_begun = self->walk.opened.role != FLP_STOP_NONE;
        return (!is_innermost(self, from) ||
                cut(self, from->track, from, has_just_begun ? to->start : self->walk.now)) &&
               hand_over(self, self->latest_pieces.at[from->handle], to);
    }
    bool ok = true;
    for (size_t at = from->handle; ok && self->parcels.at[at] != ET_NO_PIECE; at++)
        ok = hand_over(self, self->parcels.at[at], to);
    return ok;
}

/* A source with no spans of its own, such as a demuxer's pad, is fed by the stage at work. */
static bool on_marked(void *context, struct flp_stop *point)
{
    struct flattener *self = context;
    if (point->role != FLP_STOP_BIRTH && point->role != FLP_STOP_STREAM)
        return true;
    const struct flp_stop *span = flp_walk_working(&self->walk.tracks.at[point->track]);
    point->handle = self->parcels.count;
    return push_parcel(self, ET_NO_PIECE) &&
           (point->role != FLP_STOP_BIRTH || !span || on_hopped(self, span, point));
}

static bool take(struct flattener *self, const struct flp_event *event)
{
    if (!flp_array_cover(&self->threads, event->track) || !flp_walk_take(&self->walk, event) ||
        !flp_hops_take(&self->hops, &self->walk, event))
        return false;
    struct thread *thread = &self->threads.at[event->track];
    const struct flp_stop *open = innermost(self, event->track), *opened = &self->walk.opened;
    if (event->kind != FLP_EVENT_ATTRIBUTE) {
        const bool opens_nothing = opened->role > FLP_STOP_SPAN;
        thread->marked = opens_nothing ? (uint32_t)opened->handle : ET_NO_PIECE;
        thread->marked_at = opens_nothing || event->kind == FLP_EVENT_INSTANT ? event->time + 1 : 0;
    } else if (thread->marked_at == event->time + 1) {
        flp_et_keep_attribute(&self->graph.kept, self->graph.catalog, thread->marked, event);
    } else if (open) {
        flp_et_keep_attribute(&self->graph.kept, self->graph.catalog, (uint32_t)open->handle,
                              event);
    }
    return !self->graph.failed;
}

static enum flp_status on_events(struct flp_consumer *base, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!take((struct flattener *)base, &events[i]))
            return flp_fail_memory(err);
    return FLP_OK;
}

static enum flp_status write_all(struct et_maker *base, struct et_output *output,
                                 struct flp_error *err)
{
    struct flattener *self = (struct flattener *)base;
    self->graph.failed |= !flp_walk_finish(&self->walk);
    return flp_et_write_graph(&self->graph, output, err);
}

static void free_flattener(struct et_maker *base)
{
    struct flattener *self = (struct flattener *)base;
    for (size_t i = 0; i < self->threads.count; i++)
        free(self->threads.at[i].fresh.at);
    free(self->threads.at);
    free(self->latest_pieces.at);
    free(self->parcels.at);
    flp_hops_free(&self->hops);
    flp_walk_free(&self->walk);
    flp_et_flat_graph_free(&self->graph);
    free(self);
}

struct et_maker *flp_et_export_pipeline_new(const struct flp_catalog *catalog)
{
    struct flattener *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct flattener){
        .base = { { .events = on_events }, write_all, free_flattener },
        .listener = { .opened = on_opened, .closed = on_closed, .waited = on_waited },
        .walk.listener = &self->listener,
        .hops = { .catalog = catalog,
                  .hopped = on_hopped,
                  .marked = on_marked,
                  .context = self,
                  .stops_at_streams = true },
        .graph.catalog = catalog,
    };
    return &self->base;
}
