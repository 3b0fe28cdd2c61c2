#include "analysis/check/job_rules.h"
#include "base/units.h"
#include "model/features.h"
#include "model/groups.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const struct flp_rule missing_rank = {
    .name = "missing_rank",
    .severity = FLP_FAULT,
    .title = "ranks that are missing",
    .advice =
        "A simulation needs them all. What the other ranks exchange with them is not checked.",
};
static const struct flp_rule part_of_job = {
    .name = "part_of_job",
    .severity = FLP_NOTE,
    .title = "ranks of the job that are not among these files",
    .advice = "A simulation needs them all. What these ranks exchange with them is not checked.",
};
static const struct flp_rule outsider = {
    .name = "not_in_group",
    .severity = FLP_FAULT,
    .title = "ranks with collectives in a group that does not list them",
    .advice = "See that the files are of one job, and numbered by their ranks in the whole of it.",
};
static const struct flp_rule bad_peer = {
    .name = "bad_peer",
    .severity = FLP_FAULT,
    .title = "messages whose peer is no rank of the job",
    .advice = "A peer is a rank in the whole job, counted from 0.",
};
static const struct flp_rule lone_collective = {
    .name = "unmatched_collective",
    .severity = FLP_FAULT,
    .title = "collectives that some ranks never come to",
    .advice = "The others would wait for ever. Record the same steps on every rank.",
};
static const struct flp_rule lone_message = {
    .name = "unmatched_message",
    .severity = FLP_FAULT,
    .title = "sends and receives with no counterpart",
    .advice =
        "They pair in order, by sender, receiver and tag. Record the same steps on every rank.",
};
static const struct flp_rule other_operation = {
    .name = "operation_mismatch",
    .severity = FLP_FAULT,
    .title = "collectives whose ranks name different operations",
    .advice = "A group's collectives pair in order, so look for one that is missing or extra at "
              "the first.",
};
static const struct flp_rule other_size = {
    .name = "size_mismatch",
    .severity = FLP_FAULT,
    .title = "exchanges whose ranks give different sizes",
    .advice = "Exchanges pair in order, so look for one that is missing or extra at the first.",
};
static const struct flp_rule doubtful = {
    .name = "doubtful_match",
    .severity = FLP_NOTE,
    .title = "collectives of no stated group that differ among a few ranks of the job",
    .advice = "These ranks may be in different groups, or have recorded different steps.",
};
static const struct flp_rule untold = {
    .name = "untold_exchange",
    .severity = FLP_NOTE,
    .title = "exchanges that the trace tells too little of",
    .advice =
        "They have no bandwidth, or meet no other rank. For PyTorch, add the host execution trace.",
};

/* A few ranks of a job are a sample. Most of them were meant to be all. */
static bool is_sample(const struct flp_job *job, uint64_t world_size)
{
    return 2 * job->ranks.count <= world_size;
}

/* "collective 3 of group `7`" */
static struct flp_mention mention_meeting(const struct flp_job *job,
                                          const struct flp_meeting *meeting,
                                          const struct flp_exchange *member)
{
    struct flp_mention mention;
    const uint64_t number = (uint64_t)meeting->ordinal + 1;
    if (flp_operation_is_message(member->operation))
        snprintf(mention.text, sizeof mention.text,
                 "message %" PRIu64 " %s rank %" PRId64 " with tag %" PRId64, number,
                 member->operation == FLP_SEND ? "to" : "from", member->peer,
                 member->tag == FLP_UNKNOWN ? 0 : member->tag);
    else
        snprintf(mention.text, sizeof mention.text, "collective %" PRIu64 "%s%.68s", number,
                 member->group ? " of group " : "",
                 member->group ? flp_mention_name(job->catalog->names.at[member->group].name).text
                               : "");
    return mention;
}

/* The first of the ranks that should be at a collective and is not, or FLP_UNKNOWN. `opening` is
 * its group's first, which has every rank that ever comes. */
static int64_t find_absentee(const struct flp_job *job, const struct flp_meetings *meetings,
                             const struct flp_meeting *meeting, const struct flp_meeting *opening)
{
    const bool of_all = flp_meeting_member(meetings, job, meeting, 0)->group == 0;
    for (uint32_t i = 0; i < (of_all ? job->ranks.count : opening->count); i++) {
        const uint32_t rank =
            of_all ? job->ranks.at[i]
                   : flp_job_rank_of(job, flp_meeting_member(meetings, job, opening, i)->node);
        if (i == meeting->count ||
            rank != flp_job_rank_of(job, flp_meeting_member(meetings, job, meeting, i)->node))
            return rank;
    }
    return FLP_UNKNOWN;
}

