/* /metrics. Dashboards and alerts rely on these names: add, but never rename or remove one. */
#include "live/exposition.h"
#include "live/pages.h"
#include "model/gpu.h"

/* There are many more of these than of paths. */
#define COARSE 2
#define FINE 1

/* Not its label, which a namesake would change, and with it the series. */
static void label(struct flp_exposition *to, const char *key, const struct flp_live_name *name)
{
    flp_expose_label(to, key, name->name);
    flp_expose_label(to, "scope", name->scope);
}

static void label_other_scope(struct flp_exposition *to, const char *key,
                              const struct flp_live_name *name, const struct flp_live_name *main)
{
    if (strcmp(name->scope, main->scope) != 0)
        flp_expose_label(to, key, *name->scope ? name->scope : "/");
}

static void label_model(struct flp_exposition *to, const struct flp_live_model *model)
{
    flp_expose_label(to, "model", model->model.name);
    if (model->is_metered)
        flp_expose_number_label(to, "version", model->version);
    else
        flp_expose_label(to, "scope", model->model.scope);
}

/* A figure of a row. */
enum figure { ITEMS, RATE, STALLED, SILENCE, TIMES, COARSE_TIMES, LAG, DEPTH, CAPACITY, OVERFLOW };

static void expose_reading(struct flp_exposition *to, const struct flp_reading *reading,
                           enum figure figure)
{
    const bool is_judged = reading->state != FLP_LIVE_UNKNOWN && reading->state != FLP_LIVE_ENDED;
    if (figure == ITEMS)
        flp_expose_count(to, reading->totals.items);
    else if (figure == RATE)
        flp_expose_real(to, is_judged ? reading->fps : (double)NAN);
    else if (figure == STALLED)
        flp_expose_real(to, is_judged ? reading->state == FLP_LIVE_STALLED : (double)NAN);
    else if (figure == SILENCE)
        flp_expose_real(to, flp_in_units(reading->silent_ns, FLP_SECOND));
    else
        flp_expose_histogram(to, &reading->totals, figure == TIMES ? FINE : COARSE);
}

static void expose_sources(struct flp_exposition *to, const struct flp_snapshot *snapshot,
                           enum figure figure)
{
    for (size_t i = 0; i < snapshot->sources.count; i++) {
        const struct flp_live_source *source = &snapshot->sources.at[i];
        label(to, "source", &source->source);
        if (figure == LAG)
            flp_expose_real(to, flp_in_units(source->lag.max, FLP_SECOND));
        else
            expose_reading(to, &source->reading, figure);
    }
}

static void expose_paths(struct flp_exposition *to, const struct flp_snapshot *snapshot,
                         enum figure figure)
{
    for (size_t i = 0; i < snapshot->paths.count; i++) {
        const struct flp_live_path *path = &snapshot->paths.at[i];
        label(to, "source", &path->source);
        flp_expose_label(to, "sink", path->sink.name);
        label_other_scope(to, "sink_scope", &path->sink, &path->source);
        expose_reading(to, &path->reading, figure);
    }
}

static void expose_stages(struct flp_exposition *to, const struct flp_snapshot *snapshot,
                          enum figure figure)
{
    for (size_t i = 0; i < snapshot->stages.count; i++) {
        label(to, "stage", &snapshot->stages.at[i].stage);
        expose_reading(to, &snapshot->stages.at[i].reading, figure);
    }
}

static void expose_streams(struct flp_exposition *to, const struct flp_snapshot *snapshot,
                           enum figure figure)
{
    for (size_t i = 0; i < snapshot->streams.count; i++) {
        const struct flp_live_stream *stream = &snapshot->streams.at[i];
        label(to, "stream", &stream->stream);
        if (figure == DEPTH || figure == CAPACITY)
            flp_expose_real(to,
                            flp_in_units(figure == DEPTH ? stream->depth : stream->capacity, 1));
        else
            expose_reading(to, &stream->reading, figure);
    }
}

static void expose_drops(struct flp_exposition *to, const struct flp_snapshot *snapshot,
                         enum figure figure)
{
    for (size_t i = 0; i < snapshot->drops.count; i++) {
        const struct flp_live_drop *drop = &snapshot->drops.at[i];
        label(to, "where", &drop->where);
        flp_expose_label(to, "reason", flp_drop_reason_name(drop->reason));
        expose_reading(to, &drop->reading, figure);
    }
}

