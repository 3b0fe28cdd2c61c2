/* What is kept of a run when its events are not: tables of sums, from which `summary`, `why` and
 * `diff` get all their figures. Its size follows the number of names, not of events.
 *
 * A schema (digest_schema.h) says what each field is, and that alone drives storing and merging.
 * Fields of type uint32_t are a row's key. A sum of UINT64_MAX has saturated. */
#ifndef FLP_MODEL_DIGEST_H
#define FLP_MODEL_DIGEST_H

#include "base/array.h"
#include "base/histogram.h"

/* A share, such as how busy a thread was, is stored as a multiple of this. Sums of integers do not
 * depend on their order. */
#define FLP_DIGEST_WHOLE_SHARE 1e9

struct flp_whole_sums {
    uint64_t runs; /* like every sum, it is multiplied by their weights */
    uint64_t events, spans, duration_ns;
    uint64_t lost_events, gaps, gap_open;
    uint64_t untraced_items, orphans, forgotten_items, births_not_inherited;
    uint64_t unfinished_spans, stray_ends, spans_too_deep;
    uint64_t laps, lap_ns; /* of a job: each rank's part in each step */
};

/* What a verdict weighed: nothing, its stage as a whole, or that stage's thread. */
enum flp_verdict_basis { FLP_BASIS_NONE, FLP_BASIS_STAGE, FLP_BASIS_THREAD };

struct flp_verdict_sums {
    uint32_t kind, stage, basis;
    uint64_t runs, falling_behind;
    uint64_t thread_busy, stage_busy, stage_ns;
    uint64_t stuck_ns;
};

struct flp_stage_sums {
    uint32_t stage;
    uint64_t calls, total_ns, self_ns, open_ns, close_ns, async_ns, async_most_open;
    uint64_t from_histogram, open_is_unknown, close_is_unknown;
    struct flp_histogram self; /* of the calls of known length */
};

struct flp_latency_sums {
    uint32_t stage, stream, measure;
    uint64_t samples, total_ns;
};

struct flp_source_sums {
    uint32_t source;
    uint64_t items, intervals, interval_ns; /* the last two make its rate */
    uint64_t lag_gained_ns, falls_behind, silent_ns, outage_ns;
    uint64_t absorbed, flushed, dropped, in_flight, arrived;
    struct flp_histogram lag;
};

struct flp_path_sums {
    uint32_t source, sink;
    uint64_t items, intervals, interval_ns, latency_grows;
    uint64_t explained, left_out, explained_ns;
    struct flp_histogram latency;
};

struct flp_drop_sums {
    uint32_t where, reason;
    uint64_t items;
};

/* Threads of different runs are the same if their names and their main stages are. */
struct flp_thread_sums {
    uint32_t track, top_stage;
    uint64_t busy_ns, blocked_ns, paced_ns, idle_ns, paused_ns, top_stage_ns;
};

struct flp_counter_sums {
    uint32_t key;
    uint64_t samples;
    double min, max, last, sum;
};

/* A path's explained items fall into bands, one for each bucket of a histogram of their latency.
 * These two hold the same items again. */
#define FLP_BAND_LAG UINT32_C(0x10000)    /* those with a due time, and the causes of their lag */
#define FLP_BAND_MISSED UINT32_C(0x10001) /* those over a deadline; never stored */

struct flp_band_sums {
    uint32_t source, sink, band;
    uint64_t items;
};

struct flp_cause_sums {
    uint32_t source, sink, stage, kind, band;
    uint64_t ns;
};

/* A cause's time in one stream, or waiting for one input. */
struct flp_split_sums {
    uint32_t source, sink, stage, kind, is_awaited, place;
    uint64_t ns;
};

struct flp_throttle_sums {
    uint32_t source, sink, stream, stage;
    uint64_t runs, blocked;
};

struct flp_repeat_sums {
    uint32_t source, stage;
    uint64_t uses, repeats, starved;
};

/* The self time that was measured, and how much of it ran on a core or was ready for one. */
struct flp_cpu_sums {
    uint32_t stage;
    uint64_t measured_ns, running_ns, ready_ns, ready_is_unknown;
};

/* What a series of figures is about. The native format stores these numbers. */
enum flp_facet_kind {
    /*                     name     other    items      sum                      */
    FLP_FACET_RUN,    /*                   births     drops not by design      */
    FLP_FACET_PATH,   /* source   sink     arrivals   latency                  */
    FLP_FACET_STAGE,  /* stage             calls      self time                */
    FLP_FACET_SOURCE, /* source            births     drops of that source's   */
    FLP_FACET_PLACE,  /* where             births     drops there, by `reason` */
    FLP_FACET_KINDS
};

struct flp_facet {
    uint32_t kind; /* enum flp_facet_kind */
    uint32_t name, other, reason;
};

/* Never zero. Ids lie below 2^24 and reasons below 2^8. */
static inline uint64_t flp_facet_key(struct flp_facet facet)
{
    return (uint64_t)(facet.kind + 1) << 56 | (uint64_t)facet.reason << 48 |
           (uint64_t)facet.name << 24 | facet.other;
}

/* A series is cut into at most this many blocks of neighbouring items, whose scatter tells `diff`
 * how noisy a single run is. They follow each other in the table. */
#define FLP_SERIES_BLOCKS 16

struct flp_block_sums {
    struct flp_facet facet;
    uint32_t block;
    uint64_t items, sum, intervals, interval_ns;
    uint64_t p50_ns, p99_ns;
    uint64_t over_p50, over_p99; /* its items above the whole series' percentiles */
};

/* A zeroed one is empty; any other has one row in `whole`. Names and tracks are ids in a catalog.
 */
struct flp_digest {
    FLP_ARRAY(struct flp_whole_sums) whole;
    FLP_ARRAY(struct flp_verdict_sums) verdicts;
    FLP_ARRAY(struct flp_stage_sums) stages;
    FLP_ARRAY(struct flp_latency_sums) latencies;
    FLP_ARRAY(struct flp_source_sums) sources;
    FLP_ARRAY(struct flp_path_sums) paths;
    FLP_ARRAY(struct flp_drop_sums) drops;
    FLP_ARRAY(struct flp_thread_sums) threads;
    FLP_ARRAY(struct flp_counter_sums) counters;
    FLP_ARRAY(struct flp_band_sums) bands;
    FLP_ARRAY(struct flp_cause_sums) causes;
    FLP_ARRAY(struct flp_split_sums) splits;
    FLP_ARRAY(struct flp_throttle_sums) throttles;
    FLP_ARRAY(struct flp_repeat_sums) repeats;
    FLP_ARRAY(struct flp_cpu_sums) cpu;
    FLP_ARRAY(struct flp_block_sums) blocks;
};

static inline bool flp_digest_is_empty(const struct flp_digest *digest)
{
    return digest->whole.count == 0;
}

void flp_digest_free(struct flp_digest *digest);

#endif
