/* `flowprof resources --json`. */
#include "present/caveats.h"
#include "present/resources/resources.h"

#include <inttypes.h>

static void write_answer(struct flp_json *json, const char *key, enum flp_answer answer)
{
    flp_json_answer(json, key, answer != FLP_UNSAID, answer == FLP_YES);
}

/* Where a step ran. */
static void write_place(struct flp_json *json, const char *key, const struct flp_context *step,
                        const struct flp_resource_log *log, const struct flp_view *view)
{
    if (!step) {
        flp_json_text(json, key, NULL);
        return;
    }
    const bool is_placed = log->tracks.at[step->track].kind != FLP_THREAD_UNKNOWN;
    flp_json_open(json, key, '{');
    flp_json_text(json, "thread", is_placed ? view->catalog->tracks.at[step->track].name : NULL);
    flp_json_figure(json, "iteration",
                    step->in_iteration ? step->in_iteration->iteration : FLP_UNKNOWN);
    flp_json_text(json, "context", step->parent ? flp_view_label(view, step->parent->stage) : NULL);
    flp_json_text(json, "description", step->parent ? step->parent->description : NULL);
    flp_json_close(json, '}');
}

static void write_relatives(struct flp_json *json, const struct flp_resource_row *row,
                            const struct flp_resource_row *first)
{
    flp_json_figure(json, "index", row - first);
    flp_json_figure(json, "needed_by", row->needed_by ? row->needed_by - first : FLP_UNKNOWN);
    flp_json_open(json, "dependencies", '[');
    for (const struct flp_resource_row *at = row->first_dependency; at; at = at->next_sibling)
        flp_json_figure(json, NULL, at - first);
    flp_json_close(json, ']');
}

static void write_resource(struct flp_json *json, const struct flp_resource_row *row,
                           const struct flp_resources *resources, const struct flp_view *view)
{
    const struct flp_resource *resource = row->resource;
    char id[24];
    snprintf(id, sizeof id, "%" PRIu64, resource->id);
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "url", resource->url);
    flp_json_text(json, "type", resource->type);
    flp_json_text(json, "id", resource->has_id ? id : NULL);
    write_answer(json, "success", resource->success);
    write_answer(json, "asynchronous",
                 resource->acquire ? resource->acquire->asynchronous : FLP_UNSAID);
    flp_json_figure(json, "acquired_ns", row->acquired_ns);
    flp_json_figure(json, "queued_ns", row->queued_ns);
    flp_json_figure(json, "load_ns", row->load_ns);
    flp_json_figure(json, "wait_ns", row->wait_ns);
    flp_json_figure(json, "deploy_self_ns", row->deploy_self_ns);
    flp_json_figure(json, "deploy_total_ns", row->deploy_total_ns);
    flp_json_figure(json, "unlisted_ns", row->unlisted_ns);
    flp_json_figure(json, "ready_ns", row->ready_ns);
    write_relatives(json, row, resources->rows.at);
    write_place(json, "acquired_in", resource->acquire, resources->log, view);
    write_place(json, "loaded_in", resource->load, resources->log, view);
    write_place(json, "deployed_in", resource->deploy, resources->log, view);
    flp_json_close(json, '}');
}

static void write_type(struct flp_json *json, const struct flp_type_row *row)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "type", row->type);
    flp_json_count(json, "resources", row->resources);
    flp_json_count(json, "failed", row->failed);
    flp_json_figure(json, "load_ns", row->load_ns);
    flp_json_figure(json, "wait_ns", row->wait_ns);
    flp_json_figure(json, "deploy_self_ns", row->deploy_self_ns);
    flp_json_figure(json, "deploy_total_ns", row->deploy_total_ns);
    flp_json_close(json, '}');
}

static void write_holdups(struct flp_json *json, const char *key,
                          const struct flp_iteration_row *row, enum flp_role role)
{
    flp_json_open(json, key, '[');
    for (size_t i = 0; i < row->holdups.count; i++) {
        const struct flp_holdup *holdup = &row->holdups.at[i];
        if (holdup->context->role != role)
            continue;
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "url", holdup->url);
        flp_json_figure(json, "duration_ns", holdup->context->own_ns);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

static void write_iteration(struct flp_json *json, const struct flp_iteration_row *row)
{
    const struct flp_context *context = row->context;
    flp_json_open(json, NULL, '{');
    flp_json_figure(json, "iteration", context ? context->iteration : FLP_UNKNOWN);
    flp_json_figure(json, "duration_ns", context ? flp_context_length(context) : FLP_UNKNOWN);
    flp_json_figure(json, "held_up_ns", row->cost_ns);
    flp_json_figure(json, "load_ns", row->load_ns);
    flp_json_figure(json, "stall_ns", row->stall_ns);
    flp_json_figure(json, "deploy_ns", row->deploy_ns);
    flp_json_count(json, "deployments", row->deployments);
    write_holdups(json, "synchronous_loads", row, FLP_ROLE_LOAD);
    write_holdups(json, "stalls", row, FLP_ROLE_STALL);
    flp_json_close(json, '}');
}

static void write_reload(struct flp_json *json, const struct flp_reload_row *row)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "url", row->url);
    flp_json_count(json, "loads", row->loads);
    flp_json_figure(json, "extra_ns", row->again_ns);
    flp_json_close(json, '}');
}

static void write_loader(struct flp_json *json, const struct flp_loader_row *row,
                         const struct flp_resources *resources)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "thread", row->thread);
    flp_json_count(json, "loads", row->loads);
    flp_json_figure(json, "busy_ns", row->busy_ns);
    flp_json_real(json, "busy_share", flp_loader_use(resources, row));
    flp_json_close(json, '}');
}

void flp_resources_write_json(FILE *out, const struct flp_resources *resources,
                              const struct flp_view *view)
{
    struct flp_json json = { .out = out };
    flp_open_result(&json, view);
    flp_json_text(&json, "format", view->catalog->format);
    flp_json_figure(&json, "period_ns", resources->period_ns);
    flp_json_count(&json, "failed", resources->failed);
    flp_json_count(&json, "unfinished", resources->unfinished);
    flp_json_figure(&json, "lost_events", flp_view_lost_events(view, resources->log->lost_events));
    flp_json_open(&json, "resources", '[');
    for (size_t i = 0; i < resources->rows.count; i++)
        if (flp_view_shows_resource(view, resources->rows.at[i].resource))
            write_resource(&json, &resources->rows.at[i], resources, view);
    flp_json_close(&json, ']');
    flp_json_open(&json, "types", '[');
    for (size_t i = 0; i < resources->types.count; i++)
        write_type(&json, &resources->types.at[i]);
    flp_json_close(&json, ']');
    flp_json_open(&json, "iterations", '[');
    for (size_t i = 0; i < resources->iterations.count; i++)
        write_iteration(&json, &resources->iterations.at[i]);
    flp_json_close(&json, ']');
    flp_json_open(&json, "reloads", '[');
    for (size_t i = 0; i < resources->reloads.count; i++)
        write_reload(&json, &resources->reloads.at[i]);
    flp_json_close(&json, ']');
    flp_json_open(&json, "loaders", '[');
    for (size_t i = 0; i < resources->loaders.count; i++)
        write_loader(&json, &resources->loaders.at[i], resources);
    flp_json_close(&json, ']');
    flp_close_result(&json, view);
}
