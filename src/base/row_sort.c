#include "base/row_sort.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

#define INSERTION_RUN 8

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

bool flp_sort_rows_falling(uint32_t *rows, size_t count, const int64_t *column)
{
    return sort_stably((struct sort_key){ column, -1 }, rows, count);
}

size_t flp_count_rows_down_to(const uint32_t *rows, size_t count, const int64_t *column,
                              int64_t limit)
{
    return count_up_to((struct sort_key){ column, -1 }, rows, count, ~limit);
}
