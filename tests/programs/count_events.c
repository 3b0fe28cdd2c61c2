/* Threads record flat out while the collector drains the same mapping, so that TSan sees both
 * sides. It needs libc alone, so it also runs cross-compiled. Stamps come from the CPU's counter.
 */
#include "collect/collector.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define THREADS 4
#define SPANS 100000
#define CLOCK_SLACK_NS FLP_MS

static atomic_int running = THREADS;
static uint64_t spans_seen[THREADS + 1], faults;
static int64_t latest;

/* Each span's item is its number, and a counter inside it holds the true time. */
static void *record_spans(void *unused)
{
    const flp_stage stage = flp_declare_stage("work", NULL);
    const flp_key clock = flp_declare_key("clock");
    for (flp_item item = 1; item <= SPANS; item++) {
        flp_begin(stage, item);
        flp_counter(clock, (double)flp_clock_ns(CLOCK_MONOTONIC));
        flp_end();
    }
    atomic_fetch_sub(&running, 1);
    return unused;
}

static bool is_sound(const struct flp_event *event)
{
    static int64_t begun[THREADS + 1], truth[THREADS + 1];
    const uint32_t track = event->track;
    if (event->time < latest || track == 0 || track > THREADS)
        return false;
    latest = event->time;
    switch (event->kind) {
    case FLP_EVENT_BEGIN:
        begun[track] = event->time;
        return event->item == ++spans_seen[track];
    case FLP_EVENT_COUNTER:
        truth[track] = (int64_t)flp_real_from_bits(event->value);
        return truth[track] >= begun[track] - CLOCK_SLACK_NS;
    case FLP_EVENT_END:
        return truth[track] <= event->time + CLOCK_SLACK_NS;
    default:
        return event->kind == FLP_EVENT_TRACK_END;
    }
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    (void)self;
    (void)err;
    for (size_t i = 0; i < count; i++)
        faults += !is_sound(&events[i]);
    return FLP_OK;
}

static bool collect(struct flp_collector *collector)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, record_spans, NULL) != 0)
            return false;
    struct flp_consumer checker = { .events = on_events };
    bool ok = true;
    for (bool last = false; ok && !last; usleep(500)) {
        last = atomic_load(&running) == 0;
        flp_collector_begin_round(collector, last);
        ok = flp_collector_drain(collector, &checker, NULL) == FLP_OK;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return ok;
}

int main(void)
{
    struct flp_clock clock = { .source = FLP_SWITCH_COUNTER };
    flp_clock_advance(&clock);
    struct flp_catalog catalog;
    struct flp_collector *collector = NULL;
    const bool ran =
        flp_catalog_init(&catalog, NULL) == FLP_OK &&
        flp_collector_new(&collector, &clock, &catalog, NULL) == FLP_OK &&
        flp_collector_attach(collector, flp_record_control(), getpid(), NULL) == FLP_OK &&
        collect(collector);
    flp_collector_free(collector);
    flp_catalog_free(&catalog);
    uint64_t spans = 0;
    for (int track = 1; track <= THREADS; track++)
        spans += spans_seen[track];
    printf("%llu spans, %llu faults\n", (unsigned long long)spans, (unsigned long long)faults);
    return !ran || faults || spans != (uint64_t)THREADS * SPANS;
}
