#include "model/launches.h"

#include "model/points.h"

const struct flp_link *flp_node_launch(const struct flp_job *job, uint32_t node)
{
    for (uint32_t at = job->nodes.at[node].first_link; at < flp_job_links_end(job, node); at++)
        if (job->links.at[at].kind == FLP_LINK_LAUNCH && job->links.at[at].node != FLP_NO_NODE)
            return &job->links.at[at];
    return NULL;
}

const struct flp_link *flp_node_issuing_link(const struct flp_job *job, uint32_t node)
{
    const struct flp_link *latest = NULL;
    for (uint32_t at = job->nodes.at[node].first_link; at < flp_job_links_end(job, node); at++) {
        const struct flp_link *link = &job->links.at[at];
        if (link->node == FLP_NO_NODE || flp_job_is_on_device(job, link->node))
            continue;
        /* A device's clock can be a little behind, so that a kernel seems to precede its launch. */
        if (link->kind == FLP_LINK_LAUNCH)
            return link;
        if (flp_point_linked(job, flp_start_of(node), link) != FLP_NO_NODE &&
            (!latest || job->nodes.at[link->node].end > job->nodes.at[latest->node].end))
            latest = link;
    }
    return latest;
}

int64_t flp_node_issued(const struct flp_job *job, uint32_t node)
{
    const struct flp_link *link = flp_node_issuing_link(job, node);
    if (!link)
        return FLP_UNKNOWN;
    const struct flp_node *issuer = &job->nodes.at[link->node];
    return link->kind == FLP_LINK_LAUNCH ? issuer->start : issuer->end;
}
