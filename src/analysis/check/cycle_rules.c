/* Looks for cycles among a job's points, and then again with what ranks wait for from each other.
 * The vertices are the points, and behind them one for each meeting: all its members are there. */
#include "analysis/check/job_rules.h"
#include "model/points.h"

#include "base/text_stream.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_NODES_SHOWN 24

/* Each adds to what the one before has points wait for. */
enum level { WITHIN_RANKS, ACROSS_RANKS, ONE_COLLECTIVE_AT_A_TIME, LEVELS };

static const struct flp_rule rules[LEVELS] = {
    {
        .name = "cycle",
        .severity = FLP_FAULT,
        .title = "cycles of dependencies",
        .advice = "Each node waits for the next, so none can start. Only the program that wrote "
                  "them can tell which dependency is wrong.",
    },
    {
        .name = "deadlock",
        .severity = FLP_FAULT,
        .title = "deadlocks across ranks",
        .advice = "Each node waits for the next. Ranks must come to the exchanges that they share "
                  "in the same order.",
    },
    {
        .name = "collective_order",
        .severity = FLP_NOTE,
        .title = "collectives that ranks start in different orders",
        .advice = "No dependency forces this, but ASTRA-sim runs one collective at a time on a "
                  "rank, and may deadlock here.",
    },
};

enum state { UNSEEN, ON_PATH, SETTLED };

struct frame {
    uint32_t vertex;
    uint32_t tried; /* of what it may wait for */
};

struct search {
    const struct flp_job *job;
    const struct flp_meetings *meetings;
    struct flp_findings *findings;
    enum level level;
    uint32_t points;
    uint32_t *collective_before; /* by exchange: a node of its rank, or FLP_NO_NODE */
    uint32_t *depths; /* by vertex: the most meetings on a chain up to it; NULL within ranks */
    uint8_t *states;  /* by vertex: enum state */
    FLP_ARRAY(struct frame) path;
    bool found;
};

/* A send is taken not to block, so only the receive waits at their meeting. */
static uint32_t awaited_as_exchange(const struct search *search, uint32_t point)
{
    const uint32_t index = search->job->nodes.at[flp_point_node(point)].exchange;
    if (index == FLP_NO_NODE || search->level == WITHIN_RANKS)
        return FLP_NO_NODE;
    if (!flp_point_is_end(point)) {
        const uint32_t before = search->level == ONE_COLLECTIVE_AT_A_TIME
                                    ? search->collective_before[index]
                                    : FLP_NO_NODE;
        return before == FLP_NO_NODE ? FLP_NO_NODE : flp_end_of(before);
    }
    const uint32_t meeting = search->meetings->meeting_of[index];
    const bool waits = search->job->exchanges.at[index].operation != FLP_SEND &&
                       flp_meeting_is_sound(&search->meetings->list.at[meeting]);
    return waits ? search->points + meeting : FLP_NO_NODE;
}

/* A link that was recorded counts even if the times contradict it. A mere guess does not. */
static uint32_t awaited_by_link(const struct flp_job *job, uint32_t point,
                                const struct flp_link *link)
{
    return link->inferred ? flp_point_linked(job, point, link) : flp_point_named(point, link);
}

/* Sets `*awaited` to the next that the frame's vertex waits for, which may be FLP_NO_NODE. False
 * once all are tried. */
static bool try_next(const struct search *search, struct frame *frame, uint32_t *awaited)
{
    const struct flp_job *job = search->job;
    const uint32_t vertex = frame->vertex, turn = frame->tried++;
    if (vertex >= search->points) {
        const struct flp_meeting *meeting = &search->meetings->list.at[vertex - search->points];
        if (turn >= meeting->count)
            return false;
        *awaited = flp_start_of(flp_meeting_member(search->meetings, job, meeting, turn)->node);
        return true;
    }
    const uint32_t node = flp_point_node(vertex), first = job->nodes.at[node].first_link;
    const uint32_t links = flp_job_links_end(job, node) - first;
    if (turn < links)
        *awaited = awaited_by_link(job, vertex, &job->links.at[first + turn]);
    else if (turn == links)
        *awaited = awaited_as_exchange(search, vertex);
    else if (turn == links + 1)
        *awaited = flp_point_before(job, vertex);
    return turn <= links + 1;
}

