/* A forecast as text and as JSON. */
#ifndef FLP_PRESENT_WHATIF_WHATIF_H
#define FLP_PRESENT_WHATIF_WHATIF_H

#include "analysis/whatif/forecast.h"
#include "base/units.h"
#include "present/job/world.h"

struct flp_whatif {
    const struct flp_forecast *forecast;
    const struct flp_world *world; /* NULL for a pipeline */
    const struct flp_view *view;
    bool has_changes;
};

void flp_whatif_print(struct flp_page *page, const struct flp_whatif *whatif);
void flp_whatif_write_json(FILE *out, const struct flp_whatif *whatif);

/* Parts of the above. */
void flp_whatif_say_verdict(struct flp_page *page, const struct flp_whatif *whatif);
void flp_gains_print(struct flp_page *page, const struct flp_whatif *whatif);
void flp_whatif_say_trust(struct flp_page *page, const struct flp_whatif *whatif);
void flp_caveats_of_whatif(struct flp_caveats *caveats, const struct flp_whatif *whatif);

/* The time at a point of a gain's curve: a pipeline's median latency, or a job's mean step. */
static inline double flp_whatif_time_at(const struct flp_whatif *whatif,
                                        struct flp_gain_point point)
{
    return whatif->world ? (double)FLP_SECOND / point.fps : point.latency_ns;
}

/* As --speedup takes it. `room` holds the text where the catalog does not. */
const char *flp_whatif_target_name(const struct flp_whatif *whatif, const struct flp_change *target,
                                   struct flp_shown *room);

/* How much the prediction moves a path, to rank paths by; negative if it lacks that path. */
double flp_whatif_change_on(const struct flp_forecast *forecast, const struct flp_path_row *like);

#endif
