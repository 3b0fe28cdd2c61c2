#include "analysis/whatif/replay.h"

#include "analysis/job/critical_path.h"

#include <stdlib.h>

static uint32_t point_count(const struct flp_world *world)
{
    return 2 * (uint32_t)world->job->nodes.count;
}

static const struct flp_exchange *exchange_of(const struct flp_job *job, uint32_t node)
{
    return &job->exchanges.at[job->nodes.at[node].exchange];
}

/* The meeting that this end of an exchange waits for, as a vertex; or FLP_NO_NODE. A member that
 * left before the last one came needed nobody. */
static uint32_t meeting_awaited(const struct flp_world *world, uint32_t point)
{
    const uint32_t node = flp_point_node(point), exchange = world->job->nodes.at[node].exchange;
    if (!flp_point_is_end(point) || exchange == FLP_NO_NODE)
        return FLP_NO_NODE;
    const uint32_t meeting = world->meetings.meeting_of[exchange],
                   last = world->last_to_come[meeting];
    const uint32_t operation = exchange_of(world->job, node)->operation;
    const bool has_times = last != FLP_NO_NODE && world->job->times == FLP_TIMES_RECORDED;
    const bool waits = flp_operation_is_rendezvous(operation) || operation == FLP_RECEIVE ||
                       (has_times ? flp_world_wait(world, node) > 0 : operation != FLP_SEND);
    return waits && flp_meeting_is_sound(&world->meetings.list.at[meeting])
               ? point_count(world) + meeting
               : FLP_NO_NODE;
}

static uint32_t need_count(const struct flp_world *world, uint32_t vertex)
{
    if (vertex >= point_count(world))
        return world->meetings.list.at[vertex - point_count(world)].count;
    const uint32_t node = flp_point_node(vertex);
    return 2 + flp_job_links_end(world->job, node) - world->job->nodes.at[node].first_link;
}

/* One of the vertices that this one waits for, or FLP_NO_NODE. */
static uint32_t need_at(const struct flp_world *world, uint32_t vertex, uint32_t index)
{
    const struct flp_job *job = world->job;
    if (vertex >= point_count(world)) {
        const struct flp_meeting *meeting = &world->meetings.list.at[vertex - point_count(world)];
        return flp_start_of(flp_meeting_member(&world->meetings, job, meeting, index)->node);
    }
    if (index < 2)
        return index ? meeting_awaited(world, vertex) : flp_point_before(job, vertex);
    return flp_point_linked(
        job, vertex, &job->links.at[job->nodes.at[flp_point_node(vertex)].first_link + index - 2]);
}

enum { UNSEEN, ON_THE_WAY, PLACED };

struct visit {
    uint32_t vertex, next_need;
};

static bool place_all(struct flp_replay *replay, uint8_t *states, uint32_t vertices)
{
    FLP_ARRAY(struct visit) way = { 0 };
    for (uint32_t root = 0; root < vertices || way.count;) {
        struct visit *top = way.count ? &way.at[way.count - 1] : NULL;
        if (top && top->next_need == need_count(replay->world, top->vertex)) {
            states[top->vertex] = PLACED;
            replay->order[replay->count++] = top->vertex;
            way.count--;
            continue;
        }
        const uint32_t next = top ? need_at(replay->world, top->vertex, top->next_need++) : root++;
        replay->broken_links += next != FLP_NO_NODE && states[next] == ON_THE_WAY;
        if (next == FLP_NO_NODE || states[next] != UNSEEN)
            continue;
        if (!flp_array_reserve(&way, way.count + 1))
            break;
        states[next] = ON_THE_WAY;
        way.at[way.count++] = (struct visit){ next, 0 };
    }
    free(way.at);
    return replay->count == vertices;
}

bool flp_replay_init(struct flp_replay *replay, const struct flp_world *world)
{
    const uint32_t vertices = point_count(world) + (uint32_t)world->meetings.list.count;
    *replay = (struct flp_replay){ .world = world,
                                   .order = calloc((size_t)vertices + 1, sizeof(uint32_t)) };
    uint8_t *states = calloc((size_t)vertices + 1, 1);
    const bool ok = replay->order && states && place_all(replay, states, vertices);
    free(states);
    return ok;
}

