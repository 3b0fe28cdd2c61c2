#include "analysis/whatif/job.h"

#include "analysis/job/critical_path.h"
#include "analysis/whatif/replay.h"

#include <stdlib.h>

#define NOTABLE_UNKNOWN 0.05
#define MAX_STAGES_RANKED 6
#define MAX_RANKS_RANKED 3
#define MAX_TARGETS (FLP_WORK_CLASSES + MAX_RANKS_RANKED + MAX_STAGES_RANKED)

struct job_predictor {
    struct flp_predictor predictor;
    struct flp_replay replay;
    struct flp_stretch stretch;
};

static int64_t duration_of(const struct flp_world *world)
{
    int64_t end = 0;
    for (uint32_t i = 0; i < world->job->nodes.count; i++)
        end = FLP_MAX(end, flp_world_time(world, flp_end_of(i)));
    return end;
}

static struct flp_path_row path_of(int64_t *lengths, size_t count, size_t steps)
{
    flp_sort(lengths, count, sizeof *lengths, flp_compare_ns);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)lengths[i];
    const double mean = sum / (double)count;
    return (struct flp_path_row){ .items = steps,
                                  .fps = mean > 0 ? (double)FLP_SECOND / mean : (double)NAN,
                                  .latency = { (int64_t)mean, lengths[(count - 1) / 2],
                                               lengths[(count * 99 + 99) / 100 - 1],
                                               lengths[count - 1] } };
}

/* Every rank's lap counts, as which of them ends last is a matter of microseconds. The laps are
 * chosen by their recorded times. */
static bool measure_steps(struct flp_outcome *out, const struct flp_world *world,
                          const struct job_predictor *self)
{
    const struct flp_world *recorded = self->replay.world;
    const struct flp_steps *steps = &world->steps;
    int64_t *lengths = calloc(steps->laps.count + 1, sizeof *lengths);
    if (!lengths || !flp_array_reserve(&out->paths, 1)) {
        free(lengths);
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < steps->laps.count; i++)
        if (flp_world_has_within(recorded, self->stretch, steps->laps.at[i].range) &&
            flp_world_has_within(recorded, self->stretch, steps->laps.at[i].range_end))
            lengths[count++] = flp_lap_length(world->job, &steps->laps.at[i]);
    out->duration_ns = duration_of(world);
    if (steps->laps.count == 0 && out->duration_ns > 0)
        lengths[count++] = out->duration_ns;
    if (count)
        out->paths.at[out->paths.count++] = path_of(
            lengths, count, (count + world->job->ranks.count - 1) / world->job->ranks.count);
    free(lengths);
    return true;
}

static const struct flp_critical_path_request whole = {
    { 0, INT64_MAX }, FLP_NO_NODE, NULL, false
};

static enum flp_status measure(struct flp_outcome *out, const struct flp_world *world,
                               const struct job_predictor *self, struct flp_error *err)
{
    *out = (struct flp_outcome){ .cpu_cores = NAN };
    struct flp_critical_path path;
    const enum flp_status status = flp_critical_path_find(&path, world, &whole, err);
    for (size_t i = 0; status == FLP_OK && i < path.causes.count && !out->bottleneck; i++)
        out->bottleneck = path.causes.at[i].stage;
    flp_critical_path_free(&path);
    return status != FLP_OK || measure_steps(out, world, self) ? status : flp_fail_memory(err);
}

static uint64_t count_unmet(const struct flp_world *world)
{
    uint64_t count = 0;
    for (size_t i = 0; i < world->meetings.list.count; i++)
        count += world->last_to_come[i] == FLP_NO_NODE;
    return count;
}

/* The replayed job shares all but its nodes with the recorded one. */
static enum flp_status predict(const struct flp_predictor *predictor, struct flp_changes changes,
                               struct flp_outcome *out, struct flp_doubts *doubts,
                               struct flp_error *err)
{
    const struct job_predictor *self = (const struct job_predictor *)predictor;
    const struct flp_job *recorded = self->replay.world->job;
    struct flp_job job = *recorded;
    job.times = recorded->times == FLP_TIMES_NONE ? FLP_TIMES_NONE : FLP_TIMES_RECORDED;
    job.nodes.at = calloc(job.nodes.count + 1, sizeof *job.nodes.at);
    for (size_t i = 0; job.nodes.at && i < job.nodes.count; i++)
        job.nodes.at[i] = recorded->nodes.at[i];
    struct flp_world world = { 0 };
    enum flp_status status = job.nodes.at && flp_replay_run(&self->replay, changes, job.nodes.at)
                                 ? flp_world_make(&world, &job, err)
                                 : flp_fail_memory(err);
    if (status == FLP_OK)
        status = measure(out, &world, self, err);
    if (doubts) {
        doubts->broken_links = self->replay.broken_links;
        doubts->unmet_exchanges = count_unmet(self->replay.world);
    }
    flp_world_free(&world);
    free(job.nodes.at);
    return status;
}

