#include "collect/collector.h"

#include "collect/lane.h"
#include "model/features.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS_PER_ROLL_CALL 10
/* A flood of events is drained in shorter rounds. The application then goes on reusing a few
 * blocks, which have their pages and are still cached. */
#define FLOOD_EVENTS_PER_US 4
#define FLOOD_ROUND_NS (1 * FLP_MS)
/* A trickle costs most in waking up to cold caches. The default pool holds four such rounds of
 * 10 M spans a second, should a flood begin. */
#define TRICKLE_EVENTS_PER_US 1
#define TRICKLE_ROUND_NS (50 * FLP_MS)

struct flp_collector {
    struct flp_catalog *catalog;
    struct flp_clock clock;
    FLP_ARRAY(struct flp_producer) producers;
    FLP_ARRAY(struct flp_collector_lane) lanes;
    FLP_ARRAY(struct flp_collector_lane *) heap; /* the lane with the earliest stamp comes first */
    struct flp_batch batch;
    struct flp_collector_counts counts;
    uint64_t rounds, events_before_round, names_refused, events_lost;
    bool last_round, allows_long_rounds;
    struct flp_meter_sink *meter_sink;
    int64_t meters_read; /* when; 0 if never */
};

enum flp_status flp_collector_new(struct flp_collector **out, const struct flp_clock *clock,
                                  struct flp_catalog *catalog, struct flp_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return flp_fail_memory(err);
    (*out)->catalog = catalog;
    (*out)->clock = *clock;
    return FLP_OK;
}

void flp_collector_free(struct flp_collector *collector)
{
    if (!collector)
        return;
    for (size_t i = 0; i < collector->producers.count; i++)
        flp_producer_close(&collector->producers.at[i]);
    free(collector->producers.at);
    free(collector->lanes.at);
    free(collector->heap.at);
    free(collector);
}

static struct flp_producer *room_for_producer(struct flp_collector *collector)
{
    const size_t count = collector->producers.count;
    return flp_array_reserve(&collector->producers, count + 1) ? &collector->producers.at[count]
                                                               : NULL;
}

static enum flp_status keep_producer_if(struct flp_collector *collector, enum flp_status status)
{
    collector->producers.count += status == FLP_OK;
    collector->counts.processes += status == FLP_OK;
    return status;
}

enum flp_status flp_collector_add(struct flp_collector *collector, int fd, pid_t pid,
                                  struct flp_error *err)
{
    struct flp_producer *producer = room_for_producer(collector);
    if (!producer)
        return flp_fail_memory(err);
    return keep_producer_if(collector, flp_producer_map(producer, fd, pid, err));
}

enum flp_status flp_collector_attach(struct flp_collector *collector, struct flp_control *control,
                                     pid_t pid, struct flp_error *err)
{
    struct flp_producer *producer = room_for_producer(collector);
    if (!producer)
        return flp_fail_memory(err);
    return keep_producer_if(collector,
                            flp_producer_attach(producer, control, pid, &collector->clock, err));
}

enum flp_status flp_collector_take(struct flp_collector *collector, int fd, pid_t pid,
                                   struct flp_error *err)
{
    struct flp_producer *producer = room_for_producer(collector);
    if (!producer)
        return flp_fail_memory(err);
    return keep_producer_if(collector,
                            flp_producer_take(producer, fd, pid, &collector->clock, err));
}

/* A process found gone before the clock is read has all its records inside the round. */
void flp_collector_begin_round(struct flp_collector *collector, bool last)
{
    const bool roll_call = ++collector->rounds % ROUNDS_PER_ROLL_CALL == 0;
    for (size_t i = 0; i < collector->producers.count; i++) {
        struct flp_producer *producer = &collector->producers.at[i];
        if (last)
            flp_producer_switch_off(producer);
        else if (roll_call && producer->pid > 0)
            producer->ended = kill(producer->pid, 0) != 0 && errno == ESRCH;
    }
    collector->last_round = last;
    collector->events_before_round = collector->counts.events;
    flp_clock_advance(&collector->clock);
}