static void expose_models(struct flp_exposition *to, const struct flp_snapshot *snapshot,
                          enum figure figure)
{
    for (size_t i = 0; i < snapshot->models.count; i++) {
        const struct flp_live_model *model = &snapshot->models.at[i];
        label_model(to, model);
        if (figure == OVERFLOW)
            flp_expose_count(to, model->overflow_frames);
        else
            expose_reading(to, &model->reading, figure);
    }
}

static void expose_feeds(struct flp_exposition *to, const struct flp_snapshot *snapshot,
                         enum figure figure)
{
    for (size_t i = 0; i < snapshot->models.count; i++) {
        const struct flp_live_model *model = &snapshot->models.at[i];
        for (size_t j = 0; j < model->feed_count; j++) {
            const struct flp_live_feed *feed = &snapshot->feeds.at[model->first_feed + j];
            label_model(to, model);
            flp_expose_label(to, "source", feed->source.name);
            flp_expose_label(to, "source_scope", feed->source.scope);
            expose_reading(to, &feed->reading, figure);
        }
    }
}

static const struct family {
    void (*expose)(struct flp_exposition *, const struct flp_snapshot *, enum figure);
    enum figure figure;
    const char *name, *help;
} families[] = {
    { expose_sources, ITEMS, "flowprof_source_items_total", "Items born at the source." },
    { expose_sources, RATE, "flowprof_source_fps", "Items born a second, over the window." },
    { expose_sources, STALLED, "flowprof_source_stalled",
      "1 if the source gave nothing in the window." },
    { expose_sources, SILENCE, "flowprof_source_silent_seconds", "Time since its latest item." },
    { expose_sources, LAG, "flowprof_source_lag_seconds",
      "The most that a paced source was behind its schedule in the window." },
    { expose_paths, ITEMS, "flowprof_path_items_total",
      "Items of the source that reached the sink." },
    { expose_paths, STALLED, "flowprof_path_stalled", "1 if none reached it in the window." },
    { expose_paths, TIMES, "flowprof_path_latency_seconds",
      "From an item's birth to its arrival." },
    { expose_stages, ITEMS, "flowprof_stage_calls_total", "Calls that the stage finished." },
    { expose_stages, COARSE_TIMES, "flowprof_stage_self_seconds",
      "A call's time, without waits and nested spans." },
    { expose_streams, DEPTH, "flowprof_stream_depth", "Items in the stream." },
    { expose_streams, CAPACITY, "flowprof_stream_capacity", "The most items that it can hold." },
    { expose_streams, COARSE_TIMES, "flowprof_stream_wait_seconds",
      "An item's stay in the stream." },
    { expose_drops, ITEMS, "flowprof_dropped_items_total", "Items that were dropped." },
    { expose_models, ITEMS, "flowprof_model_frames_total", "Frames that left the model." },
    { expose_models, RATE, "flowprof_model_fps", "Those frames a second, over the window." },
    { expose_models, STALLED, "flowprof_model_stalled", "1 if none left it in the window." },
    { expose_models, OVERFLOW, "flowprof_model_overflow_frames_total",
      "Frames for whose source a meter had no room." },
    { expose_models, TIMES, "flowprof_model_latency_seconds", "A frame's time in the model." },
    { expose_feeds, ITEMS, "flowprof_model_source_frames_total",
      "Frames of the source that left the model." },
    { expose_feeds, STALLED, "flowprof_model_source_stalled",
      "1 if none of the source's left it in the window." },
    { expose_feeds, TIMES, "flowprof_model_source_latency_seconds",
      "The time in the model of a frame of the source." },
};

static const char *type_of(enum figure figure)
{
    return figure == ITEMS || figure == OVERFLOW       ? "counter"
           : figure == TIMES || figure == COARSE_TIMES ? "histogram"
                                                       : "gauge";
}