static enum flp_status doubt_path(struct flp_doubts *doubts, const struct flp_world *world,
                                  struct flp_stretch stretch, struct flp_error *err)
{
    const struct flp_critical_path_request request = { stretch, FLP_NO_NODE, NULL, false };
    struct flp_critical_path path;
    const enum flp_status status = flp_critical_path_find(&path, world, &request, err);
    const double share = flp_ratio((uint64_t)path.by_kind[FLP_STINT_UNKNOWN], (uint64_t)path.ns);
    doubts->unknown_share = share >= NOTABLE_UNKNOWN ? share : 0;
    flp_critical_path_free(&path);
    return status;
}

static size_t pick_ranks(const struct flp_critical_path *path, struct flp_change *targets)
{
    size_t count = 0;
    for (const size_t ranks = path->world->job->ranks.count; ranks > 1 && count < MAX_RANKS_RANKED;
         count++) {
        uint32_t most = 0;
        for (uint32_t i = 0; i < ranks; i++)
            most = path->by_rank[i] > path->by_rank[most] ? i : most;
        if (path->by_rank[most] == 0)
            break;
        targets[count] = (struct flp_change){ FLP_CHANGE_RANK, most, 1 };
        path->by_rank[most] = 0;
    }
    return count;
}

static size_t pick_stages(const struct flp_critical_path *path, struct flp_change *targets)
{
    size_t count = 0;
    for (size_t i = 0; i < path->causes.count && count < MAX_STAGES_RANKED; i++) {
        const struct flp_path_cause *cause = &path->causes.at[i];
        if (cause->stage && cause->kind != FLP_STINT_HANDOFF)
            targets[count++] = (struct flp_change){ FLP_CHANGE_SPEEDUP, cause->stage, 1 };
    }
    return count;
}

/* Each class of work, and the ranks and stages with most of the critical path. */
static enum flp_status pick_targets(const struct flp_world *world, struct flp_change *targets,
                                    size_t *count, struct flp_error *err)
{
    for (*count = 0; *count < FLP_WORK_CLASSES; ++*count)
        targets[*count] = (struct flp_change){ FLP_CHANGE_CLASS, (uint32_t)*count, 1 };
    struct flp_critical_path path;
    const enum flp_status status = flp_critical_path_find(&path, world, &whole, err);
    if (status == FLP_OK) {
        *count += pick_ranks(&path, targets + *count);
        *count += pick_stages(&path, targets + *count);
    }
    flp_critical_path_free(&path);
    return status;
}

enum flp_status flp_forecast_job(struct flp_forecast *out, const struct flp_world *world,
                                 struct flp_stretch stretch, struct flp_changes changes,
                                 flp_progress *progress, struct flp_error *err)
{
    *out = (struct flp_forecast){ 0 };
    struct job_predictor self = { .predictor = { predict }, .stretch = stretch };
    struct flp_change targets[MAX_TARGETS];
    size_t count = 0;
    enum flp_status status = flp_replay_init(&self.replay, world)
                                 ? measure(&out->recorded, world, &self, err)
                                 : flp_fail_memory(err);
    if (status == FLP_OK)
        status = predict(&self.predictor, (struct flp_changes){ 0 }, &out->replayed, NULL, err);
    if (status == FLP_OK && changes.count == 0)
        status = pick_targets(world, targets, &count, err);
    if (status == FLP_OK)
        status = flp_forecast_complete(out, &self.predictor, changes,
                                       (struct flp_changes){ targets, count }, progress, err);
    if (status == FLP_OK)
        status = doubt_path(&out->doubts, world, stretch, err);
    flp_replay_free(&self.replay);
    return status;
}
