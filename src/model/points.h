/* A job as points in time, two for each node, and what each point has to wait for in its rank.
 * The critical path, the replay and the writers of flat graphs all read dependencies this way. */
#ifndef FLP_MODEL_POINTS_H
#define FLP_MODEL_POINTS_H

#include "model/job.h"

static inline uint32_t flp_start_of(uint32_t node)
{
    return 2 * node;
}

static inline uint32_t flp_end_of(uint32_t node)
{
    return 2 * node + 1;
}

static inline uint32_t flp_point_node(uint32_t point)
{
    return point / 2;
}

static inline bool flp_point_is_end(uint32_t point)
{
    return point % 2 != 0;
}

static inline int64_t flp_point_time(const struct flp_job *job, uint32_t point)
{
    const struct flp_node *node = &job->nodes.at[flp_point_node(point)];
    return flp_point_is_end(point) ? node->end : node->start;
}

/* The point just before on the same track, or FLP_NO_NODE. An end always has one. */
static inline uint32_t flp_point_before(const struct flp_job *job, uint32_t point)
{
    const struct flp_node *node = &job->nodes.at[flp_point_node(point)];
    if (flp_point_is_end(point))
        return node->last_child == FLP_NO_NODE ? point - 1 : flp_end_of(node->last_child);
    if (node->previous != FLP_NO_NODE)
        return flp_end_of(node->previous);
    return node->parent == FLP_NO_NODE ? FLP_NO_NODE : flp_start_of(node->parent);
}

/* The node whose own time leads up to the point, or FLP_NO_NODE if its track is idle then. */
static inline uint32_t flp_point_owner(const struct flp_job *job, uint32_t point)
{
    return flp_point_is_end(point) ? flp_point_node(point)
                                   : job->nodes.at[flp_point_node(point)].parent;
}

/* The point that a link of this point's node tells it to wait for. FLP_NO_NODE if the link is for
 * the node's other end, dangles or names the node itself. */
static inline uint32_t flp_point_named(uint32_t point, const struct flp_link *link)
{
    if (link->node == FLP_NO_NODE || link->node == flp_point_node(point) ||
        flp_point_is_end(point) != (link->kind == FLP_LINK_AWAIT))
        return FLP_NO_NODE;
    return link->kind == FLP_LINK_LAUNCH ? flp_start_of(link->node) : flp_end_of(link->node);
}

/* The same, but FLP_NO_NODE also if the link was not obeyed in the trace. */
static inline uint32_t flp_point_linked(const struct flp_job *job, uint32_t point,
                                        const struct flp_link *link)
{
    const uint32_t other = flp_point_named(point, link);
    return other != FLP_NO_NODE && flp_point_time(job, other) <= flp_point_time(job, point)
               ? other
               : FLP_NO_NODE;
}

#endif
