/* A forecast as text and as JSON. */
#ifndef FLP_PRESENT_WHATIF_H
#define FLP_PRESENT_WHATIF_H

#include "analysis/whatif/forecast.h"
#include "base/units.h"
#include "present/world.h"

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
void flp_caveats_of_whatif(struct flp_caveats *caveats, const struct flp_whatif *whatif);

/* As --speedup takes it. `room` holds the text where the catalog does not. */
const char *flp_whatif_target_name(const struct flp_whatif *whatif, const struct flp_change *target,
                                   struct flp_shown *room);

#endif
