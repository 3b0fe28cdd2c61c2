#include "analysis/report/detail.h"

#include <stdlib.h>

/* In shapes. A window has a margin on each side of its focus, and holds the end of a long one. */
#define MARGIN (FLP_DETAIL_SHAPES / FLP_DETAIL_WINDOWS * 3 / 8)
#define LONGEST_FOCUS (FLP_DETAIL_SHAPES / 2)
/* Spans that were open when a window was saved join it later, beyond the usual limit. */
#define MAX_SAVED (FLP_DETAIL_SHAPES + FLP_DETAIL_SHAPES / 8)

static struct flp_shape *in_ring(const struct flp_detail *detail, uint64_t position)
{
    return &detail->shapes.at[position % FLP_DETAIL_SHAPES];
}

static uint64_t back_from(uint64_t position, uint64_t steps)
{
    return position - FLP_MIN(position, steps);
}

/* Of the first shape in the ring that ends at `time` or later. */
static uint64_t position_of(const struct flp_detail *detail, int64_t time)
{
    uint64_t low = back_from(detail->added, FLP_DETAIL_SHAPES), high = detail->added;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if (in_ring(detail, middle)->end < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool outranks(const struct flp_focus *a, const struct flp_focus *b)
{
    return a->kind != b->kind ? a->kind > b->kind : a->weight > b->weight;
}

static bool append(struct flp_shapes *shapes, const struct flp_shape *shape)
{
    struct flp_shape *room = flp_array_push_raw(shapes);
    if (room)
        *room = *shape;
    return room != NULL;
}

static void drop_last_window(struct flp_detail *detail)
{
    const struct flp_detail_window *last = &detail->windows[--detail->window_count];
    detail->saved -= last->shapes.count;
    free(last->shapes.at);
}

static void rank_window(struct flp_detail *detail, const struct flp_detail_window *window)
{
    size_t at = detail->window_count++;
    for (; at > 0 && outranks(&window->focus, &detail->windows[at - 1].focus); at--)
        detail->windows[at] = detail->windows[at - 1];
    detail->windows[at] = *window;
    detail->saved += window->shapes.count;
    detail->saved_until = window->end;
    while (detail->window_count > FLP_DETAIL_WINDOWS || detail->saved > FLP_DETAIL_SHAPES)
        drop_last_window(detail);
}

static bool save_pending(struct flp_detail *detail)
{
    const uint64_t focused = FLP_MAX(position_of(detail, detail->pending.start),
                                     back_from(detail->pending_at, LONGEST_FOCUS));
    const uint64_t first =
        FLP_MAX(back_from(focused, MARGIN), back_from(detail->added, FLP_DETAIL_SHAPES));
    struct flp_detail_window window = { .focus = detail->pending,
                                        .start = first ? in_ring(detail, first)->end : 0,
                                        .end = in_ring(detail, detail->added - 1)->end };
    window.shapes.count = window.shapes.capacity = detail->added - first;
    window.shapes.at = malloc(window.shapes.count * sizeof *window.shapes.at);
    if (!window.shapes.at)
        return false;
    for (size_t i = 0; i < window.shapes.count; i++)
        window.shapes.at[i] = *in_ring(detail, first + i);
    detail->is_idle = true;
    rank_window(detail, &window);
    return true;
}

static bool add_to_saved(struct flp_detail *detail, const struct flp_shape *shape)
{
    for (size_t i = 0; i < detail->window_count; i++) {
        struct flp_detail_window *window = &detail->windows[i];
        if (shape->start >= window->end)
            continue;
        if (detail->saved >= MAX_SAVED) {
            detail->left_out++;
            break;
        }
        if (!append(&window->shapes, shape))
            return false;
        detail->saved++;
    }
    return true;
}

bool flp_detail_add(struct flp_detail *detail, const struct flp_shape *shape)
{
    if (detail->added >= FLP_DETAIL_SHAPES)
        *in_ring(detail, detail->added) = *shape;
    else if (!append(&detail->shapes, shape))
        return false;
    detail->added++;
    if (shape->start < detail->saved_until && !add_to_saved(detail, shape))
        return false;
    return detail->is_idle || detail->added < detail->pending_at + MARGIN || save_pending(detail);
}

/* A window that happens to hold a worse focus than its own takes that one's rank. */
static bool promote(struct flp_detail *detail, const struct flp_focus *focus)
{
    for (size_t i = 0; i < detail->window_count; i++) {
        struct flp_detail_window window = detail->windows[i];
        if (focus->start < window.start || focus->end > window.end)
            continue;
        if (outranks(focus, &window.focus)) {
            window.focus = *focus;
            for (; i > 0 && outranks(focus, &detail->windows[i - 1].focus); i--)
                detail->windows[i] = detail->windows[i - 1];
            detail->windows[i] = window;
        }
        return true;
    }
    return false;
}

void flp_detail_offer(struct flp_detail *detail, const struct flp_focus *focus)
{
    if (detail->window_count == FLP_DETAIL_WINDOWS &&
        !outranks(focus, &detail->windows[FLP_DETAIL_WINDOWS - 1].focus))
        return;
    if ((focus->end <= detail->saved_until && promote(detail, focus)) ||
        (!detail->is_idle && !outranks(focus, &detail->pending)))
        return;
    detail->pending = *focus;
    detail->pending_at = position_of(detail, focus->end);
    detail->is_idle = false;
}

static int in_drawing_order(const void *left, const void *right)
{
    const struct flp_shape *a = left, *b = right;
    const int orders[] = {
        FLP_COMPARE(a->kind == FLP_SHAPE_LINK, b->kind == FLP_SHAPE_LINK),
        FLP_COMPARE(a->lane, b->lane),
        FLP_COMPARE(a->start, b->start),
        FLP_COMPARE(a->id, b->id),
        FLP_COMPARE(a->from, b->from),
    };
    for (size_t i = 0; i < FLP_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return FLP_COMPARE(a->item, b->item);
}

/* Windows may overlap. */
static void sort_and_drop_repeats(struct flp_shapes *shapes)
{
    flp_array_sort(shapes, in_drawing_order);
    size_t kept = 0;
    for (size_t i = 0; i < shapes->count; i++)
        if (kept == 0 || in_drawing_order(&shapes->at[kept - 1], &shapes->at[i]))
            shapes->at[kept++] = shapes->at[i];
    shapes->count = kept;
}

static bool gather_windows(struct flp_detail *detail)
{
    detail->shapes.count = 0;
    for (size_t i = 0; i < detail->window_count; i++) {
        struct flp_shapes *saved = &detail->windows[i].shapes;
        for (size_t at = 0; at < saved->count; at++)
            if (!append(&detail->shapes, &saved->at[at]))
                return false;
        free(saved->at);
        *saved = (struct flp_shapes){ 0 };
    }
    return true;
}

bool flp_detail_finish(struct flp_detail *detail)
{
    if (detail->added && !detail->is_idle && !save_pending(detail))
        return false;
    if (flp_detail_is_whole(detail))
        detail->left_out = 0;
    else if (!gather_windows(detail))
        return false;
    sort_and_drop_repeats(&detail->shapes);
    return true;
}

void flp_detail_free(struct flp_detail *detail)
{
    while (detail->window_count)
        drop_last_window(detail);
    free(detail->shapes.at);
}
