#include "base/frame_counter.h"

#include <string.h>

/* Only a writer that does nothing else can outrun this many, and one frame is nothing to it. */
#define MAX_ATTEMPTS 1000

struct totals {
    uint64_t frames, samples, ns;
};

static struct totals read_totals(const struct flp_counts *counts)
{
    struct totals totals;
    int attempts = 0;
    do {
        totals.frames = FLP_ACQUIRE(counts->frames);
        totals.samples = FLP_ACQUIRE(counts->sums[totals.frames % 2].samples);
        totals.ns = FLP_ACQUIRE(counts->sums[totals.frames % 2].ns);
    } while (FLP_ACQUIRE(counts->frames) != totals.frames && ++attempts < MAX_ATTEMPTS);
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
    const uint32_t claimed_end = FLP_ACQUIRE(counts->end_bucket);
    const uint32_t end = FLP_MIN(claimed_end, FLP_COUNTS_BUCKETS);
    out->first_bucket = FLP_ACQUIRE(counts->low_bucket);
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
                     struct flp_gain *gain)
{
    const struct totals totals = read_totals(counts);
    if (totals.frames < bookmark->frames) /* the writer has started afresh */
        memset(bookmark, 0, sizeof *bookmark);
    const uint64_t frames = totals.frames - bookmark->frames;
    const uint32_t bystanders = FLP_ACQUIRE(counts->bystanders) - bookmark->bystanders;
    const int64_t first = flp_counts_first(counts), stored_last = time_of(FLP_PEEK(counts->last));
    const int64_t last = FLP_MAX(stored_last, 0);

    struct flp_traffic *traffic = &gain->traffic;
    *traffic = (struct flp_traffic){ .latency.buckets = gain->buckets };
    flp_traffic_count(traffic, flp_add_saturating(frames, bystanders),
                      first == FLP_UNKNOWN ? last : first, last);
    take_buckets(counts, bookmark, FLP_MIN(totals.samples - bookmark->samples, frames),
                 &traffic->latency);
    traffic->latency.sum = traffic->latency.count ? totals.ns - bookmark->ns : 0;

    bookmark->frames = totals.frames;
    bookmark->samples = totals.samples;
    bookmark->ns = totals.ns;
    bookmark->bystanders += bystanders;
}
