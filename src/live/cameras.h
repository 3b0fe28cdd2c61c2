/* A snapshot's sources as DeepStream sees them: each with its number, whether it is traced or
 * metered, and with the models that it feeds. */
#ifndef FLP_LIVE_CAMERAS_H
#define FLP_LIVE_CAMERAS_H

#include "analysis/live/snapshot.h"

struct flp_route {
    const struct flp_live_model *model;
    const struct flp_live_feed *feed;
    size_t camera;
};

struct flp_camera {
    const char *name;
    uint32_t number;
    const struct flp_live_source *source; /* NULL if only meters know it */
    const struct flp_reading *reading;    /* its source's, or else that of its main route */
    const struct flp_route *routes;       /* the main one first: one that flows, if any does */
    size_t route_count;
};

struct flp_cameras {
    FLP_ARRAY(struct flp_camera) list;
    FLP_ARRAY(struct flp_route) routes;
};

/* A meter's source is the traced one on that pad of a muxer, if there is one. Fails only for want
 * of memory; free the result even then. */
bool flp_cameras_find(struct flp_cameras *cameras, const struct flp_snapshot *snapshot);
void flp_cameras_free(struct flp_cameras *cameras);

/* The rate at which its frames come out: of the pipeline, or of its main model. */
double flp_camera_fps(const struct flp_camera *camera);

#endif
