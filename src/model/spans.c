#include "model/spans.h"

#include "base/array.h"
#include "base/row_sort.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 1024

/* Unlike an FLP_ARRAY it leaves the new room untouched, which then costs no memory. */
static bool resize(void *pointer_to_column, size_t count, size_t size)
{
    void *column;
    memcpy(&column, pointer_to_column, sizeof column);
    column = reallocarray(column, count, size);
    if (column)
        memcpy(pointer_to_column, &column, sizeof column);
    return column != NULL;
}

#define RESIZE(column, count) resize(&(column), count, sizeof *(column))

enum flp_status flp_spans_grow(struct flp_spans *spans, struct flp_error *err)
{
    if (spans->capacity == FLP_MAX_SPAN_ROWS)
        return flp_fail(err, FLP_ERR_LIMIT, "more than %u events", FLP_MAX_SPAN_ROWS);
    const uint32_t capacity = spans->capacity ? spans->capacity * 2 : FIRST_CAPACITY;
    if (!RESIZE(spans->start, capacity) || !RESIZE(spans->end, capacity) ||
        !RESIZE(spans->data, capacity) || !RESIZE(spans->track, capacity) ||
        !RESIZE(spans->name, capacity) || !RESIZE(spans->kind, capacity))
        return flp_fail_memory(err);
    spans->capacity = capacity;
    return FLP_OK;
}

bool flp_spans_sort(struct flp_spans *spans)
{
    if (!RESIZE(spans->order, (size_t)spans->count + 1))
        return false;
    for (uint32_t row = 0; row < spans->count; row++)
        spans->order[row] = row;
    return flp_sort_rows(spans->order, spans->count, spans->start);
}

static bool break_ties(struct flp_spans *spans)
{
    uint32_t *order = spans->order;
    for (size_t first = 0, end = 1; first < spans->count; first = end++) {
        while (end < spans->count && spans->start[order[end]] == spans->start[order[first]])
            end++;
        if (end - first > 1 && !flp_sort_rows_falling(order + first, end - first, spans->end))
            return false;
    }
    return true;
}

struct stack {
    FLP_ARRAY(uint32_t) open;
};

static uint64_t length_of(const struct flp_spans *spans, uint32_t row)
{
    return (uint64_t)spans->end[row] - (uint64_t)spans->start[row];
}

/* Against the open spans that it outlasts, of which these are the outermost and the innermost. */
static bool gives_way(const struct flp_spans *spans, const bool *yields, uint32_t row,
                      uint32_t outermost, uint32_t innermost)
{
    if (yields && yields[row] != (yields[outermost] && yields[innermost]))
        return yields[row];
    return length_of(spans, row) <= length_of(spans, outermost);
}

/* Detaches the span, or else the open ones that it outlasts. True if it stays. */
static bool settle_overlap(struct flp_spans *spans, const bool *yields, struct stack *stack,
                           uint32_t row)
{
    const size_t around =
        flp_count_rows_down_to(stack->open.at, stack->open.count, spans->end, spans->end[row]);
    if (spans->end[row] == FLP_SPAN_UNENDED || gives_way(spans, yields, row, stack->open.at[around],
                                                         stack->open.at[stack->open.count - 1])) {
        spans->kind[row] |= FLP_SPAN_DETACHED;
        return false;
    }
    while (stack->open.count > around)
        spans->kind[stack->open.at[--stack->open.count]] |= FLP_SPAN_DETACHED;
    return true;
}

static bool place(struct flp_spans *spans, const bool *yields, struct stack *stack, uint32_t row)
{
    while (stack->open.count &&
           spans->end[stack->open.at[stack->open.count - 1]] <= spans->start[row])
        stack->open.count--;
    const bool overlaps =
        stack->open.count && spans->end[stack->open.at[stack->open.count - 1]] < spans->end[row];
    if (overlaps && !settle_overlap(spans, yields, stack, row))
        return true;
    return flp_array_add(&stack->open, row);
}

bool flp_spans_nest(struct flp_spans *spans, size_t track_count, const bool *yields)
{
    struct stack *stacks = calloc(track_count + 1, sizeof *stacks);
    bool ok = stacks && break_ties(spans);
    for (size_t i = 0; ok && i < spans->count; i++) {
        const uint32_t row = spans->order[i];
        if (!flp_spans_is_point(spans, row) && !(spans->kind[row] & FLP_SPAN_DETACHED))
            ok = place(spans, yields, &stacks[spans->track[row]], row);
    }
    for (size_t i = 0; stacks && i < track_count; i++)
        free(stacks[i].open.at);
    free(stacks);
    return ok;
}

void flp_spans_free(struct flp_spans *spans)
{
    free(spans->start);
    free(spans->end);
    free(spans->data);
    free(spans->track);
    free(spans->name);
    free(spans->kind);
    free(spans->order);
    *spans = (struct flp_spans){ 0 };
}
