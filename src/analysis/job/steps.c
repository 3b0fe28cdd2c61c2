#include "analysis/job/steps.h"

#include "model/launches.h"

#include <stdlib.h>

struct lister {
    struct flp_map seen, known;
    uint32_t *latest; /* by rank, one more than the index of its latest lap */
};

/* Each rank's k-th range of a stage is the same step. Returns FLP_NO_NODE for want of memory. */
static uint32_t step_for(struct flp_steps *steps, struct lister *lister, uint32_t stage,
                         uint32_t rank)
{
    struct flp_map_entry *times = flp_map_insert(&lister->seen, flp_map_pair(stage, rank));
    struct flp_map_entry *step =
        times ? flp_map_insert(&lister->known, flp_map_pair(stage, (uint32_t)times->index++))
              : NULL;
    if (!step || !flp_array_reserve(&steps->stages, steps->stages.count + 1))
        return FLP_NO_NODE;
    if (step->index == 0) {
        steps->stages.at[steps->stages.count++] = stage;
        step->index = steps->stages.count;
    }
    return (uint32_t)step->index - 1;
}

static bool add_lap(struct flp_steps *steps, struct lister *lister, const struct flp_job *job,
                    uint32_t node, uint32_t rank)
{
    const struct flp_node *range = &job->nodes.at[node];
    const uint32_t step = step_for(steps, lister, range->stage, rank);
    struct flp_lap *lap = step == FLP_NO_NODE ? NULL : flp_array_push(&steps->laps);
    if (!lap)
        return false;
    *lap = (struct flp_lap){ range->start, flp_end_of(node), node, node, step, rank };
    lister->latest[rank] = (uint32_t)steps->laps.count;
    return true;
}

static bool list_laps(struct flp_steps *steps, const struct flp_job *job)
{
    struct lister lister = { .latest = calloc(job->ranks.count + 1, sizeof *lister.latest) };
    bool ok = lister.latest != NULL;
    for (uint32_t i = 0; ok && i < job->nodes.count; i++) {
        const struct flp_node *node = &job->nodes.at[i];
        if ((node->role != FLP_NODE_STEP && node->role != FLP_NODE_STEP_END) ||
            node->flags & (FLP_NODE_UNTIMED | FLP_NODE_UNENDED))
            continue;
        const uint32_t rank = flp_job_find_rank(job, flp_job_rank_of(job, i));
        struct flp_lap *latest =
            lister.latest[rank] ? &steps->laps.at[lister.latest[rank] - 1] : NULL;
        if (node->role == FLP_NODE_STEP) {
            ok = add_lap(steps, &lister, job, i, rank);
        } else if (latest) {
            latest->range_end = i;
            latest->last_point = flp_end_of(i);
        }
    }
    flp_map_free(&lister.seen);
    flp_map_free(&lister.known);
    free(lister.latest);
    return ok;
}

static int compare_laps(const void *left, const void *right)
{
    const struct flp_lap *a = left, *b = right;
    return a->rank != b->rank ? FLP_COMPARE(a->rank, b->rank) : FLP_COMPARE(a->range, b->range);
}

uint32_t flp_steps_lap_of(const struct flp_steps *steps, const struct flp_job *job, uint32_t node,
                          uint32_t rank)
{
    uint32_t low = steps->first_lap[rank], high = steps->first_lap[rank + 1];
    if (low == high)
        return FLP_NO_NODE;
    const bool is_launched =
        flp_job_is_on_device(job, node) || job->nodes.at[node].role == FLP_NODE_EXCHANGE;
    const int64_t issued = is_launched ? flp_node_issued(job, node) : FLP_UNKNOWN;
    const int64_t time = issued == FLP_UNKNOWN ? job->nodes.at[node].start : issued;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        if (job->nodes.at[steps->laps.at[middle].range].start <= time)
            low = middle;
        else
            high = middle;
    }
    const struct flp_lap *lap = &steps->laps.at[low];
    return job->nodes.at[lap->range].start <= time && time < job->nodes.at[lap->range_end].end
               ? low
               : FLP_NO_NODE;
}

static void stretch_laps(struct flp_steps *steps, const struct flp_job *job)
{
    for (uint32_t i = 0; i < job->nodes.count; i++) {
        if (!flp_job_is_on_device(job, i) || flp_node_issued(job, i) == FLP_UNKNOWN)
            continue;
        const uint32_t rank = flp_job_find_rank(job, flp_job_rank_of(job, i));
        const uint32_t lap = flp_steps_lap_of(steps, job, i, rank);
        if (lap != FLP_NO_NODE &&
            job->nodes.at[i].end > flp_point_time(job, steps->laps.at[lap].last_point))
            steps->laps.at[lap].last_point = flp_end_of(i);
    }
    for (size_t i = 1; i < steps->laps.count; i++) {
        struct flp_lap *lap = &steps->laps.at[i];
        const int64_t previous_end = flp_point_time(job, lap[-1].last_point);
        if (lap->rank != lap[-1].rank || previous_end <= lap->start)
            continue;
        lap->start = previous_end;
        if (flp_point_time(job, lap->last_point) < previous_end)
            lap->last_point = lap[-1].last_point;
    }
}

bool flp_steps_find(struct flp_steps *steps, const struct flp_job *job)
{
    *steps = (struct flp_steps){ .first_lap = calloc(job->ranks.count + 1, sizeof(uint32_t)) };
    if (!steps->first_lap || !list_laps(steps, job))
        return false;
    flp_array_sort(&steps->laps, compare_laps);
    for (size_t i = 0; i < steps->laps.count; i++)
        steps->first_lap[steps->laps.at[i].rank + 1]++;
    for (size_t i = 0; i < job->ranks.count; i++)
        steps->first_lap[i + 1] += steps->first_lap[i];
    if (steps->laps.count)
        stretch_laps(steps, job);
    return true;
}

void flp_steps_free(struct flp_steps *steps)
{
    free(steps->stages.at);
    free(steps->laps.at);
    free(steps->first_lap);
}
