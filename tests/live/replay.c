/* Plays a trace through the live windows as a collector would, in rounds, and prints a page of the
 * snapshot at a given time.
 * Usage: FILE WINDOW_MS UNTIL_MS PAGE [MODEL VERSION STREAM ID], with a PAGE of write_page()
 */
#include "analysis/live/live.h"
#include "collect/collector.h"
#include "formats/import.h"
#include "live/pages.h"

#include <stdlib.h>

static struct flp_live *live;
static int64_t watermark = -1, until;

static enum flp_status run_rounds(int64_t time, struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    while (status == FLP_OK && watermark + FLP_ROUND_NS <= FLP_MIN(time, until)) {
        watermark += FLP_ROUND_NS;
        status = flp_consume_watermark(flp_live_consumer(live), watermark, err);
    }
    return status;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    (void)self;
    enum flp_status status = FLP_OK;
    for (size_t first = 0, end = 0; status == FLP_OK && first < count && events[first].time < until;
         first = end) {
        if (watermark < 0)
            watermark = events[first].time - FLP_ROUND_NS;
        status = run_rounds(events[first].time, err);
        while (end < count && events[end].time < watermark + FLP_ROUND_NS)
            end++;
        if (status == FLP_OK)
            status = flp_consume(flp_live_consumer(live), events + first, end - first, err);
    }
    return status;
}

static bool write_history(FILE *out, const struct flp_page_input *input)
{
    const struct flp_history *history = &input->snapshot->sources.at[0].reading.history;
    struct flp_json json = { .out = out };
    flp_json_open(&json, NULL, '[');
    for (size_t i = 0; i < FLP_HISTORY_POINTS; i++) {
        flp_json_open(&json, NULL, '[');
        flp_json_real(&json, NULL, history->fps[i]);
        flp_json_real(&json, NULL, history->level[i]);
        flp_json_close(&json, ']');
    }
    flp_json_close(&json, ']');
    return true;
}

static bool write_page(char **words, int count)
{
    const char *filter[4] = { 0 };
    for (int i = 1; i < count && i <= 4; i++)
        filter[i - 1] = *words[i] ? words[i] : NULL;
    const struct flp_page_input input = { flp_live_snapshot(live),
                                          &(struct flp_host){ .cpu_pct = 12.5,
                                                              .memory_used_bytes = 0x3p30 },
                                          { filter[0], filter[1], filter[2], filter[3] } };
    const char *page = words[0];
    return (strcmp(page, "prometheus") == 0  ? flp_write_prometheus
            : strcmp(page, "gauges") == 0    ? flp_write_deepstream_gauges
            : strcmp(page, "status") == 0    ? flp_write_model_status
            : strcmp(page, "dashboard") == 0 ? flp_write_dashboard
            : strcmp(page, "history") == 0   ? write_history
                                             : flp_write_metrics)(stdout, &input);
}

/* The second is as a MIG instance, which tells only its memory. */
static const struct flp_gpu gpus[] = {
    { 0, "Made \"up\"", "GPU-0", 41, 7, 0, INT64_C(1800) << 20, INT64_C(15360) << 20 },
    { 1, "", "", NAN, NAN, NAN, INT64_C(248) << 20, FLP_UNKNOWN },
};

int main(int argc, char **argv)
{
    struct flp_catalog catalog;
    struct flp_error err;
    struct flp_input in;
    if (argc < 5 || flp_catalog_init(&catalog, &err) != FLP_OK)
        return 2;
    const struct flp_live_opts opts = { .window_ns = strtoll(argv[2], NULL, 10) * FLP_MS,
                                        .forget_ns = 30 * FLP_SECOND };
    until = strtoll(argv[3], NULL, 10) * FLP_MS;
    if (flp_live_new(&live, &catalog, &opts, &err) != FLP_OK)
        return 2;
    const char *gpu_count = getenv("GPUS");
    flp_live_set_gpus(live, gpus, gpu_count ? strtoul(gpu_count, NULL, 10) : 0);
    enum flp_status status = flp_input_open(&in, argv[1], &err);
    if (status == FLP_OK)
        status =
            flp_import(&in, NULL, &catalog, &(struct flp_consumer){ .events = on_events }, &err);
    if (status == FLP_OK)
        status = run_rounds(until, &err);
    if (status == FLP_OK)
        status = flp_live_flush(live, &err);
    const bool ok = status == FLP_OK && write_page(argv + 4, argc - 4);
    flp_input_close(&in);
    flp_live_free(live);
    flp_catalog_free(&catalog);
    return ok ? 0 : 2;
}
