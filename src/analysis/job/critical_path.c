#include "analysis/job/critical_path.h"

#include "model/launches.h"

#include <stdlib.h>

const char *flp_stint_kind_name(uint32_t kind)
{
    static const char *const names[FLP_STINT_KINDS] = {
        [FLP_STINT_OPERATOR] = "operator", [FLP_STINT_RUNTIME] = "runtime",
        [FLP_STINT_BETWEEN] = "between",   [FLP_STINT_KERNEL] = "kernel",
        [FLP_STINT_MEMORY] = "memory",     [FLP_STINT_TRANSFER] = "transfer",
        [FLP_STINT_EXCHANGE] = "exchange", [FLP_STINT_HANDOFF] = "handoff",
        [FLP_STINT_UNKNOWN] = "unknown",
    };
    return names[kind];
}

static uint32_t kind_of_exchange(const struct flp_world *world, uint32_t node)
{
    const uint32_t last = flp_world_last_to_come(world, node);
    const bool is_apart =
        last == node || (last != FLP_NO_NODE && world->job->times == FLP_TIMES_RECORDED);
    return is_apart ? FLP_STINT_TRANSFER : FLP_STINT_EXCHANGE;
}

static uint32_t kind_of_own_time(const struct flp_world *world, uint32_t node)
{
    switch (world->job->nodes.at[node].role) {
    case FLP_NODE_COMPUTE:
        return flp_job_is_on_device(world->job, node) ? FLP_STINT_KERNEL : FLP_STINT_OPERATOR;
    case FLP_NODE_MEMORY:
        return FLP_STINT_MEMORY;
    case FLP_NODE_EXCHANGE:
        return kind_of_exchange(world, node);
    case FLP_NODE_RUNTIME:
        return FLP_STINT_RUNTIME;
    default:
        return FLP_STINT_BETWEEN;
    }
}

/* What leads up to a start on a track that was idle. */
static uint32_t kind_of_gap(const struct flp_job *job, uint32_t node)
{
    if (flp_job_is_on_device(job, node) || job->nodes.at[node].role == FLP_NODE_EXCHANGE)
        return flp_node_issued(job, node) == FLP_UNKNOWN ? FLP_STINT_UNKNOWN : FLP_STINT_HANDOFF;
    return FLP_STINT_BETWEEN;
}

static uint32_t latest_linked(const struct flp_job *job, uint32_t point, uint32_t latest)
{
    const uint32_t node = flp_point_node(point);
    for (uint32_t at = job->nodes.at[node].first_link; at < flp_job_links_end(job, node); at++) {
        const uint32_t other = flp_point_linked(job, point, &job->links.at[at]);
        if (other != FLP_NO_NODE &&
            (latest == FLP_NO_NODE || flp_point_time(job, other) > flp_point_time(job, latest)))
            latest = other;
    }
    return latest;
}

/* The start of the last member of the meeting, if this end of an exchange waited for that. */
static uint32_t latecomer(const struct flp_world *world, uint32_t point, uint32_t latest)
{
    const uint32_t last = flp_world_last_to_come(world, flp_point_node(point));
    if (!flp_point_is_end(point) || last == FLP_NO_NODE || world->job->times != FLP_TIMES_RECORDED)
        return latest;
    const int64_t came = flp_world_time(world, flp_start_of(last));
    return came > flp_world_time(world, latest) && came <= flp_world_time(world, point)
               ? flp_start_of(last)
               : latest;
}