static void expose_verdict(struct flp_exposition *to, const struct flp_snapshot *snapshot)
{
    const struct flp_verdict *verdict = &snapshot->summary.verdict;
    flp_expose_family(to, "flowprof_bottleneck", "gauge",
                      "1 for the stage that limits the pipeline, or in which it has stalled.");
    if (snapshot->bottleneck) {
        const struct flp_name *stage = &snapshot->catalog.names.at[verdict->stage];
        label(to, "stage", &(struct flp_live_name){ .name = stage->name, .scope = stage->scope });
        flp_expose_label(to, "verdict",
                         verdict->kind == FLP_VERDICT_STALLED ? "stalled" : "limited");
        flp_expose_count(to, 1);
    }
    flp_expose_family(to, "flowprof_busiest_thread_ratio", "gauge",
                      "The share of the window in which the busiest thread worked.");
    flp_expose_real(to, verdict->thread_busy);
    flp_expose_family(to, "flowprof_falling_behind", "gauge",
                      "1 if lag or latency grows, or items are lost to overload.");
    flp_expose_count(to, verdict->falling_behind);
}

static void expose_counters(struct flp_exposition *to, const struct flp_snapshot *snapshot)
{
    flp_expose_family(to, "flowprof_value", "gauge", "The latest value of a program's counter.");
    for (size_t i = 0; i < snapshot->summary.counters.count; i++) {
        const struct flp_counter_row *counter = &snapshot->summary.counters.at[i];
        flp_expose_label(to, "name", snapshot->labels.at[counter->key]);
        flp_expose_real(to, counter->last);
    }
}

static void expose_gpus(struct flp_exposition *to, const struct flp_snapshot *snapshot)
{
    static const struct {
        const char *name, *help;
        double unit;
    } figures[FLP_GPU_FIGURES] = {
        [FLP_GPU_UTILIZATION] = { "flowprof_gpu_utilization_ratio",
                                  "The share of time in which a kernel ran.", 100 },
        [FLP_GPU_DECODER] = { "flowprof_gpu_decoder_ratio", "The video decoder's load.", 100 },
        [FLP_GPU_ENCODER] = { "flowprof_gpu_encoder_ratio", "The video encoder's load.", 100 },
        [FLP_GPU_MEMORY_USED] = { "flowprof_gpu_memory_used_bytes", "Memory in use.", 1 },
        [FLP_GPU_MEMORY_TOTAL] = { "flowprof_gpu_memory_total_bytes", "Memory in all.", 1 },
    };
    for (enum flp_gpu_figure figure = 0; figure < FLP_GPU_FIGURES; figure++) {
        flp_expose_family(to, figures[figure].name, "gauge", figures[figure].help);
        for (size_t i = 0; i < snapshot->gpus.count; i++) {
            const struct flp_gpu *gpu = &snapshot->gpus.at[i];
            flp_expose_number_label(to, "gpu", gpu->index);
            flp_expose_label(to, "name", gpu->name);
            flp_expose_label(to, "uuid", gpu->uuid);
            flp_expose_real(to, flp_gpu_figure(gpu, figure) / figures[figure].unit);
        }
    }
}

static void expose_collector(struct flp_exposition *to, const struct flp_snapshot *snapshot)
{
    flp_expose_family(to, "flowprof_build_info", "gauge", "The release of flowprof.");
    flp_expose_label(to, "version", FLOWPROF_VERSION);
    flp_expose_count(to, 1);
    flp_expose_family(to, "flowprof_window_seconds", "gauge", "The length of the latest window.");
    flp_expose_real(to, flp_in_units(snapshot->window_ns, FLP_SECOND));
    flp_expose_family(to, "flowprof_events_total", "counter", "Events that were collected.");
    flp_expose_count(to, snapshot->events);
    flp_expose_family(to, "flowprof_lost_events_total", "counter",
                      "Events that found the pool full, and that no other figure includes.");
    flp_expose_count(to, snapshot->lost_events);
}

bool flp_write_prometheus(FILE *out, const struct flp_page_input *input)
{
    struct flp_exposition to = { .out = out };
    for (const struct family *family = families; family < families + FLP_COUNT(families);
         family++) {
        flp_expose_family(&to, family->name, type_of(family->figure), family->help);
        family->expose(&to, input->snapshot, family->figure);
    }
    expose_verdict(&to, input->snapshot);
    expose_counters(&to, input->snapshot);
    expose_gpus(&to, input->snapshot);
    expose_collector(&to, input->snapshot);
    return flp_exposition_finish(&to);
}
