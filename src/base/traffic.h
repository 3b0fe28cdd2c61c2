/* The frames that pass one point, and the formula that turns a window of them into a rate and
 * latencies. Meters and the collector's live windows both use it. */
#ifndef FLP_BASE_TRAFFIC_H
#define FLP_BASE_TRAFFIC_H

#include "base/histogram.h"

#include <flowprof/meter.h>

#define FLP_WINDOW_DEFAULT_NS (5 * FLP_SECOND)
#define FLP_WINDOW_MIN_NS FLP_SECOND

/* A zeroed one has seen nothing. flp_histogram_free(&traffic.latency) releases it. */
struct flp_traffic {
    uint64_t total;               /* frames ever */
    int64_t first, last;          /* the times of the earliest and the latest of those */
    uint64_t frames;              /* in the window */
    struct flp_histogram latency; /* of those frames in the window that have one */
};

/* Counts frames that passed between two times. Their latencies are the caller's to add. */
static inline void flp_traffic_count(struct flp_traffic *traffic, uint64_t frames, int64_t first,
                                     int64_t last)
{
    if (frames == 0)
        return;
    traffic->first = traffic->total ? FLP_MIN(traffic->first, first) : first;
    traffic->last = traffic->total ? FLP_MAX(traffic->last, last) : last;
    traffic->total = flp_add_saturating(traffic->total, frames);
    traffic->frames = flp_add_saturating(traffic->frames, frames);
}

static inline void flp_traffic_next_window(struct flp_traffic *traffic)
{
    traffic->frames = 0;
    flp_histogram_empty(&traffic->latency);
}

static inline int64_t flp_window_length(int64_t asked_ns)
{
    return asked_ns ? FLP_MAX(asked_ns, FLP_WINDOW_MIN_NS) : FLP_WINDOW_DEFAULT_NS;
}

/* A hundredth short will do, or a timer of the window's own period would miss every other one. */
static inline bool flp_window_is_full(int64_t start, int64_t now, int64_t length)
{
    return now - start > length - length / 100;
}

/* The figures of the window from `start` to `now`. Times are not negative.
 *
 * The rate is frames over time. Where the window holds the first frame ever, it is measured from
 * that frame, so a newcomer does not read low. Less than the shortest window gives no rate. */
static inline struct flp_meter_reading flp_traffic_read(const struct flp_traffic *traffic,
                                                        int64_t start, int64_t now)
{
    struct flp_meter_reading reading = flp_meter_unknown();
    if (traffic->total == 0)
        return reading;
    const bool is_new = traffic->frames == traffic->total;
    const int64_t from = is_new ? traffic->first : start;
    const uint64_t counted = traffic->frames - is_new;
    reading.state = FLP_METER_STARTING;
    if (flp_window_is_full(from, now, FLP_WINDOW_MIN_NS) && (counted || !is_new)) {
        reading.state = counted ? FLP_METER_FLOWING : FLP_METER_STALLED;
        reading.fps = (double)counted * (double)FLP_SECOND / (double)(now - from);
    }
    reading.frames = traffic->frames;
    reading.total_frames = traffic->total;
    reading.window_ns = FLP_MAX(now - from, 0);
    reading.end_ns = now;
    reading.silent_ns = FLP_MAX(now - traffic->last, 0);

    const struct flp_histogram *latency = &traffic->latency;
    reading.samples = latency->count;
    if (latency->count) {
        reading.latency_mean_ns = (int64_t)FLP_MIN(latency->sum / latency->count, INT64_MAX);
        reading.latency_p50_ns = (int64_t)flp_histogram_percentile(latency, 50);
        reading.latency_p95_ns = (int64_t)flp_histogram_percentile(latency, 95);
        reading.latency_p99_ns = (int64_t)flp_histogram_percentile(latency, 99);
        reading.latency_max_ns = FLP_MAX((int64_t)latency->max, reading.latency_mean_ns);
    }
    return reading;
}

static inline const char *flp_meter_state_name(enum flp_meter_state state)
{
    static const char *const names[] = { "unknown", "starting", "flowing", "stalled" };
    return names[state];
}

#endif
