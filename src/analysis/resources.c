#include "analysis/resources.h"

#include <math.h>
#include <stdlib.h>

typedef const struct flp_resource_row *row_pointer;

/* For a sum that starts at zero, which is no answer once a step of unknown length is in it. */
static void add_step_time(int64_t *sum, int64_t ns)
{
    if (*sum == 0)
        *sum = ns;
    else
        flp_add_known(sum, ns);
}

/* A step may start before the one that handed over has quite returned. */
static int64_t time_between(const struct flp_context *first, const struct flp_context *second)
{
    if (!first || !second || first->end == FLP_UNKNOWN || second->start < first->start)
        return FLP_UNKNOWN;
    return FLP_MAX(second->start - first->end, 0);
}

static int64_t time_to_ready(const struct flp_resource *resource)
{
    const struct flp_context *acquire = resource->acquire, *deploy = resource->deploy;
    const bool is_ready = acquire && deploy && deploy->end >= acquire->start;
    return is_ready && resource->success != FLP_NO ? deploy->end - acquire->start : FLP_UNKNOWN;
}

static struct flp_resource_row row_of(const struct flp_resource_log *log,
                                      const struct flp_resource *resource)
{
    const struct flp_context *acquire = resource->acquire, *deploy = resource->deploy;
    const bool is_queued = acquire && acquire->asynchronous == FLP_YES;
    return (struct flp_resource_row){
        .resource = resource,
        .acquired_ns = acquire ? acquire->start - log->start : FLP_UNKNOWN,
        .queued_ns = is_queued ? time_between(acquire, resource->load) : FLP_UNKNOWN,
        .load_ns = resource->load ? resource->load->own_ns : resource->stated_load_ns,
        .wait_ns = time_between(resource->load, deploy),
        .deploy_self_ns = deploy ? deploy->own_ns : FLP_UNKNOWN,
        .deploy_total_ns = flp_resource_deploy_total(resource),
        .unlisted_ns = deploy ? flp_context_unlisted(deploy) : FLP_UNKNOWN,
        .ready_ns = time_to_ready(resource),
    };
}

/* Backwards, so that each list of dependencies comes out in time order. */
static void link_dependencies(struct flp_resources *out)
{
    for (size_t i = out->rows.count; i-- > 0;) {
        struct flp_resource_row *row = &out->rows.at[i];
        const struct flp_context *first = flp_resource_first_step(row->resource);
        const size_t user = first && first->in_work ? first->in_work->resource : 0;
        if (user == 0 || user > i)
            continue;
        struct flp_resource_row *parent = &out->rows.at[user - 1];
        row->needed_by = parent;
        row->next_sibling = parent->first_dependency;
        parent->first_dependency = row;
    }
}

static bool make_rows(struct flp_resources *out)
{
    if (!flp_array_reserve(&out->rows, out->log->resources.count))
        return false;
    for (size_t i = 0; i < out->log->resources.count; i++) {
        const struct flp_resource *resource = &out->log->resources.at[i];
        const struct flp_resource_row row = row_of(out->log, resource);
        out->rows.at[out->rows.count++] = row;
        out->failed += resource->success == FLP_NO;
        out->unfinished += resource->success != FLP_NO && row.deploy_total_ns == FLP_UNKNOWN;
    }
    link_dependencies(out);
    return true;
}

static int compare_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

/* Within a type, each track's deployments come in the order of their beginnings. */
static int by_type(const void *left, const void *right)
{
    const struct flp_resource *a = (*(const row_pointer *)left)->resource;
    const struct flp_resource *b = (*(const row_pointer *)right)->resource;
    const int order = compare_text(a->type, b->type);
    return order ? order : FLP_COMPARE((uintptr_t)a->deploy, (uintptr_t)b->deploy);
}

static int by_url(const void *left, const void *right)
{
    const row_pointer a = *(const row_pointer *)left, b = *(const row_pointer *)right;
    const int order = compare_text(a->resource->url, b->resource->url);
    return order ? order : FLP_COMPARE(a, b);
}

static int64_t own_time(const struct flp_type_row *type)
{
    return flp_time_sum(FLP_MAX(type->load_ns, 0), FLP_MAX(type->deploy_self_ns, 0));
}

static int by_own_time(const void *left, const void *right)
{
    const struct flp_type_row *a = left, *b = right;
    const int order = FLP_COMPARE(own_time(b), own_time(a));
    return order ? order : compare_text(a->type, b->type);
}

static int by_time_again(const void *left, const void *right)
{
    const struct flp_reload_row *a = left, *b = right;
    return a->again_ns != b->again_ns ? FLP_COMPARE(b->again_ns, a->again_ns)
                                      : strcmp(a->url, b->url);
}

