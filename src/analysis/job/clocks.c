#include "analysis/job/clocks.h"

#include <stdlib.h>

struct surveyed_rank {
    FLP_ARRAY(uint32_t) exchanges;
    FLP_ARRAY(int64_t) readings; /* of how far it is ahead of the rank in hand */
    int64_t least, most;         /* how far ahead it can be, if all are to meet */
    bool contradicted;           /* with equal clocks, some meeting would end before it began */
};

/* Spreads from rank to rank, through rendezvous while there are any, and then through the rest. */
struct survey {
    const struct flp_job *job;
    const struct flp_meetings *meetings;
    struct flp_rank_clock *clocks;
    struct surveyed_rank *ranks;
    bool *visited;   /* by meeting */
    uint32_t *queue; /* the ranks in the order in which they were reached */
    uint32_t reached;
};

static uint32_t rank_index(const struct survey *survey, const struct flp_exchange *exchange)
{
    return flp_job_find_rank(survey->job, flp_job_rank_of(survey->job, exchange->node));
}

static bool list_exchanges(struct survey *survey)
{
    for (uint32_t i = 0; i < survey->job->exchanges.count; i++) {
        struct surveyed_rank *rank =
            &survey->ranks[rank_index(survey, &survey->job->exchanges.at[i])];
        if (!flp_array_add(&rank->exchanges, i))
            return false;
    }
    return true;
}

/* A send may end long before its receive starts, and so may the root of a broadcast. */
static bool contradicts(const struct flp_job *job, const struct flp_exchange *a,
                        const struct flp_exchange *b)
{
    const struct flp_node *first = &job->nodes.at[a->node], *second = &job->nodes.at[b->node];
    return (first->end < second->start && a->operation != FLP_SEND) ||
           (second->end < first->start && b->operation != FLP_SEND);
}

static void bound(struct surveyed_rank *rank, const struct flp_node *own,
                  const struct flp_node *other)
{
    const bool is_first = rank->readings.count == 1;
    rank->least = FLP_MAX(other->start - own->end, is_first ? INT64_MIN : rank->least);
    rank->most = FLP_MIN(other->end - own->start, is_first ? INT64_MAX : rank->most);
}

static bool read_meeting(struct survey *survey, const struct flp_meeting *meeting,
                         const struct flp_exchange *own)
{
    const struct flp_job *job = survey->job;
    for (uint32_t i = 0; i < meeting->count; i++) {
        const struct flp_exchange *other = flp_meeting_member(survey->meetings, job, meeting, i);
        const uint32_t index = rank_index(survey, other);
        if (survey->clocks[index].reference != FLP_NO_NODE ||
            (job->nodes.at[other->node].flags | job->nodes.at[own->node].flags) & FLP_NODE_UNENDED)
            continue;
        struct surveyed_rank *rank = &survey->ranks[index];
        int64_t *reading = flp_array_push(&rank->readings);
        if (!reading)
            return false;
        *reading = job->nodes.at[other->node].end - job->nodes.at[own->node].end;
        rank->contradicted |= contradicts(job, own, other);
        bound(rank, &job->nodes.at[own->node], &job->nodes.at[other->node]);
        if (rank->readings.count == 1)
            survey->queue[survey->reached++] = index;
    }
    return true;
}

static int64_t median(int64_t *values, size_t count)
{
    flp_sort(values, count, sizeof *values, flp_compare_ns);
    return values[(count - 1) / 2];
}

/* On a busy host members wake late, and their ends mislead. Then the estimate gives way to the
 * clocks as they are, or else to the nearest offset that lets all the members meet. */
static int64_t make_possible(const struct surveyed_rank *rank, int64_t ahead)
{
    if (rank->least > rank->most || (rank->least <= ahead && ahead <= rank->most))
        return ahead;
    return rank->least <= 0 && rank->most >= 0 ? 0
                                               : FLP_MAX(rank->least, FLP_MIN(ahead, rank->most));
}

static void settle(struct survey *survey, uint32_t index, uint32_t from, bool by_rendezvous)
{
    struct surveyed_rank *rank = &survey->ranks[index];
    struct flp_rank_clock *clock = &survey->clocks[index];
    *clock = survey->clocks[from];
    clock->spread_ns = FLP_UNKNOWN;
    if (!by_rendezvous && !rank->contradicted)
        return;
    const int64_t middle = median(rank->readings.at, rank->readings.count);
    const int64_t ahead = by_rendezvous ? make_possible(rank, middle) : middle;
    for (size_t i = 0; i < rank->readings.count; i++)
        rank->readings.at[i] = llabs(rank->readings.at[i] - ahead);
    clock->ahead_ns =
        FLP_MAX(-FLP_TIME_LIMIT / 2, FLP_MIN(clock->ahead_ns + ahead, FLP_TIME_LIMIT / 2));
    clock->spread_ns = median(rank->readings.at, rank->readings.count);
}

static bool reach_out(struct survey *survey, uint32_t from, bool by_rendezvous)
{
    const uint32_t first_new = survey->reached;
    for (size_t i = 0; i < survey->ranks[from].exchanges.count; i++) {
        const uint32_t index = survey->ranks[from].exchanges.at[i];
        const struct flp_exchange *own = &survey->job->exchanges.at[index];
        const uint32_t at = survey->meetings->meeting_of[index];
        const struct flp_meeting *meeting = &survey->meetings->list.at[at];
        if (survey->visited[at] || !flp_meeting_is_sound(meeting) ||
            flp_operation_is_rendezvous(own->operation) != by_rendezvous)
            continue;
        survey->visited[at] = true;
        if (!read_meeting(survey, meeting, own))
            return false;
    }
    for (uint32_t i = first_new; i < survey->reached; i++)
        settle(survey, survey->queue[i], from, by_rendezvous);
    return true;
}

static bool spread_from(struct survey *survey, uint32_t reference)
{
    uint32_t strict = survey->reached, loose = strict;
    survey->queue[survey->reached++] = reference;
    survey->clocks[reference].reference = reference;
    bool ok = true;
    while (ok && loose < survey->reached)
        ok = strict < survey->reached ? reach_out(survey, survey->queue[strict++], true)
                                      : reach_out(survey, survey->queue[loose++], false);
    return ok;
}

bool flp_clocks_align(struct flp_rank_clock *clocks, const struct flp_job *job,
                      const struct flp_meetings *meetings)
{
    const uint32_t count = (uint32_t)job->ranks.count;
    const bool has_clocks = job->times == FLP_TIMES_RECORDED;
    for (uint32_t i = 0; i < count; i++)
        clocks[i] = (struct flp_rank_clock){ 0, FLP_UNKNOWN, has_clocks ? FLP_NO_NODE : i };
    struct survey survey = { .job = job,
                             .meetings = meetings,
                             .clocks = clocks,
                             .ranks = calloc(count + 1, sizeof *survey.ranks),
                             .visited = calloc(meetings->list.count + 1, sizeof *survey.visited),
                             .queue = calloc(count + 1, sizeof *survey.queue) };
    bool ok = survey.ranks && survey.visited && survey.queue && list_exchanges(&survey);
    for (uint32_t i = 0; ok && i < count; i++)
        if (clocks[i].reference == FLP_NO_NODE)
            ok = spread_from(&survey, i);
    for (uint32_t i = 0; survey.ranks && i < count; i++) {
        free(survey.ranks[i].exchanges.at);
        free(survey.ranks[i].readings.at);
    }
    free(survey.ranks);
    free(survey.visited);
    free(survey.queue);
    return ok;
}