static enum flp_status open_lanes(struct flp_collector *collector, struct flp_producer *producer,
                                  struct flp_error *err)
{
    enum flp_status status = flp_producer_scan(producer, collector->catalog, err);
    const struct flp_pending_block *blocks = producer->pending.at;
    for (size_t first = 0, end = 0; status == FLP_OK && first < producer->pending.count;
         first = end) {
        while (end < producer->pending.count && blocks[end].thread == blocks[first].thread)
            end++;
        struct flp_collector_lane lane;
        flp_lane_open(&lane, producer, blocks + first, blocks + end, &collector->clock);
        if (lane.stamp == FLP_LANE_EMPTY)
            continue;
        if (!flp_array_reserve(&collector->lanes, collector->lanes.count + 1))
            return flp_fail_memory(err);
        status = flp_producer_track(producer, lane.block, collector->catalog, &lane.track, err);
        collector->lanes.at[collector->lanes.count++] = lane;
    }
    return status;
}

static void sift_down(struct flp_collector_lane **heap, size_t count, size_t at)
{
    struct flp_collector_lane *sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1]->stamp < heap[child]->stamp;
        if (sinking->stamp <= heap[child]->stamp)
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static enum flp_status deliver(struct flp_collector *collector, struct flp_consumer *out,
                               struct flp_error *err)
{
    struct flp_batch *batch = &collector->batch;
    const size_t count = batch->count;
    collector->counts.events += count;
    batch->count = 0;
    batch->full = false;
    return count ? flp_consume(out, batch->events, count, err) : FLP_OK;
}

/* The earliest lane runs on until it passes the next earliest, so a lone thread pays no heap. */
static enum flp_status merge(struct flp_collector *collector, struct flp_consumer *out,
                             struct flp_error *err)
{
    size_t count = collector->lanes.count;
    if (!flp_array_reserve(&collector->heap, count))
        return flp_fail_memory(err);
    struct flp_collector_lane **heap = collector->heap.at;
    for (size_t i = count; i-- > 0;) {
        heap[i] = &collector->lanes.at[i];
        sift_down(heap, count, i);
    }
    enum flp_status status = FLP_OK;
    while (status == FLP_OK && count > 0) {
        uint64_t last_stamp = collector->clock.latest.stamp;
        for (size_t rival = 1; rival <= 2 && rival < count; rival++)
            last_stamp = FLP_MIN(last_stamp, heap[rival]->stamp);
        flp_lane_read(heap[0], last_stamp, &collector->clock, &collector->batch);
        if (heap[0]->stamp == FLP_LANE_EMPTY)
            heap[0] = heap[--count];
        sift_down(heap, count, 0);
        if (collector->batch.full)
            status = deliver(collector, out, err);
    }
    return status == FLP_OK ? deliver(collector, out, err) : status;
}

/* Adds to a total that the metadata shows. */
static enum flp_status note_more(struct flp_collector *collector, const char *key, uint64_t *total,
                                 uint64_t more, struct flp_error *err)
{
    if (more == 0)
        return FLP_OK;
    char text[24];
    *total = flp_add_saturating(*total, more);
    snprintf(text, sizeof text, "%llu", (unsigned long long)*total);
    return flp_catalog_put(collector->catalog, key, text) ? FLP_OK : flp_fail_memory(err);
}

static enum flp_status note_losses(struct flp_collector *collector, struct flp_producer *producer,
                                   struct flp_error *err)
{
    const uint64_t lost = producer->lost_unnoted;
    producer->lost_unnoted = 0;
    return note_more(collector, FLP_FEATURE_LOST, &collector->events_lost, lost, err);
}

/* A thread ends its own gap with its next record, but it may never write another. */
static enum flp_status report_losses(struct flp_collector *collector, struct flp_producer *producer,
                                     struct flp_consumer *out, struct flp_error *err)
{
    const struct flp_event gap = { .time = collector->clock.latest.time,
                                   .kind = FLP_EVENT_GAP_END,
                                   .value = flp_producer_take_lost(producer, UINT64_MAX) };
    const enum flp_status status = note_losses(collector, producer, err);
    return status == FLP_OK && gap.value ? flp_consume(out, &gap, 1, err) : status;
}

static enum flp_status read_meters(struct flp_collector *collector, struct flp_producer *producer,
                                   struct flp_error *err)
{
    return flp_meters_read(&producer->meters, producer->control, producer->pid,
                           collector->meters_read, collector->clock.latest.time,
                           collector->meter_sink, err);
}

