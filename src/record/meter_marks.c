/* Marking batches in and frames out: the meters' hot path. */
#include "record/meters.h"

/* What is rare stays in a function of its own, so that the usual path saves no registers. */
#define OUT_OF_LINE __attribute__((noinline))

_Static_assert(sizeof(struct flp_counts) <= sizeof(struct flp_frame_counter),
               "the public counter is too small");

/* No two batches have the same tag, and that of FLP_NO_BATCH is a free entry's. */
static FLP_ALWAYS_INLINE uint64_t tag_of(uint64_t batch)
{
    return (batch + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

static FLP_ALWAYS_INLINE struct flp_batch_entry *pair_of(flp_meter meter, uint64_t tag)
{
    return flp_meters->own->meters[meter - 1].batches[tag >> (64 - FLP_BATCH_PAIR_BITS)];
}

/* Takes the entry of the number's last use, or else the older. */
static FLP_ALWAYS_INLINE void mark_in(flp_meter meter, uint64_t batch, int64_t now)
{
    const uint64_t tag = tag_of(batch), stamp = (uint64_t)now + 1;
    struct flp_batch_entry *pair = pair_of(meter, tag);
    const uint64_t left = FLP_PEEK(pair[0].stamp), right = FLP_PEEK(pair[1].stamp);
    const bool is_left = (FLP_PEEK(pair[0].seal) ^ left) == tag;
    const bool is_right = (FLP_PEEK(pair[1].seal) ^ right) == tag;
    struct flp_batch_entry *entry = &pair[is_right | ((right < left) > is_left)]; /* no branch */
    FLP_PUBLISH(entry->stamp, stamp);
    FLP_PUBLISH(entry->seal, tag ^ stamp);
}

static OUT_OF_LINE void mark_in_now(flp_meter meter, uint64_t batch)
{
    mark_in(meter, batch, flp_meter_time(FLP_NOW));
}

void flp_record_meter_in(flp_meter meter, uint64_t batch, int64_t now_ns)
{
    if (!flp_meter_exists(meter) || batch == FLP_NO_BATCH)
        return;
    if (now_ns < 0)
        mark_in_now(meter, batch);
    else
        mark_in(meter, batch, now_ns);
}

/* The entry's stamp if it is the batch's, and otherwise 0. A branch here would be a guess. */
static FLP_ALWAYS_INLINE uint64_t stamp_if(const struct flp_batch_entry *entry, uint64_t tag)
{
    const uint64_t stamp = FLP_PEEK(entry->stamp);
    return stamp & -(uint64_t)((FLP_PEEK(entry->seal) ^ stamp) == tag);
}

/* 0 if the batch is not known. */
static FLP_ALWAYS_INLINE int64_t time_in_model(flp_meter meter, uint64_t batch, int64_t now)
{
    const uint64_t tag = tag_of(batch);
    const struct flp_batch_entry *pair = pair_of(meter, tag);
    const uint64_t stamp = stamp_if(&pair[0], tag) | stamp_if(&pair[1], tag);
    return stamp ? now - (int64_t)(stamp - 1) : 0;
}

/* Sources that share the overflow may have a thread each. One that finds another at the counter
 * counts its frame without a sample, rather than wait. */
static void add_to_overflow(flp_meter meter, int64_t latency_ns, int64_t now)
{
    struct flp_counts *counts = &flp_meters->table->counters[meter - 1];
    atomic_bool *is_held = &flp_meters->own->meters[meter - 1].overflow_is_held;
    if (atomic_exchange(is_held, true)) {
        flp_counts_add(counts, 0, now);
        return;
    }
    flp_counts_add(counts, latency_ns, now);
    FLP_PUBLISH(*is_held, false);
}

/* 0 if none is left. */
static uint16_t take_counter(void)
{
    _Atomic uint32_t *taken = &flp_meters->own->counters_taken;
    if (FLP_PEEK(*taken) >= FLP_METER_COUNTERS - FLP_MAX_METERS)
        return 0;
    const uint32_t index = FLP_MAX_METERS + atomic_fetch_add(taken, 1);
    return index < FLP_METER_COUNTERS ? (uint16_t)index : 0;
}

static OUT_OF_LINE void add_without_counter(flp_meter meter, uint32_t source, int64_t latency_ns,
                                            int64_t now)
{
    const uint16_t index = source < FLP_METER_SOURCES ? take_counter() : 0;
    if (index == 0) {
        add_to_overflow(meter, latency_ns, now);
        return;
    }
    flp_counts_add(&flp_meters->table->counters[index], latency_ns, now);
    FLP_PUBLISH(flp_meters->table->meters[meter - 1].counter_of[source], index);
}

static FLP_ALWAYS_INLINE void add(flp_meter meter, uint32_t source, int64_t latency_ns, int64_t now)
{
    struct flp_meter_table *table = flp_meters->table;
    const uint16_t index =
        source < FLP_METER_SOURCES ? FLP_PEEK(table->meters[meter - 1].counter_of[source]) : 0;
    if (FLP_LIKELY(index))
        flp_counts_add(&table->counters[index], latency_ns, now);
    else
        add_without_counter(meter, source, latency_ns, now);
}

static OUT_OF_LINE void mark_out_now(flp_meter meter, uint64_t batch, uint32_t source)
{
    const int64_t now = flp_meter_time(FLP_NOW);
    add(meter, source, time_in_model(meter, batch, now), now);
}

void flp_record_meter_out(flp_meter meter, uint64_t batch, uint32_t source, int64_t now_ns)
{
    if (!flp_meter_exists(meter))
        return;
    if (now_ns < 0)
        mark_out_now(meter, batch, source);
    else
        add(meter, source, time_in_model(meter, batch, now_ns), now_ns);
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