struct flp_binding flp_binding_of(const struct flp_world *world, uint32_t point)
{
    const struct flp_job *job = world->job;
    const uint32_t node = flp_point_node(point), owner = flp_point_owner(job, point);
    const uint32_t before = flp_point_before(job, point);
    const uint32_t linked = latest_linked(job, point, before);
    const uint32_t latest = latecomer(world, point, linked);
    if (latest == FLP_NO_NODE)
        return (struct flp_binding){ FLP_NO_NODE, FLP_STINT_UNKNOWN, 0 };
    if (flp_point_is_end(point) && latest == linked && linked != before)
        return (struct flp_binding){ latest, FLP_STINT_HANDOFF, job->nodes.at[node].stage };
    if (owner == FLP_NO_NODE)
        return (struct flp_binding){ latest, kind_of_gap(job, node), 0 };
    const bool is_step = job->nodes.at[owner].role == FLP_NODE_STEP ||
                         job->nodes.at[owner].role == FLP_NODE_STEP_END;
    return (struct flp_binding){ latest, kind_of_own_time(world, owner),
                                 is_step ? 0 : job->nodes.at[owner].stage };
}

static bool is_same_cause(const struct flp_stint *a, const struct flp_stint *b)
{
    return a->kind == b->kind && a->stage == b->stage && a->rank == b->rank;
}

static bool add_stint(struct flp_critical_path *out, struct flp_step_path *step,
                      struct flp_stint stint, bool keep)
{
    struct flp_path_cause *cause =
        flp_keyed_get(&out->causes, flp_map_pair(stint.kind, stint.stage));
    if (!cause || (keep && !flp_array_reserve(&step->stints, step->stints.count + 1)))
        return false;
    *cause = (struct flp_path_cause){ cause->ns + stint.ns, FLP_MAX(cause->longest_ns, stint.ns),
                                      stint.kind, stint.stage };
    step->by_kind[stint.kind] += stint.ns;
    out->by_kind[stint.kind] += stint.ns;
    out->by_rank[stint.rank] += stint.ns;
    if (keep && step->stints.count &&
        is_same_cause(&step->stints.at[step->stints.count - 1], &stint))
        step->stints.at[step->stints.count - 1].ns += stint.ns;
    else if (keep)
        step->stints.at[step->stints.count++] = stint;
    return true;
}

static void reverse_stints(struct flp_step_path *step)
{
    for (size_t low = 0, high = step->stints.count; low + 1 < high; low++, high--) {
        const struct flp_stint stint = step->stints.at[low];
        step->stints.at[low] = step->stints.at[high - 1];
        step->stints.at[high - 1] = stint;
    }
}

static bool walk(struct flp_critical_path *out, struct flp_step_path *step, uint32_t point,
                 bool keep)
{
    const struct flp_world *world = out->world;
    /* Points of one time can form a cycle, which brings the walk back to a landmark. */
    uint32_t landmark = FLP_NO_NODE;
    int64_t time = step->start + step->ns;
    for (uint64_t hops = 1; time > step->start; hops++) {
        struct flp_binding binding = flp_binding_of(world, point);
        if (binding.point == landmark)
            binding = (struct flp_binding){ FLP_NO_NODE, FLP_STINT_UNKNOWN, 0 };
        const int64_t from = binding.point == FLP_NO_NODE
                                 ? step->start
                                 : FLP_MAX(step->start, flp_world_time(world, binding.point));
        const struct flp_stint stint = { time - from, binding.kind, binding.stage,
                                         flp_world_rank(world, flp_point_node(point)) };
        if (stint.ns > 0 && !add_stint(out, step, stint, keep))
            return false;
        landmark = (hops & (hops - 1)) == 0 ? point : landmark;
        point = binding.point;
        time = FLP_MIN(time, from);
    }
    reverse_stints(step);
    return true;
}

static bool follow(struct flp_critical_path *out, const struct flp_critical_path_request *request,
                   const struct flp_lap *lap, uint32_t stage)
{
    const int64_t start = flp_world_align(out->world, lap->rank, lap->start);
    const int64_t end = flp_world_time(out->world, lap->last_point);
    if (start < request->stretch.from || end >= request->stretch.to ||
        end - start > INT64_MAX - out->ns)
        return true;
    struct flp_step_path *step = flp_array_push(&out->steps);
    if (!step)
        return false;
    *step = (struct flp_step_path){ stage, lap->rank, start, end - start, { 0 }, { 0 } };
    out->ns += step->ns;
    return walk(out, step, lap->last_point, request->wants_stints);
}

