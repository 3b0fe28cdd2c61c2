/* A CalculatorProfile for each node. Its histograms are those that came with the trace if there are
 * any, and are otherwise made from the calls by MediaPipe's rules. */
#include "base/keyed.h"
#include "formats/mediapipe/log.h"

struct profiler {
    const struct mp_log *log;
    const struct flp_export *export;
    uint64_t bucket_ns; /* for those that are made here */
    size_t bucket_count;
    FLP_KEYED(struct flp_binned) sums; /* their `stream` is one of the log's */
    bool *was_imported;                /* by stage */
    int64_t *origins;                  /* by entry: the start of the earliest call behind it */
    bool failed;
};

static uint64_t key_of(uint32_t stage, uint32_t measure, uint32_t stream)
{
    return flp_map_pair(stage << 4 | measure, stream);
}

/* The buckets are allocated as far as they are used. NULL for want of memory. */
static struct flp_binned *sum_for(struct profiler *profiler, uint32_t stage, uint32_t measure,
                                  uint32_t stream)
{
    struct flp_binned *sum = flp_keyed_get(&profiler->sums, key_of(stage, measure, stream));
    profiler->failed |= !sum;
    return sum;
}

static void count_in(struct profiler *profiler, struct flp_binned *sum, size_t bucket,
                     uint64_t count)
{
    if (flp_array_cover(&sum->buckets, bucket))
        sum->buckets.at[bucket] = flp_add_saturating(sum->buckets.at[bucket], count);
    else
        profiler->failed = true;
}

static size_t bucket_of(uint64_t ns, uint64_t bucket_ns, size_t count)
{
    return (size_t)FLP_MIN(ns / bucket_ns, count - 1);
}

/* A nested call starts before the self time of the one around it is over: that is no wait. */
static void add_sample(struct profiler *profiler, uint32_t stage, uint32_t measure, uint32_t stream,
                       int64_t length)
{
    const uint64_t ns = (uint64_t)FLP_MAX(length, 0);
    struct flp_binned *sum =
        profiler->was_imported[stage] ? NULL : sum_for(profiler, stage, measure, stream);
    if (!sum)
        return;
    sum->sum_ns = flp_add_saturating(sum->sum_ns, ns);
    count_in(profiler, sum, bucket_of(ns, profiler->bucket_ns, profiler->bucket_count), 1);
}

static int64_t follow_inputs(struct profiler *profiler, const struct mp_entry *call)
{
    const struct mp_log *log = profiler->log;
    int64_t origin = call->start == FLP_UNKNOWN ? call->finish : call->start;
    for (uint32_t id = call->first_input; id; id = log->inputs.at[id].next) {
        const struct mp_packet *packet = &log->packets.at[log->inputs.at[id].packet];
        const struct mp_entry *sender = &log->entries.at[packet->sender];
        if (!packet->sender || sender >= call || sender->finish == FLP_UNKNOWN ||
            call->start == FLP_UNKNOWN || log->edges.at[log->inputs.at[id].edge].is_back_edge)
            continue;
        origin = FLP_MIN(origin, profiler->origins[packet->sender]);
        add_sample(profiler, call->stage, FLP_MEASURE_STREAM_LATENCY, packet->stream,
                   call->start - sender->finish);
    }
    return origin;
}

/* A histogram of only some calls would be taken for one of all, so such a stage gets none. */
static void measure_call(struct profiler *profiler, uint32_t id)
{
    const struct mp_entry *call = &profiler->log->entries.at[id];
    const int64_t origin = profiler->origins[id] = follow_inputs(profiler, call);
    if (call->start == FLP_UNKNOWN)
        return;
    if (call->type == MP_PROCESS)
        add_sample(profiler, call->stage, FLP_MEASURE_INPUT_LATENCY, 0, call->start - origin);
    if (call->finish == FLP_UNKNOWN)
        return;
    const int64_t length = call->finish - call->start;
    if (call->type != MP_PROCESS) {
        add_sample(profiler, call->stage,
                   call->type == MP_OPEN ? FLP_MEASURE_OPEN : FLP_MEASURE_CLOSE, 0, length);
    } else if (!profiler->log->stages.at[call->stage].has_untimed_calls) {
        add_sample(profiler, call->stage, FLP_MEASURE_PROCESS, 0, length);
        add_sample(profiler, call->stage, FLP_MEASURE_OUTPUT_LATENCY, 0, call->finish - origin);
    }
}

