#include "analysis/why/throttle.h"

#define NOTABLY_BLOCKED 0.2
#define NOTABLY_BUSY 0.75
#define MAX_HOPS 256

static const struct flp_thread_row *thread_of(const struct flp_summary *summary, uint32_t track)
{
    for (size_t i = 0; track && i < summary->threads.count; i++)
        if (summary->threads.at[i].track == track)
            return &summary->threads.at[i];
    return NULL;
}

/* The stage that keeps the stream full by its work, or 0 if it is a clock or nothing known. */
static uint32_t stage_behind(const struct flp_summary *summary,
                             const struct flp_timelines *timelines, uint32_t stream)
{
    for (int hops = 0; stream && hops < MAX_HOPS; hops++) {
        const struct flp_thread_row *thread =
            thread_of(summary, timelines->takers.at[stream].track);
        if (!thread)
            return 0;
        if (flp_thread_share(thread, FLP_USE_BUSY) >= NOTABLY_BUSY)
            return thread->top_stage;
        stream =
            flp_thread_share(thread, FLP_USE_BLOCKED) >= NOTABLY_BLOCKED ? thread->top_stream : 0;
    }
    return 0;
}

bool flp_find_throttle(struct flp_why *why, const struct flp_tally *tally,
                       const struct flp_timelines *timelines)
{
    for (size_t i = 0; i < tally->tracks.count; i++) {
        const struct flp_thread_row *thread = thread_of(&why->summary, tally->tracks.at[i]);
        if (!thread || flp_id_set_has(&tally->streams, thread->top_stream))
            continue;
        const double blocked = flp_ratio(thread->top_stream_ns, thread->active_ns);
        const uint32_t stage = blocked >= NOTABLY_BLOCKED
                                   ? stage_behind(&why->summary, timelines, thread->top_stream)
                                   : 0;
        if (!stage)
            continue;
        return flp_array_add(&why->throttles,
                             (struct flp_throttle_row){ tally->path.source, tally->path.sink,
                                                        thread->top_stream, stage, blocked });
    }
    return true;
}
