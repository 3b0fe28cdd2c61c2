#include "analysis/summary/summary.h"

#include <stdlib.h>

const struct flp_stage_row *flp_summary_stage(const struct flp_summary *summary, uint32_t stage)
{
    for (size_t i = 0; i < summary->stages.count; i++)
        if (summary->stages.at[i].stage == stage)
            return &summary->stages.at[i];
    return NULL;
}

const struct flp_source_row *flp_summary_source(const struct flp_summary *summary, uint32_t source)
{
    for (size_t i = 0; i < summary->sources.count; i++)
        if (summary->sources.at[i].source == source)
            return &summary->sources.at[i];
    return NULL;
}

void flp_summary_free(struct flp_summary *summary)
{
    free(summary->stages.at);
    free(summary->latencies.at);
    free(summary->sources.at);
    free(summary->paths.at);
    free(summary->drops.at);
    free(summary->threads.at);
    free(summary->counters.at);
    *summary = (struct flp_summary){ 0 };
}
