/* The cost of resource loading as text and as JSON. */
#ifndef FLP_PRESENT_RESOURCES_H
#define FLP_PRESENT_RESOURCES_H

#include "analysis/resources.h"
#include "present/page.h"
#include "present/view.h"

void flp_resources_print(struct flp_page *page, const struct flp_resources *resources,
                         const struct flp_view *view);

void flp_resources_write_json(FILE *out, const struct flp_resources *resources,
                              const struct flp_view *view);

/* The sentences that open and close the text. */
void flp_resources_say_verdict(struct flp_page *page, const struct flp_resources *resources);
void flp_resources_say_health(struct flp_page *page, const struct flp_resources *resources,
                              const struct flp_view *view);

static inline bool flp_view_shows_step(const struct flp_view *view, const struct flp_context *step)
{
    return step && flp_view_shows_stage(view, step->stage);
}

/* A filter on stages shows the resources that have a step in one of them. */
static inline bool flp_view_shows_resource(const struct flp_view *view,
                                           const struct flp_resource *resource)
{
    return flp_view_shows_source(view, resource->source) &&
           (!view->stages || flp_view_shows_step(view, resource->acquire) ||
            flp_view_shows_step(view, resource->load) ||
            flp_view_shows_step(view, resource->deploy));
}

static inline const char *flp_url_label(const char *url)
{
    return url ? url : "(no URL)";
}

#endif
