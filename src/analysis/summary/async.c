#include "analysis/summary/async.h"

#include <stdlib.h>

bool flp_async_can_begin(const struct flp_map *open, const struct flp_event *begin)
{
    return begin->value != 0 && open->count < FLP_MAX_OPEN_ASYNC_SPANS &&
           !flp_map_find(open, begin->value);
}

bool flp_async_open(struct flp_map *open, const struct flp_event *begin,
                    struct flp_occupancy *stage)
{
    struct flp_async_span *span = malloc(sizeof *span);
    struct flp_map_entry *entry = span ? flp_map_insert(open, begin->value) : NULL;
    if (!entry) {
        free(span);
        return false;
    }
    *span = (struct flp_async_span){ begin->time, begin->subject, begin->track };
    entry->pointer = span;
    if (stage->open++ == 0)
        stage->since = begin->time;
    stage->most_open = FLP_MAX(stage->most_open, stage->open);
    return true;
}

bool flp_async_close(struct flp_map *open, const struct flp_event *end, struct flp_async_span *span)
{
    struct flp_map_entry *entry = flp_map_find(open, end->value);
    if (!entry)
        return false;
    *span = *(struct flp_async_span *)entry->pointer;
    free(entry->pointer);
    flp_map_remove(open, entry);
    return true;
}

void flp_occupancy_settle(struct flp_occupancy *stage, int64_t time)
{
    stage->ns += (uint64_t)FLP_MAX(time - stage->since, 0);
    stage->since = time;
}

void flp_occupancy_leave(struct flp_occupancy *stage, int64_t time)
{
    flp_occupancy_settle(stage, time);
    stage->open--;
}
