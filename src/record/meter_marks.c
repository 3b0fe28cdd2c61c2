/* Marking batches in and frames out: the meters' hot path. */
#include "record/meters.h"

_Static_assert(sizeof(struct flp_counts) <= sizeof(struct flp_frame_counter),
               "the public counter is too small");

/* No two batches have the same tag, and that of FLP_NO_BATCH is a free entry's. */
static FLP_ALWAYS_INLINE uint64_t tag_of(uint64_t batch)
{
    return (batch + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

static FLP_ALWAYS_INLINE struct flp_batch_entry *set_of(flp_meter meter, uint64_t tag)
{
    return flp_meters.own->meters[meter - 1].batches[tag >> (64 - FLP_BATCH_SET_BITS)];
}

void flp_record_meter_in(flp_meter meter, uint64_t batch, int64_t now_ns)
{
    if (!flp_meter_exists(meter) || batch == FLP_NO_BATCH)
        return;
    const uint64_t now = (uint64_t)flp_meter_time(now_ns) + 1, tag = tag_of(batch);
    struct flp_batch_entry *set = set_of(meter, tag);
    /* The entry of the number's last use, or else the oldest. A branch here would be a guess. */
    uint64_t least = UINT64_MAX;
#pragma GCC unroll 4
    for (uint64_t way = 0; way < FLP_BATCH_WAYS; way++) {
        const uint64_t entered = FLP_PEEK(set[way].entered);
        const uint64_t rank = (FLP_PEEK(set[way].seal) ^ entered) == tag ? 0 : entered + 1;
        least = FLP_MIN(least, rank * FLP_BATCH_WAYS + way);
    }
    FLP_PUBLISH(set[least % FLP_BATCH_WAYS].entered, now);
    FLP_PUBLISH(set[least % FLP_BATCH_WAYS].seal, tag ^ now);
}

/* 0 if the batch is not known. */
static FLP_ALWAYS_INLINE int64_t time_in_model(flp_meter meter, uint64_t batch, int64_t now)
{
    const uint64_t tag = tag_of(batch);
    const struct flp_batch_entry *set = set_of(meter, tag);
    uint64_t found = 0;
#pragma GCC unroll 4
    for (size_t way = 0; way < FLP_BATCH_WAYS; way++) {
        const uint64_t entered = FLP_PEEK(set[way].entered);
        found = (FLP_PEEK(set[way].seal) ^ entered) == tag ? entered : found;
    }
    return found ? now - (int64_t)(found - 1) : 0;
}

/* Sources that share the overflow may have a thread each. One that finds another at the counter
 * counts its frame without a sample, rather than wait. */
static void add_to_overflow(flp_meter meter, int64_t latency_ns, int64_t now)
{
    struct flp_counts *counts = &flp_meters.table->counters[meter - 1];
    atomic_bool *is_held = &flp_meters.own->meters[meter - 1].overflow_is_held;
    if (atomic_exchange(is_held, true)) {
        atomic_fetch_add(&counts->bystanders, 1);
        return;
    }
    flp_counts_add(counts, latency_ns, now);
    FLP_PUBLISH(*is_held, false);
}

/* 0 if none is left. */
static uint16_t take_counter(void)
{
    _Atomic uint32_t *taken = &flp_meters.own->counters_taken;
    if (FLP_PEEK(*taken) >= FLP_METER_COUNTERS - FLP_MAX_METERS)
        return 0;
    const uint32_t index = FLP_MAX_METERS + atomic_fetch_add(taken, 1);
    return index < FLP_METER_COUNTERS ? (uint16_t)index : 0;
}

static __attribute__((noinline)) void add_without_counter(flp_meter meter, uint32_t source,
                                                          int64_t latency_ns, int64_t now)
{
    const uint16_t index = source < FLP_METER_SOURCES ? take_counter() : 0;
    if (index == 0) {
        add_to_overflow(meter, latency_ns, now);
        return;
    }
    flp_counts_add(&flp_meters.table->counters[index], latency_ns, now);
    FLP_PUBLISH(flp_meters.table->meters[meter - 1].counter_of[source], index);
}

static FLP_ALWAYS_INLINE void add(flp_meter meter, uint32_t source, int64_t latency_ns, int64_t now)
{
    struct flp_meter_table *table = flp_meters.table;
    const uint16_t index =
        source < FLP_METER_SOURCES ? FLP_PEEK(table->meters[meter - 1].counter_of[source]) : 0;
    if (FLP_LIKELY(index))
        flp_counts_add(&table->counters[index], latency_ns, now);
    else
        add_without_counter(meter, source, latency_ns, now);
}

void flp_record_meter_out(flp_meter meter, uint64_t batch, uint32_t source, int64_t now_ns)
{
    if (!flp_meter_exists(meter))
        return;
    const int64_t now = flp_meter_time(now_ns);
    add(meter, source, time_in_model(meter, batch, now), now);
}

void flp_record_meter_add(flp_meter meter, uint32_t source, int64_t latency_ns, int64_t now_ns)
{
    if (flp_meter_exists(meter))
        add(meter, source, latency_ns, flp_meter_time(now_ns));
}

void flp_record_frame_counter_add(struct flp_frame_counter *counter, int64_t latency_ns,
                                  int64_t now_ns)
{
    if (counter)
        flp_counts_add((struct flp_counts *)counter, latency_ns, flp_meter_time(now_ns));
}