static bool is_inside(const struct flp_context *inner, const struct flp_context *outer)
{
    return inner && outer && inner->track == outer->track && inner < outer + outer->size;
}

static bool total_types(struct flp_resources *out, row_pointer *rows)
{
    flp_sort(rows, out->rows.count, sizeof *rows, by_type);
    struct flp_type_row *type = NULL;
    const struct flp_context *counted = NULL; /* the type's latest outermost deployment */
    for (size_t i = 0; i < out->rows.count; i++) {
        const struct flp_resource *resource = rows[i]->resource;
        if (!type || compare_text(type->type, resource->type) != 0) {
            type = flp_array_push(&out->types);
            if (!type)
                return false;
            type->type = resource->type;
            type->load_ns = type->wait_ns = FLP_UNKNOWN;
            type->deploy_self_ns = type->deploy_total_ns = FLP_UNKNOWN;
            counted = NULL;
        }
        type->resources++;
        type->failed += resource->success == FLP_NO;
        flp_add_known(&type->load_ns, rows[i]->load_ns);
        flp_add_known(&type->wait_ns, rows[i]->wait_ns);
        flp_add_known(&type->deploy_self_ns, rows[i]->deploy_self_ns);
        if (rows[i]->deploy_total_ns != FLP_UNKNOWN && !is_inside(resource->deploy, counted)) {
            flp_add_known(&type->deploy_total_ns, rows[i]->deploy_total_ns);
            counted = resource->deploy;
        }
    }
    flp_array_sort(&out->types, by_own_time);
    return true;
}

static struct flp_reload_row count_loads(const row_pointer *namesakes, size_t count)
{
    struct flp_reload_row reload = { namesakes[0]->resource->url, 0, FLP_UNKNOWN };
    for (size_t i = 0; i < count; i++) {
        const bool was_loaded =
            namesakes[i]->resource->load || namesakes[i]->load_ns != FLP_UNKNOWN;
        if (was_loaded && reload.loads++ > 0) {
            flp_add_known(&reload.again_ns, namesakes[i]->load_ns);
            flp_add_known(&reload.again_ns, namesakes[i]->deploy_self_ns);
        }
    }
    return reload;
}

static bool find_reloads(struct flp_resources *out, row_pointer *rows)
{
    flp_sort(rows, out->rows.count, sizeof *rows, by_url);
    for (size_t first = 0, end = 0; first < out->rows.count; first = end) {
        const char *url = rows[first]->resource->url;
        while (end < out->rows.count && compare_text(url, rows[end]->resource->url) == 0)
            end++;
        const struct flp_reload_row reload = count_loads(rows + first, end - first);
        if (!url || reload.loads < 2)
            continue;
        if (!flp_array_reserve(&out->reloads, out->reloads.count + 1))
            return false;
        out->reloads.at[out->reloads.count++] = reload;
    }
    flp_array_sort(&out->reloads, by_time_again);
    return true;
}

static bool group_rows(struct flp_resources *out)
{
    row_pointer *rows = calloc(out->rows.count + 1, sizeof *rows);
    for (size_t i = 0; rows && i < out->rows.count; i++)
        rows[i] = &out->rows.at[i];
    const bool ok = rows && total_types(out, rows) && find_reloads(out, rows);
    free(rows);
    return ok;
}

/* A stall that names nothing waits for what the request around it asked for. */
static const char *url_of(const struct flp_resource_log *log, const struct flp_context *context)
{
    const struct flp_resource *resource = flp_context_resource(log, context);
    if (resource || context->url)
        return resource ? resource->url : context->url;
    const struct flp_context *parent = context->parent;
    return parent && parent->role == FLP_ROLE_ACQUIRE ? parent->url : NULL;
}

static bool count_step(const struct flp_resource_log *log, struct flp_iteration_row *row,
                       const struct flp_context *step)
{
    add_step_time(&row->cost_ns, step->own_ns);
    if (step->role == FLP_ROLE_DEPLOY) {
        row->deployments++;
        add_step_time(&row->deploy_ns, step->own_ns);
    } else if (step->role == FLP_ROLE_LOAD) {
        row->loads++;
        add_step_time(&row->load_ns, step->own_ns);
    } else {
        row->stalls++;
        add_step_time(&row->stall_ns, step->own_ns);
    }
    return flp_array_add(&row->holdups, (struct flp_holdup){ step, url_of(log, step) });
}

