/* /api/v1/metrics. Scripts rely on these keys: add freely, but never rename or remove one. */
#include "live/pages.h"
#include "present/summary/summary.h"

static const char *const latency_keys[] = { "latency_p50_ns", "latency_p99_ns", "latency_max_ns",
                                            "latency_mean_ns" };
static const char *const self_keys[] = { "p50_ns", "p99_ns", "max_ns", "mean_ns" };
static const char *const wait_keys[] = { "wait_p50_ns", "wait_p99_ns", "wait_max_ns",
                                         "wait_mean_ns" };

static void write_reading(struct flp_json *json, const struct flp_reading *reading,
                          const char *count_key, const char *const *time_keys)
{
    flp_json_text(json, "state", flp_live_state_name(reading->state));
    flp_json_real(json, "fps", reading->fps);
    flp_json_figure(json, time_keys[0], reading->time.p50);
    flp_json_figure(json, time_keys[1], reading->time.p99);
    flp_json_figure(json, time_keys[2], reading->time.max);
    flp_json_figure(json, time_keys[3], reading->time.mean);
    flp_json_figure(json, "silent_ns", reading->silent_ns);
    flp_json_count(json, count_key, reading->totals.items);
}

static void write_source(struct flp_json *json, const struct flp_camera *camera)
{
    const struct flp_live_source *source = camera->source;
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", camera->name);
    flp_json_count(json, "source_id", camera->number);
    write_reading(json, camera->reading, "items", latency_keys);
    flp_json_real(json, "delivered_fps", source ? source->delivered_fps : (double)NAN);
    flp_json_figure(json, "lag_p50_ns", source ? source->lag.p50 : FLP_UNKNOWN);
    flp_json_figure(json, "lag_max_ns", source ? source->lag.max : FLP_UNKNOWN);
    flp_json_answer(json, "falls_behind", source && source->lag.max != FLP_UNKNOWN,
                    source && source->falls_behind);
    flp_json_bool(json, "metered", !source);
    flp_json_close(json, '}');
}

static void write_path(struct flp_json *json, const struct flp_live_path *path)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "source", path->source.label);
    flp_json_text(json, "sink", path->sink.label);
    write_reading(json, &path->reading, "items", latency_keys);
    flp_json_close(json, '}');
}

static void write_stage(struct flp_json *json, const struct flp_live_stage *stage)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", stage->stage.label);
    write_reading(json, &stage->reading, "calls", self_keys);
    flp_json_real(json, "busy_share", stage->busy);
    flp_json_close(json, '}');
}

static void write_stream(struct flp_json *json, const struct flp_live_stream *stream)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", stream->stream.label);
    flp_json_figure(json, "depth", stream->depth);
    flp_json_figure(json, "capacity", stream->capacity);
    write_reading(json, &stream->reading, "items", wait_keys);
    flp_json_close(json, '}');
}

static void write_drop(struct flp_json *json, const struct flp_live_drop *drop)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "where", drop->where.label);
    flp_json_text(json, "reason", flp_drop_reason_name(drop->reason));
    flp_json_real(json, "fps", drop->reading.fps);
    flp_json_count(json, "items", drop->reading.totals.items);
    flp_json_close(json, '}');
}

static void write_model(struct flp_json *json, const struct flp_live_model *model,
                        const struct flp_live_feed *feeds)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", model->model.label);
    flp_json_count(json, "version", model->version);
    flp_json_bool(json, "metered", model->is_metered);
    write_reading(json, &model->reading, "frames", latency_keys);
    flp_json_count(json, "overflow_frames", model->overflow_frames);
    flp_json_open(json, "sources", '[');
    for (size_t i = model->first_feed; i < model->first_feed + model->feed_count; i++) {
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "name", feeds[i].source.label);
        flp_json_count(json, "source_id", feeds[i].number);
        write_reading(json, &feeds[i].reading, "frames", latency_keys);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
    flp_json_close(json, '}');
}

static void write_counter(struct flp_json *json, const struct flp_counter_row *counter,
                          const struct flp_view *view)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "name", flp_view_label(view, counter->key));
    flp_json_real(json, "last", counter->last);
    flp_json_close(json, '}');
}

static void write_gpu(struct flp_json *json, const struct flp_gpu *gpu)
{
    flp_json_open(json, NULL, '{');
    flp_json_count(json, "index", gpu->index);
    flp_json_text(json, "name", *gpu->name ? gpu->name : NULL);
    flp_json_text(json, "uuid", *gpu->uuid ? gpu->uuid : NULL);
    flp_json_real(json, "utilization_pct", gpu->utilization_pct);
    flp_json_real(json, "decoder_pct", gpu->decoder_pct);
    flp_json_real(json, "encoder_pct", gpu->encoder_pct);
    flp_json_figure(json, "memory_used_bytes", gpu->memory_used_bytes);
    flp_json_figure(json, "memory_total_bytes", gpu->memory_total_bytes);
    flp_json_close(json, '}');
}

static void next_table(struct flp_json *json, const char *key)
{
    flp_json_close(json, ']');
    flp_json_open(json, key, '[');
}

static void write_tables(struct flp_json *json, const struct flp_snapshot *snapshot,
                         const struct flp_cameras *cameras, const struct flp_view *view)
{
    flp_json_open(json, "sources", '[');
    for (size_t i = 0; i < cameras->list.count; i++)
        write_source(json, &cameras->list.at[i]);
    next_table(json, "paths");
    for (size_t i = 0; i < snapshot->paths.count; i++)
        write_path(json, &snapshot->paths.at[i]);
    next_table(json, "stages");
    for (size_t i = 0; i < snapshot->stages.count; i++)
        write_stage(json, &snapshot->stages.at[i]);
    next_table(json, "streams");
    for (size_t i = 0; i < snapshot->streams.count; i++)
        write_stream(json, &snapshot->streams.at[i]);
    next_table(json, "drops");
    for (size_t i = 0; i < snapshot->drops.count; i++)
        write_drop(json, &snapshot->drops.at[i]);
    next_table(json, "models");
    for (size_t i = 0; i < snapshot->models.count; i++)
        write_model(json, &snapshot->models.at[i], snapshot->feeds.at);
    next_table(json, "counters");
    for (size_t i = 0; i < snapshot->summary.counters.count; i++)
        write_counter(json, &snapshot->summary.counters.at[i], view);
    next_table(json, "gpus");
    for (size_t i = 0; i < snapshot->gpus.count; i++)
        write_gpu(json, &snapshot->gpus.at[i]);
    flp_json_close(json, ']');
}

bool flp_write_metrics(FILE *out, const struct flp_page_input *input)
{
    const struct flp_snapshot *snapshot = input->snapshot;
    const struct flp_view view = { .catalog = &snapshot->catalog, .labels = snapshot->labels };
    struct flp_cameras cameras;
    const bool ok = flp_cameras_find(&cameras, snapshot);
    struct flp_json json = { .out = out };
    if (ok) {
        flp_json_open(&json, NULL, '{');
        flp_json_figure(&json, "uptime_ns", snapshot->uptime_ns);
        flp_json_figure(&json, "window_ns", snapshot->window_ns);
        flp_json_count(&json, "events", snapshot->events);
        flp_json_count(&json, "lost_events", snapshot->lost_events);
        flp_verdict_write_json(&json, &snapshot->summary.verdict, &view);
        write_tables(&json, snapshot, &cameras, &view);
        flp_write_metrics_info(&json, input, &cameras);
        flp_json_close(&json, '}');
    }
    flp_cameras_free(&cameras);
    return ok;
}
