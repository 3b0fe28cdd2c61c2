#include "live/cameras.h"

#include <stdlib.h>

/* A camera is found by its number, and a traced one also by the address of its label. */
static uint64_t number_key(uint32_t number)
{
    return flp_map_pair(0, number);
}

static bool index_last(struct flp_map *index, uint64_t key, const struct flp_cameras *cameras)
{
    struct flp_map_entry *entry = flp_map_insert(index, key);
    if (entry)
        entry->index = cameras->list.count - 1;
    return entry != NULL;
}

static bool add_source(struct flp_cameras *cameras, struct flp_map *index,
                       const struct flp_live_source *source)
{
    struct flp_camera *camera = flp_array_push(&cameras->list);
    if (!camera)
        return false;
    *camera = (struct flp_camera){ .name = source->source.label,
                                   .number = source->number,
                                   .source = source,
                                   .reading = &source->reading };
    return index_last(index, (uintptr_t)camera->name, cameras) &&
           (!source->has_pad || index_last(index, number_key(source->number), cameras));
}

static bool add_route(struct flp_cameras *cameras, struct flp_map *index,
                      const struct flp_live_model *model, const struct flp_live_feed *feed)
{
    const uint64_t key =
        model->is_metered ? number_key(feed->number) : (uintptr_t)feed->source.label;
    if (!flp_map_find(index, key)) {
        struct flp_camera *camera = flp_array_push(&cameras->list);
        if (!camera || !index_last(index, key, cameras))
            return false;
        *camera = (struct flp_camera){ .name = feed->source.label, .number = feed->number };
    }
    struct flp_route *route = flp_array_push(&cameras->routes);
    if (route)
        *route = (struct flp_route){ model, feed, flp_map_find(index, key)->index };
    return route != NULL;
}

static int by_camera(const void *left, const void *right)
{
    const struct flp_route *a = left, *b = right;
    const int by_flow = FLP_COMPARE(b->feed->reading.items > 0, a->feed->reading.items > 0);
    return a->camera != b->camera ? FLP_COMPARE(a->camera, b->camera)
           : by_flow              ? by_flow
                                  : FLP_COMPARE(a->feed, b->feed);
}

bool flp_cameras_find(struct flp_cameras *cameras, const struct flp_snapshot *snapshot)
{
    *cameras = (struct flp_cameras){ 0 };
    struct flp_map index = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < snapshot->sources.count; i++)
        ok = add_source(cameras, &index, &snapshot->sources.at[i]);
    for (size_t i = 0; ok && i < snapshot->models.count; i++) {
        const struct flp_live_model *model = &snapshot->models.at[i];
        for (size_t j = 0; ok && j < model->feed_count; j++)
            ok = add_route(cameras, &index, model, &snapshot->feeds.at[model->first_feed + j]);
    }
    flp_map_free(&index);
    flp_array_sort(&cameras->routes, by_camera);
    for (size_t i = 0; ok && i < cameras->routes.count; i++) {
        const struct flp_route *route = &cameras->routes.at[i];
        struct flp_camera *camera = &cameras->list.at[route->camera];
        camera->routes = camera->route_count++ ? camera->routes : route;
        camera->reading = camera->reading ? camera->reading : &route->feed->reading;
    }
    return ok;
}

void flp_cameras_free(struct flp_cameras *cameras)
{
    free(cameras->list.at);
    free(cameras->routes.at);
}

double flp_camera_fps(const struct flp_camera *camera)
{
    const bool has_path = camera->source && !isnan(camera->source->delivered_fps);
    return has_path ? camera->source->delivered_fps : camera->reading->fps;
}