/* The next node on the cycle's way, which passes through meetings. */
static uint32_t node_after(const struct search *search, const struct frame *cycle, size_t length,
                           size_t at)
{
    const uint32_t next = cycle[(at + 1) % length].vertex;
    return flp_point_node(next < search->points ? next : cycle[(at + 2) % length].vertex);
}

static void put_node(FILE *out, const struct flp_job *job, uint32_t node, uint32_t *rank)
{
    if (*rank != flp_job_rank_of(job, node))
        fprintf(out, "rank %" PRIu32 ": ", *rank = flp_job_rank_of(job, node));
    fputs(flp_mention_of(job, node).text, out);
}

static bool leaves_by_control(const struct flp_job *job, const struct frame *frame)
{
    const uint32_t node = flp_point_node(frame->vertex);
    const uint32_t link = job->nodes.at[node].first_link + frame->tried - 1;
    return link < flp_job_links_end(job, node) && job->links.at[link].kind == FLP_LINK_CONTROL;
}

/* Returns the node that it starts and ends with. */
static uint32_t put_cycle(FILE *out, const struct search *search, const struct frame *cycle,
                          size_t length)
{
    const struct flp_job *job = search->job;
    const size_t most = FLP_MAX(MAX_NODES_SHOWN, search->findings->most_examples);
    const uint32_t first = node_after(search, cycle, length, length - 1);
    uint32_t rank = flp_job_rank_of(job, first);
    size_t count = 0;
    for (size_t at = 0; at < length; at++) {
        const uint32_t node = flp_point_node(cycle[at].vertex);
        if (cycle[at].vertex >= search->points || node == node_after(search, cycle, length, at) ||
            count++ >= most)
            continue;
        put_node(out, job, node, &rank);
        fputs(leaves_by_control(job, &cycle[at]) ? " -(control)-> " : " -> ", out);
    }
    if (count > most)
        fprintf(out, "(%zu more) -> ", count - most);
    put_node(out, job, first, &rank);
    return first;
}

static bool report(struct search *search, const struct frame *cycle, size_t length)
{
    const struct flp_rule *rule = &rules[search->level];
    if (!flp_findings_want_example(search->findings, rule)) {
        flp_findings_count(search->findings, rule, 1);
        return true;
    }
    struct flp_text_stream stream;
    FILE *out = flp_text_stream_open(&stream);
    if (!out)
        return false;
    const uint32_t node = put_cycle(out, search, cycle, length);
    char *text = flp_text_stream_close(&stream);
    if (!text)
        return false;
    flp_findings_add(search->findings, rule, 1, flp_site_of(search->job, node), "%s", text);
    free(text);
    return true;
}

/* Taking the whole cycle off the path keeps the search linear, and the cycles apart. */
static bool close_cycle(struct search *search, uint32_t vertex)
{
    const size_t end = search->path.count;
    for (uint32_t taken = FLP_NO_NODE; taken != vertex && search->path.count;) {
        taken = search->path.at[--search->path.count].vertex;
        search->states[taken] = SETTLED;
    }
    search->found = true;
    return report(search, &search->path.at[search->path.count], end - search->path.count);
}

/* The vertex at the end of the path waits for one that is settled. */
static void deepen(struct search *search, uint32_t settled)
{
    if (!search->depths || search->path.count == 0)
        return;
    const uint32_t vertex = search->path.at[search->path.count - 1].vertex;
    search->depths[vertex] =
        FLP_MAX(search->depths[vertex], search->depths[settled] + (vertex >= search->points));
}

static bool visit(struct search *search, uint32_t vertex)
{
    if (search->states[vertex] == ON_PATH)
        return close_cycle(search, vertex);
    if (search->states[vertex] == SETTLED) {
        deepen(search, vertex);
        return true;
    }
    struct frame *frame = flp_array_push(&search->path);
    if (frame)
        *frame = (struct frame){ vertex, 0 };
    search->states[vertex] = ON_PATH;
    return frame != NULL;
}

