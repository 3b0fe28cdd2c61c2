/* /api/v1/model/status, in the shape that nvmodelmux gives it. What only the muxer could know, such
 * as a model's engine file or its GPU, is null. */
#include "live/pages.h"

#include <inttypes.h>
#include <stdlib.h>

#define MIB (INT64_C(1) << 20)

/* A model as it runs in one place. Those of one name and version are numbered from 0. */
struct instance {
    const struct flp_live_model *model;
    size_t number, streams;
    bool is_shown;
};

struct status {
    const struct flp_snapshot *snapshot;
    const struct flp_status_filter *filter;
    struct flp_cameras cameras;
    struct instance *instances;         /* as the snapshot's models */
    FLP_ARRAY(struct instance *) shown; /* by name and version */
    struct flp_json json;
};

struct decimal {
    char text[24];
};

static struct decimal decimal(uint64_t number)
{
    struct decimal out;
    snprintf(out.text, sizeof out.text, "%" PRIu64, number);
    return out;
}

static bool passes(const char *wanted, const char *text)
{
    return !wanted || strcmp(wanted, text) == 0;
}

/* A version without a model is no filter. */
static bool wants_model(const struct flp_status_filter *filter, const struct flp_live_model *model)
{
    return !filter->model || (passes(filter->model, model->model.name) &&
                              passes(filter->version, decimal(model->version).text));
}

static bool wants_camera(const struct flp_status_filter *filter, const struct flp_camera *camera)
{
    return passes(filter->stream, camera->name) &&
           passes(filter->source_id, decimal(camera->number).text);
}

static bool is_current(const struct flp_route *route)
{
    return route->feed->reading.state != FLP_LIVE_ENDED;
}

static bool shows_camera(const struct status *status, const struct flp_camera *camera)
{
    bool feeds_model = !status->filter->model;
    for (size_t i = 0; i < camera->route_count; i++)
        feeds_model |=
            is_current(&camera->routes[i]) && wants_model(status->filter, camera->routes[i].model);
    return feeds_model && wants_camera(status->filter, camera) &&
           camera->reading->state != FLP_LIVE_ENDED;
}

static struct instance *instance_of(const struct status *status, const struct flp_route *route)
{
    return &status->instances[route->model - status->snapshot->models.at];
}

static const struct flp_live_model *model_at(const struct status *status, size_t index)
{
    return status->shown.at[index]->model;
}

static int by_name(const struct flp_live_model *a, const struct flp_live_model *b)
{
    return strcmp(a->model.name, b->model.name);
}

static int by_version(const struct flp_live_model *a, const struct flp_live_model *b)
{
    const int order = by_name(a, b);
    return order ? order : FLP_COMPARE(a->version, b->version);
}

static int by_version_and_place(const void *left, const void *right)
{
    const struct instance *a = *(struct instance *const *)left,
                          *b = *(struct instance *const *)right;
    const int order = by_version(a->model, b->model);
    return order ? order : FLP_COMPARE(a, b);
}

static void list_instances(struct status *status)
{
    const struct flp_status_filter *filter = status->filter;
    for (size_t i = 0; i < status->snapshot->models.count; i++) {
        const struct flp_live_model *model = &status->snapshot->models.at[i];
        status->instances[i] =
            (struct instance){ .model = model, .is_shown = !filter->stream && !filter->source_id };
        if (model->reading.state != FLP_LIVE_ENDED)
            status->shown.at[status->shown.count++] = &status->instances[i];
    }
    flp_array_sort(&status->shown, by_version_and_place);
    for (size_t i = 1; i < status->shown.count; i++)
        if (by_version(model_at(status, i - 1), model_at(status, i)) == 0)
            status->shown.at[i]->number = status->shown.at[i - 1]->number + 1;
}

/* A filter on streams shows the models that they feed. */
static void choose_instances(struct status *status)
{
    for (size_t i = 0; i < status->cameras.routes.count; i++) {
        const struct flp_route *route = &status->cameras.routes.at[i];
        struct instance *instance = instance_of(status, route);
        instance->streams += is_current(route);
        instance->is_shown |= is_current(route) &&
                              wants_camera(status->filter, &status->cameras.list.at[route->camera]);
    }
    const size_t count = status->shown.count;
    status->shown.count = 0;
    for (size_t i = 0; i < count; i++)
        if (status->shown.at[i]->is_shown && wants_model(status->filter, model_at(status, i)))
            status->shown.at[status->shown.count++] = status->shown.at[i];
}

static size_t end_of_group(const struct status *status, size_t first,
                           int (*compare)(const struct flp_live_model *,
                                          const struct flp_live_model *))
{
    size_t end = first;
    while (end < status->shown.count &&
           compare(model_at(status, first), model_at(status, end)) == 0)
        end++;
    return end;
}

static const char *model_state(bool has_frames)
{
    return has_frames ? "serving" : "ready";
}

static void write_unknown(struct flp_json *json, const char *key)
{
    flp_json_text(json, key, NULL);
}

static void write_figures(struct flp_json *json, const struct flp_reading *reading,
                          const char *latency_key)
{
    flp_json_real(json, "fps", reading->fps);
    flp_json_real(json, latency_key, flp_in_units(reading->time.mean, FLP_MS));
    flp_json_real(json, "latency_p99_ms", flp_in_units(reading->time.p99, FLP_MS));
    flp_json_text(json, "flow", flp_live_state_name(reading->state));
}

