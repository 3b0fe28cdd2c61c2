/* The program's own windows over its meters and counters: ticking, reading and clearing. */
#include "record/meters.h"

_Static_assert(sizeof(struct flp_counts_view) <= sizeof(struct flp_frame_cursor),
               "the public cursor is too small");

/* `gain` becomes the view's window: what the counter has gained, with the view's history. */
static void take_window(const struct flp_counts *counts, struct flp_counts_view *view,
                        struct flp_counts_gain *gain)
{
    struct flp_traffic *window = &gain->traffic;
    flp_counts_take(counts, &view->bookmark, gain);
    if (window->frames) {
        view->first = view->total ? view->first : window->first;
        view->last = window->last;
        view->total += window->frames;
    }
    window->total = view->total;
    window->first = view->first;
    window->last = view->last;
}

/* Stores as much as the caller's release of the struct has room for. */
static void give(const struct flp_meter_reading *reading, bool has_frames,
                 struct flp_meter_reading *out, size_t size)
{
    struct flp_meter_reading given = *reading;
    if (reading->state == FLP_METER_UNKNOWN) {
        given = flp_meter_unknown();
        given.state = has_frames ? FLP_METER_STARTING : FLP_METER_UNKNOWN;
    }
    memcpy(out, &given, FLP_MIN(size, sizeof given));
}

/* ---- A counter alone ---- */

void flp_record_frame_counter_read(const struct flp_frame_counter *counter,
                                   struct flp_frame_cursor *cursor, int64_t now_ns,
                                   struct flp_meter_reading *out, size_t size)
{
    if (!counter || !cursor)
        return;
    const struct flp_counts *counts = (const struct flp_counts *)counter;
    struct flp_counts_view *view = (struct flp_counts_view *)cursor;
    const int64_t now = flp_meter_time(now_ns), first = flp_counts_first(counts);
    if (view->total && view->first != first) /* its owner has zeroed it */
        memset(view, 0, sizeof *view);
    const int64_t start = view->total ? view->reading.end_ns : first;
    if (first != FLP_UNKNOWN && flp_window_is_full(start, now, FLP_WINDOW_MIN_NS)) {
        struct flp_counts_gain gain;
        take_window(counts, view, &gain);
        view->reading = flp_traffic_read(&gain.traffic, start, now);
    }
    give(&view->reading, first != FLP_UNKNOWN, out, size);
}

/* ---- Meters ----
 * Here the overflow is one more source, with the id after the last. */

#define OVERFLOW FLP_METER_SOURCES
#define NO_COUNTER UINT32_MAX

static uint32_t counter_of(flp_meter meter, uint32_t source)
{
    if (source == OVERFLOW)
        return meter - 1;
    const uint32_t index = FLP_ACQUIRE(flp_meters->table->meters[meter - 1].counter_of[source]);
    return index ? index : NO_COUNTER;
}

static int64_t first_frame_of(flp_meter meter, uint32_t source)
{
    const uint32_t index = counter_of(meter, source);
    return index == NO_COUNTER ? FLP_UNKNOWN
                               : flp_counts_first(&flp_meters->table->counters[index]);
}

static int64_t first_frame(flp_meter meter)
{
    int64_t earliest = FLP_UNKNOWN;
    for (uint32_t source = 0; source <= OVERFLOW; source++) {
        const int64_t first = first_frame_of(meter, source);
        if (first != FLP_UNKNOWN && (earliest == FLP_UNKNOWN || first < earliest))
            earliest = first;
    }
    return earliest;
}

/* Takes a counter's window, and adds it to the model's. */
static void gather(flp_meter meter, uint32_t index, struct flp_counts_gain *gain)
{
    struct flp_counts_gain *all = &flp_meters->own->meters[meter - 1].window;
    const struct flp_traffic *window = &gain->traffic;
    take_window(&flp_meters->table->counters[index], &flp_meters->own->views[index], gain);
    all->traffic.latency.buckets = all->buckets;
    all->traffic.latency.bucket_count = FLP_COUNTS_BUCKETS;
    flp_traffic_count(&all->traffic, window->frames, window->first, window->last);
    flp_histogram_merge_within(&all->traffic.latency, &window->latency);
}

