#include "analysis/check/deduce.h"

#include "analysis/check/job_rules.h"
#include "base/keyed.h"
#include "model/groups.h"

#include <inttypes.h>

static const struct flp_rule rules[] = {
    [FLP_FACT_OPERATION] = { .title = "collectives given the operation that the other ranks name" },
    [FLP_FACT_BYTES] = { .title = "exchanges given the size that their counterparts state" },
    [FLP_FACT_PEER] = { .title = "messages given the only peer that they can have" },
    [FLP_FACT_TAG] = { .title = "messages given the only tag in use between their ranks" },
};

struct deducer {
    struct flp_job *job;
    struct flp_findings *findings;
    uint8_t *gained;
};

/* The values seen of something, as far as it matters whether they are all the same. */
struct consensus {
    int64_t values[2];
    unsigned distinct; /* 3 stands for any more */
};

static void vote(struct consensus *consensus, int64_t value)
{
    if (value == FLP_UNKNOWN || consensus->distinct > FLP_COUNT(consensus->values))
        return;
    for (unsigned i = 0; i < consensus->distinct; i++)
        if (consensus->values[i] == value)
            return;
    if (consensus->distinct < FLP_COUNT(consensus->values))
        consensus->values[consensus->distinct] = value;
    consensus->distinct++;
}

/* The one value other than `except`, or FLP_UNKNOWN. */
static int64_t sole(const struct consensus *consensus, int64_t except)
{
    if (consensus->distinct == 1)
        return consensus->values[0] == except ? FLP_UNKNOWN : consensus->values[0];
    for (unsigned i = 0; consensus->distinct == 2 && i < 2; i++)
        if (consensus->values[i] == except)
            return consensus->values[1 - i];
    return FLP_UNKNOWN;
}

static void learn(const struct deducer *deducer, uint32_t index, enum flp_fact fact, int64_t value)
{
    struct flp_exchange *exchange = &deducer->job->exchanges.at[index];
    if (value == FLP_UNKNOWN)
        return;
    flp_exchange_learn(exchange, fact, value);
    deducer->gained[index] |= (uint8_t)(1U << fact);
    const struct flp_mention node = flp_mention_of(deducer->job, exchange->node);
    const struct flp_finding_site site = flp_site_of(deducer->job, exchange->node);
    if (fact == FLP_FACT_OPERATION)
        flp_findings_add(deducer->findings, &rules[fact], 1, site, "node %s: %s", node.text,
                         flp_operation_name(exchange->operation));
    else
        flp_findings_add(deducer->findings, &rules[fact], 1, site, "node %s: %s%" PRId64 "%s",
                         node.text, fact == FLP_FACT_PEER ? "rank " : "", value,
                         fact == FLP_FACT_BYTES ? " bytes" : "");
}

static int64_t other_of_pair(const struct flp_job *job, const struct flp_exchange *message)
{
    const char *list = flp_group_members(job->catalog, job->catalog->names.at[message->group].name);
    struct consensus members = { 0 };
    for (uint64_t rank;
         message->group && list && members.distinct <= 2 && flp_take_member(&list, &rank);)
        vote(&members, (int64_t)FLP_MIN(rank, FLP_MAX_RANKS));
    return members.distinct == 2 ? sole(&members, flp_job_rank_of(job, message->node))
                                 : FLP_UNKNOWN;
}

/* Who has messages of each direction for whom: by the place of a rank, and last for any. */
struct suitors {
    struct consensus by_direction[2]; /* receives, sends */
};

static int64_t only_suitor(const struct flp_job *job, const struct flp_exchange *message,
                           const struct suitors *suitors)
{
    const uint32_t rank = flp_job_rank_of(job, message->node);
    const bool wants_sends = message->operation == FLP_RECEIVE;
    const struct consensus *named =
        &suitors[flp_job_find_rank(job, rank)].by_direction[wants_sends];
    struct consensus all = suitors[job->ranks.count].by_direction[wants_sends];
    for (unsigned i = 0; i < FLP_MIN(named->distinct, 2); i++)
        vote(&all, named->values[i]);
    return named->distinct > 2 ? FLP_UNKNOWN : sole(&all, rank);
}

