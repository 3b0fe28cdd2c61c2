#include "analysis/job/meetings.h"

#include "model/groups.h"
#include "model/launches.h"

#include <stdlib.h>

/* An exchange as it is sorted. A channel is a group, or a sender and a receiver with a tag. */
struct ticket {
    int64_t channel[3];
    uint32_t ordinal;
    uint32_t side; /* the rank, or 0 for a send and 1 for a receive */
    uint32_t exchange;
};

enum { GROUP_CHANNEL = -1, PEERLESS_CHANNEL = -2 };

struct attendance {
    uint32_t expected, present; /* of the ranks that should take part, those in the trace */
};

static struct ticket make_ticket(const struct flp_job *job, uint32_t index)
{
    const struct flp_exchange *exchange = &job->exchanges.at[index];
    const uint32_t rank = flp_job_rank_of(job, exchange->node);
    if (!flp_operation_is_message(exchange->operation))
        return (struct ticket){ { GROUP_CHANNEL, exchange->group, 0 }, 0, rank, index };
    if (exchange->peer < 0)
        return (struct ticket){ { PEERLESS_CHANNEL, index, 0 }, 0, 0, index };
    const int64_t tag = exchange->tag == FLP_UNKNOWN ? 0 : exchange->tag;
    return exchange->operation == FLP_SEND
               ? (struct ticket){ { rank, exchange->peer, tag }, 0, 0, index }
               : (struct ticket){ { exchange->peer, rank, tag }, 0, 1, index };
}

static int compare_channels(const struct ticket *a, const struct ticket *b)
{
    for (size_t i = 0; i < FLP_COUNT(a->channel); i++)
        if (a->channel[i] != b->channel[i])
            return FLP_COMPARE(a->channel[i], b->channel[i]);
    return 0;
}

static int compare_tickets(const void *left, const void *right)
{
    const struct ticket *a = left, *b = right;
    const int by_channel = compare_channels(a, b);
    return by_channel                 ? by_channel
           : a->ordinal != b->ordinal ? FLP_COMPARE(a->ordinal, b->ordinal)
           : a->side != b->side       ? FLP_COMPARE(a->side, b->side)
                                      : FLP_COMPARE(a->exchange, b->exchange);
}

/* When the exchange was asked for. Worker threads may start theirs in another order. */
static uint32_t issuer(const struct flp_job *job, uint32_t node)
{
    const struct flp_link *launch = flp_node_launch(job, node);
    return launch ? launch->node : node;
}

static int compare_issues(const void *left, const void *right)
{
    const struct ticket *a = left, *b = right;
    const int by_channel = compare_channels(a, b);
    return by_channel           ? by_channel
           : a->side != b->side ? FLP_COMPARE(a->side, b->side)
                                : compare_tickets(a, b);
}

/* Leaves the tickets of each meeting side by side. */
static void sort_tickets(const struct flp_job *job, struct ticket *tickets, size_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        tickets[i] = make_ticket(job, i);
        tickets[i].ordinal = issuer(job, job->exchanges.at[i].node);
    }
    flp_sort(tickets, count, sizeof *tickets, compare_issues);
    for (size_t i = 0; i < count; i++) {
        const bool follows = i > 0 && tickets[i].side == tickets[i - 1].side &&
                             compare_channels(&tickets[i], &tickets[i - 1]) == 0;
        tickets[i].ordinal = follows ? tickets[i - 1].ordinal + 1 : 0;
    }
    flp_sort(tickets, count, sizeof *tickets, compare_tickets);
}

static struct attendance count_listed(const struct flp_job *job, const char *list)
{
    struct attendance attendance = { 0 };
    for (uint64_t rank; flp_take_member(&list, &rank); attendance.expected++)
        attendance.present += flp_job_find_rank(job, rank) != FLP_NO_NODE;
    return attendance;
}

