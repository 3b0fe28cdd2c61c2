#include "model/spans.h"

#include "base/array.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 1024
#define INSERTION_RUN 8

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

/* What rows are sorted by: a column, with all bits flipped for falling order. */
struct sort_key {
    const int64_t *column;
    int64_t flip;
};

static inline int64_t key_of(struct sort_key key, uint32_t row)
{
    return key.column[row] ^ key.flip;
}

/* How many of the sorted rows have a key of at most `limit`. */
static size_t count_up_to(struct sort_key key, const uint32_t *rows, size_t count, int64_t limit)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (key_of(key, rows[middle]) <= limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void insertion_sort(struct sort_key key, uint32_t *rows, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const uint32_t row = rows[i];
        size_t at = i;
        for (; at > 0 && key_of(key, rows[at - 1]) > key_of(key, row); at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
    }
}

/* Traces are nearly in order, so it moves only the stretch in which the two runs overlap. */
static void merge(struct sort_key key, uint32_t *rows, size_t middle, size_t count, uint32_t *spare)
{
    if (key_of(key, rows[middle - 1]) <= key_of(key, rows[middle]))
        return;
    size_t to = count_up_to(key, rows, middle, key_of(key, rows[middle]));
    const size_t moved = middle - to;
    memcpy(spare, rows + to, moved * sizeof *rows);
    size_t left = 0;
    for (size_t right = middle; left < moved && right < count;)
        rows[to++] =
            key_of(key, rows[right]) < key_of(key, spare[left]) ? rows[right++] : spare[left++];
    memcpy(rows + to, spare + left, (moved - left) * sizeof *rows);
}

static bool sort_stably(struct sort_key key, uint32_t *rows, size_t count)
{
    for (size_t at = 0; at < count; at += INSERTION_RUN)
        insertion_sort(key, rows + at, FLP_MIN(INSERTION_RUN, count - at));
    if (count <= INSERTION_RUN)
        return true;
    uint32_t *spare = reallocarray(NULL, count, sizeof *spare);
    if (!spare)
        return false;
    for (size_t run = INSERTION_RUN; run < count; run *= 2)
        for (size_t at = 0; at + run < count; at += 2 * run)
            merge(key, rows + at, run, FLP_MIN(2 * run, count - at), spare);
    free(spare);
    return true;
}

bool flp_sort_rows(uint32_t *rows, size_t count, const int64_t *column)
{
    return sort_stably((struct sort_key){ column, 0 }, rows, count);
}

size_t flp_count_rows_up_to(const uint32_t *rows, size_t count, const int64_t *column,
                            int64_t limit)
{
    return count_up_to((struct sort_key){ column, 0 }, rows, count, limit);
}

bool flp_spans_sort(struct flp_spans *spans)
{
    if (!RESIZE(spans->order, (size_t)spans->count + 1))
        return false;
    for (uint32_t row = 0; row < spans->count; row++)
        spans->order[row] = row;
    return flp_sort_rows(spans->order, spans->count, spans->start);
}

static struct sort_key latest_end_first(const struct flp_spans *spans)
{
    return (struct sort_key){ spans->end, -1 };
}

static bool break_ties(struct flp_spans *spans)
{
    uint32_t *order = spans->order;
    for (size_t first = 0, end = 1; first < spans->count; first = end++) {
        while (end < spans->count && spans->start[order[end]] == spans->start[order[first]])
            end++;
        if (end - first > 1 && !sort_stably(latest_end_first(spans), order + first, end - first))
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
        count_up_to(latest_end_first(spans), stack->open.at, stack->open.count, ~spans->end[row]);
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
    uint32_t *slot = flp_array_push(&stack->open);
    if (slot)
        *slot = row;
    return slot != NULL;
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
