#include "analysis/report/queues.h"

#include <math.h>
#include <stdlib.h>

#define MAX_STAYS 200000

struct stay {
    int64_t since;
    uint32_t stream;
};

/* A span implies a receipt, unless the stream's are told: it may then be a probe's. */
static void leave(struct flp_queues *queues, const struct flp_event *event, bool is_implied)
{
    struct flp_map_entry *entry = flp_map_find(&queues->stays, event->item);
    if (!entry)
        return;
    struct stay *stay = entry->pointer;
    struct flp_queue_use *queue = &queues->of_streams.at[stay->stream];
    if (is_implied && queue->has_receipts)
        return;
    queue->item_ns += (double)(event->time - stay->since);
    queue->has_outflow = true;
    queue->has_receipts |= event->kind == FLP_EVENT_RECEIVED;
    if (event->kind != FLP_EVENT_DROPPED)
        queue->newest_taken = FLP_MAX(queue->newest_taken, stay->since);
    free(stay);
    flp_map_remove(&queues->stays, entry);
}

static bool enter(struct flp_queues *queues, const struct flp_event *event)
{
    struct stay *stay = malloc(sizeof *stay);
    struct flp_map_entry *entry = stay && flp_array_cover(&queues->of_streams, event->subject)
                                      ? flp_map_insert(&queues->stays, event->item)
                                      : NULL;
    if (!entry) {
        free(stay);
        return false;
    }
    *stay = (struct stay){ event->time, event->subject };
    entry->pointer = stay;
    queues->lost_count = queues->stays.count > MAX_STAYS;
    return true;
}

/* A span that is told afterwards took its item when it began. */
static void leave_earlier(struct flp_queues *queues, const struct flp_event *event)
{
    const struct flp_map_entry *entry = flp_map_find(&queues->stays, event->item);
    if (!entry)
        return;
    struct flp_event start = *event;
    const uint64_t since_sent = (uint64_t)(event->time - ((struct stay *)entry->pointer)->since);
    start.time -= (int64_t)FLP_MIN(event->value, since_sent);
    leave(queues, &start, true);
}

bool flp_queues_take(struct flp_queues *queues, const struct flp_event *event)
{
    queues->lost_count |= event->kind == FLP_EVENT_GAP_BEGIN || event->kind == FLP_EVENT_GAP_END;
    if (event->kind == FLP_EVENT_BREAK)
        flp_queues_close(queues);
    if (queues->lost_count || !event->item)
        return true;
    queues->now = event->time;
    switch (event->kind) {
    case FLP_EVENT_SENT:
        leave(queues, event, false);
        return flp_event_sends_notice(event) || enter(queues, event);
    case FLP_EVENT_WORKED:
        leave_earlier(queues, event);
        return true;
    case FLP_EVENT_BEGIN:
    case FLP_EVENT_ASYNC_BEGIN:
    case FLP_EVENT_UNTIMED:
        leave(queues, event, true);
        return true;
    case FLP_EVENT_RECEIVED:
    case FLP_EVENT_DONE:
    case FLP_EVENT_DROPPED:
    case FLP_EVENT_RELEASED:
        leave(queues, event, false);
        return true;
    default:
        return true;
    }
}

/* An item that later ones have overtaken is taken to have left unrecorded. */
void flp_queues_close(struct flp_queues *queues)
{
    for (size_t i = 0; i < queues->stays.capacity; i++) {
        const struct stay *stay = queues->stays.slots[i].pointer;
        if (stay && stay->since >= queues->of_streams.at[stay->stream].newest_taken)
            queues->of_streams.at[stay->stream].item_ns += (double)(queues->now - stay->since);
    }
    for (size_t i = 0; i < queues->of_streams.count; i++)
        queues->of_streams.at[i].newest_taken = 0;
    flp_map_free_pointers(&queues->stays);
}

double flp_queues_mean_depth(const struct flp_queues *queues, uint32_t stream, int64_t duration_ns)
{
    const bool is_known = !queues->lost_count && duration_ns > 0 &&
                          stream < queues->of_streams.count &&
                          queues->of_streams.at[stream].has_outflow;
    return is_known ? queues->of_streams.at[stream].item_ns / (double)duration_ns : (double)NAN;
}

void flp_queues_free(struct flp_queues *queues)
{
    flp_map_free_pointers(&queues->stays);
    free(queues->of_streams.at);
}
