/* Spans and points in time, gathered in any order and kept by column, then sorted and nested.
 * A row takes 33 bytes, and 8 more while it is sorted. */
#ifndef FLP_MODEL_SPANS_H
#define FLP_MODEL_SPANS_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

#define FLP_MAX_SPAN_ROWS (UINT32_C(1) << 31)

/* The end of a span that never ended. */
#define FLP_SPAN_UNENDED INT64_MAX
/* The end of a row that is a point. Points of one time are ordered by rank, from 0 to 7. */
#define FLP_SPAN_POINT(rank) (INT64_MIN + 7 - (rank))

/* Set in a span's kind if it occupies no track. The other bits are the reader's own. */
#define FLP_SPAN_DETACHED 0x80U

struct flp_span_row {
    int64_t start, end;
    uint64_t data; /* the reader's own, as is `name` */
    uint32_t track, name;
    uint8_t kind;
};

/* A zeroed one is empty. Rows never move: sorting fills in `order`. */
struct flp_spans {
    int64_t *start, *end;
    uint64_t *data;
    uint32_t *track, *name;
    uint8_t *kind;
    uint32_t count, capacity;
    uint32_t *order;
};

enum flp_status flp_spans_grow(struct flp_spans *spans, struct flp_error *err);

static FLP_ALWAYS_INLINE enum flp_status
flp_spans_add(struct flp_spans *spans, struct flp_span_row row, struct flp_error *err)
{
    const enum flp_status status =
        FLP_LIKELY(spans->count < spans->capacity) ? FLP_OK : flp_spans_grow(spans, err);
    if (status != FLP_OK)
        return status;
    const uint32_t at = spans->count++;
    spans->start[at] = row.start;
    spans->end[at] = row.end;
    spans->data[at] = row.data;
    spans->track[at] = row.track;
    spans->name[at] = row.name;
    spans->kind[at] = row.kind;
    return FLP_OK;
}

static inline bool flp_spans_is_point(const struct flp_spans *spans, uint32_t row)
{
    return spans->end[row] <= FLP_SPAN_POINT(0);
}

/* A row's end, or its start if it has none. */
static inline int64_t flp_spans_last_known(const struct flp_spans *spans, uint32_t row)
{
    return spans->end[row] == FLP_SPAN_UNENDED ? spans->start[row]
                                               : FLP_MAX(spans->start[row], spans->end[row]);
}

/* Orders the rows by start, and those of one start as they were added. Ends may change after it.
 * This and the next fail only for want of memory. */
bool flp_spans_sort(struct flp_spans *spans);

/* After sorting: among rows of one start puts longer spans first, and points last. Then detaches
 * spans until those of each track nest; of two that overlap, the longer stays. Tracks are below
 * `track_count`. `yields`, unless NULL, marks the rows that give way to others, however short. */
bool flp_spans_nest(struct flp_spans *spans, size_t track_count, const bool *yields);

void flp_spans_free(struct flp_spans *spans);

#endif
