#include "analysis/why/backlog.h"

#include <stdlib.h>
#include <string.h>

void flp_backlog_aim(struct flp_backlog *backlog, int64_t from, int64_t to, int64_t earliest)
{
    if (from >= backlog->start && from < flp_backlog_end(backlog))
        return;
    /* Items that overtake one another reach ever further back, so go back twice as far. */
    backlog->start = from < backlog->start ? FLP_MAX(from - (to - from), earliest) : from;
    backlog->pieces.count = backlog->totals.count = 0;
    backlog->from = backlog->to = (struct flp_edge){ backlog->start, 0 };
}

/* A total that comes to nothing is removed. */
static FLP_ALWAYS_INLINE bool add_to_totals(struct flp_parts *totals, const struct flp_cause *cause,
                                            int64_t ns)
{
    for (size_t i = 0; i < totals->count; i++) {
        if (!flp_same_cause(totals->at[i].cause, *cause))
            continue;
        totals->at[i].ns += ns;
        if (totals->at[i].ns == 0)
            totals->at[i] = totals->at[--totals->count];
        return true;
    }
    return flp_array_add(totals, (struct flp_part){ .ns = ns, .cause = *cause });
}

static int64_t start_of(const struct flp_backlog *backlog, size_t piece)
{
    return piece ? backlog->pieces.at[piece - 1].end : backlog->start;
}

/* `sign` is what moving forward does to the totals. */
static FLP_ALWAYS_INLINE bool move_edge(struct flp_backlog *backlog, struct flp_edge *edge,
                                        int64_t time, int sign)
{
    while (edge->time != time) {
        const bool forward = edge->time < time;
        edge->piece -= !forward && edge->time == start_of(backlog, edge->piece);
        const struct flp_piece *piece = &backlog->pieces.at[edge->piece];
        const int64_t reached =
            forward ? FLP_MIN(piece->end, time) : FLP_MAX(start_of(backlog, edge->piece), time);
        if (!add_to_totals(&backlog->totals, &piece->cause, sign * (reached - edge->time)))
            return false;
        edge->time = reached;
        edge->piece += reached == piece->end;
    }
    return true;
}

/* Keeps as many pieces before the stretch as it has, for an item that was overtaken. */
static void drop_old_pieces(struct flp_backlog *backlog)
{
    enum { WORTH_MOVING = 64 };
    const size_t first = backlog->from.piece, kept = backlog->pieces.count - first;
    if (first < 3 * kept + WORTH_MOVING)
        return;
    const size_t dropped = first - kept;
    backlog->start = start_of(backlog, dropped);
    backlog->pieces.count -= dropped;
    backlog->from.piece -= dropped;
    backlog->to.piece -= dropped;
    memmove(backlog->pieces.at, backlog->pieces.at + dropped,
            backlog->pieces.count * sizeof *backlog->pieces.at);
}

bool flp_backlog_slide(struct flp_backlog *backlog, int64_t from, int64_t to)
{
    if (!move_edge(backlog, &backlog->to, to, 1) || !move_edge(backlog, &backlog->from, from, -1))
        return false;
    drop_old_pieces(backlog);
    return true;
}

void flp_backlog_free(struct flp_backlog *backlog)
{
    free(backlog->pieces.at);
    free(backlog->totals.at);
}