/* False if the values in some bucket could lie in either of two new ones. */
static bool rebucket(struct profiler *profiler, const struct flp_binned *from,
                     struct flp_binned *to, size_t count)
{
    for (size_t i = 0; i < from->buckets.count; i++) {
        uint64_t low, end;
        if (__builtin_mul_overflow(from->bucket_ns, i, &low))
            low = UINT64_MAX;
        end = i + 1 == from->buckets.count ? UINT64_MAX : flp_add_saturating(low, from->bucket_ns);
        const size_t bucket = bucket_of(low, to->bucket_ns, count);
        if (from->buckets.at[i] && bucket != bucket_of(end - 1, to->bucket_ns, count))
            return false;
        count_in(profiler, to, bucket, from->buckets.at[i]);
    }
    return true;
}

static bool take_imported(struct profiler *profiler, const struct flp_binned *from, uint32_t stream)
{
    const struct flp_export *export = profiler->export;
    const bool is_single = from->measure == FLP_MEASURE_OPEN || from->measure == FLP_MEASURE_CLOSE;
    struct flp_binned *sum = sum_for(profiler, from->stage, from->measure, stream);
    profiler->was_imported[from->stage] = true;
    if (!sum)
        return true;
    sum->sum_ns = is_single ? from->sum_ns : flp_add_saturating(sum->sum_ns, from->sum_ns);
    if (is_single)
        return true;
    if (!sum->bucket_ns) {
        const bool keeps_width =
            !export->bucket_ns && from->bucket_ns && from->bucket_ns % FLP_US == 0;
        sum->bucket_ns = keeps_width ? from->bucket_ns : profiler->bucket_ns;
        count_in(
            profiler, sum,
            (export->bucket_count ? export->bucket_count : FLP_MAX(from->buckets.count, 1)) - 1, 0);
    }
    return profiler->failed || rebucket(profiler, from, sum, sum->buckets.count);
}

static enum flp_status measure(struct profiler *profiler, struct flp_error *err)
{
    const struct mp_log *log = profiler->log;
    const struct flp_catalog *catalog = log->catalog;
    for (size_t i = 0; i < catalog->histograms.count; i++) {
        const struct flp_binned *from = &catalog->histograms.at[i];
        if (from->measure < FLP_MEASURES && flp_binned_count(from) > 0 &&
            !take_imported(profiler, from, log->stages.at[from->stream].stream))
            return flp_fail(err, FLP_ERR_ARGUMENT,
                            "%.200s: the buckets that `%.100s` came with can be merged but not "
                            "divided; leave out --bucket-width and --buckets",
                            profiler->export->path, log->labels.at[from->stage]);
    }
    for (uint32_t id = 1; id < log->entries.count; id++)
        if (mp_is_call(log->entries.at[id].type))
            measure_call(profiler, id);
    return profiler->failed ? flp_fail_memory(err) : FLP_OK;
}

static const struct flp_binned *find_sum(const struct profiler *profiler, uint32_t stage,
                                         uint32_t measure, uint32_t stream)
{
    const struct flp_map_entry *entry =
        flp_map_find(&profiler->sums.index, key_of(stage, measure, stream));
    return entry ? &profiler->sums.at[entry->index] : NULL;
}

static void put_total(struct flp_buffer *out, uint32_t field, const struct flp_binned *sum)
{
    if (sum)
        flp_put_varint_field(out, field, flp_add_saturating(sum->sum_ns, FLP_US / 2) / FLP_US);
}

