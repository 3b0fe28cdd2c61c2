/* The causes of a stretch of one thread's time, summed. One item's wait in a stream overlaps the
 * next one's nearly whole, so the stretch slides and a deep queue costs no more than a shallow. */
#ifndef FLP_ANALYSIS_WHY_BACKLOG_H
#define FLP_ANALYSIS_WHY_BACKLOG_H

#include "analysis/why/cause.h"
#include "base/array.h"

/* It starts where the one before it ends. */
struct flp_piece {
    int64_t end;
    struct flp_cause cause;
};

/* A zeroed one is empty. */
struct flp_backlog {
    int64_t start; /* of the first piece */
    FLP_ARRAY(struct flp_piece) pieces;
    struct flp_edge {
        int64_t time;
        size_t piece; /* the one that holds the time, or their count */
    } from, to;
    struct flp_parts totals; /* between the edges, by cause */
};

/* Where the next piece starts. */
static inline int64_t flp_backlog_end(const struct flp_backlog *backlog)
{
    return backlog->pieces.count ? backlog->pieces.at[backlog->pieces.count - 1].end
                                 : backlog->start;
}

/* Starts afresh if the pieces do not reach `from`, though not before `earliest`. The caller then
 * adds pieces up to `to`. */
void flp_backlog_aim(struct flp_backlog *backlog, int64_t from, int64_t to, int64_t earliest);

/* Brings the totals to the stretch. Fails only for want of memory. */
bool flp_backlog_slide(struct flp_backlog *backlog, int64_t from, int64_t to);

void flp_backlog_free(struct flp_backlog *backlog);

#endif