/* Where the clocks cannot be compared, the longer lap stands for the later. */
static bool ends_later(const struct flp_world *world, const struct flp_lap *a,
                       const struct flp_lap *b)
{
    if (world->doubts.clock_groups == 1)
        return flp_world_time(world, a->last_point) > flp_world_time(world, b->last_point);
    return flp_lap_length(world->job, a) > flp_lap_length(world->job, b);
}

static void offer(const struct flp_world *world, const struct flp_critical_path_request *request,
                  const struct flp_lap *lap, const struct flp_lap **chosen)
{
    if ((request->rank == FLP_NO_NODE || request->rank == lap->rank) &&
        (!*chosen || ends_later(world, lap, *chosen)))
        *chosen = lap;
}

static bool follow_steps(struct flp_critical_path *out,
                         const struct flp_critical_path_request *request)
{
    const struct flp_steps *steps = &out->world->steps;
    const struct flp_lap **chosen = calloc(steps->stages.count, sizeof(const struct flp_lap *));
    bool ok = chosen != NULL;
    for (size_t i = 0; ok && i < steps->laps.count; i++)
        offer(out->world, request, &steps->laps.at[i], &chosen[steps->laps.at[i].step]);
    for (size_t i = 0; ok && i < steps->stages.count; i++)
        if (chosen[i] && (!request->steps || request->steps[steps->stages.at[i]]))
            ok = follow(out, request, chosen[i], steps->stages.at[i]);
    free(chosen);
    return ok;
}

/* A trace without steps is one lap on each rank. */
static bool follow_whole(struct flp_critical_path *out,
                         const struct flp_critical_path_request *request)
{
    const struct flp_job *job = out->world->job;
    struct flp_lap *laps = calloc(job->ranks.count + 1, sizeof *laps);
    if (!laps)
        return false;
    for (uint32_t i = 0; i < job->nodes.count; i++) {
        const uint32_t rank = flp_world_rank(out->world, i);
        if (!flp_node_is_timed(job, i) || !flp_world_has_within(out->world, request->stretch, i))
            continue;
        if (laps[rank].last_point == 0)
            laps[rank] = (struct flp_lap){ job->nodes.at[i].start, flp_end_of(i), i, i, 0, rank };
        if (job->nodes.at[i].end > flp_point_time(job, laps[rank].last_point))
            laps[rank].last_point = flp_end_of(i);
    }
    const struct flp_lap *chosen = NULL;
    for (size_t i = 0; i < job->ranks.count; i++)
        if (laps[i].last_point)
            offer(out->world, request, &laps[i], &chosen);
    const bool ok = !chosen || follow(out, request, chosen, 0);
    free(laps);
    return ok;
}

static int by_size(const void *left, const void *right)
{
    const struct flp_path_cause *a = left, *b = right;
    return a->ns != b->ns       ? FLP_COMPARE(b->ns, a->ns)
           : a->kind != b->kind ? FLP_COMPARE(a->kind, b->kind)
                                : FLP_COMPARE(a->stage, b->stage);
}

enum flp_status flp_critical_path_find(struct flp_critical_path *out, const struct flp_world *world,
                                       const struct flp_critical_path_request *request,
                                       struct flp_error *err)
{
    *out = (struct flp_critical_path){
        .world = world, .by_rank = calloc(world->job->ranks.count + 1, sizeof *out->by_rank)
    };
    const bool ok = out->by_rank && (world->steps.laps.count ? follow_steps(out, request)
                                                             : follow_whole(out, request));
    flp_array_sort(&out->causes, by_size);
    return ok ? FLP_OK : flp_fail_memory(err);
}

void flp_critical_path_free(struct flp_critical_path *path)
{
    for (size_t i = 0; i < path->steps.count; i++)
        free(path->steps.at[i].stints.at);
    free(path->steps.at);
    free(path->by_rank);
    flp_keyed_free(&path->causes);
}
