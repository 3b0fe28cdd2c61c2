/* The shapes that a timeline draws: all those of a short run, and of a long one those in a few
 * windows around the worst moments, which are saved from a ring of the latest. */
#ifndef FLP_ANALYSIS_REPORT_DETAIL_H
#define FLP_ANALYSIS_REPORT_DETAIL_H

#include "base/array.h"

#define FLP_DETAIL_SHAPES (1 << 17)
#define FLP_DETAIL_WINDOWS 8

enum flp_shape_kind {
    FLP_SHAPE_SPAN,
    FLP_SHAPE_CUT_SPAN, /* its end is not on record */
    FLP_SHAPE_UNTIMED_SPAN,
    FLP_SHAPE_WAIT,
    FLP_SHAPE_GAP,
    FLP_SHAPE_BIRTH,
    FLP_SHAPE_ARRIVAL,
    FLP_SHAPE_DROP,
    FLP_SHAPE_LINK, /* `item` went from shape `from` to shape `id` */
};

struct flp_shape {
    int64_t start, end;
    uint64_t item, id, from;
    uint32_t place;
    uint16_t lane, depth;
    uint8_t kind;   /* enum flp_shape_kind */
    uint8_t reason; /* of a wait or a drop */
};

struct flp_shapes {
    struct flp_shape *at;
    size_t count, capacity;
};

/* What is worth a close look. Any item outranks any span, and any span the start of the run. */
struct flp_focus {
    enum { FLP_FOCUS_START, FLP_FOCUS_SPAN, FLP_FOCUS_ITEM } kind;
    int64_t start, end;
    int64_t weight;        /* an item's latency, or a span's self time */
    uint32_t place;        /* its source, or its stage */
    uint64_t item, number; /* the number is among its source's */
};

/* Every shape that reaches into it is held. */
struct flp_detail_window {
    struct flp_focus focus;
    int64_t start, end;
    struct flp_shapes shapes; /* until the finish */
};

/* A zeroed one is empty. */
struct flp_detail {
    /* A ring until the finish. Then all that is held, by lane and start, with the links last. */
    struct flp_shapes shapes;
    struct flp_detail_window windows[FLP_DETAIL_WINDOWS + 1]; /* worst first, and a spare */
    size_t window_count;
    uint64_t added;
    uint64_t left_out; /* of windows, because too many spans were open across them */

    struct flp_focus pending; /* its window is saved once enough has followed it */
    uint64_t pending_at;
    bool is_idle;        /* nothing is pending */
    int64_t saved_until; /* no window ends later */
    size_t saved;        /* the shapes of all windows */
};

/* These two fail only for want of memory. Shapes come in the order of their ends. */
bool flp_detail_add(struct flp_detail *detail, const struct flp_shape *shape);
bool flp_detail_finish(struct flp_detail *detail);

/* Call it soon after the shapes up to the focus's end have been added. */
void flp_detail_offer(struct flp_detail *detail, const struct flp_focus *focus);

static inline bool flp_detail_is_whole(const struct flp_detail *detail)
{
    return detail->added <= FLP_DETAIL_SHAPES;
}

void flp_detail_free(struct flp_detail *detail);

#endif