static void report_short(const struct flp_job *job, const struct flp_meetings *meetings,
                         const struct flp_meeting *meeting, const struct flp_meeting *opening,
                         struct flp_findings *findings)
{
    const struct flp_exchange *first = flp_meeting_member(meetings, job, meeting, 0);
    char lack[80] = "which has no counterpart there";
    const bool is_message = flp_operation_is_message(first->operation);
    if (!is_message) {
        const int64_t absentee = find_absentee(job, meetings, meeting, opening);
        const int length =
            snprintf(lack, sizeof lack, "which %" PRIu32 " of %" PRIu32 " ranks have",
                     meeting->count, meeting->expected);
        if (absentee != FLP_UNKNOWN)
            snprintf(lack + length, sizeof lack - (size_t)length, "; rank %" PRId64 " does not",
                     absentee);
    }
    flp_findings_add(findings, is_message ? &lone_message : &lone_collective, 1,
                     flp_site_of(job, first->node), "node %s is %s, %s",
                     flp_mention_of(job, first->node).text,
                     mention_meeting(job, meeting, first).text, lack);
}

static int64_t claim_of(const struct flp_exchange *exchange, bool size)
{
    return size                                           ? exchange->bytes
           : exchange->operation == FLP_UNKNOWN_OPERATION ? FLP_UNKNOWN
                                                          : exchange->operation;
}

static struct flp_mention show_claim(const struct flp_exchange *exchange, bool size)
{
    struct flp_mention mention;
    snprintf(mention.text, sizeof mention.text, "%s%s",
             size ? flp_show_count((uint64_t)exchange->bytes).text
                  : flp_operation_name(exchange->operation),
             size ? " bytes" : "");
    return mention;
}

static void report_discord(const struct flp_job *job, const struct flp_meetings *meetings,
                           const struct flp_meeting *meeting, struct flp_findings *findings)
{
    const bool size = !(meeting->faults & FLP_MEETING_OPERATIONS);
    const struct flp_exchange *first = NULL;
    for (uint32_t i = 0; i < meeting->count; i++) {
        const struct flp_exchange *other = flp_meeting_member(meetings, job, meeting, i);
        if (claim_of(other, size) == FLP_UNKNOWN)
            continue;
        first = first ? first : other;
        if (claim_of(other, size) == claim_of(first, size))
            continue;
        flp_findings_add(
            findings, size ? &other_size : &other_operation, 1, flp_site_of(job, first->node),
            "node %s (%s) says %s, but node %s of rank %" PRIu32 " says %s",
            flp_mention_of(job, first->node).text, mention_meeting(job, meeting, first).text,
            show_claim(first, size).text, flp_mention_of(job, other->node).text,
            flp_job_rank_of(job, other->node), show_claim(other, size).text);
        return;
    }
}

void flp_check_meetings(const struct flp_job *job, const struct flp_meetings *meetings,
                        struct flp_findings *findings)
{
    const struct flp_meeting *opening = meetings->list.at;
    for (size_t i = 0; i < meetings->list.count; i++) {
        const struct flp_meeting *meeting = &meetings->list.at[i];
        opening = meeting->ordinal == 0 ? meeting : opening;
        const struct flp_exchange *first = flp_meeting_member(meetings, job, meeting, 0);
        if (meeting->faults & ~(uint32_t)FLP_MEETING_ABSENT && first->group == 0 &&
            !flp_operation_is_message(first->operation) && is_sample(job, meetings->world_size)) {
            flp_findings_add(findings, &doubtful, 1, flp_site_of(job, first->node), "node %s is %s",
                             flp_mention_of(job, first->node).text,
                             mention_meeting(job, meeting, first).text);
            continue;
        }
        if (meeting->faults & FLP_MEETING_SHORT)
            report_short(job, meetings, meeting, opening, findings);
        if (meeting->faults & (FLP_MEETING_OPERATIONS | FLP_MEETING_SIZES))
            report_discord(job, meetings, meeting, findings);
    }
}

