/* Frames and their latencies, counted by one writer for any number of readers. The counts only
 * grow, and a reader keeps a bookmark, so neither side writes to the other's memory or waits. */
#ifndef FLP_BASE_FRAME_COUNTER_H
#define FLP_BASE_FRAME_COUNTER_H

#include "base/traffic.h"

#include <stdatomic.h>

/* Longer latencies, from 18 minutes up, share the last bucket. */
#define FLP_COUNTS_LIMIT_BITS 40
#define FLP_COUNTS_BUCKETS                                                                         \
    ((FLP_COUNTS_LIMIT_BITS - FLP_HISTOGRAM_PRECISION_BITS + 1) << FLP_HISTOGRAM_PRECISION_BITS)

struct flp_counts {
    _Atomic uint64_t samples;
    /* Their sum. `samples` picks the current one while the other is written, so a writer that is
     * preempted or killed halfway leaves nothing torn. */
    _Atomic uint64_t ns[2];
    _Atomic uint64_t unsampled;   /* the other frames */
    _Atomic uint64_t first, last; /* each a time plus one; `first` is 0 again after a clearing */
    _Atomic uint64_t low_bucket, end_bucket;      /* keeps readers off untouched pages */
    _Atomic uint32_t buckets[FLP_COUNTS_BUCKETS]; /* these wrap; their differences do not */
};

/* What a reader has taken so far. */
struct flp_counts_bookmark {
    uint64_t samples, ns, unsampled;
    uint32_t buckets[FLP_COUNTS_BUCKETS];
};

/* Traffic with room for any counter's latencies. */
struct flp_counts_gain {
    struct flp_traffic traffic;
    uint64_t buckets[FLP_COUNTS_BUCKETS];
};

#define FLP_PEEK(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define FLP_ACQUIRE(atomic) atomic_load_explicit(&(atomic), memory_order_acquire)
#define FLP_PUBLISH(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_release)

/* A latency of zero or less is no sample; only such a frame may be added beside another writer.
 * `now` is not negative. */
void flp_counts_add(struct flp_counts *counts, int64_t latency_ns, int64_t now);

/* The time of the first frame since the start or the last clearing, or FLP_UNKNOWN. */
int64_t flp_counts_first(const struct flp_counts *counts);

/* Fills `gain` with what has been counted since the bookmark, which it moves on. The gain's `first`
 * is that of flp_counts_first(), if there is one. Safe whatever `counts` holds. */
void flp_counts_take(const struct flp_counts *counts, struct flp_counts_bookmark *bookmark,
                     struct flp_counts_gain *gain);

#endif