/* `seats` is the size of the channel's first meeting, which has every rank that uses it. */
static struct attendance attendance_of(const struct flp_meetings *meetings,
                                       const struct flp_job *job, const struct ticket *ticket,
                                       uint32_t seats)
{
    if (ticket->channel[0] == PEERLESS_CHANNEL)
        return (struct attendance){ 1, 1 };
    if (ticket->channel[0] != GROUP_CHANNEL) {
        const uint64_t peer = (uint64_t)job->exchanges.at[ticket->exchange].peer;
        return (struct attendance){ 2, flp_job_find_rank(job, peer) == FLP_NO_NODE ? 1 : 2 };
    }
    if (ticket->channel[1] == 0)
        return (struct attendance){ meetings->world_size, (uint32_t)job->ranks.count };
    const char *list =
        flp_group_members(job->catalog, job->catalog->names.at[ticket->channel[1]].name);
    return list ? count_listed(job, list) : (struct attendance){ seats, seats };
}

static uint32_t disagreements(const struct flp_job *job, const struct ticket *tickets, size_t count)
{
    uint32_t faults = 0, operation = FLP_UNKNOWN_OPERATION;
    int64_t bytes = FLP_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        const struct flp_exchange *member = &job->exchanges.at[tickets[i].exchange];
        operation = operation == FLP_UNKNOWN_OPERATION ? member->operation : operation;
        bytes = bytes == FLP_UNKNOWN ? member->bytes : bytes;
        if (member->operation != operation && member->operation != FLP_UNKNOWN_OPERATION &&
            !flp_operation_is_message(operation))
            faults |= FLP_MEETING_OPERATIONS;
        else if (member->bytes != bytes && member->bytes != FLP_UNKNOWN &&
                 flp_operation_has_one_size(operation))
            faults |= FLP_MEETING_SIZES;
    }
    return faults;
}

static size_t meeting_size(const struct ticket *tickets, size_t count)
{
    size_t size = 1;
    while (size < count && tickets[size].ordinal == tickets->ordinal &&
           compare_channels(&tickets[size], tickets) == 0)
        size++;
    return size;
}

static bool seat(struct flp_meetings *out, const struct flp_job *job, const struct ticket *tickets)
{
    struct attendance attendance = { 0 };
    for (uint32_t first = 0, count; first < job->exchanges.count; first += count) {
        const struct ticket *ticket = &tickets[first];
        count = (uint32_t)meeting_size(ticket, job->exchanges.count - first);
        if (ticket->ordinal == 0)
            attendance = attendance_of(out, job, ticket, count);
        for (uint32_t i = first; i < first + count; i++) {
            out->members[i] = tickets[i].exchange;
            out->meeting_of[tickets[i].exchange] = (uint32_t)out->list.count;
        }
        struct flp_meeting *meeting = flp_array_push(&out->list);
        if (!meeting)
            return false;
        const uint32_t faults =
            disagreements(job, ticket, count) |
            (count < attendance.present ? FLP_MEETING_SHORT : 0) |
            (attendance.present < attendance.expected ? FLP_MEETING_ABSENT : 0) |
            (ticket->channel[0] == PEERLESS_CHANNEL ? FLP_MEETING_NO_PEER : 0);
        *meeting = (struct flp_meeting){ first, count, ticket->ordinal,
                                         FLP_MAX(attendance.expected, count), faults };
    }
    return true;
}

enum flp_status flp_meetings_match(struct flp_meetings *out, const struct flp_job *job,
                                   struct flp_error *err)
{
    const size_t count = job->exchanges.count;
    *out = (struct flp_meetings){ .members = calloc(count + 1, sizeof *out->members),
                                  .meeting_of = calloc(count + 1, sizeof *out->meeting_of),
                                  .world_size = flp_job_world_size(job) };
    struct ticket *tickets = calloc(count + 1, sizeof *tickets);
    bool ok = out->members && out->meeting_of && tickets;
    if (ok) {
        sort_tickets(job, tickets, count);
        ok = seat(out, job, tickets);
    }
    free(tickets);
    return ok ? FLP_OK : flp_fail_memory(err);
}

void flp_meetings_free(struct flp_meetings *meetings)
{
    free(meetings->list.at);
    free(meetings->members);
    free(meetings->meeting_of);
}
