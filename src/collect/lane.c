#include "collect/lane.h"

#include "base/secrets.h"

/* A stamp this far ahead is garbage. Waiting for its time to come would stall the thread. */
#define IMPLAUSIBLY_AHEAD (UINT64_C(1) << 38)

static const struct translation {
    uint32_t kind;
    uint16_t detail;
    bool needs_care;
} translations[64] = {
    [FLP_RECORD_BEGIN] = { FLP_EVENT_BEGIN, 0, false },
    [FLP_RECORD_END] = { FLP_EVENT_END, 0, false },
    [FLP_RECORD_WORKED] = { FLP_EVENT_WORKED, 0, false },
    [FLP_RECORD_ASYNC_BEGIN] = { FLP_EVENT_ASYNC_BEGIN, 0, false },
    [FLP_RECORD_ASYNC_END] = { FLP_EVENT_ASYNC_END, 0, false },
    [FLP_RECORD_WAIT] = { FLP_EVENT_WAIT, 0, false },
    [FLP_RECORD_RESUME] = { FLP_EVENT_RESUME, 0, false },
    [FLP_RECORD_WAITED] = { FLP_EVENT_WAITED, 0, false },
    [FLP_RECORD_BORN] = { FLP_EVENT_BORN, 0, false },
    [FLP_RECORD_BORN_DUE] = { FLP_EVENT_BORN, 1, true },
    [FLP_RECORD_DERIVED] = { FLP_EVENT_DERIVED, 0, false },
    [FLP_RECORD_JOINED] = { FLP_EVENT_JOINED, 0, false },
    [FLP_RECORD_PARTED] = { FLP_EVENT_PARTED, 0, false },
    [FLP_RECORD_SENT] = { FLP_EVENT_SENT, 0, false },
    [FLP_RECORD_RECEIVED] = { FLP_EVENT_RECEIVED, 0, false },
    [FLP_RECORD_DONE] = { FLP_EVENT_DONE, 0, false },
    [FLP_RECORD_DROPPED] = { FLP_EVENT_DROPPED, 0, false },
    [FLP_RECORD_RELEASED] = { FLP_EVENT_RELEASED, 0, false },
    [FLP_RECORD_INT] = { FLP_EVENT_ATTRIBUTE, FLP_VALUE_INT, false },
    [FLP_RECORD_REAL] = { FLP_EVENT_ATTRIBUTE, FLP_VALUE_REAL, false },
    [FLP_RECORD_TEXT] = { FLP_EVENT_ATTRIBUTE, FLP_VALUE_TEXT, true },
    [FLP_RECORD_COUNTER] = { FLP_EVENT_COUNTER, 0, false },
    [FLP_RECORD_CPU] = { FLP_EVENT_CPU, 0, false },
    [FLP_RECORD_GAP_BEGIN] = { FLP_EVENT_GAP_BEGIN, 0, false },
    [FLP_RECORD_GAP_END] = { FLP_EVENT_GAP_END, 0, true },
    [FLP_RECORD_THREAD_END] = { FLP_EVENT_TRACK_END, 0, true },
};

static void enter_block(struct flp_collector_lane *lane)
{
    const struct flp_block *block = &flp_shared_blocks(lane->producer->control)[lane->block->index];
    const struct flp_bookmark *bookmark = &lane->producer->bookmarks[lane->block->index];
    lane->words = block->words;
    lane->position = bookmark->words_read;
    lane->epoch = bookmark->words_read ? bookmark->epoch : block->epoch;
}

static void stop(struct flp_collector_lane *lane)
{
    lane->producer->bookmarks[lane->block->index] =
        (struct flp_bookmark){ lane->position, lane->epoch };
    lane->stamp = FLP_LANE_EMPTY;
}

/* False if the round has no further block. One that is not sealed may still gain records, which
 * must come before those of the next. */
static bool leave_block(struct flp_collector_lane *lane)
{
    if (!lane->block->sealed) {
        stop(lane);
        return false;
    }
    flp_producer_free_block(lane->producer, lane->block->index);
    if (++lane->block == lane->end) {
        lane->stamp = FLP_LANE_EMPTY;
        return false;
    }
    enter_block(lane);
    return true;
}

/* Finds the next record that makes an event. Those stamped after the round wait for the next. */
static FLP_ALWAYS_INLINE void seek(struct flp_collector_lane *lane, const struct flp_clock *clock)
{
    for (;;) {
        if (FLP_UNLIKELY(lane->position >= lane->block->committed)) {
            if (!leave_block(lane))
                return;
            continue;
        }
        const uint64_t head = lane->words[lane->position];
        const uint64_t stamp = (uint64_t)lane->epoch << 32 | flp_head_stamp(head);
        const uint32_t next = lane->position + 1 + flp_head_words(head);
        const bool is_whole = next <= lane->block->committed;
        if (FLP_LIKELY(is_whole && translations[flp_head_type(head)].kind &&
                       stamp >= lane->producer->first_stamp)) {
            lane->head = head;
            lane->stamp = FLP_MIN(stamp, clock->latest.stamp);
            if (FLP_UNLIKELY(stamp > clock->latest.stamp) &&
                stamp - clock->latest.stamp < IMPLAUSIBLY_AHEAD)
                stop(lane);
            return;
        }
        if (is_whole && flp_head_type(head) == FLP_RECORD_EPOCH && flp_head_words(head) > 0)
            lane->epoch = (uint32_t)lane->words[lane->position + 1];
        lane->position = FLP_MIN(next, lane->block->committed);
    }
}

