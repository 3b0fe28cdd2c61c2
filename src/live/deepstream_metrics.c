/* What nvmultiurisrcbin's /api/v1/metrics gives, under its names. */
#include "live/exposition.h"
#include "live/pages.h"

#define GIB (INT64_C(1) << 30)

enum { STREAM_FPS, STREAM_LATENCY, STREAM_FRAMES, STREAM_FIGURES };
enum { GPU_MEMORY, HOST_MEMORY, GPU_LOAD, HOST_LOAD, SYSTEM_FIGURES };

static const struct figure {
    const char *key;            /* in JSON */
    const char *family, *label; /* as a gauge */
} stream_figures[STREAM_FIGURES] = {
    { "fps", "fps_metrics", "stream_fps" },
    { "latency_ms", "latency_metrics", "stream_latency_ms" },
    { "frame_number", "frame_number_metrics", "stream_frame_number" },
}, system_figures[SYSTEM_FIGURES] = {
    { "GPU_gb", "memory_metrics", "system_gpu_memory_gb" },
    { "RAM_gb", "memory_metrics", "system_ram_memory_gb" },
    { "gpu_util", "utilization_metrics", "system_gpu_utilization" },
    { "cpu_util", "utilization_metrics", "system_cpu_utilization" },
};

/* Its clients read every figure as a number, so it leaves out a stream that lacks one. */
static bool measure_stream(const struct flp_camera *camera, double figures[STREAM_FIGURES])
{
    figures[STREAM_FPS] = flp_camera_fps(camera);
    figures[STREAM_LATENCY] = flp_in_units(camera->reading->time.mean, FLP_MS);
    figures[STREAM_FRAMES] = (double)camera->reading->totals.items;
    return camera->reading->state != FLP_LIVE_ENDED && !isnan(figures[STREAM_FPS]) &&
           !isnan(figures[STREAM_LATENCY]);
}

static size_t count_streams(const struct flp_cameras *cameras)
{
    double figures[STREAM_FIGURES];
    size_t count = 0;
    for (size_t i = 0; i < cameras->list.count; i++)
        count += measure_stream(&cameras->list.at[i], figures);
    return count;
}

/* Of several GPUs, the mean load and the sum of memory. */
static void measure_system(const struct flp_page_input *input, double figures[SYSTEM_FIGURES])
{
    const size_t count = input->snapshot->gpus.count;
    figures[GPU_MEMORY] = figures[GPU_LOAD] = count ? 0 : (double)NAN;
    for (size_t i = 0; i < count; i++) {
        const struct flp_gpu *gpu = &input->snapshot->gpus.at[i];
        figures[GPU_MEMORY] += flp_in_units(gpu->memory_used_bytes, GIB);
        figures[GPU_LOAD] += gpu->utilization_pct / (double)count;
    }
    figures[HOST_MEMORY] = input->host->memory_used_bytes / (double)GIB;
    figures[HOST_LOAD] = input->host->cpu_pct;
}

static void write_stream(struct flp_json *json, const struct flp_camera *camera)
{
    double figures[STREAM_FIGURES];
    if (!measure_stream(camera, figures))
        return;
    flp_json_open(json, NULL, '{');
    flp_json_count(json, "source_id", camera->number);
    flp_json_text(json, "sensor_id", camera->name);
    flp_json_text(json, "sensor_name", camera->name);
    for (size_t i = 0; i < STREAM_FIGURES; i++)
        flp_json_real(json, stream_figures[i].key, figures[i]);
    flp_json_close(json, '}');
}

void flp_write_metrics_info(struct flp_json *json, const struct flp_page_input *input,
                            const struct flp_cameras *cameras)
{
    flp_json_text(json, "status", "HTTP/1.1 200 OK");
    flp_json_text(json, "reason", "GET_METRICS_INFO_SUCCESS");
    flp_json_open(json, "metrics-info", '{');
    flp_json_count(json, "stream-count", count_streams(cameras));
    flp_json_open(json, "stream-stats", '[');
    for (size_t i = 0; i < cameras->list.count; i++)
        write_stream(json, &cameras->list.at[i]);
    flp_json_close(json, ']');
    double figures[SYSTEM_FIGURES];
    measure_system(input, figures);
    flp_json_open(json, "system-stats", '{');
    for (size_t i = 0; i < SYSTEM_FIGURES; i++)
        flp_json_real(json, system_figures[i].key, figures[i]);
    flp_json_close(json, '}');
    flp_json_close(json, '}');
}

static void start_gauge(struct flp_exposition *to, const struct figure *figure)
{
    if (!to->name || strcmp(to->name, figure->family) != 0)
        flp_expose_family(to, figure->family, "gauge", "As DeepStream reports it.");
    flp_expose_label(to, "app_name", "ds");
    flp_expose_label(to, "metric_name", figure->label);
}

static void expose_streams(struct flp_exposition *to, const struct flp_cameras *cameras,
                           size_t figure)
{
    for (size_t i = 0; i < cameras->list.count; i++) {
        const struct flp_camera *camera = &cameras->list.at[i];
        double figures[STREAM_FIGURES];
        if (!measure_stream(camera, figures))
            continue;
        start_gauge(to, &stream_figures[figure]);
        flp_expose_label(to, "sensor_id", camera->name);
        flp_expose_label(to, "sensor_name", camera->name);
        flp_expose_number_label(to, "source_id", camera->number);
        flp_expose_real(to, figures[figure]);
    }
}

bool flp_write_deepstream_gauges(FILE *out, const struct flp_page_input *input)
{
    struct flp_exposition to = { .out = out };
    struct flp_cameras cameras;
    if (!flp_cameras_find(&cameras, input->snapshot)) {
        flp_cameras_free(&cameras);
        return false;
    }
    for (size_t figure = 0; figure < STREAM_FIGURES; figure++)
        expose_streams(&to, &cameras, figure);
    double figures[SYSTEM_FIGURES];
    measure_system(input, figures);
    for (size_t figure = 0; figure < SYSTEM_FIGURES; figure++) {
        start_gauge(&to, &system_figures[figure]);
        flp_expose_real(&to, figures[figure]);
    }
    start_gauge(&to, &(struct figure){ .family = "stream_count", .label = "stream_count" });
    flp_expose_count(&to, count_streams(&cameras));
    flp_cameras_free(&cameras);
    return flp_exposition_finish(&to);
}