void flp_check_facts(const struct flp_job *job, struct flp_findings *findings)
{
    for (size_t i = 0; i < job->exchanges.count; i++) {
        const struct flp_exchange *exchange = &job->exchanges.at[i];
        const char *lack = flp_exchange_lack(exchange);
        if (lack)
            flp_findings_add(findings, &untold, 1, flp_site_of(job, exchange->node),
                             "node %s has no %s", flp_mention_of(job, exchange->node).text, lack);
    }
}

/* Returns the size of the job, as far as the peers tell it. */
static uint64_t check_peers(const struct flp_job *job, uint64_t world_size,
                            struct flp_findings *findings)
{
    const bool is_stated = flp_catalog_metadata(job->catalog, FLP_FEATURE_WORLD_SIZE) != NULL;
    const uint64_t limit = is_stated ? world_size : FLP_MAX_RANKS;
    for (size_t i = 0; i < job->exchanges.count; i++) {
        const struct flp_exchange *exchange = &job->exchanges.at[i];
        if (!flp_operation_is_message(exchange->operation) || exchange->peer == FLP_UNKNOWN)
            continue;
        if ((uint64_t)exchange->peer < limit)
            world_size = FLP_MAX(world_size, (uint64_t)exchange->peer + 1);
        else
            flp_findings_add(findings, &bad_peer, 1, flp_site_of(job, exchange->node),
                             "node %s names rank %" PRId64,
                             flp_mention_of(job, exchange->node).text, exchange->peer);
    }
    return world_size;
}

/* Takes a group's first meeting, and returns the size of the job as far as the group tells it.
 * `listed_in` has, for each rank that is there, the latest group that lists it. */
static uint64_t check_group(const struct flp_job *job, const struct flp_meetings *meetings,
                            const struct flp_meeting *meeting, uint32_t *listed_in,
                            struct flp_findings *findings)
{
    const struct flp_exchange *first = flp_meeting_member(meetings, job, meeting, 0);
    const char *name = job->catalog->names.at[first->group].name;
    const char *list = first->group && !flp_operation_is_message(first->operation)
                           ? flp_group_members(job->catalog, name)
                           : NULL;
    uint64_t world_size = 0;
    for (uint64_t rank; list && flp_take_member(&list, &rank);) {
        const uint32_t place = flp_job_find_rank(job, rank);
        if (place != FLP_NO_NODE)
            listed_in[place] = first->group;
        world_size = FLP_MAX(world_size, FLP_MIN(rank, FLP_MAX_RANKS - 1) + 1);
    }
    for (uint32_t i = 0; list && i < meeting->count; i++) {
        const uint32_t node = flp_meeting_member(meetings, job, meeting, i)->node;
        if (listed_in[flp_job_find_rank(job, flp_job_rank_of(job, node))] != first->group)
            flp_findings_add(findings, &outsider, 1, flp_site_of(job, node),
                             "node %s is in group %s", flp_mention_of(job, node).text,
                             flp_mention_name(name).text);
    }
    return world_size;
}

static void check_presence(const struct flp_job *job, uint64_t world_size,
                           struct flp_findings *findings)
{
    const struct flp_rule *rule = is_sample(job, world_size) ? &part_of_job : &missing_rank;
    uint64_t first = 0;
    for (size_t i = 0; i <= job->ranks.count; i++) {
        const uint64_t end = i < job->ranks.count ? job->ranks.at[i] : world_size;
        if (end == first + 1)
            flp_findings_add(findings, rule, 1, FLP_WHOLE_TRACE,
                             "rank %" PRIu64 " is missing, of %" PRIu64 " ranks", first,
                             world_size);
        else if (end > first)
            flp_findings_add(findings, rule, end - first, FLP_WHOLE_TRACE,
                             "ranks %" PRIu64 " to %" PRIu64 " are missing, of %" PRIu64 " ranks",
                             first, end - 1, world_size);
        first = end + 1;
    }
}

bool flp_check_attendance(const struct flp_job *job, const struct flp_meetings *meetings,
                          struct flp_findings *findings)
{
    uint32_t *listed_in = calloc(job->ranks.count + 1, sizeof *listed_in);
    if (!listed_in)
        return false;
    uint64_t world_size = check_peers(job, meetings->world_size, findings);
    for (size_t i = 0; i < meetings->list.count; i++) {
        const struct flp_meeting *meeting = &meetings->list.at[i];
        const uint64_t implied =
            meeting->ordinal == 0 ? check_group(job, meetings, meeting, listed_in, findings) : 0;
        world_size = FLP_MAX(world_size, implied);
    }
    free(listed_in);
    check_presence(job, world_size, findings);
    return true;
}
