#include "base/frame_counter.h"

#include <string.h>

/* Only a writer that does nothing else can outrun this many, and one frame is nothing to it. */
#define MAX_ATTEMPTS 1000

/* ---- The writer ---- */

static FLP_ALWAYS_INLINE void note_time(struct flp_counts *counts, int64_t now)
{
    if (FLP_UNLIKELY(FLP_PEEK(counts->first) == 0))
        FLP_PUBLISH(counts->first, (uint64_t)now + 1);
    FLP_PUBLISH(counts->last, (uint64_t)now + 1);
}

/* Takes a bucket that is outside the range in use, and gives the one to count in. */
static FLP_ALWAYS_INLINE uint64_t widen(struct flp_counts *counts, uint64_t wanted)
{
    const uint64_t bucket = FLP_MIN(wanted, FLP_COUNTS_BUCKETS - 1);
    const uint64_t end = FLP_PEEK(counts->end_bucket);
    if (end == 0 || bucket < FLP_PEEK(counts->low_bucket))
        FLP_PUBLISH(counts->low_bucket, bucket);
    FLP_PUBLISH(counts->end_bucket, FLP_MAX(end, bucket + 1));
    return bucket;
}

void flp_counts_add(struct flp_counts *counts, int64_t latency_ns, int64_t now)
{
    note_time(counts, now);
    if (FLP_UNLIKELY(latency_ns <= 0)) {
        atomic_fetch_add_explicit(&counts->unsampled, 1, memory_order_release);
        return;
    }
    uint64_t bucket = flp_histogram_bucket_quickly(latency_ns);
    if (FLP_UNLIKELY(bucket < FLP_PEEK(counts->low_bucket) ||
                     bucket >= FLP_PEEK(counts->end_bucket)))
        bucket = widen(counts, bucket);
    FLP_PUBLISH(counts->buckets[bucket], FLP_PEEK(counts->buckets[bucket]) + 1);
    const uint64_t samples = FLP_PEEK(counts->samples);
    FLP_PUBLISH(counts->ns[(samples + 1) % 2],
                FLP_PEEK(counts->ns[samples % 2]) + (uint64_t)latency_ns);
    FLP_PUBLISH(counts->samples, samples + 1);
}

/* ---- Readers ---- */

struct totals {
    uint64_t samples, ns, unsampled;
};

static struct totals read_totals(const struct flp_counts *counts)
{
    struct totals totals = { .unsampled = FLP_ACQUIRE(counts->unsampled) };
    int attempts = 0;
    do {
        totals.samples = FLP_ACQUIRE(counts->samples);
        totals.ns = FLP_ACQUIRE(counts->ns[totals.samples % 2]);
    } while (FLP_ACQUIRE(counts->samples) != totals.samples && ++attempts < MAX_ATTEMPTS);
    return totals;
}

static int64_t time_of(uint64_t stored)
{
    return stored ? (int64_t)((stored - 1) & INT64_MAX) : FLP_UNKNOWN;
}

int64_t flp_counts_first(const struct flp_counts *counts)
{
    return time_of(FLP_ACQUIRE(counts->first));
}

/* The buckets may be ahead of the totals. What is more than `samples` stays for the next time. */
static void take_buckets(const struct flp_counts *counts, struct flp_counts_bookmark *bookmark,
                         uint64_t samples, struct flp_histogram *out)
{
    const uint64_t claimed_end = FLP_ACQUIRE(counts->end_bucket);
    const uint64_t end = FLP_MIN(claimed_end, FLP_COUNTS_BUCKETS);
    out->first_bucket = (uint32_t)FLP_ACQUIRE(counts->low_bucket);
    for (uint32_t bucket = out->first_bucket; bucket < end && out->count < samples; bucket++) {
        const uint32_t gained = FLP_PEEK(counts->buckets[bucket]) - bookmark->buckets[bucket];
        const uint32_t taken = (uint32_t)FLP_MIN(gained, samples - out->count);
        out->buckets[out->bucket_count++] = taken;
        if (taken == 0)
            continue;
        bookmark->buckets[bucket] += taken;
        out->max = flp_histogram_middle(bucket);
        out->min = out->count ? out->min : out->max;
        out->count += taken;
    }
}

void flp_counts_take(const struct flp_counts *counts, struct flp_counts_bookmark *bookmark,
                     struct flp_counts_gain *gain)
{
    const struct totals totals = read_totals(counts);
    if (totals.samples < bookmark->samples || totals.unsampled < bookmark->unsampled)
        memset(bookmark, 0, sizeof *bookmark); /* the writer has started afresh */
    const uint64_t samples = totals.samples - bookmark->samples;
    const uint64_t frames = flp_add_saturating(samples, totals.unsampled - bookmark->unsampled);
    const int64_t first = flp_counts_first(counts), stored_last = time_of(FLP_PEEK(counts->last));
    const int64_t last = FLP_MAX(stored_last, 0);

    struct flp_traffic *traffic = &gain->traffic;
    *traffic = (struct flp_traffic){ .latency.buckets = gain->buckets };
    flp_traffic_count(traffic, frames, first == FLP_UNKNOWN ? last : first, last);
    take_buckets(counts, bookmark, samples, &traffic->latency);
    traffic->latency.sum = traffic->latency.count ? totals.ns - bookmark->ns : 0;

    bookmark->samples = totals.samples;
    bookmark->ns = totals.ns;
    bookmark->unsampled = totals.unsampled;
}
