/* The collector, on a process whose meters hold anything, and change between readings. */
#include "collect/meters.h"
#include "fuzz/analyses.h"
#include "support/fake_process.h"

static void fill(void *place, size_t room, struct flp_cursor *input)
{
    const struct flp_bytes bytes = flp_take_sized(input);
    if (bytes.size)
        memcpy(place, bytes.data, FLP_MIN(bytes.size, room));
}

static enum flp_status on_news(struct flp_meter_sink *self, const struct flp_meter_news *news,
                               struct flp_error *err)
{
    (void)self, (void)err;
    struct flp_traffic window = news->gained;
    window.latency = (struct flp_histogram){ 0 };
    if (!flp_histogram_merge(&window.latency, &news->gained.latency))
        abort();
    const struct flp_meter_reading reading = flp_traffic_read(&window, 0, 5 * FLP_SECOND);
    if (reading.samples > reading.frames || reading.latency_p50_ns > reading.latency_max_ns ||
        reading.fps < 0 || strlen(news->model) >= FLP_METER_NAME_BYTES)
        abort();
    flp_histogram_free(&window.latency);
    return FLP_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fake_process process = fake_process_new();
    struct flp_meter_table *table = flp_shared_meters(process.control);
    struct flp_cursor input = flp_cursor_over((struct flp_bytes){ data, size });
    struct flp_meter_reader *reader = NULL;
    struct flp_meter_sink sink = { on_news };
    process.control->meter_count = 1;
    table->meters[0].counter_of[0] = FLP_MAX_METERS;
    for (int64_t second = 0; second < 3; second++) {
        fill(&table->meters[0], sizeof table->meters[0], &input);
        fill(&table->counters[0], sizeof table->counters[0], &input);
        fill(&table->counters[FLP_MAX_METERS], sizeof table->counters[0], &input);
        if (flp_meters_read(&reader, process.control, 1, second * FLP_SECOND,
                            (second + 1) * FLP_SECOND, &sink, NULL) != FLP_OK)
            abort();
    }
    flp_meter_reader_free(reader);
    fake_process_free(&process);
    return 0;
}