static bool explore(struct search *search, uint32_t root)
{
    bool ok = visit(search, root);
    while (ok && search->path.count) {
        struct frame *frame = &search->path.at[search->path.count - 1];
        uint32_t awaited = FLP_NO_NODE;
        if (try_next(search, frame, &awaited)) {
            ok = awaited == FLP_NO_NODE || visit(search, awaited);
        } else {
            search->states[frame->vertex] = SETTLED;
            search->path.count--;
            deepen(search, frame->vertex);
        }
    }
    return ok;
}

static bool explore_all(struct search *search, enum level level)
{
    const size_t vertices = (size_t)search->points + search->meetings->list.count;
    bool ok = true;
    search->level = level;
    memset(search->states, UNSEEN, vertices);
    for (uint32_t node = 0; ok && node < search->job->nodes.count; node++)
        ok = explore(search, flp_end_of(node)) && explore(search, flp_start_of(node));
    return ok;
}

struct turn {
    uint32_t rank, depth, exchange;
};

static int by_turn(const void *left, const void *right)
{
    const struct turn *a = left, *b = right;
    return a->rank != b->rank     ? FLP_COMPARE(a->rank, b->rank)
           : a->depth != b->depth ? FLP_COMPARE(a->depth, b->depth)
                                  : FLP_COMPARE(a->exchange, b->exchange);
}

/* A rank starts first the collective that fewer meetings lead up to. */
static bool chain_collectives(struct search *search)
{
    const struct flp_job *job = search->job;
    struct turn *turns = calloc(job->exchanges.count, sizeof *turns);
    if (!turns)
        return false;
    size_t count = 0;
    for (uint32_t i = 0; i < job->exchanges.count; i++) {
        const uint32_t node = job->exchanges.at[i].node;
        search->collective_before[i] = FLP_NO_NODE;
        if (!flp_operation_is_message(job->exchanges.at[i].operation))
            turns[count++] =
                (struct turn){ flp_job_rank_of(job, node), search->depths[flp_start_of(node)], i };
    }
    flp_sort(turns, count, sizeof *turns, by_turn);
    for (size_t i = 1; i < count; i++)
        if (turns[i].rank == turns[i - 1].rank)
            search->collective_before[turns[i].exchange] =
                job->exchanges.at[turns[i - 1].exchange].node;
    free(turns);
    return true;
}

static bool all_meet(const struct flp_meetings *meetings)
{
    for (size_t i = 0; i < meetings->list.count; i++)
        if (meetings->list.at[i].faults)
            return false;
    return true;
}

/* The order in which collectives start matters only in a job that could otherwise run. */
static bool explore_across_ranks(struct search *search, size_t vertices)
{
    search->depths = calloc(vertices, sizeof *search->depths);
    if (!search->depths || !explore_all(search, ACROSS_RANKS))
        return false;
    if (search->found || !all_meet(search->meetings))
        return true;
    search->collective_before =
        calloc(search->job->exchanges.count, sizeof *search->collective_before);
    return search->collective_before && chain_collectives(search) &&
           explore_all(search, ONE_COLLECTIVE_AT_A_TIME);
}

bool flp_check_cycles(const struct flp_job *job, const struct flp_meetings *meetings,
                      struct flp_findings *findings)
{
    const size_t vertices = 2 * job->nodes.count + meetings->list.count;
    struct search search = {
        .job = job,
        .meetings = meetings,
        .findings = findings,
        .points = flp_start_of((uint32_t)job->nodes.count),
        .states = malloc(vertices + 1),
    };
    bool ok = search.states && explore_all(&search, WITHIN_RANKS);
    if (ok && !search.found && job->exchanges.count)
        ok = explore_across_ranks(&search, vertices);
    free(search.depths);
    free(search.collective_before);
    free(search.states);
    free(search.path.at);
    return ok;
}