enum flp_status flp_collector_read_meters(struct flp_collector *collector,
                                          struct flp_meter_sink *sink, struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    collector->meter_sink = sink;
    for (size_t i = 0; status == FLP_OK && i < collector->producers.count; i++)
        status = read_meters(collector, &collector->producers.at[i], err);
    collector->meters_read = collector->clock.latest.time;
    return status;
}

/* Reports what the process can no longer report itself: its last losses and its threads' ends. */
static enum flp_status see_off(struct flp_collector *collector, struct flp_producer *producer,
                               struct flp_consumer *out, struct flp_error *err)
{
    const int64_t now = collector->clock.latest.time;
    enum flp_status status = report_losses(collector, producer, out, err);
    for (size_t i = 0; status == FLP_OK && i < producer->tracks.capacity; i++) {
        const struct flp_event end = { .time = now,
                                       .kind = FLP_EVENT_TRACK_END,
                                       .track = (uint32_t)producer->tracks.slots[i].index };
        if (end.track)
            status = flp_consume(out, &end, 1, err);
    }
    if (status == FLP_OK && collector->meter_sink)
        status = read_meters(collector, producer, err);
    for (size_t i = 0; i < producer->names.count; i++)
        flp_catalog_let_go(collector->catalog, producer->names.at[i]);
    const uint32_t refused = atomic_load(&producer->control->names_refused);
    return status == FLP_OK ? note_more(collector, FLP_FEATURE_NAMES_REFUSED,
                                        &collector->names_refused, refused, err)
                            : status;
}

static enum flp_status retire_ended(struct flp_collector *collector, struct flp_consumer *out,
                                    struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (size_t i = collector->producers.count; status == FLP_OK && i-- > 0;) {
        struct flp_producer *producer = &collector->producers.at[i];
        if (!producer->ended && !collector->last_round) {
            status = flp_producer_stopped_losing(producer)
                         ? report_losses(collector, producer, out, err)
                         : note_losses(collector, producer, err);
            continue;
        }
        status = see_off(collector, producer, out, err);
        flp_producer_close(producer);
        *producer = collector->producers.at[--collector->producers.count];
    }
    return status;
}

enum flp_status flp_collector_drain(struct flp_collector *collector, struct flp_consumer *out,
                                    struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    collector->lanes.count = 0;
    for (size_t i = 0; status == FLP_OK && i < collector->producers.count; i++)
        status = open_lanes(collector, &collector->producers.at[i], err);
    if (status == FLP_OK)
        status = merge(collector, out, err);
    if (status == FLP_OK)
        status = retire_ended(collector, out, err);
    return status == FLP_OK ? flp_consume_watermark(out, collector->clock.latest.time, err)
                            : status;
}

void flp_collector_allow_long_rounds(struct flp_collector *collector)
{
    collector->allows_long_rounds = true;
}

static bool has_roomy_pools(const struct flp_collector *collector)
{
    for (size_t i = 0; i < collector->producers.count; i++)
        if (collector->producers.at[i].block_count < FLP_POOL_DEFAULT_BYTES / FLP_BLOCK_BYTES)
            return false;
    return collector->producers.count > 0;
}

static int64_t round_ns(const struct flp_collector *collector)
{
    const struct flp_clock *clock = &collector->clock;
    const int64_t events = (int64_t)(collector->counts.events - collector->events_before_round);
    const int64_t ns = clock->latest.time - clock->earlier.time;
    if (events * FLP_US > ns * FLOOD_EVENTS_PER_US)
        return FLOOD_ROUND_NS;
    const bool trickles = events * FLP_US < ns * TRICKLE_EVENTS_PER_US;
    return collector->allows_long_rounds && trickles && has_roomy_pools(collector)
               ? TRICKLE_ROUND_NS
               : FLP_ROUND_NS;
}

int64_t flp_collector_rest_ns(const struct flp_collector *collector)
{
    const int64_t spent = flp_clock_ns(CLOCK_MONOTONIC) - collector->clock.latest.time;
    return FLP_MAX(round_ns(collector) - spent, 0);
}

struct flp_collector_counts flp_collector_counts(const struct flp_collector *collector)
{
    return collector->counts;
}
