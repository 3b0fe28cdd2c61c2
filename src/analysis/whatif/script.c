#include "analysis/whatif/script.h"

#include <math.h>
#include <stdlib.h>

double flp_script_rate(const struct flp_script *script, uint32_t source)
{
    const struct flp_script_stage *stage = &script->stages.at[source];
    const int64_t ns = stage->last_scheduled - stage->first_scheduled;
    return ns > 0 ? (double)stage->births_between_scheduled * (double)FLP_SECOND / (double)ns
                  : (double)NAN;
}

bool flp_actor_runs(const struct flp_actor *actor, uint32_t stage)
{
    for (size_t i = 0; i < actor->ops.count; i++)
        if (actor->ops.at[i].kind == FLP_OP_WORK && actor->ops.at[i].subject == stage)
            return true;
    return false;
}

void flp_script_free(struct flp_script *script)
{
    for (size_t i = 0; i < script->actors.count; i++) {
        struct flp_actor *actor = &script->actors.at[i];
        free(actor->ops.at);
        free(actor->turns.at);
        free(actor->lanes.at);
        free(actor->outputs.at);
        flp_map_free(&actor->turn_by_lanes);
    }
    for (size_t i = 0; i < script->channels.count; i++)
        free(script->channels.at[i].lenders.at);
    free(script->actors.at);
    free(script->channels.at);
    free(script->stages.at);
}