void flp_lane_open(struct flp_collector_lane *lane, struct flp_producer *producer,
                   const struct flp_pending_block *first, const struct flp_pending_block *end,
                   const struct flp_clock *clock)
{
    *lane = (struct flp_collector_lane){ .producer = producer, .block = first, .end = end };
    enter_block(lane);
    seek(lane, clock);
}

static void copy_text(const struct flp_collector_lane *lane, struct flp_event *event,
                      struct flp_batch *batch)
{
    const uint32_t words = flp_head_words(lane->head);
    size_t copied = 0;
    for (; copied + 1 < words; copied++)
        batch->text[copied] = lane->words[lane->position + 2 + copied];
    event->value =
        flp_mask_secrets((char *)batch->text, FLP_MIN(event->item, copied * sizeof *batch->text));
    event->item = 0;
    event->data = (const uint8_t *)batch->text;
    event->detail = FLP_VALUE_TEXT;
    batch->full = true;
}

static void forget_thread(const struct flp_collector_lane *lane)
{
    struct flp_map *tracks = &lane->producer->tracks;
    struct flp_map_entry *entry = flp_map_find(tracks, flp_map_pair(0, lane->block->thread));
    if (entry)
        flp_map_remove(tracks, entry);
}

static void complete(const struct flp_collector_lane *lane, struct flp_event *event,
                     struct flp_batch *batch)
{
    switch (flp_head_type(lane->head)) {
    case FLP_RECORD_BORN_DUE:
        event->value = (uint64_t)event->time - event->value;
        break;
    case FLP_RECORD_TEXT:
        copy_text(lane, event, batch);
        break;
    case FLP_RECORD_GAP_END:
        event->value = flp_producer_take_lost(lane->producer, event->value);
        break;
    default:
        forget_thread(lane);
    }
}

static FLP_ALWAYS_INLINE void copy_payload(struct flp_event *event,
                                           const volatile uint64_t *payload, uint32_t words)
{
    if (words > 0)
        event->item = payload[0];
    if (words > 1)
        event->value = payload[1];
    if (words > 2)
        event->detail = (uint32_t)payload[2];
}

/* Adds the event of the lane's record, and of those straight after it for which seek() would have
 * nothing to do. The lane stays on the last of them. Works on copies, which stay in registers. */
static FLP_ALWAYS_INLINE void read_run(struct flp_collector_lane *lane, uint64_t last_stamp,
                                       const struct flp_clock *shared_clock,
                                       struct flp_batch *batch)
{
    const struct flp_clock clock = *shared_clock;
    const uint32_t *const names = lane->producer->names.at;
    const size_t name_count = lane->producer->names.count;
    const volatile uint64_t *const end = lane->words + lane->block->committed;
    const volatile uint64_t *record = lane->words + lane->position;
    const uint64_t epoch = (uint64_t)lane->epoch << 32;
    uint64_t head = lane->head, stamp = lane->stamp;
    struct flp_event *event = batch->events + batch->count;
    for (;;) {
        const struct translation *translation = &translations[flp_head_type(head)];
        const uint32_t words = flp_head_words(head), id = flp_head_id(head);
        *event = (struct flp_event){
            .time = flp_clock_time(&clock, stamp),
            .track = lane->track,
            .subject = id < name_count ? names[id] : 0,
            .detail = translation->detail,
            .kind = translation->kind,
        };
        copy_payload(event++, record + 1, words);
        const volatile uint64_t *next = record + 1 + words;
        if (next == end || event == batch->events + FLP_EVENT_BATCH || translation->needs_care)
            break;
        const uint64_t next_head = *next, next_stamp = epoch | flp_head_stamp(next_head);
        if (next_stamp < stamp || next_stamp > last_stamp ||
            flp_head_words(next_head) >= end - next || !translations[flp_head_type(next_head)].kind)
            break;
        record = next;
        head = next_head;
        stamp = next_stamp;
    }
    lane->position = (uint32_t)(record - lane->words);
    lane->head = head;
    lane->stamp = stamp;
    batch->count = (size_t)(event - batch->events);
}

void flp_lane_read(struct flp_collector_lane *lane, uint64_t last_stamp,
                   const struct flp_clock *clock, struct flp_batch *batch)
{
    while (!batch->full && lane->stamp <= last_stamp) {
        read_run(lane, last_stamp, clock, batch);
        batch->full = batch->count == FLP_COUNT(batch->events);
        if (FLP_UNLIKELY(translations[flp_head_type(lane->head)].needs_care))
            complete(lane, &batch->events[batch->count - 1], batch);
        const uint64_t previous = lane->stamp;
        lane->position += 1 + flp_head_words(lane->head);
        seek(lane, clock);
        /* Cores' counters can differ by a few ticks. */
        lane->stamp = FLP_MAX(lane->stamp, previous);
    }
}
