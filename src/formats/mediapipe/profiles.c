/* Each chunk's CalculatorProfiles hold what happened since the chunk before, so their histograms
 * add up. Their Open and Close times only repeat. */
#include "formats/mediapipe/run.h"

#define MAX_US (UINT64_C(1) << 53) /* so that it fits as nanoseconds */

struct reader {
    struct mp_run *run;
    const struct mp_file *file;
    uint32_t node;
    struct flp_error *err;
};

static enum flp_status refuse(const struct reader *reader, struct flp_bytes place)
{
    return flp_mp_refuse(reader->file, place, "a profile has a negative or impossibly large figure",
                         reader->err);
}

/* Histograms with other buckets are kept apart. NULL for want of memory. */
static struct flp_binned *sum_for(const struct reader *reader, uint32_t measure, uint32_t edge,
                                  uint64_t bucket_us, size_t buckets)
{
    struct mp_run *run = reader->run;
    const uint32_t id =
        flp_symbol_of(&run->sum_keys,
                      MP_TUPLE(reader->node, measure, edge, (int64_t)bucket_us, (int64_t)buckets));
    struct mp_sum *sum = id ? flp_array_slot(&run->sums, id) : NULL;
    if (!sum || !flp_array_cover(&sum->histogram.buckets, buckets - 1))
        return NULL;
    sum->node = reader->node;
    sum->edge = edge;
    sum->histogram.measure = measure;
    sum->histogram.bucket_ns = bucket_us * FLP_US;
    return &sum->histogram;
}

static enum flp_status take_time(const struct reader *reader, uint32_t measure, uint64_t us,
                                 struct flp_bytes place)
{
    if (us >= MAX_US)
        return refuse(reader, place);
    struct flp_binned *sum = sum_for(reader, measure, 0, 0, 1);
    if (!sum)
        return flp_fail_memory(reader->err);
    sum->sum_ns = us * FLP_US;
    sum->buckets.at[0] = 1;
    return FLP_OK;
}

/* Goes through a histogram's counts, packed or not. */
struct counts {
    struct flp_cursor fields, packed;
};

static bool next_count(struct counts *counts, uint64_t *count)
{
    while (flp_cursor_at_end(&counts->packed)) {
        struct flp_field field;
        if (!mp_next(&counts->fields, &field))
            return false;
        *count = field.value;
        if (field.number == MP_HISTOGRAM_COUNT && field.type == FLP_WIRE_VARINT)
            return true;
        if (field.number == MP_HISTOGRAM_COUNT)
            counts->packed = flp_cursor_over(field.bytes);
    }
    *count = flp_take_varint(&counts->packed);
    return true;
}

static enum flp_status take_histogram(const struct reader *reader, uint32_t measure, uint32_t edge,
                                      struct flp_bytes histogram)
{
    const struct flp_field width = mp_field_in(histogram, MP_HISTOGRAM_WIDTH);
    const uint64_t bucket_us = width.number ? width.value : MP_DEFAULT_BUCKET_US;
    const uint64_t total_us = mp_field_in(histogram, MP_HISTOGRAM_TOTAL).value;
    uint64_t count, largest = FLP_MAX(bucket_us, total_us);
    size_t buckets = 0;
    for (struct counts counts = { .fields = flp_cursor_over(histogram) };
         next_count(&counts, &count); buckets++)
        largest = FLP_MAX(largest, count);
    if (largest >= MAX_US)
        return refuse(reader, histogram);
    if (buckets == 0) /* it was not in use */
        return FLP_OK;
    struct flp_binned *sum = sum_for(reader, measure, edge, bucket_us, buckets);
    if (!sum)
        return flp_fail_memory(reader->err);
    sum->sum_ns = flp_add_saturating(sum->sum_ns, total_us * FLP_US);
    uint64_t *bucket = sum->buckets.at;
    for (struct counts counts = { .fields = flp_cursor_over(histogram) };
         next_count(&counts, &count); bucket++)
        *bucket = flp_add_saturating(*bucket, count);
    return FLP_OK;
}

/* A stream that is read on two ports is listed twice, with the same waits. */
static enum flp_status take_stream(const struct reader *reader, struct flp_bytes profile,
                                   struct flp_map *edges_seen)
{
    struct mp_graph *graph = &reader->run->graph;
    const uint32_t stream = flp_mp_stream(graph, mp_field_in(profile, MP_STREAM_NAME).bytes);
    const uint32_t edge = flp_mp_edge(graph, stream, reader->node);
    if (!edge || flp_map_find(edges_seen, edge))
        return FLP_OK;
    if (mp_field_in(profile, MP_STREAM_BACK_EDGE).value) {
        graph->edges.at[edge].is_back_edge = true;
        return FLP_OK;
    }
    if (!flp_map_insert(edges_seen, edge))
        return flp_fail_memory(reader->err);
    return take_histogram(reader, FLP_MEASURE_STREAM_LATENCY, edge,
                          mp_field_in(profile, MP_STREAM_LATENCY).bytes);
}

static enum flp_status take_field(const struct reader *reader, const struct flp_field *field,
                                  struct flp_bytes profile, struct flp_map *edges_seen)
{
    switch (field->number) {
    case MP_CALCULATOR_OPEN:
        return take_time(reader, FLP_MEASURE_OPEN, field->value, profile);
    case MP_CALCULATOR_CLOSE:
        return take_time(reader, FLP_MEASURE_CLOSE, field->value, profile);
    case MP_CALCULATOR_PROCESS:
        return take_histogram(reader, FLP_MEASURE_PROCESS, 0, field->bytes);
    case MP_CALCULATOR_INPUT_LATENCY:
        return take_histogram(reader, FLP_MEASURE_INPUT_LATENCY, 0, field->bytes);
    case MP_CALCULATOR_OUTPUT_LATENCY:
        return take_histogram(reader, FLP_MEASURE_OUTPUT_LATENCY, 0, field->bytes);
    case MP_CALCULATOR_STREAM:
        return take_stream(reader, field->bytes, edges_seen);
    default:
        return FLP_OK;
    }
}

enum flp_status flp_mp_read_profile(struct mp_run *run, const struct mp_file *file,
                                    struct flp_bytes profile, struct flp_error *err)
{
    const struct flp_bytes name = mp_field_in(profile, MP_CALCULATOR_NAME).bytes;
    if (name.size == 0)
        return flp_mp_refuse(file, profile, "a calculator's profile has no name", err);
    const struct reader reader = { run, file, flp_mp_node(&run->graph, name), err };
    struct flp_map edges_seen = { 0 };
    enum flp_status status = FLP_OK;
    struct flp_field field;
    for (struct flp_cursor fields = flp_cursor_over(profile);
         status == FLP_OK && mp_next(&fields, &field);)
        status = take_field(&reader, &field, profile, &edges_seen);
    flp_map_free(&edges_seen);
    return run->graph.failed ? flp_fail_memory(err) : status;
}

enum flp_status flp_mp_declare_sums(struct mp_run *run, struct flp_catalog *catalog,
                                    struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (size_t i = 1; status == FLP_OK && i < run->sums.count; i++) {
        struct mp_sum *sum = &run->sums.at[i];
        sum->histogram.stage = run->graph.nodes.at[sum->node].stage;
        sum->histogram.stream = run->graph.edges.at[sum->edge].id;
        status = flp_catalog_add_histogram(catalog, &sum->histogram, err);
    }
    return status;
}