static void close_window(flp_meter meter, int64_t start, int64_t now)
{
    struct flp_meter_private *own = &flp_meters->own->meters[meter - 1];
    struct flp_counts_gain gain;
    for (uint32_t source = 0; source <= OVERFLOW; source++) {
        const uint32_t index = counter_of(meter, source);
        if (index == NO_COUNTER)
            continue;
        gather(meter, index, &gain);
        flp_meters->own->views[index].reading = flp_traffic_read(&gain.traffic, start, now);
    }
    own->reading = flp_traffic_read(&own->window.traffic, start, now);
    own->reading.overflow_frames = flp_meters->own->views[counter_of(meter, OVERFLOW)].total;
    flp_traffic_next_window(&own->window.traffic);
}

bool flp_record_meter_tick(flp_meter meter, int64_t now_ns)
{
    if (!flp_meter_exists(meter))
        return false;
    flp_meters_lock();
    const int64_t now = flp_meter_time(now_ns);
    const struct flp_meter_reading *last = &flp_meters->own->meters[meter - 1].reading;
    const bool is_first = last->state == FLP_METER_UNKNOWN;
    const int64_t start = is_first ? first_frame(meter) : last->end_ns;
    const int64_t length =
        is_first ? FLP_WINDOW_MIN_NS : FLP_PEEK(flp_meters->table->meters[meter - 1].window_ns);
    const bool is_full = start != FLP_UNKNOWN && flp_window_is_full(start, now, length);
    if (is_full)
        close_window(meter, start, now);
    flp_meters_unlock();
    return is_full;
}

void flp_record_meter_read(flp_meter meter, uint32_t source, struct flp_meter_reading *out,
                           size_t size)
{
    if (!flp_meter_exists(meter))
        return;
    flp_meters_lock();
    if (source == FLP_ALL_SOURCES) {
        const struct flp_meter_reading *reading = &flp_meters->own->meters[meter - 1].reading;
        give(reading, reading->state != FLP_METER_UNKNOWN || first_frame(meter) != FLP_UNKNOWN, out,
             size);
    } else if (source < FLP_METER_SOURCES && first_frame_of(meter, source) != FLP_UNKNOWN) {
        give(&flp_meters->own->views[counter_of(meter, source)].reading, true, out, size);
    }
    flp_meters_unlock();
}

size_t flp_record_meter_sources(flp_meter meter, uint32_t *ids, size_t capacity)
{
    size_t count = 0;
    for (uint32_t source = 0; flp_meter_exists(meter) && source < FLP_METER_SOURCES; source++)
        if (first_frame_of(meter, source) != FLP_UNKNOWN && count++ < capacity)
            ids[count - 1] = source;
    return count;
}

/* The counts are their writer's, and stay. The model's window keeps the source's last frames. */
static void forget(flp_meter meter, uint32_t source)
{
    const uint32_t index = counter_of(meter, source);
    if (index == NO_COUNTER)
        return;
    struct flp_counts_gain gain;
    gather(meter, index, &gain);
    FLP_PUBLISH(flp_meters->table->counters[index].first, 0);
    flp_meters->own->views[index].total = 0;
    flp_meters->own->views[index].reading = flp_meter_unknown();
}

static void forget_all(flp_meter meter)
{
    struct flp_meter_private *own = &flp_meters->own->meters[meter - 1];
    for (uint32_t source = 0; source <= OVERFLOW; source++)
        forget(meter, source);
    flp_traffic_next_window(&own->window.traffic);
    own->window.traffic.total = 0;
    own->reading = flp_meter_unknown();
}

void flp_record_meter_clear(flp_meter meter, uint32_t source)
{
    if (!flp_meter_exists(meter))
        return;
    flp_meters_lock();
    if (source == FLP_ALL_SOURCES)
        forget_all(meter);
    else if (source < FLP_METER_SOURCES)
        forget(meter, source);
    flp_meters_unlock();
}