void flp_replay_free(struct flp_replay *replay)
{
    free(replay->order);
}

/* What lengths are multiplied by. */
struct slowness {
    double *of_class, *of_rank, *of_stage;
    float *of_node; /* by its stage, or else by the operator that it runs in or was launched from */
};

static uint32_t launch_of(const struct flp_job *job, uint32_t node)
{
    for (uint32_t at = job->nodes.at[node].first_link; at < flp_job_links_end(job, node); at++)
        if (job->links.at[at].kind == FLP_LINK_LAUNCH)
            return job->links.at[at].node;
    return FLP_NO_NODE;
}

/* A kernel belongs to the operator, and not to the runtime's call that launched it. */
static uint32_t caller_of(const struct flp_job *job, uint32_t node)
{
    const uint32_t launch = launch_of(job, node);
    if (launch == FLP_NO_NODE)
        return job->nodes.at[node].parent;
    return job->nodes.at[launch].role == FLP_NODE_RUNTIME ? job->nodes.at[launch].parent : launch;
}

/* Twice, since a device's clock may put a kernel before its launch. */
static void hand_down(const struct flp_job *job, const double *of_stage, float *of_node)
{
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < job->nodes.count; i++) {
            const double own = of_stage[job->nodes.at[i].stage];
            const uint32_t caller = caller_of(job, i);
            of_node[i] = own > 0 || caller == FLP_NO_NODE ? (float)own : of_node[caller];
        }
}

static void scale(double *slowness, double factor)
{
    *slowness = (*slowness > 0 ? *slowness : 1) / factor;
}

/* 0 stands for no change. */
static bool read_changes(struct slowness *slowness, const struct flp_job *job,
                         struct flp_changes changes)
{
    *slowness = (struct slowness){ .of_class = calloc(FLP_WORK_CLASSES, sizeof(double)),
                                   .of_rank = calloc(job->ranks.count + 1, sizeof(double)),
                                   .of_stage = calloc(job->catalog->names.count, sizeof(double)),
                                   .of_node = calloc(job->nodes.count + 1, sizeof(float)) };
    if (!slowness->of_class || !slowness->of_rank || !slowness->of_stage || !slowness->of_node)
        return false;
    for (size_t i = 0; i < changes.count; i++) {
        const struct flp_change *change = &changes.at[i];
        scale(change->kind == FLP_CHANGE_CLASS  ? &slowness->of_class[change->subject]
              : change->kind == FLP_CHANGE_RANK ? &slowness->of_rank[change->subject]
                                                : &slowness->of_stage[change->subject],
              change->value);
    }
    hand_down(job, slowness->of_stage, slowness->of_node);
    return true;
}

static int64_t scaled(int64_t ns, double first, double second, double third)
{
    return flp_length_of((double)ns * (first > 0 ? first : 1) * (second > 0 ? second : 1) *
                         (third > 0 ? third : 1));
}

static int64_t transfer_of(const struct flp_world *world, uint32_t node)
{
    const int64_t wait = flp_world_wait(world, node);
    return flp_node_length(world->job, node) - (wait == FLP_UNKNOWN ? 0 : wait);
}

/* The call that launched this start, if it had yet to return when all else was ready; or
 * FLP_NO_NODE. */
static uint32_t launch_awaited(const struct flp_world *world, uint32_t point,
                               struct flp_binding binding)
{
    if (binding.kind != FLP_STINT_HANDOFF || flp_point_is_end(point))
        return FLP_NO_NODE;
    const uint32_t launch = launch_of(world->job, flp_point_node(point));
    return launch != FLP_NO_NODE &&
                   flp_world_time(world, flp_start_of(launch)) <= flp_world_time(world, point) &&
                   flp_world_time(world, flp_end_of(launch)) > flp_world_time(world, binding.point)
               ? launch
               : FLP_NO_NODE;
}

