/* A process's meters: their counters, which lie in shared memory, and the private rest. */
#ifndef FLP_RECORD_METERS_H
#define FLP_RECORD_METERS_H

#include "record/shared.h"

#include <pthread.h>

#define FLP_BATCH_PAIR_BITS 11

/* When a batch came in. Its number picks a pair of these. Halves of two different entries match no
 * batch, so any threads may share them. */
struct flp_batch_entry {
    _Atomic uint64_t stamp; /* the time plus one */
    _Atomic uint64_t seal;  /* the stamp, exclusive-or the batch's tag */
};

/* One reader's view of one counter. */
struct flp_counts_view {
    struct flp_meter_reading reading;
    uint64_t total;
    int64_t first, last;
    struct flp_counts_bookmark bookmark;
};

struct flp_meter_private {
    alignas(64) struct flp_batch_entry batches[1 << FLP_BATCH_PAIR_BITS][2];
    atomic_bool overflow_is_held;
    /* Under the lock. */
    alignas(64) struct flp_meter_reading reading;
    struct flp_counts_gain window; /* of all sources */
};

/* Pages cost nothing until they are touched. */
struct flp_meters_private {
    struct flp_meter_private meters[FLP_MAX_METERS];
    _Atomic uint32_t counters_taken;
    struct flp_counts_view views[FLP_METER_COUNTERS];
};

struct flp_meters {
    _Atomic uint32_t count; /* the pointers are set before this is */
    struct flp_meter_table *table;
    struct flp_meters_private *own;
    pthread_mutex_t lock;
};

/* The pointer is to this copy's meters, or to its leader's. */
extern struct flp_meters flp_own_meters, *flp_meters;

static inline bool flp_meter_exists(flp_meter meter)
{
    return meter - 1 < FLP_ACQUIRE(flp_meters->count);
}

static FLP_ALWAYS_INLINE int64_t flp_meter_time(int64_t now_ns)
{
    return now_ns < 0 ? flp_clock_ns(CLOCK_MONOTONIC) : now_ns;
}

/* Guards declarations and windows. It is held across a fork. */
void flp_meters_lock(void);
void flp_meters_unlock(void);

#endif