/* `rows` maps an iteration's address to its row's position plus one. */
static struct flp_iteration_row *row_for(struct flp_resources *out, struct flp_map *rows,
                                         const struct flp_context *iteration)
{
    struct flp_map_entry *entry = flp_map_insert(rows, (uintptr_t)iteration | 1);
    if (!entry || entry->index)
        return entry ? &out->iterations.at[entry->index - 1] : NULL;
    struct flp_iteration_row *row = flp_array_push(&out->iterations);
    if (!row)
        return NULL;
    entry->index = out->iterations.count;
    row->context = iteration;
    if (iteration && iteration->dependencies_ns > iteration->listed_ns)
        row->cost_ns = row->unlisted_ns = iteration->dependencies_ns - iteration->listed_ns;
    return row;
}

static bool take_main_thread(struct flp_resources *out, struct flp_map *rows,
                             const struct flp_context_track *track)
{
    for (size_t i = 0; i < track->contexts.count; i++) {
        const struct flp_context *context = &track->contexts.at[i];
        if (context->role == FLP_ROLE_ITERATION && !row_for(out, rows, context))
            return false;
        if (!flp_role_is_work(context->role) && context->role != FLP_ROLE_STALL)
            continue;
        struct flp_iteration_row *row = row_for(out, rows, context->in_iteration);
        if (!row || !count_step(out->log, row, context))
            return false;
    }
    return true;
}

static bool take_loader(struct flp_resources *out, uint32_t id)
{
    const struct flp_context_track *track = &out->log->tracks.at[id];
    struct flp_loader_row *row = flp_array_push(&out->loaders);
    if (!row)
        return false;
    row->thread = out->log->catalog->tracks.at[id].name;
    for (size_t i = 0; i < track->contexts.count; i++) {
        const struct flp_context *context = &track->contexts.at[i];
        row->loads += context->role == FLP_ROLE_LOAD;
        if (flp_role_is_work(context->role) && !context->in_work)
            add_step_time(&row->busy_ns, flp_context_length(context));
    }
    return true;
}

static int by_start(const void *left, const void *right)
{
    const struct flp_context *a = ((const struct flp_iteration_row *)left)->context;
    const struct flp_context *b = ((const struct flp_iteration_row *)right)->context;
    return FLP_COMPARE(a ? a->start : -1, b ? b->start : -1);
}

static int by_busy_time(const void *left, const void *right)
{
    const struct flp_loader_row *a = left, *b = right;
    return a->busy_ns != b->busy_ns ? FLP_COMPARE(b->busy_ns, a->busy_ns)
                                    : strcmp(a->thread, b->thread);
}

static bool take_threads(struct flp_resources *out)
{
    struct flp_map rows = { 0 };
    bool ok = true;
    for (uint32_t id = 0; ok && id < out->log->tracks.count; id++) {
        const struct flp_context_track *track = &out->log->tracks.at[id];
        if (track->kind == FLP_THREAD_MAIN)
            ok = take_main_thread(out, &rows, track);
        else if (track->kind == FLP_THREAD_LOADER)
            ok = take_loader(out, id);
    }
    flp_map_free(&rows);
    flp_array_sort(&out->iterations, by_start);
    flp_array_sort(&out->loaders, by_busy_time);
    return ok;
}

static int64_t period_of(const struct flp_resource_log *log)
{
    int64_t first = FLP_TIME_LIMIT, last = FLP_UNKNOWN;
    for (size_t id = 0; id < log->tracks.count; id++) {
        for (size_t i = 0; i < log->tracks.at[id].contexts.count; i++) {
            const struct flp_context *context = &log->tracks.at[id].contexts.at[i];
            if (!flp_role_is_step(context->role))
                continue;
            first = FLP_MIN(first, context->start);
            last = FLP_MAX(last, context->end);
        }
    }
    return last == FLP_UNKNOWN ? FLP_UNKNOWN : last - first;
}

enum flp_status flp_resources_analyze(struct flp_resources *out, const struct flp_resource_log *log,
                                      struct flp_error *err)
{
    *out = (struct flp_resources){ .log = log, .period_ns = period_of(log) };
    return make_rows(out) && group_rows(out) && take_threads(out) ? FLP_OK : flp_fail_memory(err);
}

double flp_loader_use(const struct flp_resources *resources, const struct flp_loader_row *loader)
{
    const bool is_known = resources->period_ns > 0 && loader->busy_ns != FLP_UNKNOWN;
    return is_known ? (double)loader->busy_ns / (double)resources->period_ns : NAN;
}

void flp_resources_free(struct flp_resources *resources)
{
    for (size_t i = 0; i < resources->iterations.count; i++)
        free(resources->iterations.at[i].holdups.at);
    free(resources->rows.at);
    free(resources->types.at);
    free(resources->iterations.at);
    free(resources->reloads.at);
    free(resources->loaders.at);
}
