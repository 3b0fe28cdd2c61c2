#include "analysis/check/job_rules.h"
#include "model/points.h"

#include <stdlib.h>

static const struct flp_rule duplicate_id = {
    .name = "duplicate_id",
    .severity = FLP_FAULT,
    .title = "ids that several nodes share",
    .advice = "flowprof takes a dependency to mean the first of them.",
    .repair = "gives the others new ids, where nothing depends on the id.",
};
static const struct flp_rule dangling = {
    .name = "dangling_link",
    .severity = FLP_FAULT,
    .title = "dependencies on nodes that do not exist",
    .advice = "ASTRA-sim refuses to load such a graph.",
    .repair = "drops them.",
};
static const struct flp_rule self_link = {
    .name = "self_link",
    .severity = FLP_FAULT,
    .title = "nodes that depend on themselves",
    .advice = "In a simulator they never start.",
    .repair = "drops these dependencies.",
};
static const struct flp_rule repeated = {
    .name = "repeated_link",
    .severity = FLP_NOTE,
    .title = "dependencies listed twice",
    .advice = "A reader that counts them may wait for ever.",
    .repair = "drops the repeats.",
};
static const struct flp_rule disobeyed = {
    .name = "disobeyed_link",
    .severity = FLP_NOTE,
    .title = "dependencies that the recorded times contradict",
    .advice =
        "flowprof goes by the times, and a simulator by the dependencies, so the two will differ.",
};

static enum flp_link_flaw flaw_of(const struct flp_link *link, uint32_t node, uint8_t *kinds_seen)
{
    if (link->node == FLP_NO_NODE)
        return FLP_LINK_DANGLES;
    if (link->node == node)
        return FLP_LINK_LOOPS;
    const bool repeats = kinds_seen[link->node] >> link->kind & 1;
    kinds_seen[link->node] |= (uint8_t)(1U << link->kind);
    return repeats ? FLP_LINK_REPEATS : FLP_LINK_SOUND;
}

uint8_t *flp_find_link_flaws(const struct flp_job *job)
{
    uint8_t *kinds_seen = calloc(job->nodes.count + 1, 1);
    uint8_t *flaws = kinds_seen ? calloc(job->links.count + 1, 1) : NULL;
    for (uint32_t node = 0; flaws && node < job->nodes.count; node++) {
        const uint32_t first = job->nodes.at[node].first_link, end = flp_job_links_end(job, node);
        for (uint32_t at = first; at < end; at++)
            flaws[at] = (uint8_t)flaw_of(&job->links.at[at], node, kinds_seen);
        for (uint32_t at = first; at < end; at++)
            if (job->links.at[at].node != FLP_NO_NODE)
                kinds_seen[job->links.at[at].node] = 0;
    }
    free(kinds_seen);
    return flaws;
}

static bool was_obeyed(const struct flp_job *job, uint32_t node, const struct flp_link *link)
{
    return job->times != FLP_TIMES_RECORDED || link->inferred ||
           flp_point_linked(job, flp_start_of(node), link) != FLP_NO_NODE ||
           flp_point_linked(job, flp_end_of(node), link) != FLP_NO_NODE;
}

void flp_report_link(const struct flp_job *job, uint32_t node, const struct flp_link *link,
                     const struct flp_rule *rule, struct flp_findings *findings)
{
    if (!flp_findings_want_example(findings, rule)) {
        flp_findings_count(findings, rule, 1);
        return;
    }
    const struct flp_mention other = link->node == FLP_NO_NODE ? flp_mention_node(link->id, "")
                                                               : flp_mention_of(job, link->node);
    flp_findings_add(findings, rule, 1, flp_site_of(job, node), "node %s depends on %s (%s)",
                     flp_mention_of(job, node).text, link->node == node ? "itself" : other.text,
                     flp_link_kind_name(link->kind));
}

bool flp_check_links(const struct flp_job *job, struct flp_findings *findings)
{
    static const struct flp_rule *const rules[] = { [FLP_LINK_SOUND] = &disobeyed,
                                                    [FLP_LINK_DANGLES] = &dangling,
                                                    [FLP_LINK_LOOPS] = &self_link,
                                                    [FLP_LINK_REPEATS] = &repeated };
    uint8_t *flaws = flp_find_link_flaws(job);
    if (!flaws)
        return false;
    for (uint32_t node = 0; node < job->nodes.count; node++) {
        if (job->nodes.at[node].flags & FLP_NODE_DUPLICATE)
            flp_findings_add(findings, &duplicate_id, 1, flp_site_of(job, node),
                             "node %s is not the first with its id",
                             flp_mention_of(job, node).text);
        for (uint32_t at = job->nodes.at[node].first_link; at < flp_job_links_end(job, node); at++)
            if (flaws[at] != FLP_LINK_SOUND || !was_obeyed(job, node, &job->links.at[at]))
                flp_report_link(job, node, &job->links.at[at], rules[flaws[at]], findings);
    }
    free(flaws);
    return true;
}
