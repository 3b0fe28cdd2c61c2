/* The cost of resource loading as text and as JSON. */
#ifndef FLP_PRESENT_RESOURCES_RESOURCES_H
#define FLP_PRESENT_RESOURCES_RESOURCES_H

#include "analysis/resources.h"
#include "present/text/page.h"
#include "present/view.h"

void flp_resources_print(struct flp_page *page, const struct flp_resources *resources,
                         const struct flp_view *view);

void flp_resources_write_json(FILE *out, const struct flp_resources *resources,
                              const struct flp_view *view);

/* The sentences that open and close the text. */
void flp_resources_say_verdict(struct flp_page *page, const struct flp_resources *resources);
void flp_resources_say_health(struct flp_page *page, const struct flp_resources *resources,
                              const struct flp_view *view);

/* The tables between them: each resource under the one that needed it, and then the sums. */
void flp_resources_print_tree(struct flp_page *page, const struct flp_resources *resources,
                              const struct flp_view *view);
void flp_resources_print_sums(struct flp_page *page, const struct flp_resources *resources,
                              const struct flp_view *view);

/* Those that the verdict names; NULL if there is none. */
const struct flp_resource_row *flp_slowest_resource(const struct flp_resources *resources);
const struct flp_iteration_row *flp_worst_iteration(const struct flp_resources *resources);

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
