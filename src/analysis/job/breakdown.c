#include "analysis/job/breakdown.h"

#include "model/launches.h"

static void cover(struct flp_cover *cover, const struct flp_node *node)
{
    cover->length += FLP_MAX(0, node->end - FLP_MAX(node->start, cover->end));
    cover->end = FLP_MAX(cover->end, node->end);
}

static void explain_gap(struct flp_breakdown_sums *sums, const struct flp_job *job, uint32_t node)
{
    const int64_t from = sums->busy.end, to = job->nodes.at[node].start;
    const int64_t issued = from < to ? flp_node_issued(job, node) : FLP_UNKNOWN;
    if (issued == FLP_UNKNOWN)
        return;
    const int64_t launched = FLP_MAX(from, FLP_MIN(issued, to));
    sums->idle_host_ns += launched - from;
    sums->idle_launch_ns += to - launched;
}

void flp_breakdown_add(struct flp_breakdown_sums *sums, const struct flp_job *job, uint32_t node)
{
    const struct flp_node *span = &job->nodes.at[node];
    if (sums->has_nodes)
        explain_gap(sums, job, node);
    else
        sums->first_start = span->start;
    sums->has_nodes = true;
    cover(&sums->busy, span);
    if (span->role == FLP_NODE_MEMORY) {
        cover(&sums->memory, span);
    } else {
        cover(span->role == FLP_NODE_EXCHANGE ? &sums->comm : &sums->compute, span);
        cover(&sums->compute_or_comm, span);
    }
}

struct flp_breakdown flp_breakdown_of(const struct flp_breakdown_sums *sums, bool on_device)
{
    const int64_t unknown = FLP_UNKNOWN;
    struct flp_breakdown out = { unknown, unknown, unknown, unknown, unknown, unknown,
                                 unknown, unknown, unknown, unknown, unknown, unknown,
                                 unknown, unknown, unknown, 0 };
    if (!sums->has_nodes)
        return out;
    out.span_ns = sums->busy.end - sums->first_start;
    out.busy_ns = sums->busy.length;
    out.compute_ns = sums->compute.length;
    out.comm_ns = sums->comm.length;
    out.memory_ns = sums->memory.length;
    out.exposed_comm_ns = sums->compute_or_comm.length - out.compute_ns;
    out.overlap_ns = out.comm_ns - out.exposed_comm_ns;
    out.idle_ns = out.span_ns - out.busy_ns;
    if (on_device) {
        out.idle_host_ns = sums->idle_host_ns;
        out.idle_launch_ns = sums->idle_launch_ns;
        out.idle_unknown_ns = out.idle_ns - out.idle_host_ns - out.idle_launch_ns;
    }
    return out;
}
