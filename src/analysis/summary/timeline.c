#include "analysis/summary/timeline.h"

#include <stdlib.h>

/* The first moment that ends after `time`, found by galloping from the hint. */
static size_t find(const struct flp_timeline *timeline, int64_t time)
{
    const struct flp_moment *moments = timeline->moments.at;
    const size_t count = timeline->moments.count;
    size_t low = FLP_MIN(timeline->hint, count), high = low;
    for (size_t stride = 1; low > 0 && moments[low - 1].end > time; stride *= 2) {
        high = low - 1;
        low -= FLP_MIN(stride, low);
    }
    for (size_t stride = 1; high < count && moments[high].end <= time; stride *= 2) {
        low = high + 1;
        high = FLP_MIN(high + stride, count);
    }
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (moments[middle].end > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct flp_moment flp_timelines_at(struct flp_timelines *timelines, uint32_t track, int64_t time,
                                   const struct flp_activity *now)
{
    struct flp_timeline *timeline = &timelines->tracks.at[track];
    timeline->hint = find(timeline, time);
    if (timeline->hint < timeline->moments.count)
        return timeline->moments.at[timeline->hint];
    if (time < now->cursor)
        return (struct flp_moment){ .end = now->cursor, .doing = FLP_IDLE };
    const struct flp_slice open = flp_activity_current(now, INT64_MAX);
    return flp_moment_of(&open);
}

bool flp_timelines_note_stage(struct flp_timelines *timelines, uint32_t stage, enum flp_doing doing,
                              int64_t start, int64_t end)
{
    struct flp_timeline *timeline = &timelines->stages.at[stage];
    const size_t count = timeline->moments.count;
    const int64_t known = count ? timeline->moments.at[count - 1].end : 0;
    if (!flp_array_reserve(&timeline->moments, count + 2))
        return false;
    struct flp_moment *moments = timeline->moments.at;
    if (known < start)
        moments[timeline->moments.count++] = (struct flp_moment){ .end = start, .doing = FLP_IDLE };
    if (known < end)
        moments[timeline->moments.count++] =
            (struct flp_moment){ .end = end, .doing = (uint8_t)doing };
    timelines->moment_count += timeline->moments.count - count;
    return true;
}

struct flp_moment flp_timelines_of_stage(struct flp_timelines *timelines, uint32_t stage,
                                         int64_t time)
{
    struct flp_timeline *timeline = &timelines->stages.at[stage];
    timeline->hint = find(timeline, time);
    return timeline->hint < timeline->moments.count
               ? timeline->moments.at[timeline->hint]
               : (struct flp_moment){ .end = INT64_MAX, .doing = FLP_IDLE };
}

static void drop_first(struct flp_timelines *timelines, struct flp_timeline *timeline, size_t count)
{
    timelines->moment_count -= count;
    timeline->moments.count -= count;
    timeline->hint = 0;
    if (timeline->moments.count == 0) {
        free(timeline->moments.at);
        *timeline = (struct flp_timeline){ 0 };
    } else {
        memmove(timeline->moments.at, timeline->moments.at + count,
                timeline->moments.count * sizeof *timeline->moments.at);
    }
}

void flp_timelines_trim(struct flp_timelines *timelines, int64_t time)
{
    for (size_t i = 0; i < timelines->tracks.count; i++)
        drop_first(timelines, &timelines->tracks.at[i], find(&timelines->tracks.at[i], time));
    for (size_t i = 0; i < timelines->stages.count; i++)
        drop_first(timelines, &timelines->stages.at[i], find(&timelines->stages.at[i], time));
    timelines->known_from = FLP_MAX(timelines->known_from, time);
}

void flp_timelines_clear(struct flp_timelines *timelines)
{
    if (timelines->moment_count)
        flp_timelines_trim(timelines, INT64_MAX);
    timelines->known_from = 0;
}

void flp_timelines_free(struct flp_timelines *timelines)
{
    flp_timelines_trim(timelines, INT64_MAX);
    free(timelines->tracks.at);
    free(timelines->stages.at);
    free(timelines->takers.at);
}
