#include "analysis/live/snapshot.h"

#include <stdlib.h>

/* The count of holders is the one part of a snapshot that changes. */
static struct flp_snapshot *as_owner(const struct flp_snapshot *snapshot)
{
    return (struct flp_snapshot *)snapshot;
}

const struct flp_snapshot *flp_snapshot_hold(const struct flp_snapshot *snapshot)
{
    atomic_fetch_add(&as_owner(snapshot)->holders, 1);
    return snapshot;
}

void flp_snapshot_release(const struct flp_snapshot *snapshot)
{
    struct flp_snapshot *own = as_owner(snapshot);
    if (!own || atomic_fetch_sub(&own->holders, 1) != 1)
        return;
    free(own->sources.at);
    free(own->paths.at);
    free(own->stages.at);
    free(own->streams.at);
    free(own->drops.at);
    free(own->models.at);
    free(own->feeds.at);
    free(own->gpus.at);
    flp_summary_free(&own->summary);
    flp_labels_free(&own->labels);
    flp_catalog_free(&own->catalog);
    free(own);
}