/* One that is not in use has no counts, as in MediaPipe. */
static void put_histogram(struct flp_buffer *out, uint32_t field, const struct profiler *profiler,
                          const struct flp_binned *sum)
{
    const size_t histogram = flp_begin_message(out, field);
    if (sum) {
        const size_t count = sum->bucket_ns ? sum->buckets.count : profiler->bucket_count;
        put_total(out, MP_HISTOGRAM_TOTAL, sum);
        flp_put_varint_field(out, MP_HISTOGRAM_WIDTH,
                             (sum->bucket_ns ? sum->bucket_ns : profiler->bucket_ns) / FLP_US);
        flp_put_varint_field(out, MP_HISTOGRAM_BUCKETS, count);
        for (size_t i = 0; i < count; i++)
            flp_put_varint_field(out, MP_HISTOGRAM_COUNT,
                                 i < sum->buckets.count ? sum->buckets.at[i] : 0);
    }
    flp_end_message(out, histogram);
}

static void put_stream(struct flp_buffer *out, const struct profiler *profiler,
                       const struct mp_log_edge *edge)
{
    const size_t stream = flp_begin_message(out, MP_CALCULATOR_STREAM);
    flp_put_bytes_field(out, MP_STREAM_NAME, mp_stream_name(profiler->log, edge->stream));
    flp_put_varint_field(out, MP_STREAM_BACK_EDGE, edge->is_back_edge);
    put_histogram(out, MP_STREAM_LATENCY, profiler,
                  find_sum(profiler, edge->consumer, FLP_MEASURE_STREAM_LATENCY, edge->stream));
    flp_end_message(out, stream);
}

static void put_profile(struct flp_buffer *out, const struct profiler *profiler, uint32_t stage)
{
    const struct mp_log *log = profiler->log;
    const size_t profile = flp_begin_message(out, MP_PROFILE_CALCULATOR);
    flp_put_bytes_field(out, MP_CALCULATOR_NAME, flp_bytes_of(log->labels.at[stage]));
    put_total(out, MP_CALCULATOR_OPEN, find_sum(profiler, stage, FLP_MEASURE_OPEN, 0));
    put_total(out, MP_CALCULATOR_CLOSE, find_sum(profiler, stage, FLP_MEASURE_CLOSE, 0));
    put_histogram(out, MP_CALCULATOR_PROCESS, profiler,
                  find_sum(profiler, stage, FLP_MEASURE_PROCESS, 0));
    put_histogram(out, MP_CALCULATOR_INPUT_LATENCY, profiler,
                  find_sum(profiler, stage, FLP_MEASURE_INPUT_LATENCY, 0));
    put_histogram(out, MP_CALCULATOR_OUTPUT_LATENCY, profiler,
                  find_sum(profiler, stage, FLP_MEASURE_OUTPUT_LATENCY, 0));
    for (uint32_t id = log->stages.at[stage].first_input; id;
         id = log->edges.at[id].next_of_consumer)
        put_stream(out, profiler, &log->edges.at[id]);
    flp_end_message(out, profile);
}

enum flp_status flp_mp_put_profiles(struct flp_buffer *out, const struct mp_log *log,
                                    const struct flp_export *export, struct flp_error *err)
{
    struct profiler profiler = {
        .log = log,
        .export = export,
        .bucket_ns =
            (uint64_t)(export->bucket_ns ? export->bucket_ns : MP_DEFAULT_BUCKET_US * FLP_US),
        .bucket_count = FLP_MAX(export->bucket_count, 1),
        .was_imported = calloc(log->stages.count, sizeof *profiler.was_imported),
        .origins = calloc(log->entries.count, sizeof *profiler.origins),
    };
    const enum flp_status status =
        profiler.was_imported && profiler.origins ? measure(&profiler, err) : flp_fail_memory(err);
    for (uint32_t id = 0; status == FLP_OK && id < log->stages.count; id++)
        if (log->stages.at[id].node)
            put_profile(out, &profiler, id);
    for (size_t i = 0; i < profiler.sums.count; i++)
        free(profiler.sums.at[i].buckets.at);
    flp_keyed_free(&profiler.sums);
    free(profiler.was_imported);
    free(profiler.origins);
    return status;
}