/* From the start of the call. While that lasts, the delay is the host's work. */
static int64_t launch_delay(const struct flp_world *world, const struct slowness *slowness,
                            uint32_t launch, uint32_t point)
{
    const int64_t ns = flp_world_time(world, point) - flp_world_time(world, flp_start_of(launch));
    const int64_t inside = FLP_MIN(ns, FLP_MAX(flp_node_length(world->job, launch), 0));
    return flp_later(ns - inside,
                     scaled(inside, slowness->of_node[launch], slowness->of_class[FLP_CLASS_HOST],
                            slowness->of_rank[flp_world_rank(world, launch)]));
}

/* How long the point comes after the last thing that it waits for. */
static int64_t lead_of(const struct flp_world *world, const struct slowness *slowness,
                       uint32_t point, struct flp_binding binding)
{
    const struct flp_job *job = world->job;
    const uint32_t node = flp_point_node(point), owner = flp_point_owner(job, point);
    const double own = owner == FLP_NO_NODE ? 0 : slowness->of_node[owner];
    const double rank = slowness->of_rank[flp_world_rank(world, node)];
    const int64_t ns =
        FLP_MAX(0, flp_world_time(world, point) - flp_world_time(world, binding.point));
    switch (binding.kind) {
    case FLP_STINT_TRANSFER:
    case FLP_STINT_EXCHANGE: {
        const bool is_whole = owner == node && job->nodes.at[node].last_child == FLP_NO_NODE;
        return scaled(is_whole ? transfer_of(world, node) : ns, own,
                      slowness->of_class[FLP_CLASS_NETWORK], 0);
    }
    case FLP_STINT_KERNEL:
        return scaled(ns, own, slowness->of_class[FLP_CLASS_KERNELS], rank);
    case FLP_STINT_MEMORY:
        return scaled(ns, own, slowness->of_class[FLP_CLASS_MEMORY], rank);
    case FLP_STINT_HANDOFF:
    case FLP_STINT_UNKNOWN:
        return ns;
    default:
        return scaled(ns, own, slowness->of_class[FLP_CLASS_HOST], rank);
    }
}

/* Times not yet worked out are negative, and lie across a broken link. */
static int64_t time_of(const struct flp_world *world, const struct slowness *slowness,
                       const int64_t *times, uint32_t vertex)
{
    int64_t ready = -1;
    for (uint32_t i = 0, count = need_count(world, vertex); i < count; i++) {
        const uint32_t need = need_at(world, vertex, i);
        ready = need == FLP_NO_NODE ? ready : FLP_MAX(ready, times[need]);
    }
    if (vertex >= point_count(world))
        return ready;
    const struct flp_binding binding = flp_binding_of(world, vertex);
    if (ready < 0 || binding.point == FLP_NO_NODE)
        return FLP_MIN(FLP_MAX(flp_world_time(world, vertex), 0), FLP_TIME_LIMIT - 1);
    /* A launch goes through while the device is still busy with what came before. */
    const uint32_t launch = launch_awaited(world, vertex, binding);
    if (launch != FLP_NO_NODE && times[flp_start_of(launch)] >= 0)
        return FLP_MAX(ready, flp_later(times[flp_start_of(launch)],
                                        launch_delay(world, slowness, launch, vertex)));
    return flp_later(ready, lead_of(world, slowness, vertex, binding));
}

bool flp_replay_run(const struct flp_replay *replay, struct flp_changes changes,
                    struct flp_node *nodes)
{
    const struct flp_world *world = replay->world;
    struct slowness slowness;
    int64_t *times = calloc(replay->count + 1, sizeof *times);
    const bool ok = read_changes(&slowness, world->job, changes) && times;
    for (size_t i = 0; ok && i < replay->count; i++)
        times[i] = -1;
    for (size_t i = 0; ok && i < replay->count; i++)
        times[replay->order[i]] = time_of(world, &slowness, times, replay->order[i]);
    for (uint32_t i = 0; ok && i < world->job->nodes.count; i++) {
        nodes[i].start = times[flp_start_of(i)];
        nodes[i].end = FLP_MAX(nodes[i].start, times[flp_end_of(i)]);
    }
    free(times);
    free(slowness.of_class);
    free(slowness.of_rank);
    free(slowness.of_stage);
    free(slowness.of_node);
    return ok;
}