/* A rank that is not in the trace could be anyone's peer. */
static bool deduce_peers(const struct deducer *deducer)
{
    const struct flp_job *job = deducer->job;
    bool has_every_rank = flp_job_world_size(job) == job->ranks.count;
    struct suitors *suitors = calloc(job->ranks.count + 1, sizeof *suitors);
    if (!suitors)
        return false;
    for (uint32_t i = 0; i < job->exchanges.count; i++) {
        const struct flp_exchange *message = &job->exchanges.at[i];
        if (!flp_operation_is_message(message->operation))
            continue;
        if (message->peer == FLP_UNKNOWN)
            learn(deducer, i, FLP_FACT_PEER, other_of_pair(job, message));
        const uint32_t place = message->peer == FLP_UNKNOWN
                                   ? (uint32_t)job->ranks.count
                                   : flp_job_find_rank(job, (uint64_t)message->peer);
        has_every_rank &= place != FLP_NO_NODE;
        if (place != FLP_NO_NODE)
            vote(&suitors[place].by_direction[message->operation == FLP_SEND],
                 flp_job_rank_of(job, message->node));
    }
    for (uint32_t i = 0; has_every_rank && i < job->exchanges.count; i++) {
        const struct flp_exchange *message = &job->exchanges.at[i];
        if (flp_operation_is_message(message->operation) && message->peer == FLP_UNKNOWN)
            learn(deducer, i, FLP_FACT_PEER, only_suitor(job, message, suitors));
    }
    free(suitors);
    return true;
}

/* The sender and the receiver; 0 unless it is a message and both are in the trace. */
static uint64_t route_of(const struct flp_job *job, const struct flp_exchange *message)
{
    if (!flp_operation_is_message(message->operation) ||
        flp_job_find_rank(job, (uint64_t)message->peer) == FLP_NO_NODE)
        return 0;
    const uint32_t rank = flp_job_rank_of(job, message->node), peer = (uint32_t)message->peer;
    return message->operation == FLP_SEND ? flp_map_pair(rank, peer) : flp_map_pair(peer, rank);
}

/* Where no message has a tag, they pair in order, which any one tag keeps. */
static bool deduce_tags(const struct deducer *deducer)
{
    const struct flp_job *job = deducer->job;
    FLP_KEYED(struct consensus) routes = { 0 };
    bool ok = true;
    for (unsigned pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; ok && i < job->exchanges.count; i++) {
            const struct flp_exchange *message = &job->exchanges.at[i];
            const uint64_t route = route_of(job, message);
            struct consensus *tags = route ? flp_keyed_get(&routes, route) : NULL;
            ok = tags || !route;
            if (tags && pass == 0)
                vote(tags, message->tag);
            else if (tags && message->tag == FLP_UNKNOWN)
                learn(deducer, i, FLP_FACT_TAG, tags->distinct ? sole(tags, FLP_UNKNOWN) : 0);
        }
    flp_keyed_free(&routes);
    return ok;
}

static void share_facts(const struct deducer *deducer, const struct flp_meetings *meetings,
                        const struct flp_meeting *meeting)
{
    struct consensus operations = { 0 }, sizes = { 0 };
    for (uint32_t i = 0; i < meeting->count; i++) {
        const struct flp_exchange *member = flp_meeting_member(meetings, deducer->job, meeting, i);
        vote(&sizes, member->bytes);
        if (member->operation != FLP_UNKNOWN_OPERATION)
            vote(&operations, member->operation);
    }
    for (uint32_t i = 0; i < meeting->count; i++) {
        const uint32_t index = meetings->members[meeting->first + i];
        const struct flp_exchange *member = &deducer->job->exchanges.at[index];
        if (member->operation == FLP_UNKNOWN_OPERATION)
            learn(deducer, index, FLP_FACT_OPERATION, sole(&operations, FLP_UNKNOWN));
        if (member->bytes == FLP_UNKNOWN && flp_operation_has_one_size(member->operation))
            learn(deducer, index, FLP_FACT_BYTES, sole(&sizes, FLP_UNKNOWN));
    }
}

/* One fault among a channel's meetings casts doubt on how all of them were paired. */
static bool deduce_from_counterparts(const struct deducer *deducer)
{
    struct flp_meetings meetings;
    const bool ok = flp_meetings_match(&meetings, deducer->job, NULL) == FLP_OK;
    const struct flp_meeting *list = meetings.list.at;
    for (size_t first = 0, end = 0; ok && first < meetings.list.count; first = end) {
        uint32_t faults = 0;
        do
            faults |= list[end++].faults;
        while (end < meetings.list.count && list[end].ordinal > 0);
        for (size_t i = first; !(faults & ~(uint32_t)FLP_MEETING_ABSENT) && i < end; i++)
            share_facts(deducer, &meetings, &list[i]);
    }
    flp_meetings_free(&meetings);
    return ok;
}

uint8_t *flp_deduce_facts(struct flp_job *job, struct flp_findings *deductions)
{
    const struct deducer deducer = { job, deductions, calloc(job->exchanges.count + 1, 1) };
    if (deducer.gained && deduce_peers(&deducer) && deduce_tags(&deducer) &&
        deduce_from_counterparts(&deducer))
        return deducer.gained;
    free(deducer.gained);
    return NULL;
}
