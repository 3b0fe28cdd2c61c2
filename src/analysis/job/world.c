#include "analysis/job/world.h"

#include <stdlib.h>

/* Aligned clocks may still be off by this much. */
#define CLOCK_SLACK_NS (200 * FLP_US)

/* In a rendezvous all end together, so lengths tell who came last, and need no clock. */
static bool goes_by_length(const struct flp_world *world, uint32_t node)
{
    const struct flp_job *job = world->job;
    return job->times != FLP_TIMES_RECORDED ||
           flp_operation_is_rendezvous(job->exchanges.at[job->nodes.at[node].exchange].operation);
}

static uint32_t member_node(const struct flp_world *world, const struct flp_meeting *meeting,
                            uint32_t index)
{
    return flp_meeting_member(&world->meetings, world->job, meeting, index)->node;
}

static uint32_t find_last(const struct flp_world *world, const struct flp_meeting *meeting)
{
    if (!flp_meeting_is_sound(meeting))
        return FLP_NO_NODE;
    uint32_t last = member_node(world, meeting, 0);
    const bool by_length = goes_by_length(world, last);
    int64_t longest = 0;
    for (uint32_t i = 0; i < meeting->count; i++) {
        const uint32_t node = member_node(world, meeting, i);
        if (!flp_node_is_timed(world->job, node))
            return FLP_NO_NODE;
        longest = FLP_MAX(longest, flp_node_length(world->job, node));
        if (by_length ? flp_node_length(world->job, node) < flp_node_length(world->job, last)
                      : flp_world_time(world, flp_start_of(node)) >
                            flp_world_time(world, flp_start_of(last)))
            last = node;
    }
    /* A graph that is made for a simulator leaves the lengths to it. */
    return longest > 0 ? last : FLP_NO_NODE;
}

int64_t flp_world_wait(const struct flp_world *world, uint32_t node)
{
    const uint32_t last = flp_world_last_to_come(world, node);
    if (last == FLP_NO_NODE)
        return FLP_UNKNOWN;
    if (goes_by_length(world, last))
        return FLP_MAX(0, flp_node_length(world->job, node) - flp_node_length(world->job, last));
    const int64_t came = flp_world_time(world, flp_start_of(last));
    return flp_world_time(world, flp_end_of(node)) < came
               ? 0
               : FLP_MAX(0, came - flp_world_time(world, flp_start_of(node)));
}

/* A sign that the ranks' traces begin at different collectives, or come from different runs. */
static bool is_scattered(const struct flp_world *world, const struct flp_meeting *meeting)
{
    int64_t last_start = INT64_MIN, first_end = INT64_MAX;
    for (uint32_t i = 0; i < meeting->count; i++) {
        const uint32_t node = member_node(world, meeting, i);
        last_start = FLP_MAX(last_start, flp_world_time(world, flp_start_of(node)));
        first_end = FLP_MIN(first_end, flp_world_time(world, flp_end_of(node)));
    }
    return first_end < last_start - CLOCK_SLACK_NS;
}

static void judge_meetings(struct flp_world *world)
{
    for (size_t i = 0; i < world->meetings.list.count; i++) {
        const struct flp_meeting *meeting = &world->meetings.list.at[i];
        const uint32_t last = world->last_to_come[i] = find_last(world, meeting);
        world->doubts.unmatched +=
            (meeting->faults & (FLP_MEETING_SHORT | FLP_MEETING_NO_PEER)) != 0;
        world->doubts.mismatched += meeting->count > 1 && !flp_meeting_is_sound(meeting);
        world->doubts.scattered += last != FLP_NO_NODE && world->job->times == FLP_TIMES_RECORDED &&
                                   goes_by_length(world, last) && is_scattered(world, meeting);
    }
}

static void survey_ranks(struct flp_world *world)
{
    const struct flp_job *job = world->job;
    for (size_t i = 0; i < job->catalog->tracks.count; i++)
        world->rank_of_track[i] = flp_job_find_rank(job, job->catalog->tracks.at[i].rank);
    for (uint32_t i = 0; i < job->ranks.count; i++)
        world->doubts.clock_groups += world->clocks[i].reference == i;
    world->doubts.missing_ranks = world->meetings.world_size - (uint32_t)job->ranks.count;
    int64_t first = INT64_MAX;
    for (uint32_t i = 0; i < job->nodes.count; i++)
        first = FLP_MIN(first, flp_world_time(world, flp_start_of(i)));
    world->origin = job->nodes.count ? first : 0;
}

enum flp_status flp_world_make(struct flp_world *world, const struct flp_job *job,
                               struct flp_error *err)
{
    *world = (struct flp_world){ .job = job };
    const enum flp_status status = flp_meetings_match(&world->meetings, job, err);
    if (status != FLP_OK)
        return status;
    world->clocks = calloc(job->ranks.count + 1, sizeof *world->clocks);
    world->rank_of_track = calloc(job->catalog->tracks.count, sizeof *world->rank_of_track);
    world->last_to_come = calloc(world->meetings.list.count + 1, sizeof *world->last_to_come);
    if (!world->clocks || !world->rank_of_track || !world->last_to_come ||
        !flp_clocks_align(world->clocks, job, &world->meetings) ||
        !flp_steps_find(&world->steps, job))
        return flp_fail_memory(err);
    survey_ranks(world);
    judge_meetings(world);
    return FLP_OK;
}

void flp_world_free(struct flp_world *world)
{
    flp_meetings_free(&world->meetings);
    flp_steps_free(&world->steps);
    free(world->clocks);
    free(world->rank_of_track);
    free(world->last_to_come);
}