static void write_instance(struct flp_json *json, const struct instance *instance)
{
    flp_json_open(json, NULL, '{');
    flp_json_count(json, "id", instance->number);
    write_unknown(json, "gpu");
    write_unknown(json, "gie_id");
    write_unknown(json, "engine");
    flp_json_text(json, "state", model_state(instance->model->reading.items > 0));
    flp_json_count(json, "streams", instance->streams);
    write_unknown(json, "capacity");
    write_figures(json, &instance->model->reading, "infer_latency_ms");
    flp_json_close(json, '}');
}

static void write_version(struct status *status, size_t first, size_t end)
{
    struct flp_json *json = &status->json;
    size_t streams = 0;
    bool has_frames = false;
    for (size_t i = first; i < end; i++) {
        streams += status->shown.at[i]->streams;
        has_frames |= model_at(status, i)->reading.items > 0;
    }
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "version", decimal(model_at(status, first)->version).text);
    flp_json_text(json, "state", model_state(has_frames));
    flp_json_open(json, "serving", '{');
    flp_json_count(json, "streams", streams);
    flp_json_close(json, '}');
    write_unknown(json, "config");
    flp_json_open(json, "instances", '[');
    for (size_t i = first; i < end; i++)
        write_instance(json, status->shown.at[i]);
    flp_json_close(json, ']');
    flp_json_close(json, '}');
}

static void write_models(struct status *status)
{
    struct flp_json *json = &status->json;
    flp_json_open(json, "models", '[');
    for (size_t next = 0; next < status->shown.count;) {
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "name", model_at(status, next)->model.name);
        write_unknown(json, "process_mode");
        flp_json_open(json, "versions", '[');
        for (const size_t end = end_of_group(status, next, by_name); next < end;) {
            const size_t first = next;
            next = end_of_group(status, first, by_version);
            write_version(status, first, next);
        }
        flp_json_close(json, ']');
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

static void write_route(struct status *status, const char *key, const struct flp_route *route)
{
    struct flp_json *json = &status->json;
    flp_json_open(json, key, '{');
    flp_json_text(json, "name", route->model->model.name);
    flp_json_text(json, "version", decimal(route->model->version).text);
    write_unknown(json, "origin");
    write_unknown(json, "gpu");
    flp_json_count(json, "instance", instance_of(status, route)->number);
    write_figures(json, &route->feed->reading, "latency_ms");
    flp_json_close(json, '}');
}

static void write_stream(struct status *status, const struct flp_camera *camera)
{
    struct flp_json *json = &status->json;
    const bool is_served = camera->route_count > 0 && is_current(camera->routes);
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "camera_id", camera->name);
    flp_json_text(json, "camera_name", camera->name);
    flp_json_count(json, "source_id", camera->number);
    flp_json_text(json, "state", is_served ? "serving" : "passthrough");
    flp_json_text(json, "flow", flp_live_state_name(camera->reading->state));
    if (is_served)
        write_route(status, "model", camera->routes);
    flp_json_open(json, "other_models", '[');
    for (size_t i = 1; i < camera->route_count; i++)
        if (is_current(&camera->routes[i]))
            write_route(status, NULL, &camera->routes[i]);
    flp_json_close(json, ']');
    flp_json_real(json, "throughput_fps", flp_camera_fps(camera));
    flp_json_close(json, '}');
}

/* Its clients take -1 for unknown. */
static void write_gpu_figure(struct flp_json *json, const char *key, double figure)
{
    flp_json_real(json, key, isnan(figure) ? -1 : round(figure));
}

static void write_gpu(struct flp_json *json, const struct flp_gpu *gpu)
{
    flp_json_open(json, NULL, '{');
    flp_json_count(json, "id", gpu->index);
    write_gpu_figure(json, "util_pct", gpu->utilization_pct);
    write_gpu_figure(json, "vram_used_mb", flp_in_units(gpu->memory_used_bytes, MIB));
    write_gpu_figure(json, "vram_total_mb", flp_in_units(gpu->memory_total_bytes, MIB));
    flp_json_open(json, "instances", '[');
    flp_json_close(json, ']');
    flp_json_close(json, '}');
}

static void write_status(struct status *status)
{
    struct flp_json *json = &status->json;
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "status", "HTTP/1.1 200 OK");
    flp_json_text(json, "reason", "GET_MODEL_STATUS_INFO_SUCCESS");
    flp_json_open(json, "model-status", '{');
    write_unknown(json, "routing_revision");
    write_models(status);
    flp_json_open(json, "streams", '[');
    for (size_t i = 0; i < status->cameras.list.count; i++)
        if (shows_camera(status, &status->cameras.list.at[i]))
            write_stream(status, &status->cameras.list.at[i]);
    flp_json_close(json, ']');
    flp_json_open(json, "gpus", '[');
    for (size_t i = 0; i < status->snapshot->gpus.count; i++)
        write_gpu(json, &status->snapshot->gpus.at[i]);
    flp_json_close(json, ']');
    flp_json_close(json, '}');
    flp_json_close(json, '}');
}

bool flp_write_model_status(FILE *out, const struct flp_page_input *input)
{
    const size_t count = input->snapshot->models.count;
    struct status status = { .snapshot = input->snapshot,
                             .filter = &input->filter,
                             .instances = calloc(count + 1, sizeof *status.instances),
                             .json.out = out };
    const bool ok = status.instances && flp_array_reserve(&status.shown, count + 1) &&
                    flp_cameras_find(&status.cameras, input->snapshot);
    if (ok) {
        list_instances(&status);
        choose_instances(&status);
        write_status(&status);
    }
    flp_cameras_free(&status.cameras);
    free(status.instances);
    free(status.shown.at);
    return ok;
}
